//! A service's check, which the catalogue makes and judges.

use catalogue::Checker;
use store::Queued;

use super::Visit;
use crate::context::Context;

pub async fn visit(context: &Context, queued: &Queued, service: i64) -> Visit {
    let tagger = context.tagger.read().clone();
    let checker = Checker {
        store: &context.store,
        fetcher: &context.fetcher,
        tagger: &tagger,
        layers_per_service: context.options.layers_per_service,
    };
    match checker.check(service).await {
        Ok(checked) => Visit { checked: Some(Box::new(checked)), ..Visit::read(queued) },
        Err(failure) => Visit::failed(queued, failure),
    }
}
