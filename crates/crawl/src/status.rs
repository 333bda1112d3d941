//! How discovery stands.

use outcome::{Cause, Prospect};
use secrets::Shown;
use serde::Serialize;
use store::{Among, Db, date_time};

use crate::Scope;

const EXAMPLES: usize = 3;

#[derive(Serialize)]
pub struct Status {
    pub services: i64,
    pub layers: i64,
    pub pages: i64,
    pub queued: i64,
    pub deferred: i64,
    pub outside_scope: i64,
    /// As the flags that would set it; empty for none.
    pub scope: String,
    /// Hosts that have given a page.
    pub hosts: i64,
    /// Hosts that a crawler holds right now.
    pub active_hosts: i64,
    pub jobs: Vec<JobStatus>,
    pub by_source: Vec<Yield>,
    pub by_rule: Vec<Yield>,
    #[serde(flatten)]
    pub troubles: Troubles,
}

/// What was not read, by cause, the commonest first.
#[derive(Default, Serialize)]
pub struct Troubles {
    /// Addresses that were barred, deferred or given up.
    pub errors: Vec<CauseCount>,
    /// Addresses that were read, but not in full.
    pub warnings: Vec<CauseCount>,
    pub passed_over: Vec<CauseCount>,
}

#[derive(Serialize)]
pub struct JobStatus {
    pub name: String,
    pub running: bool,
    pub due: String,
    pub finished: Option<String>,
    pub outcome: Option<String>,
}

#[derive(Serialize)]
pub struct Yield {
    pub name: String,
    pub candidates: i64,
    pub services: i64,
}

#[derive(Serialize)]
pub struct CauseCount {
    pub cause: Cause,
    pub addresses: i64,
    pub examples: Vec<Shown>,
}

impl Troubles {
    /// Of the visits since this time.
    pub fn since(db: &Db, time: i64) -> store::Result<Self> {
        let mut troubles = Self::without_examples(db, Among::CrawlAndSurveys, time)?;
        for count in troubles.errors.iter_mut().chain(&mut troubles.passed_over) {
            count.examples = db.examples_of_cause(count.cause, time, EXAMPLES)?;
        }
        for count in &mut troubles.warnings {
            count.examples = db.examples_of_notes(count.cause, time, EXAMPLES)?;
        }
        Ok(troubles)
    }

    fn without_examples(db: &Db, among: Among, time: i64) -> store::Result<Self> {
        let bare = |it: store::CauseCount| CauseCount { cause: it.cause, addresses: it.count, examples: Vec::new() };
        // A trap is nobody's fault either, but it may hide pages that matter.
        let is_harmless = |it: &CauseCount| it.cause.prospect() == Prospect::Pointless && it.cause != Cause::Trap;
        let (passed_over, errors) = db.causes(among, time)?.into_iter().map(bare).partition(is_harmless);
        Ok(Self { errors, passed_over, warnings: db.causes_of_notes(time)?.into_iter().map(bare).collect() })
    }
}

pub fn status(db: &Db) -> store::Result<Status> {
    Ok(Status { scope: Scope::applied(db)?, troubles: Troubles::since(db, 0)?, ..counts(db, Among::CrawlAndSurveys)? })
}

/// For a public page: without any address, and without all that surveys add.
pub fn public_status(db: &Db) -> store::Result<Status> {
    Ok(Status {
        active_hosts: db.active_hosts_apart_from_surveys(store::now())?,
        troubles: Troubles::without_examples(db, Among::CrawlAlone, 0)?,
        ..counts(db, Among::CrawlAlone)?
    })
}

fn counts(db: &Db, among: Among) -> store::Result<Status> {
    let now = store::now();
    let (services, layers) = db.catalogue_size()?;
    let hosts = db.host_counts(now)?;
    let backlog = db.backlog(among)?;
    let yields = |rows: Vec<(String, i64, i64)>| {
        rows.into_iter().map(|(name, candidates, services)| Yield { name, candidates, services }).collect()
    };
    let job_status = |job: store::Job| JobStatus {
        name: job.name,
        running: job.running,
        due: date_time(job.due_at),
        finished: job.finished_at.map(date_time),
        outcome: job.outcome,
    };
    Ok(Status {
        services,
        layers,
        pages: hosts.pages,
        queued: backlog.queued,
        deferred: backlog.deferred,
        outside_scope: backlog.outside_scope,
        scope: String::new(),
        hosts: hosts.read,
        active_hosts: hosts.active,
        jobs: db.jobs(now)?.into_iter().map(job_status).collect(),
        by_source: yields(db.yield_by_source()?),
        by_rule: yields(db.yield_by_rule()?),
        troubles: Troubles::default(),
    })
}
