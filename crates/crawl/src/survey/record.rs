//! Writing a survey's visit to the store, in the transaction that marks its address as done.

use std::collections::BTreeMap;

use outcome::{Cause, Outcome, Prospect};
use secrets::Shown;
use store::sites::Survey;
use store::{Address, Aside, Db, Lead, Task};
use url::Url;

use super::surveyed::{Link, Surveyed};
use crate::{address, priority};

// Breadth first, and among equals in the order in which they were met.
const FOR_EACH_LINK_AWAY: f64 = -0.05;
const FOR_EACH_EARLIER_ADDRESS: f64 = -1e-5;

/// Addresses kept for each page of the budget, since some will fail or repeat a text. Redirects get twice as many.
const ADDRESSES_PER_PAGE: usize = 4;
/// So that one page of links cannot use up the day's cap.
const LINKED_SITES_PER_PAGE: usize = 20;

pub fn plant(db: &Db, survey: &Survey, start: &str) -> store::Result<()> {
    let start = Url::parse(start).ok().and_then(address::normalise);
    start.map_or(Ok(()), |url| db.enqueue(&[&entry(survey, &url, 0, 0)]))
}

/// The frontier's entry for the address that a survey meets after `earlier` others.
fn entry(survey: &Survey, url: &Url, depth: u32, earlier: usize) -> Address {
    let priority = priority::SURVEY + FOR_EACH_LINK_AWAY * f64::from(depth) + FOR_EACH_EARLIER_ADDRESS * earlier as f64;
    Address { depth, ..Address::seed(Task::Survey { site: survey.site }, url, "", priority) }
}

pub fn record(db: &Db, surveyed: &Surveyed, outcome: &Outcome, now: i64) -> store::Result<()> {
    let Some(mut survey) = db.survey(surveyed.site)? else { return Ok(()) };
    if let Some(page) = surveyed.page.as_ref().filter(|_| survey.pages < survey.max_pages) {
        page.keep(db, &mut survey, now)?;
    }
    let (inside, outside): (Vec<&Link>, Vec<&Link>) =
        surveyed.links.iter().partition(|link| link.host.lineage().any(|name| name == survey.host));
    let mut next: Vec<(&Url, bool)> = inside.iter().map(|link| (&link.url, link.embedded)).collect();

    let other_start = other_start(&survey, &surveyed.url).filter(|_| surveyed.depth == 0 && survey.pages == 0);
    match (outcome.failure(), outside.first()) {
        (Some(failure), _) => {
            let is_outage = failure.cause.prospect() == Prospect::Passing && matches!(outcome, Outcome::GivenUp(_));
            survey.outages += u32::from(is_outage && surveyed.depth > 0);
            survey.problem.get_or_insert_with(|| format!("{}: {failure}", Shown::of(&surveyed.url)));
            // A site that turns crawlers away is not tried at its other doors.
            next.extend(other_start.iter().filter(|_| failure.cause != Cause::Robots).map(|url| (url, true)));
        }
        (_, Some(link)) if link.embedded && surveyed.page.is_none() => {
            survey.problem = Some(format!("it only leads to {}", link.host));
        }
        _ => {}
    }

    let (mut known, open) = db.survey_addresses(survey.site)?;
    for (url, embedded) in next {
        let depth = surveyed.depth + u32::from(!embedded);
        let most = ADDRESSES_PER_PAGE * (survey.max_pages as usize + 1) * if embedded { 2 } else { 1 };
        if depth <= survey.max_depth && known < most {
            let lead = Some(if embedded { Lead::Redirect } else { Lead::Link });
            let reached_from = Some(Task::Survey { site: survey.site }.id(&surveyed.url));
            known +=
                db.set_aside(&[&Address { lead, reached_from, ..entry(&survey, url, depth, known) }], Aside::Reserved)?;
        }
    }
    db.admit_addresses(survey.site, (survey.max_pages.saturating_sub(survey.pages) as usize).saturating_sub(open))?;
    db.save_survey(&survey)?;

    let mut linked = BTreeMap::new();
    for link in outside.iter().filter(|link| link.is_wanted) {
        if let Some(site) = link.host.site().filter(|_| linked.len() < LINKED_SITES_PER_PAGE) {
            linked.entry(site).or_insert(&link.url);
        }
    }
    if linked.is_empty() { Ok(()) } else { sites::survey::add_linked_sites(db, &linked, now) }
}

/// Many sites answer only without TLS, or only under `www`.
fn other_start(survey: &Survey, failed: &Url) -> Option<Url> {
    let starts = ["https://", "http://", "https://www.", "http://www."];
    let mut starts = starts.into_iter().filter_map(|start| Url::parse(&format!("{start}{}/", survey.host)).ok());
    starts.find(|start| start == failed).and_then(|_| starts.next())
}
