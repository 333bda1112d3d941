//! A page: fetched, scanned, and judged for its topic.

use fetch::{FetchError, Fetcher, Purpose, Request, Response};
use ogc::{Endpoint, Kind, ReadError};
use outcome::{Cause, Failure, notice};
use scan::{Findings, Page};
use secrets::Shown;
use store::{Address, Evidence, HostYield, Lead, Queued, ScriptSet, Task};
use tokio::task::block_in_place;
use url::Url;

use super::Visit;
use super::files::{Scanned, scan_page};
use super::links::follow_links;
use crate::context::Context;
use crate::traps::Footprint;
use crate::{Seed, address, harvest, priority};

/// Redirects in a row. Real chains, even through a login, are shorter.
pub const MAX_HOPS: u32 = 8;
/// A server's complaint about a missing request is short.
const MAX_COMPLAINT_BYTES: usize = 2000;
/// One for a cookie, and one for a token in the address.
const SESSION_REDIRECTS: usize = 2;
const MAX_TITLE_CHARACTERS: usize = 200;
const TERMS_KEPT: usize = 5;
const TERMS_SAMPLE_BYTES: usize = 4096;
const REVISIT_DAYS: std::ops::RangeInclusive<u32> = 1..=180;
const FIRST_REVISIT_DAYS_ON_TOPIC: u32 = 7;
const FIRST_REVISIT_DAYS: u32 = 30;
/// A page that has less text than this and leads nowhere may be a notice in words that we do not know.
const THIN_TEXT_BYTES: usize = 300;

/// What becomes of the connection after a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Connection {
    Keep,
    Close,
}

/// A redirect's target goes through the frontier, so that it is fetched once and in its own host's turn.
async fn fetch(fetcher: &Fetcher, url: Url, connection: Connection) -> Result<Response, FetchError> {
    let mut request = Request { follow_redirects: false, text_only: true, ..Request::new(url.clone(), Purpose::Crawl) };
    request.headers.extend((connection == Connection::Close).then(|| ("connection", "close".into())));
    for _ in 0..=SESSION_REDIRECTS {
        let response = fetcher.fetch(&request).await?;
        // A server that starts a session sends us to the same page, with a cookie or a token.
        let is_same_page = |target: &Url| address::normalise(target.clone()).as_ref() == Some(&url);
        let Some(target) = response.redirect().filter(is_same_page) else { return Ok(response) };
        request.url = target;
    }
    Err(FetchError::Redirects)
}

pub async fn visit(context: &Context, queued: &Queued, url: Url, given: HostYield, connection: Connection) -> Visit {
    let answer = fetch(&context.fetcher, url, connection).await;
    if let Ok(response) = &answer
        && let Some(endpoint) = service_in(response)
    {
        let mut visit = Visit::read(queued).with_status(response.status);
        find(context, &mut visit, endpoint, Evidence { rule: "answer".into(), ..Evidence::default() });
        return visit;
    }
    let response = match Visit::answered(queued, answer) {
        Ok(response) => response,
        Err(failed) => return *failed,
    };
    let status = response.status;
    if let Some(target) = response.redirect() {
        return redirected(context, queued, &response.url, target).with_status(status);
    }
    let listing = harvest::shown_by(&queued.address, &response)
        .map(|seed| queued.address.leads_to(Lead::Find, seed.task, &seed.url, priority::of_listing(seed.task)));
    if !is_html(&response) {
        return match listing {
            Some(listing) => Visit { links: vec![listing], ..Visit::read(queued) },
            None => Visit::failed(queued, no_page(&response)),
        }
        .with_status(status);
    }
    let url = address::normalise(response.url.clone()).unwrap_or_else(|| response.url.clone());
    let page = scan::read_page(&url, &response.body, response.content_type());
    drop(response);
    let scan = if given.finds > 0 { context.scanner.start(&page) } else { context.scanner.start_sparingly(&page) };
    let scanned = scan_page(context, queued, &page, scan).await;
    let mut visit = read(context, queued, &page, scanned);
    visit.links.extend(listing);
    visit.with_status(status)
}

/// Reads the scripts that a page went without, as if the page held nothing else.
pub async fn take_up_scripts(context: &Context, queued: &Queued, url: Url, set: i64) -> Visit {
    let mut visit = Visit::read(queued);
    let set = match block_in_place(|| context.store.read(|db| db.script_set(set))) {
        Ok(Some(set)) => set,
        Ok(None) => return visit,
        Err(error) => return Visit::failed(queued, Failure::new(Cause::Database, error)),
    };
    let page = Page::of_scripts(&url, &set.base, set.scripts);
    let Scanned { findings, files, notes, failure } =
        scan_page(context, queued, &page, context.scanner.start(&page)).await;
    visit.ending.files = files;
    visit.ending.notes = notes;
    take_findings(context, &mut visit, &page, findings);
    failure.into_iter().for_each(|failure| visit.fail(failure));
    visit
}

