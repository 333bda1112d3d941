//! Sites that do not answer at all, so that their further addresses fail at once and not after a timeout each.

use std::time::{Duration, Instant};

use outcome::Cause;
use quick_cache::sync::Cache;
use url::{Position, Url};

use crate::error::FetchError;

/// One or two may be slow pages.
const SILENCES_TO_DOUBT: u32 = 3;
/// Over before the crawler's next retry.
const REST: Duration = Duration::from_secs(300);

#[derive(Clone)]
enum Standing {
    /// Requests in a row that got no answer.
    Silent(u32),
    Down(Instant, FetchError),
}

/// By scheme, host and port.
pub(crate) struct Outages(Cache<String, Standing>);

fn is_unanswered(error: &FetchError) -> bool {
    matches!(error.cause(), Cause::Timeout | Cause::NoConnection | Cause::Proxy)
}

impl Outages {
    pub fn new() -> Self {
        Self(Cache::new(20_000))
    }

    pub fn clear(&self) {
        self.0.clear();
    }

    pub fn forget(&self, url: &Url) {
        self.0.remove(&url[..Position::BeforePath]);
    }

    pub fn permit(&self, url: &Url) -> Result<(), FetchError> {
        match self.0.get(&url[..Position::BeforePath]) {
            Some(Standing::Down(since, error)) if since.elapsed() < REST => Err(error),
            _ => Ok(()),
        }
    }

    /// Notes how a request ended. True if the site should be probed: it may be down, or only have slow pages.
    pub fn is_in_doubt(&self, url: &Url, error: Option<&FetchError>) -> bool {
        let site = &url[..Position::BeforePath];
        let earlier = self.0.remove(site).map(|(_, standing)| standing);
        if !error.is_some_and(is_unanswered) {
            return false;
        }
        let silences = if let Some(Standing::Silent(count)) = earlier { count + 1 } else { 1 };
        self.0.insert(site.into(), Standing::Silent(silences));
        silences >= SILENCES_TO_DOUBT
    }

    pub fn note_probe(&self, url: &Url, error: Option<FetchError>) {
        let site = &url[..Position::BeforePath];
        match error.filter(is_unanswered) {
            Some(error) => self.0.insert(site.into(), Standing::Down(Instant::now(), error)),
            None => drop(self.0.remove(site)),
        }
    }
}
