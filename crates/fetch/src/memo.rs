//! Answers that are kept for a while, and asked for once however many wait for them.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, UnitWeighter};

use crate::error::FetchError;

/// Long enough to fail all who wait behind one failure at once, and over before their retry.
pub(crate) const BRIEFLY: Duration = Duration::from_secs(1);

/// A cache with half its room for new entries. By default they get very little, and in a crawl, where a host is wanted
/// for a while and then no more, they would go before their second use.
pub(crate) fn cache_for_hosts<V: Clone>(entries: usize) -> Cache<String, V> {
    let mut options = OptionsBuilder::new();
    options.estimated_items_capacity(entries).weight_capacity(entries as u64).hot_allocation(0.5);
    let options = options.build().expect("both capacities are set");
    Cache::with_options(options, UnitWeighter, DefaultHashBuilder::default(), DefaultLifecycle::default())
}

pub(crate) struct Lifetimes {
    pub success: Duration,
    pub failure: Duration,
}

#[derive(Clone)]
struct Kept<T> {
    answer: Result<T, FetchError>,
    until: Instant,
}

pub(crate) struct Memo<T> {
    kept: Cache<String, Kept<T>>,
    lifetimes: Lifetimes,
}

impl<T: Clone> Memo<T> {
    pub fn new(entries: usize, lifetimes: Lifetimes) -> Self {
        Self { kept: cache_for_hosts(entries), lifetimes }
    }

    pub async fn get_or_ask(
        &self,
        key: &str,
        ask: impl Future<Output = Result<T, FetchError>>,
    ) -> Result<T, FetchError> {
        self.kept.remove_if(key, |kept| kept.until <= Instant::now());
        let keep = async {
            let answer = ask.await;
            let lifetime = if answer.is_ok() { self.lifetimes.success } else { self.lifetimes.failure };
            Ok::<_, Infallible>(Kept { answer, until: Instant::now() + lifetime })
        };
        let Ok(kept) = self.kept.get_or_insert_async(key, keep).await;
        kept.answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn successes_and_failures_have_their_own_lifetimes() {
        let memo = Memo::new(100, Lifetimes { success: Duration::from_secs(3600), failure: Duration::ZERO });
        assert!(memo.get_or_ask("a", async { Err(FetchError::Redirects) }).await.is_err());
        assert_eq!(memo.get_or_ask("a", async { Ok(1) }).await.unwrap(), 1);
        assert_eq!(memo.get_or_ask("a", async { Ok(2) }).await.unwrap(), 1);
    }
}
