//! Bringing the scripts and configs that the scanner wants for a page.

use fetch::{FetchError, Purpose, Request, Response};
use outcome::retry::{self, Patience};
use outcome::{Cause, Failure, notice};
use scan::{Findings, Page, PageScan, Step, Warning};
use secrets::Shown;
use store::{Note, Queued};
use url::Url;

use super::strangers;
use crate::context::Context;

/// A page that holds more than this of its files needs one of the places for heavy pages.
const HEAVY_BYTES: usize = 2 << 20;
/// An error is brief, so longer files need not be parsed for one.
const MAX_ERROR_BYTES: usize = 2000;

pub struct Scanned {
    pub findings: Findings,
    pub files: Vec<Shown>,
    pub notes: Vec<Note>,
    /// Why the page should be read again.
    pub failure: Option<Failure>,
}

pub async fn scan_page(context: &Context, queued: &Queued, page: &Page, mut scan: PageScan) -> Scanned {
    let mut heavy_place = None;
    let findings = loop {
        let url = match scan.step() {
            Step::Done(findings) => break findings,
            Step::Analyse => {
                let _place = context.scanner_places.acquire().await;
                tokio::task::block_in_place(|| scan.analyse());
                continue;
            }
            Step::Fetch(mut wanted) => wanted.swap_remove(0),
        };
        if heavy_place.is_none() && scan.weight() > HEAVY_BYTES {
            heavy_place = context.files.heavy_pages.acquire().await.ok();
        }
        let _turn = context.files.turn_for(&url).lock_owned().await;
        if !scan.supply_from_cache(&url) {
            scan.supply(&url, Box::pin(fetch_file(context, page, &url)).await);
        }
    };
    Scanned {
        files: findings.files_read.iter().map(Shown::of).collect(),
        notes: findings.warnings.iter().map(|warning| note_of(page, warning)).collect(),
        failure: findings.warnings.iter().find_map(|warning| reason_to_return(queued, page, warning)),
        findings,
    }
}

fn note_of(page: &Page, warning: &Warning) -> Note {
    let (subject, reason) = match warning {
        Warning::Unavailable { file, failure } => (file, failure.reason.clone()),
        Warning::Unparsed(script) | Warning::Overran(script) => (&script.url, warning.to_string()),
        Warning::NotAnalysed { .. } | Warning::Limit(_) => (&page.url, warning.to_string()),
    };
    let cause = if let Warning::Limit(_) = warning { Cause::Limit } else { Cause::UnreadScript };
    Note { cause, subject: Shown::of(subject), reason }
}

async fn fetch_file(context: &Context, page: &Page, url: &Url) -> Result<scan::File, Failure> {
    if url.host() != page.url.host() {
        strangers::first_answer(context, url).await?;
    }
    let request = Request::new(url.clone(), Purpose::Crawl);
    let ask = || async { file_in(context.fetcher.fetch(&request).await) };
    // Two seconds bring no dead host back, nor a script that they have not brought back for an earlier page.
    let may_return = |failure: &&Failure| !failure.cause.may_be_ours() && !context.files.is_failing(url);
    let answer = retry::briefly(ask, |file: &Result<_, Failure>| file.as_ref().err().filter(may_return).cloned()).await;
    context.files.note_answer(url, &answer);
    answer
}

fn file_in(answer: Result<Response, FetchError>) -> Result<scan::File, Failure> {
    let response = answer.map_err(|error| error.failure())?;
    if !response.is_success() {
        return Err(response.failure().unwrap_or_else(|| FetchError::Redirects.failure()));
    }
    if response.content_type().is_some_and(|media| media.starts_with("text/html")) {
        if response.body.is_empty() {
            return Err(Failure::new(Cause::EmptyAnswer, "the answer is empty"));
        }
        let page = scan::read_page(&response.url, &response.body, response.content_type());
        notice::of_maintenance(&page.title, &page.text).map_or(Ok(()), Err)?;
    }
    trouble_in_json(&response.body).map_or(Ok(as_file(response)), Err)
}

/// ArcGIS sends its errors with status 200, also in place of a web map. A file of translations has no code for its "error".
fn trouble_in_json(body: &[u8]) -> Option<Failure> {
    let json: serde_json::Value = serde_json::from_slice(body.get(..MAX_ERROR_BYTES).unwrap_or(body)).ok()?;
    json["error"].get("code")?;
    let error = ogc::read(body, None).err().filter(ogc::ReadError::may_pass)?;
    Some(Failure::new(Cause::Maintenance, error))
}

/// A page is read again as often as its failed script would be asked again.
fn reason_to_return(queued: &Queued, page: &Page, warning: &Warning) -> Option<Failure> {
    let Warning::Unavailable { file, failure } = warning else { return warning.may_pass().then(|| warning.failure()) };
    retry::pause(failure, queued.attempts, Patience::Usual)?;
    // Dead third parties are common, and two seconds bring none of them back.
    let is_dead_stranger = failure.cause.may_be_ours() && file.host() != page.url.host();
    let least_pause = if is_dead_stranger { retry::LONGEST_WAIT } else { failure.least_pause };
    let reason = format!("its script {file} could not be had: {failure}");
    Some(Failure::new(Cause::FailedScript, reason).not_before(least_pause))
}

pub fn as_file(answer: Response) -> scan::File {
    scan::File { content_type: answer.content_type().map(Into::into), url: answer.url, bytes: answer.body }
}
