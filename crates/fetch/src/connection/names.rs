//! Names into addresses, by the system's resolver, so that whatever is set up for other programs holds for this one.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dns_lookup::LookupErrorKind;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::error::FetchError;
use crate::memo::{BRIEFLY, Lifetimes, Memo};

/// A look-up is two queries, and dnsmasq, which many routers and desktops run, refuses all beyond 150 at a time.
const LOOK_UPS_AT_ONCE: usize = 48;
const NAMES_KEPT: usize = 20_000;
/// The system's resolver does not tell a record's own lifetime.
const LIFETIME: Duration = Duration::from_secs(300);
/// A resolver that has kept us waiting for this long, and has answered nothing meanwhile, counts as silent.
const SILENCE: Duration = Duration::from_secs(1);
/// Enough for the hosts file, and for a name server nearby that has come back.
const GLANCE: Duration = Duration::from_millis(25);

pub(super) type Addresses = Arc<[IpAddr]>;
type Resolve = fn(&str) -> Result<Addresses, FetchError>;

pub(super) struct Names {
    resolve: Resolve,
    known: Memo<Addresses>,
    /// What [`Self::glance_at`] found. Its failures are no reason to fail a request, so they are kept apart.
    glanced: Memo<Addresses>,
    places: Arc<Semaphore>,
    unanswered_since: Arc<Mutex<Option<Instant>>>,
}

impl Names {
    pub fn new() -> Self {
        Self::resolved_by(ask_the_system)
    }

    pub fn resolved_by(resolve: Resolve) -> Self {
        Self {
            resolve,
            known: Memo::new(NAMES_KEPT, Lifetimes { success: LIFETIME, failure: BRIEFLY }),
            glanced: Memo::new(NAMES_KEPT, Lifetimes { success: LIFETIME, failure: Duration::from_secs(60) }),
            places: Arc::new(Semaphore::new(LOOK_UPS_AT_ONCE)),
            unanswered_since: Arc::default(),
        }
    }

    pub async fn look_up(&self, name: &str) -> Result<Addresses, FetchError> {
        self.known.get_or_ask(name, self.ask_in_turn(name)).await
    }

    /// For the few names that the operator has set, which should not wait behind those of a crawl.
    pub async fn look_up_at_once(&self, name: &str) -> Result<Addresses, FetchError> {
        self.known.get_or_ask(name, self.ask(name, None)).await
    }

    /// Shows whether the resolver works now.
    pub async fn look_up_afresh(&self, name: &str) -> Result<Addresses, FetchError> {
        self.ask(name, None).await
    }

    /// For a name that a proxy will resolve: its addresses, unless the local resolver is silent or does not know it.
    pub async fn glance_at(&self, name: &str) -> Option<Addresses> {
        let unless_silent = async {
            let mut asking = pin!(self.ask_in_turn(name));
            loop {
                if let Ok(answer) = tokio::time::timeout(GLANCE, &mut asking).await {
                    return answer;
                }
                if self.unanswered_since.lock().get_or_insert_with(Instant::now).elapsed() > SILENCE {
                    return Err(FetchError::Resolver(name.into()));
                }
            }
        };
        self.glanced.get_or_ask(name, unless_silent).await.ok()
    }

    async fn ask_in_turn(&self, name: &str) -> Result<Addresses, FetchError> {
        self.ask(name, self.places.clone().acquire_owned().await.ok()).await
    }

    /// A look-up cannot be stopped. On a thread of its own, and not the runtime's, it does not delay the program's end.
    async fn ask(&self, name: &str, place: Option<OwnedSemaphorePermit>) -> Result<Addresses, FetchError> {
        let (sender, receiver) = oneshot::channel();
        let resolve = self.resolve;
        let own_name = name.to_owned();
        let unanswered_since = self.unanswered_since.clone();
        let work = move || {
            let answer = resolve(&own_name);
            drop(place);
            if !matches!(answer, Err(FetchError::Resolver(_))) {
                *unanswered_since.lock() = None;
            }
            let _ = sender.send(answer);
        };
        // A thread that cannot be started drops the sender.
        let _ = std::thread::Builder::new().spawn(work);
        receiver.await.unwrap_or_else(|_| Err(FetchError::Resolver(name.into())))
    }
}

fn ask_the_system(name: &str) -> Result<Addresses, FetchError> {
    dns_lookup::lookup_host(name).map(Iterator::collect).map_err(|error| match error.kind() {
        LookupErrorKind::NoName | LookupErrorKind::NoData => FetchError::UnknownHost(name.into()),
        _ => FetchError::Resolver(name.into()),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use tokio::task::JoinSet;

    use super::*;

    #[tokio::test]
    async fn look_ups_are_bounded_and_a_name_is_asked_once() {
        static AT_ONCE: AtomicUsize = AtomicUsize::new(0);
        static MOST: AtomicUsize = AtomicUsize::new(0);
        static ASKED: AtomicUsize = AtomicUsize::new(0);
        let names = Arc::new(Names::resolved_by(|_| {
            ASKED.fetch_add(1, SeqCst);
            MOST.fetch_max(AT_ONCE.fetch_add(1, SeqCst) + 1, SeqCst);
            std::thread::sleep(Duration::from_millis(50));
            AT_ONCE.fetch_sub(1, SeqCst);
            Ok(Arc::new([IpAddr::from([203, 0, 113, 7])]))
        }));
        let mut look_ups = JoinSet::new();
        for number in 0..400 {
            let names = names.clone();
            look_ups.spawn(async move { names.look_up(&format!("{}.example.org", number / 2)).await });
        }
        assert!(look_ups.join_all().await.iter().all(Result::is_ok));
        assert_eq!(ASKED.load(SeqCst), 200);
        assert!(MOST.load(SeqCst) <= LOOK_UPS_AT_ONCE);
    }

    #[tokio::test]
    async fn a_glance_does_not_wait_for_a_silent_resolver() {
        let names = Names::resolved_by(|_| {
            loop {
                std::thread::park();
            }
        });
        for number in 0..LOOK_UPS_AT_ONCE + 2 {
            assert!(names.glance_at(&format!("{number}.example.org")).await.is_none());
        }
    }
}
