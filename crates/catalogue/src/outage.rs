//! Telling an outage of our own network from the outages of services.

use std::collections::HashSet;

use fetch::{FetchError, Fetcher, Purpose, Request};
use store::{DAY, State, Store, StoredService};
use tokio::task::block_in_place;
use url::Url;

/// The failure of one host says nothing of our network.
const MIN_LOST_HOSTS: usize = 2;
const WITNESSES_ASKED: usize = 3;

#[derive(Debug, thiserror::Error)]
#[error(
    "none of {hosts} hosts that answered before can be reached, so this machine seems to be offline: {cause}. \
     No verdict on the unreached services was stored, and they stay due. Mend the network, DNS or proxy and check \
     again; if those hosts are really gone, add a service that answers"
)]
pub struct OwnOutage {
    hosts: usize,
    cause: FetchError,
}

/// A service that gave no sign of life.
pub(crate) struct Silence {
    pub service: StoredService,
    pub error: FetchError,
}

/// Whether a failure may lie with our own network.
pub(crate) fn is_silence(error: &FetchError) -> bool {
    error.cause().may_be_ours()
}

/// Whether our network is the cause of `silences`, after which nothing has answered. A round may hold only a service
/// or two, and only dead ones, so others that answered lately are asked as witnesses.
pub(crate) async fn diagnose(
    store: &Store,
    fetcher: &Fetcher,
    silences: &[Silence],
) -> store::Result<Option<OwnOutage>> {
    let mut failures: Vec<_> = silences
        .iter()
        .filter(|silence| has_answered(&silence.service))
        .map(|silence| (silence.service.endpoint.url.clone(), silence.error.clone()))
        .collect();
    for url in block_in_place(|| witnesses(store, silences))? {
        let request = Request::new(url.clone(), Purpose::Service);
        match fetcher.fetch(&Request { max_bytes: 1, truncate: true, follow_redirects: false, ..request }).await {
            Ok(_) => return Ok(None),
            Err(error) => failures.push((url, error)),
        }
    }
    failures.retain(|(_, error)| error.is_silence());
    let hosts = failures.iter().map(|(url, _)| url.host_str()).collect::<HashSet<_>>().len();
    Ok(failures.pop().filter(|_| hosts >= MIN_LOST_HOSTS).map(|(_, cause)| OwnOutage { hosts, cause }))
}

/// The descriptions that were given last, each by another host.
fn witnesses(store: &Store, silences: &[Silence]) -> store::Result<Vec<Url>> {
    let silent: HashSet<_> = silences.iter().map(|silence| silence.service.endpoint.url.origin()).collect();
    store.read(|db| {
        let mut chosen = Vec::<Url>::new();
        // A service is due a day after it answered.
        for (id, url) in db.due_services(store::now() + DAY)?.into_iter().rev() {
            if silent.contains(&url.origin()) || chosen.iter().any(|other| other.host() == url.host()) {
                continue;
            }
            chosen.extend(db.service(id)?.filter(has_answered).map(|service| service.endpoint.description_url()));
            if chosen.len() == WITNESSES_ASKED {
                break;
            }
        }
        Ok(chosen)
    })
}

fn has_answered(service: &StoredService) -> bool {
    !matches!(service.health.state, State::Untried | State::Down | State::Retired)
}
