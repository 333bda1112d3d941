//! A candidate: asked for its description, which may lead to the rest of its server.

use catalogue::{Entry, Failure};
use fetch::Purpose;
use ogc::{Endpoint, Kind};
use store::{Ending, Evidence, Queued, State};
use tokio::task::block_in_place;

use super::{Context, Visit};
use crate::harvest::Harvest;
use crate::task::CATALOGUE_PRIORITY;
use crate::{Task, seed};

/// Each step through a server's tree ranks a little lower, so that an endless one holds nothing up.
const FOR_EACH_STEP: f64 = 0.1;
const MAX_STEPS: u32 = 8;
const MAX_SIBLINGS: usize = 5000;
const LISTING_REVISIT_DAYS: u32 = 7;

pub async fn visit(context: &Context, queued: &Queued, endpoint: Endpoint, is_named: bool) -> Visit {
    // `add` neither harvests a catalogue nor looks for the rest of a server, so those are read even if known.
    let leads_on = seed::is_typed_service(&queued.address) || is_named && endpoint.kind == Kind::Csw;
    if !leads_on && block_in_place(|| context.store.read(|db| db.is_validated(&endpoint))).unwrap_or(false) {
        return Visit::done(queued);
    }
    let purpose = if is_named { Purpose::Service } else { Purpose::Crawl };
    let described = match catalogue::describe(&context.fetcher, &endpoint, purpose, 0, None).await {
        Ok(described) => described,
        Err(failure) => return refused(queued, endpoint, &failure, is_named),
    };
    let (here, mut visit) = (&queued.address, Visit::done(queued));
    let siblings = ogc::siblings(&described.endpoint, &described.service);
    for sibling in siblings.into_iter().take(MAX_SIBLINGS).filter(|_| here.depth < MAX_STEPS) {
        let evidence =
            Evidence { page: described.endpoint.url.to_string(), rule: "sibling".into(), ..Evidence::default() };
        visit.find(context, here, Task::Sibling(sibling.kind), here.priority - FOR_EACH_STEP, sibling, evidence);
    }
    visit.links.iter_mut().for_each(|link| link.depth = here.depth + 1);
    let catalogues = Harvest::offered_by(&described.endpoint, &described.service);
    visit.links.extend(catalogues.iter().map(|seed| seed.task.at(&seed.url, &here.source, CATALOGUE_PRIORITY)));
    if described.service.is_listing {
        return Visit { ending: Ending::Done { checksum: None, revisit_days: LISTING_REVISIT_DAYS }, ..visit };
    }
    let tagger = context.tagger.read().clone();
    Visit { entry: Some(block_in_place(|| Entry::new(described, &tagger)).asked_at(endpoint)), ..visit }
}

fn refused(queued: &Queued, endpoint: Endpoint, failure: &Failure, is_named: bool) -> Visit {
    if !is_named && failure.state() != State::NeedsLogin && !failure.is_passing() {
        // A sibling that is not there is no error.
        return Visit::done(queued);
    }
    let visit = Visit::failed(
        queued,
        failure.cause(),
        failure.to_string(),
        failure.is_passing().then(|| failure.pause_asked()),
    );
    Visit { refusal: Some((endpoint, failure.state(), failure.to_string())), ..visit }
}
