//! A page: fetched, scanned, and judged for its topic.

use fetch::{FetchError, Fetcher, Purpose, Request, Response};
use ogc::{Endpoint, Kind, ReadError};
use scan::{Findings, Page};
use store::{Address, Ending, Evidence, Queued};
use url::Url;

use super::files::scan_page;
use super::links::follow_links;
use super::{Context, MAX_HOPS, Visit};
use crate::task::{self, CANDIDATE_PRIORITY};
use crate::traps::Footprint;
use crate::{Task, address};

/// A server's complaint about a missing request is short.
const MAX_COMPLAINT_BYTES: usize = 2000;
const SESSION_REDIRECTS: usize = 2;
const TERMS_KEPT: usize = 5;
const REVISIT_DAYS: std::ops::RangeInclusive<u32> = 1..=180;

/// A redirect's target goes through the frontier, so that it is fetched once and in its own host's turn.
async fn fetch(fetcher: &Fetcher, url: Url, hangs_up: bool) -> Result<Response, FetchError> {
    let mut request = Request { follow_redirects: false, text_only: true, ..Request::new(url.clone(), Purpose::Crawl) };
    request.headers.extend(hangs_up.then(|| ("connection", "close".into())));
    for _ in 0..=SESSION_REDIRECTS {
        let response = fetcher.fetch(&request).await?;
        // A server that starts a session sends us to the same page, with a cookie or a token.
        let is_same_page = |target: &Url| address::normalise(target.clone()).as_ref() == Some(&url);
        let Some(target) = response.redirect().filter(is_same_page) else { return Ok(response) };
        request.url = target;
    }
    Err(FetchError::Redirects)
}

pub async fn visit(context: &Context, queued: &Queued, url: Url, hangs_up: bool) -> Visit {
    let answer = fetch(&context.fetcher, url, hangs_up).await;
    if let Some(endpoint) = answer.as_ref().ok().and_then(service_in) {
        let mut visit = Visit::done(queued);
        let evidence = Evidence { page: queued.address.url.clone(), rule: "answer".into(), ..Evidence::default() };
        visit.find(context, &queued.address, Task::Service(endpoint.kind), CANDIDATE_PRIORITY, endpoint, evidence);
        return visit;
    }
    let response = match Visit::answered(queued, answer) {
        Ok(response) => response,
        Err(failed) => return *failed,
    };
    if let Some(target) = response.redirect() {
        return redirected(context, queued, &response.url, target);
    }
    if !is_html(&response) {
        return Visit::done(queued);
    }
    let page = scan::read_page(
        &address::normalise(response.url.clone()).unwrap_or_else(|| response.url.clone()),
        &response.body,
        response.content_type(),
    );
    drop(response);
    let findings = scan_page(context, &page).await;
    read(context, queued, &page, findings)
}

fn is_html(response: &Response) -> bool {
    !response.body.is_empty() && response.content_type().is_none_or(|media| media.to_ascii_lowercase().contains("html"))
}

/// An address that looked like a page may answer with a description, or complain as only a service does.
fn service_in(response: &Response) -> Option<Endpoint> {
    if is_html(response) && response.body.len() > MAX_COMPLAINT_BYTES || response.status == 404 {
        return None;
    }
    match ogc::read(&response.body, response.content_type()) {
        Ok(service) => Endpoint::new(service.kind, &response.url),
        Err(ReadError::Exception(_)) if response.body.trim_ascii_start().starts_with(b"<") => {
            Endpoint::recognise(&response.url).or_else(|| Endpoint::new(Kind::Wms, &response.url))
        }
        Err(_) => None,
    }
}

fn redirected(context: &Context, queued: &Queued, from: &Url, target: Url) -> Visit {
    if queued.address.hops >= MAX_HOPS {
        return Visit::failed(
            queued,
            FetchError::Redirects.cause().to_string(),
            FetchError::Redirects.to_string(),
            None,
        );
    }
    let (here, mut visit) = (&queued.address, Visit::done(queued));
    let mut targets = Vec::new();
    if let Some(endpoint) = task::service_named_by(&target) {
        let evidence = Evidence { page: here.url.clone(), rule: "redirect".into(), ..Evidence::default() };
        targets.push(Task::Service(endpoint.kind).id(&endpoint.url));
        visit.find(context, here, Task::Service(endpoint.kind), CANDIDATE_PRIORITY, endpoint, evidence);
    }
    let is_followed = |url: &Url| !task::is_request(url) && (here.depth == 0 || context.options.scope.allows(url));
    if let Some(target) = address::normalise(target).filter(is_followed) {
        let looped = address::pattern(from) == address::pattern(&target);
        targets.push(Task::Page.id(&target));
        visit.links.push(Address {
            depth: here.depth,
            detour: here.detour,
            looped,
            hops: here.hops + 1,
            ..Task::Page.at(&target, &here.source, here.priority)
        });
        visit.footprint = Some(Footprint::of_redirect(from, &target, here.looped));
    }
    // What may be a service or a page has not failed just because one of the two has.
    if let [target] = targets[..] {
        visit.ending = Ending::Done { checksum: Some(target), revisit_days: 0 };
    }
    visit
}

fn read(context: &Context, queued: &Queued, page: &Page, findings: Findings) -> Visit {
    let (here, mut visit) = (&queued.address, Visit::done(queued));
    let relevant = findings.is_map || !findings.candidates.is_empty() || context.options.focus.is_relevant(page);
    if !findings.candidates.is_empty() {
        let sample = page.text.get(..page.text.floor_char_boundary(4096)).unwrap_or_default();
        visit.terms = topics::key_terms(&format!("{}. {sample}", page.title), TERMS_KEPT);
    }
    for scan::Candidate { endpoint, rule, found_in, line, code, layers } in findings.candidates {
        let evidence =
            Evidence { page: here.url.clone(), file: found_in, line, rule, code, layers, ..Evidence::default() };
        visit.find(context, here, Task::Service(endpoint.kind), CANDIDATE_PRIORITY, endpoint, evidence);
    }
    follow_links(context, here, page, if relevant { 0 } else { here.detour + 1 }, &mut visit.links);

    let footprint = Footprint::of_page(page, here.looped);
    let days = match queued.checksum {
        None if relevant => 7,
        None => 30,
        Some(earlier) if earlier == footprint.checksum() => queued.revisit_days * 2,
        Some(_) => queued.revisit_days / 2,
    };
    let revisit_days = days.clamp(*REVISIT_DAYS.start(), *REVISIT_DAYS.end());
    visit.ending = Ending::Done { checksum: Some(footprint.checksum()), revisit_days };
    Visit { relevant: Some(relevant), footprint: queued.checksum.is_none().then_some(footprint), ..visit }
}
