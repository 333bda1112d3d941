//! How discovery stands.

use catalogue::date_time;
use serde::Serialize;
use store::Db;

#[derive(Serialize)]
pub struct Status {
    pub services: i64,
    pub layers: i64,
    pub pages: i64,
    pub queued: i64,
    pub deferred: i64,
    pub hosts: i64,
    /// Hosts that a crawler holds right now.
    pub active_hosts: i64,
    pub jobs: Vec<JobStatus>,
    pub by_source: Vec<Yield>,
    pub by_rule: Vec<Yield>,
    pub errors: Vec<ErrorCount>,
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
pub struct ErrorCount {
    pub cause: String,
    pub addresses: i64,
}

pub fn status(db: &Db) -> store::Result<Status> {
    let now = store::now();
    let ((services, layers), (hosts, active_hosts, pages)) = (db.catalogue_size()?, db.host_counts(now)?);
    let yields = |rows: Vec<(String, i64, i64)>| {
        rows.into_iter().map(|(name, candidates, services)| Yield { name, candidates, services }).collect()
    };
    let job = |j: store::Job| JobStatus {
        name: j.name,
        running: j.running,
        due: date_time(j.due_at),
        finished: j.finished_at.map(date_time),
        outcome: j.outcome,
    };
    Ok(Status {
        services,
        layers,
        pages,
        queued: db.queued_count()?,
        deferred: db.deferred_count()?,
        hosts,
        active_hosts,
        jobs: db.jobs(now)?.into_iter().map(job).collect(),
        by_source: yields(db.yield_by_source()?),
        by_rule: yields(db.yield_by_rule()?),
        errors: db.errors_by_cause()?.into_iter().map(|(cause, addresses)| ErrorCount { cause, addresses }).collect(),
    })
}

/// Without all that surveys add, for a public page. Its `hosts` are those of which a page was read.
pub fn public_status(db: &Db) -> store::Result<Status> {
    let (mut status, (queued, deferred)) = (status(db)?, db.survey_backlog()?);
    (status.queued, status.deferred) = (status.queued - queued, status.deferred - deferred);
    (status.hosts, status.active_hosts) = db.hosts_apart_from_surveys(store::now())?;
    for error in &mut status.errors {
        error.addresses -= db.survey_errors(&error.cause)?;
    }
    status.errors.retain(|error| error.addresses > 0);
    status.errors.sort_by_key(|error| std::cmp::Reverse(error.addresses));
    Ok(status)
}
