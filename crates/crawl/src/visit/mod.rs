//! Visiting one address. A visit only reads; what it brings is committed later, whole or not at all.

mod files;
mod links;
mod page;
mod service;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use catalogue::{Entry, Tagger};
use fetch::{FetchError, Fetcher, Response};
pub use files::as_file;
use ogc::Endpoint;
use parking_lot::RwLock;
use scan::Scanner;
use store::{Address, DAY, Ending, Evidence, HOUR, MINUTE, Queued, SECOND, State, Store};
use url::Url;

use crate::seen::Seen;
use crate::task::LEAST_CANDIDATE_PRIORITY;
use crate::traps::Footprint;
use crate::{Options, Progress, Task, harvest, survey};

pub const MAX_HOPS: u32 = 8;
/// The first retry falls within the crawl; the others wait for a later one.
const RETRY_PAUSES: [i64; 5] = [2 * SECOND, 10 * MINUTE, 6 * HOUR, 7 * DAY, 30 * DAY];

/// What all visits share.
pub struct Context {
    pub store: Store,
    pub fetcher: Arc<Fetcher>,
    pub scanner: Arc<Scanner>,
    pub tagger: RwLock<Arc<Tagger>>,
    pub options: Options,
    pub progress: Arc<Progress>,
    pub seen: Seen,
    pub files: files::Files,
}

impl Context {
    /// Once the budget is spent, only the candidates already found are asked.
    pub fn least_priority(&self) -> f64 {
        let is_spent = self.options.max_pages.is_some_and(|most| self.progress.reserved.load(Relaxed) >= most);
        if is_spent { LEAST_CANDIDATE_PRIORITY } else { f64::MIN }
    }
}

pub struct Visit {
    pub id: i64,
    pub ending: Ending,
    pub links: Vec<Address>,
    pub finds: Vec<(Endpoint, Evidence)>,
    pub entry: Option<Entry>,
    pub refusal: Option<(Endpoint, State, String)>,
    pub footprint: Option<Footprint>,
    /// For an HTML page: whether it is on topic.
    pub relevant: Option<bool>,
    /// The key terms of a page that named services.
    pub terms: Vec<String>,
    pub surveyed: Option<Box<survey::Surveyed>>,
}

impl Visit {
    pub fn done(queued: &Queued) -> Self {
        let ending = Ending::Done { checksum: None, revisit_days: 0 };
        let (links, finds, terms) = Default::default();
        Self {
            id: queued.address.id,
            ending,
            links,
            finds,
            entry: None,
            refusal: None,
            footprint: None,
            relevant: None,
            terms,
            surveyed: None,
        }
    }

    /// `retry` is `None` for a final failure, else the least pause.
    pub fn failed(queued: &Queued, cause: String, reason: String, retry: Option<Duration>) -> Self {
        let pause = retry
            .zip(RETRY_PAUSES.get(queued.attempts as usize))
            .map(|(asked, usual)| *usual.max(&(asked.as_millis() as i64)));
        Self {
            ending: Ending::Failed { cause, reason, retry_at: pause.map(|pause| store::now() + pause) },
            ..Self::done(queued)
        }
    }

    /// The answer if it is one to read, else the visit that records why not.
    pub fn answered(queued: &Queued, answer: Result<Response, FetchError>) -> Result<Response, Box<Self>> {
        let (error, asked) = match answer {
            Ok(response) if response.is_success() || response.redirect().is_some() => return Ok(response),
            Ok(response) => (FetchError::Status(response.status), response.retry_after()),
            Err(error) => (error, None),
        };
        Err(Box::new(Self::failed(
            queued,
            error.cause().to_string(),
            error.to_string(),
            (error.cause().prospect() == outcome::Prospect::Passing).then(|| asked.unwrap_or_default()),
        )))
    }

    /// Records a candidate, and queues it unless that is known to have happened.
    pub fn find(
        &mut self,
        context: &Context,
        from: &Address,
        task: Task,
        priority: f64,
        endpoint: Endpoint,
        evidence: Evidence,
    ) {
        let address = task.at(&endpoint.url, &from.source, priority);
        if context.seen.is_news(address.id as u64, 1) {
            self.links.push(address);
        }
        self.finds.push((endpoint, Evidence { source: from.source.clone(), ..evidence }));
    }
}

pub async fn visit(context: &Context, queued: &Queued, hangs_up: bool) -> Visit {
    match (Task::parse(&queued.address.task), Url::parse(&queued.address.url)) {
        (Some(Task::Page), Ok(url)) => page::visit(context, queued, url, hangs_up).await,
        (Some(Task::Service(kind)), Ok(url)) => {
            Box::pin(service::visit(context, queued, Endpoint { kind, url }, true)).await
        }
        (Some(Task::Sibling(kind)), Ok(url)) => {
            Box::pin(service::visit(context, queued, Endpoint { kind, url }, false)).await
        }
        (Some(Task::Harvest(harvest)), Ok(url)) => Box::pin(harvest::visit(context, queued, harvest, url)).await,
        (Some(Task::Survey), Ok(url)) => Box::pin(survey::visit(context, queued, url)).await,
        _ => Visit::failed(queued, "unknown task".into(), "this deepsonde does not know the task".into(), None),
    }
}
