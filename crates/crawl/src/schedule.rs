//! The recurring jobs of `deepsonde run`. Each has its own task, so one that fails or hangs stops no other.

use std::sync::Arc;
use std::time::Duration;

use catalogue::CheckPlan;
use fetch::Fetcher;
use store::{DAY, HOUR, MINUTE, Store};
use tokio::task::{JoinSet, block_in_place};
use tokio_util::sync::CancellationToken;
use topics::Profile;

use crate::SourceSettings;

const BEAT: Duration = Duration::from_secs(3);
const AFTER_FAILURE: i64 = HOUR;
/// Each service has its own due time; this is only how often they are looked for.
const BETWEEN_CHECKS: i64 = 10 * MINUTE;

/// Runs until `stop` is cancelled.
pub async fn run_jobs(store: Store, fetcher: Arc<Fetcher>, settings: SourceSettings, topic: Option<Profile>, plan: CheckPlan, stop: CancellationToken) {
    let mut jobs = JoinSet::new();
    let shared = Arc::new((store.clone(), fetcher, settings, topic));
    for source in shared.2.sources() {
        let shared = shared.clone();
        let renew = move || {
            let shared = shared.clone();
            async move {
                let count = source.renew(&shared.0, &shared.1, &shared.2, shared.3.as_ref()).await.map_err(|error| error.to_string())?;
                Ok(format!("{count} seeds from {}", source.credit()))
            }
        };
        jobs.spawn(repeat(store.clone(), format!("seeds {}", source.as_str()), DAY, stop.clone(), renew));
    }
    let check = move || {
        let shared = shared.clone();
        async move {
            let summary = catalogue::check(&shared.0, &shared.1, plan, Box::new(|| ())).await.map_err(|error| error.to_string())?;
            Ok(format!("{} services checked, {} changes", summary.services.values().sum::<usize>(), summary.changes.len()))
        }
    };
    jobs.spawn(repeat(store, "check".into(), BETWEEN_CHECKS, stop, check));
    jobs.join_all().await;
}

async fn repeat<F>(store: Store, name: String, every: i64, stop: CancellationToken, work: impl Fn() -> F)
where
    F: Future<Output = Result<String, String>> + Send + 'static,
{
    while !stop.is_cancelled() {
        // A store that fails here fails the crawl too, which reports it.
        if block_in_place(|| store.write(|db| db.claim_job(&name, store::now()))).unwrap_or(false) {
            let _ = attend(&store, &name, every, &stop, tokio::spawn(work())).await;
        }
        stop.run_until_cancelled(tokio::time::sleep(BEAT)).await;
    }
}

async fn attend(store: &Store, name: &str, every: i64, stop: &CancellationToken, mut job: tokio::task::JoinHandle<Result<String, String>>) -> store::Result<()> {
    let ended = loop {
        tokio::select! {
            ended = &mut job => break ended.unwrap_or_else(|error| Err(error.to_string())),
            () = tokio::time::sleep(BEAT) => block_in_place(|| store.write(|db| db.beat(name, Some(store::now()))))?,
            () = stop.cancelled() => {
                job.abort();
                return block_in_place(|| store.write(|db| db.beat(name, None)));
            }
        }
    };
    let (outcome, pause) = ended.map_or_else(|reason| (format!("failed: {reason}"), every.min(AFTER_FAILURE)), |outcome| (outcome, every));
    block_in_place(|| store.write(|db| db.finish_job(name, &outcome, store::now(), store::now() + pause)))
}
