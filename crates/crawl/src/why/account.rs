//! All that is known of one address of the frontier.

use ogc::{Endpoint, Kind};
use outcome::Cause;
use secrets::Shown;
use serde::Serialize;
use store::{Db, Lead, Note, Standing, State, Task, Trace, date_time};
use url::Url;

use crate::Scope;

/// The way to the thousandth page of a catalogue is of no interest in full.
const MAX_STEPS: usize = 12;
const MAX_CANDIDATES: usize = 100;

#[derive(Serialize)]
pub struct Account {
    pub url: Shown,
    pub task: &'static str,
    /// Of the service or the catalogue.
    pub kind: Option<&'static str>,
    pub outcome: Standing,
    pub cause: Option<Cause>,
    pub reason: Option<String>,
    /// Failures in a row.
    pub attempts: u32,
    pub request: Shown,
    pub status: Option<u16>,
    pub visited: Option<String>,
    pub due: Option<String>,
    pub redirects_to: Option<Shown>,
    /// The seed source that it descends from.
    pub source: String,
    pub is_seed: bool,
    /// The addresses that led here, the last one first.
    pub reached_from: Vec<Step>,
    pub scripts: Vec<Shown>,
    /// Scripts that wait for a sign of a map on the host.
    pub scripts_passed_over: Vec<Shown>,
    pub warnings: Vec<Note>,
    pub candidates: Vec<Candidate>,
    /// Of the service in the catalogue, if it is there.
    pub state: Option<State>,
}

#[derive(Serialize)]
pub struct Step {
    pub url: Shown,
    /// How it led on.
    pub by: Option<Lead>,
}

#[derive(Serialize)]
pub struct Candidate {
    #[serde(flatten)]
    pub endpoint: Endpoint,
    pub rule: String,
    pub found_in: Shown,
    pub outcome: Option<Standing>,
    pub reason: Option<String>,
}

impl Account {
    pub(super) fn of(db: &Db, trace: Trace) -> store::Result<Self> {
        let address = &trace.address;
        let url = Shown::of(&address.url);
        let endpoint = address.task.kind().zip(Url::parse(&address.url).ok()).map(|(kind, url)| Endpoint { kind, url });
        let service = match (address.task, &endpoint) {
            (Task::Check { service }, _) => Some(service),
            (_, Some(endpoint)) => db.service_at(endpoint)?,
            _ => None,
        };
        let service = service.map_or(Ok(None), |id| db.service(id))?;
        let asked = endpoint.as_ref().or(service.as_ref().map(|service| &service.endpoint));
        let target = trace.redirect.map_or(Ok(None), |id| db.trace(id))?;
        Ok(Self {
            task: address.task.name(),
            kind: match address.task {
                Task::Harvest(harvest, _) => Some(harvest.as_str()),
                _ => asked.map(|endpoint| Kind::as_str(endpoint.kind)),
            },
            outcome: trace.standing,
            cause: trace.cause.filter(|_| trace.standing != Standing::OutsideScope),
            reason: reason(db, &trace)?,
            attempts: trace.attempts,
            request: asked.map_or_else(|| url.clone(), |endpoint| Shown::of(endpoint.description_url())),
            status: trace.status,
            visited: trace.visited_at.map(date_time),
            due: trace.due_at.map(|due| date_time(due.max(store::now()))),
            redirects_to: target.map(|target| target.address.url.into()),
            source: address.source.clone(),
            is_seed: address.lead == Some(Lead::Seed),
            reached_from: way_to(db, &trace)?,
            warnings: db.notes_of(address.id)?,
            candidates: candidates(db, &url)?,
            state: service.map(|service| service.health.state),
            scripts_passed_over: passed_over(db, &trace)?,
            scripts: trace.files,
            url,
        })
    }
}

pub(super) fn reason(db: &Db, trace: &Trace) -> store::Result<Option<String>> {
    Ok(match (trace.standing, trace.cause) {
        (Standing::OutsideScope, _) => Some(format!("it waits, since the crawl's scope is {}", Scope::applied(db)?)),
        (_, Some(Cause::OffTopic)) => Some(format!(
            "{} pages in a row that are off the topic lead to it; give it as a seed, or crawl with --topic none --again",
            trace.address.detour
        )),
        _ => trace.reason.clone(),
    })
}

fn passed_over(db: &Db, trace: &Trace) -> store::Result<Vec<Shown>> {
    let Some(set) = trace.script_set.map_or(Ok(None), |id| db.script_set(id))? else { return Ok(Vec::new()) };
    let first_page = db.trace(set.page)?.and_then(|page| Url::parse(&page.address.url).ok());
    let taken_up = first_page.map_or(Ok(None), |url| db.trace(Task::Scripts { set: set.id }.id(&url)))?;
    let read_later = taken_up.map(|later| later.files).unwrap_or_default();
    let is_unread = |script: &Shown| !trace.files.contains(script) && !read_later.contains(script);
    Ok(set.scripts.iter().map(Shown::of).filter(is_unread).collect())
}

fn way_to(db: &Db, trace: &Trace) -> store::Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut here = trace.address.clone();
    while let Some(from) = here.reached_from.filter(|_| steps.len() < MAX_STEPS).map_or(Ok(None), |id| db.trace(id))? {
        steps.push(Step { url: Shown::of(&from.address.url), by: here.lead });
        here = from.address;
    }
    Ok(steps)
}

fn candidates(db: &Db, page: &Shown) -> store::Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for (endpoint, evidence) in db.candidates_of(page, MAX_CANDIDATES)? {
        let kind = endpoint.kind;
        let task = if evidence.rule == "sibling" { Task::Sibling { kind, steps: 0 } } else { Task::Service(kind) };
        let trace = db.trace(task.id(&endpoint.url))?;
        candidates.push(Candidate {
            endpoint,
            rule: evidence.rule,
            found_in: evidence.file,
            outcome: trace.as_ref().map(|trace| trace.standing),
            reason: trace.and_then(|trace| trace.reason),
        });
    }
    Ok(candidates)
}
