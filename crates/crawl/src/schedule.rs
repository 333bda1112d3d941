//! The recurring jobs of `deepsonde run`. Each has its own task, so one that fails or hangs stops no other.

use std::sync::Arc;
use std::time::Duration;

use catalogue::CheckPlan;
use fetch::Fetcher;
use store::{DAY, HOUR, SECOND, Store};
use tokio::task::{JoinSet, block_in_place};
use tokio_util::sync::CancellationToken;
use topics::Profile;

use crate::{Scope, Source, SourceSettings, Surveyor};

const BEAT: Duration = Duration::from_secs(3);
/// A failed job waits its usual time, within these bounds.
const SOONEST_RETRY: i64 = 60 * SECOND;
const LATEST_RETRY: i64 = HOUR;
/// Each service has its own due time; this is only how often they are looked for.
const BETWEEN_CHECKS: i64 = 5 * SECOND;
/// A host with thousands of services must not keep new finds waiting for the next round.
const LONGEST_ROUND: Duration = Duration::from_secs(600);

/// What to say of a job; `None` where it had nothing to do.
type Outcome = Result<Option<String>, String>;

pub struct Jobs {
    pub store: Store,
    pub fetcher: Arc<Fetcher>,
    pub sources: SourceSettings,
    pub scope: Scope,
    pub topic: Option<Profile>,
    pub checks: CheckPlan,
}

impl Jobs {
    /// Runs until `stop` is cancelled.
    pub async fn run(self, stop: CancellationToken) {
        let (jobs, mut running) = (Arc::new(self), JoinSet::new());
        for source in jobs.sources.sources() {
            let (name, store, jobs) = (format!("seeds {}", source.as_str()), jobs.store.clone(), jobs.clone());
            running.spawn(repeat(store, name, DAY, stop.clone(), move || jobs.clone().renew(source)));
        }
        running.spawn(Surveyor { sites: sites::Sites::new(jobs.store.clone()), only: Vec::new() }.run(stop.clone()));
        running.spawn(repeat(jobs.store.clone(), "check".into(), BETWEEN_CHECKS, stop, move || jobs.clone().check()));
        running.join_all().await;
    }

    async fn renew(self: Arc<Self>, source: Source) -> Outcome {
        let planted = source.renew(&self.store, &self.fetcher, &self.sources, &self.scope, self.topic.as_ref()).await;
        Ok(Some(format!("{} seeds from {}", planted.map_err(|error| error.to_string())?, source.credit())))
    }

    async fn check(self: Arc<Self>) -> Outcome {
        let plan = CheckPlan { time_limit: Some(LONGEST_ROUND), ..self.checks };
        let summary = catalogue::check(&self.store, &self.fetcher, plan, Box::new(|| ())).await;
        let summary = summary.map_err(|error| error.to_string())?;
        if let Some(outage) = summary.outage {
            return Err(outage.to_string());
        }
        let checked: usize = summary.services.values().sum();
        Ok((checked > 0).then(|| format!("services checked: {checked}, changes: {}", summary.changes.len())))
    }
}

async fn repeat<F>(store: Store, name: String, every: i64, stop: CancellationToken, work: impl Fn() -> F)
where
    F: Future<Output = Outcome> + Send + 'static,
{
    while !stop.is_cancelled() {
        // A store that fails here fails the crawl too, which reports it.
        if block_in_place(|| store.write(|db| db.claim_job(&name, store::now()))).unwrap_or(false) {
            let _ = attend(&store, &name, every, &stop, tokio::spawn(work())).await;
        }
        stop.run_until_cancelled(tokio::time::sleep(BEAT)).await;
    }
}

async fn attend(
    store: &Store,
    name: &str,
    every: i64,
    stop: &CancellationToken,
    mut job: tokio::task::JoinHandle<Outcome>,
) -> store::Result<()> {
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
    let (outcome, pause) = ended.map_or_else(
        |reason| (Some(format!("failed: {reason}")), every.clamp(SOONEST_RETRY, LATEST_RETRY)),
        |outcome| (outcome, every),
    );
    block_in_place(|| store.write(|db| db.finish_job(name, outcome.as_deref(), store::now(), store::now() + pause)))
}