fn take_findings(context: &Context, visit: &mut Visit, page: &Page, findings: Findings) {
    for scan::Candidate { endpoint, rule, found_in, line, code, layers, captions } in findings.candidates {
        let page_title = secrets::mask_addresses(&page.title).chars().take(MAX_TITLE_CHARACTERS).collect();
        let context_of_page = Evidence { page_title, view: findings.view, ..Evidence::default() };
        let evidence = Evidence { file: Shown::of(found_in), line, rule, code, layers, captions, ..context_of_page };
        find(context, visit, endpoint, evidence);
    }
    visit.has_pointers = !findings.pointers.is_empty();
    for Seed { url, task } in findings.pointers.iter().flat_map(harvest::ways_from) {
        let next = visit.queued.address.leads_to(Lead::Find, task, &url, priority::CANDIDATE);
        match task.kind() {
            Some(kind) => {
                let evidence = Evidence { page: Shown::of(&page.url), rule: "sibling".into(), ..Evidence::default() };
                visit.find(context, next, Endpoint { kind, url }, evidence);
            }
            None => visit.links.extend(context.seen.is_news(next.id as u64, 1).then_some(next)),
        }
    }
    if !findings.scripts_to_take_up.is_empty() {
        let set = ScriptSet::new(visit.queued.address.id, page.base.clone(), findings.scripts_to_take_up);
        visit.ending.script_set = Some(set.id);
        visit.script_set = context.seen.is_news(set.id as u64, 1).then_some(set);
    }
}

fn is_labelled_html(response: &Response) -> bool {
    response.content_type().is_none_or(|media| media.to_ascii_lowercase().contains("html"))
}

fn is_html(response: &Response) -> bool {
    !response.body.is_empty() && is_labelled_html(response)
}

fn no_page(response: &Response) -> Failure {
    match response.content_type() {
        Some(media) if !is_labelled_html(response) => {
            Failure::new(Cause::NoPage, format!("it is {media:.100}, not a page"))
        }
        _ => Failure::new(Cause::EmptyAnswer, "the answer is empty"),
    }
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

/// Gives the candidate's identifier.
fn find(context: &Context, visit: &mut Visit, endpoint: Endpoint, evidence: Evidence) -> i64 {
    let here = &visit.queued.address;
    let candidate = here.leads_to(Lead::Find, Task::Service(endpoint.kind), &endpoint.url, priority::CANDIDATE);
    let evidence = Evidence { page: Shown::of(&here.url), ..evidence };
    let id = candidate.id;
    visit.find(context, candidate, endpoint, evidence);
    id
}

fn redirected(context: &Context, queued: &Queued, from: &Url, target: Url) -> Visit {
    let here = &queued.address;
    if here.hops >= MAX_HOPS {
        return Visit::failed(queued, FetchError::Redirects.failure());
    }
    let mut visit = Visit::read(queued);
    visit.ending.revisit_days = FIRST_REVISIT_DAYS;
    if let Some(endpoint) = address::service_named_by(&target) {
        let evidence = Evidence { rule: "redirect".into(), ..Evidence::default() };
        visit.ending.redirect = Some(find(context, &mut visit, endpoint, evidence));
    }
    if let Some(target) = address::normalise(target.clone()).filter(|url| !address::is_request(url)) {
        let next = Address {
            depth: here.depth,
            detour: here.detour,
            looped: address::pattern(from) == address::pattern(&target),
            hops: here.hops + 1,
            ..here.leads_to(Lead::Redirect, Task::Page, &target, here.priority)
        };
        visit.ending.redirect = Some(next.id);
        visit.links.push(next);
        visit.footprint = (!queued.was_visited).then(|| Footprint::of_redirect(from, &target, here));
    }
    if visit.ending.redirect.is_none() {
        let reason = format!("it redirects to {:.200}, which is too long or no web address", target.as_str());
        visit.fail(Failure::new(Cause::NoPage, reason));
    }
    visit
}

fn read(context: &Context, queued: &Queued, page: &Page, scanned: Scanned) -> Visit {
    let Scanned { findings, files, notes, failure } = scanned;
    let here = &queued.address;
    let mut visit = Visit::read(queued);
    visit.ending.files = files;
    visit.ending.notes = notes;
    let has_map = findings.is_map || !findings.candidates.is_empty();
    let relevant = has_map || context.options.focus.is_relevant(page);
    if !findings.candidates.is_empty() {
        let sample = topics::start_of(&page.text, TERMS_SAMPLE_BYTES);
        visit.terms = topics::key_terms(&format!("{}. {sample}", page.title), TERMS_KEPT);
    }
    take_findings(context, &mut visit, page, findings);
    follow_links(context, here, page, if relevant { 0 } else { here.detour + 1 }, &mut visit);

    let notice = (!has_map).then(|| notice::of_maintenance(&page.title, &page.text)).flatten();
    // A real page that mentions maintenance leads on to the rest of its site.
    let leads_on = || {
        page.links
            .iter()
            .any(|link| page.base.join(link.href).is_ok_and(|to| to.host() == page.url.host() && to.path() != "/"))
    };
    if let Some(notice) = notice.clone().filter(|_| !leads_on()) {
        // It stands in for the page, so it is neither counted nor compared with it.
        visit.ending.revisit_days = FIRST_REVISIT_DAYS;
        visit.fail(notice);
        return visit;
    }
    let footprint = Footprint::of_page(page, here);
    let is_thin = !has_map && page.links.iter().next().is_none() && page.text.len() < THIN_TEXT_BYTES;
    let days = match queued.checksum {
        Some(_) if queued.attempts > 0 && queued.revisit_days > 0 => queued.revisit_days,
        Some(earlier) if earlier == footprint.checksum() => queued.revisit_days * 2,
        _ if is_thin => *REVISIT_DAYS.start(),
        Some(_) => queued.revisit_days / 2,
        None if relevant => FIRST_REVISIT_DAYS_ON_TOPIC,
        None => FIRST_REVISIT_DAYS,
    };
    visit.ending.revisit_days = days.clamp(*REVISIT_DAYS.start(), *REVISIT_DAYS.end());
    visit.ending.checksum = Some(footprint.checksum());
    if let Some(failure) = failure.or(notice) {
        visit.fail(failure);
    }
    Visit { relevant: Some(relevant), footprint: queued.checksum.is_none().then_some(footprint), ..visit }
}
