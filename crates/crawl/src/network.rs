//! Telling an outage of our own network from the outages of hosts.
//!
//! A host that gives no sign of life is blamed only once another has answered. Where none does, hosts that answered
//! lately are called as witnesses.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fetch::{FetchError, Fetcher};
use outcome::Cause;
use store::Store;
use tokio::sync::Mutex;
use tokio::task::{JoinSet, block_in_place};
use url::Url;

/// Enough that some are alive, even where the latest ones belong to one provider.
const WITNESSES: usize = 8;
/// The silence of one host says nothing of our network.
const MIN_SILENT_WITNESSES: usize = 2;
/// Spares the witnesses when many dead hosts come in a row.
const BETWEEN_INQUIRIES: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "none of {hosts} hosts that answered before can be reached, so this machine seems to be offline: {cause}. \
     Nothing is held against any host. Mend the network, DNS or proxy and run the same command again; if those hosts \
     are really gone, add a service that answers"
)]
pub struct OwnOutage {
    hosts: usize,
    cause: FetchError,
}

/// A host that was found dead while our network worked is blamed without a new inquiry for so long. Otherwise each of
/// its addresses would wait its turn for one.
const VERDICT_TIME: Duration = Duration::from_secs(60);

struct Inquiry {
    ended: Instant,
    outage: Option<OwnOutage>,
}

#[derive(Default)]
pub struct Network {
    last: Mutex<Option<Inquiry>>,
    /// By name, with the time of the verdict.
    dead_hosts: parking_lot::Mutex<HashMap<String, Instant>>,
}

impl Network {
    /// Whether our own network explains a failure of this host that has just happened.
    pub async fn outage(&self, host: &str, store: &Store, fetcher: &Arc<Fetcher>) -> Option<OwnOutage> {
        if self.dead_hosts.lock().get(host).is_some_and(|verdict| verdict.elapsed() < VERDICT_TIME) {
            return None;
        }
        let outage = self.inquire(store, fetcher).await;
        if outage.is_none() {
            let mut dead_hosts = self.dead_hosts.lock();
            dead_hosts.retain(|_, verdict| verdict.elapsed() < VERDICT_TIME);
            dead_hosts.insert(host.to_owned(), Instant::now());
        }
        outage
    }

    async fn inquire(&self, store: &Store, fetcher: &Arc<Fetcher>) -> Option<OwnOutage> {
        let failed_at = Instant::now();
        let mut last = self.last.lock().await;
        match &*last {
            Some(inquiry) if inquiry.ended >= failed_at => return inquiry.outage.clone(),
            Some(inquiry) => tokio::time::sleep_until((inquiry.ended + BETWEEN_INQUIRIES).into()).await,
            None => {}
        }
        let outage = match fetcher.last_answer().is_some_and(|answered| answered >= failed_at) {
            true => None,
            // A store that fails here fails the next commit too, which reports it.
            false => hear(fetcher, block_in_place(|| store.read(|db| db.answering_origins(WITNESSES))).ok()?).await,
        };
        *last = Some(Inquiry { ended: Instant::now(), outage: outage.clone() });
        outage
    }
}

async fn hear(fetcher: &Arc<Fetcher>, witnesses: Vec<Url>) -> Option<OwnOutage> {
    if witnesses.len() < MIN_SILENT_WITNESSES {
        return None;
    }
    let mut silences = Vec::new();
    // The first one usually answers, so the others are left in peace.
    for group in <[&[Url]; 2]>::from(witnesses.split_at(1)) {
        let mut calls = JoinSet::new();
        for origin in group {
            let fetcher = fetcher.clone();
            let origin = origin.clone();
            calls.spawn(async move { fetcher.reach(&origin).await });
        }
        while let Some(call) = calls.join_next().await {
            match call.ok()? {
                Err(error) if error.is_silence() => silences.push(error),
                Err(error) if error.cause() == Cause::PrivateAddress => {}
                // A host that refuses has been reached.
                _ => return None,
            }
        }
    }
    let hosts = silences.len();
    silences.pop().filter(|_| hosts >= MIN_SILENT_WITNESSES).map(|cause| OwnOutage { hosts, cause })
}
