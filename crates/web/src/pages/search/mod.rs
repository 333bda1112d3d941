//! The search page: the form, the results, and the map beside them. All its state is in its address.

mod controls;
mod hits;
mod reading;

use std::time::Instant;

use axum::extract::State;
use axum::http::StatusCode;
use maud::{Markup, html};
use search::{Group, Query, QueryError, Results};

use super::query_href;
use super::stage::{self, stage};
use crate::ui::{self, Icon, Page, Tone, empty, icon, notice};
use crate::{Parameters, Portal, Problem};

/// A page of results is for reading; the API and exports give more.
const MAX_HITS: usize = 100;

pub async fn page(State(portal): State<Portal>, parameters: Parameters) -> Result<(StatusCode, Page), Problem> {
    let query = parse(&parameters);
    portal
        .searching(query.as_ref().is_ok_and(Query::is_expensive), move |portal| match query {
            Ok(query) => Ok((StatusCode::OK, layout(portal, &parameters, Ok(&query), answer(portal, &query)?))),
            Err(mistake) => Ok((StatusCode::BAD_REQUEST, layout(portal, &parameters, Err(&mistake), html! {}))),
        })
        .await
}

fn parse(parameters: &Parameters) -> Result<Query, QueryError> {
    let query = Query::from_pairs(parameters.pairs())?;
    match (1..=MAX_HITS).contains(&query.limit) {
        true => Ok(query),
        false => {
            Err(QueryError::new("limit", format!("this page shows 1 to {MAX_HITS} results; export them for more")))
        }
    }
}

fn layout(portal: &Portal, parameters: &Parameters, query: Result<&Query, &QueryError>, answer: Markup) -> Page {
    let tools = html! {
        button.small type="button" data-draw aria-pressed="false" { (icon(Icon::Box)) "Draw a box" }
        button.small type="button" data-use-view { (icon(Icon::Search)) "Search this view" }
        a.button.small href="/preview" data-enlarge hidden { (icon(Icon::Layers)) "Large map" }
    };
    let body = html! {
        .finder data-area=[query.ok().and_then(|query| query.area).map(|area| area.bbox)] data-asked=[query.ok().map(Query::to_query_string)] {
            h1.unseen { "Search for map layers" }
            (controls::form(parameters, query.err()))
            a.skip href="#results" { "Skip to the results" }
            (stage(&portal.settings, tools, html! {}))
            .answer #results tabindex="-1" data-menu-edge { (answer) }
        }
    };
    let title = parameters.get("q").map_or("Search".into(), |words| ui::shortened(words, 60));
    Page::new(title, body).with_feed(query.ok().map(super::offering::feed_href)).with(&stage::ASSETS).with(&[
        "search.css",
        "places.css",
        "search-page.js",
    ])
}

fn answer(portal: &Portal, query: &Query) -> Result<Markup, Problem> {
    let began = Instant::now();
    let results = portal.index.search(query)?;
    let took = began.elapsed();
    if results.catalogue_is_empty {
        return Ok(empty_catalogue());
    }
    let service = portal.store.read(|db| query.service.map_or(Ok(None), |id| db.service(id)))?;
    let service = service.filter(|service| !service.is_private);
    let pattern = portal.store.read(|db| query.similar_to.map_or(Ok(None), |id| db.layer(id)))?;
    let current = query.offset / query.limit + 1;
    let last = results.total.div_ceil(query.limit);
    Ok(html! {
        (controls::filters(query, &results, service.as_ref(), pattern.as_ref()))
        (reading::reading(query, &results))
        @if results.total == 0 {
            (nothing_found(query, &results))
        } @else {
            (controls::summary(query, &results, took))
            (remarks(query, &results))
            ol.hits { @for hit in &results.hits { (hits::hit(hit, query, &results.highlighter)) } }
            (ui::pager(current, last, |page| query_href(&query.at_offset((page - 1) * query.limit))))
        }
        @if results.hidden_samples > 0 {
            p.fine.hidden-samples {
                "Left out: " (ui::counted(results.hidden_samples, "sample layer")) " that server software comes with. "
                a href=(query_href(&Query { with_samples: true, ..query.at_offset(0) })) { "Show samples too" }
            }
        }
    })
}

fn remarks(query: &Query, results: &Results) -> Markup {
    html! {
        @if let Some(words) = &results.corrected {
            (notice(Tone::Accent, html! { "Nothing is spelled “" (query.words) "”, so these are for " b { (words) } "." }))
        }
        @if results.hits.iter().any(|hit| hit.by_meaning) {
            .reading {
                span {
                    @if results.is_partial { "No layer has all of these words. These have some, or are close in meaning. " }
                    @else { "Layers that are close in meaning are included. " }
                    a href=(query_href(&Query { by_meaning: false, ..query.at_offset(0) })) { "Search for the words only" }
                }
            }
        } @else if results.is_partial {
            (notice(Tone::Warning, "No layer has all of these words. The ones below have some of them."))
        }
        @if query.offset >= results.total {
            (notice(Tone::Plain, html! { "The results end before this page. " a href=(query_href(&query.at_offset(0))) { "Go to the first" } }))
        }
    }
}

fn nothing_found(query: &Query, results: &Results) -> Markup {
    let first = query.at_offset(0);
    let wider = [
        (
            "Take off the filters",
            Query { filters: Vec::new(), service: None, first_seen: None, similar_to: None, ..first.clone() },
        ),
        (
            "Count any overlap",
            Query { relation: query.area.map_or(query.relation, |_| Default::default()), ..first.clone() },
        ),
        ("Search by meaning too", Query { by_meaning: true, ..first.clone() }),
        ("Search everywhere", Query { area: None, ..first.clone() }),
        ("Leave out the words", Query { words: String::new(), ..first.clone() }),
        (
            "List layers instead",
            Query { group: if query.group == Group::Product { Group::Layer } else { query.group }, ..first.clone() },
        ),
    ];
    let advice = html! {
        p {
            @if results.hidden_samples > 0 { "Only sample data match." }
            @else if query.group == Group::Product { "No layer of a known land-cover product matches." }
            @else if query.words.is_empty() { "No layer in the catalogue meets all of these conditions." }
            @else { "Try fewer or more general words, or the language of the country that you are after." }
        }
        .row { @for (label, other) in wider.iter().filter(|(_, other)| *other != first) { a.button href=(query_href(other)) { (label) } } }
    };
    empty("No layers found", advice)
}

fn empty_catalogue() -> Markup {
    let advice = html! {
        p { "Give deepsonde a site with web maps, or a service that you know. What it finds appears here within seconds." }
        pre { code { "deepsonde crawl https://maps.example.org\ndeepsonde add https://maps.example.org/wms" } }
        p { "To start from a catalogue that someone has shared, run " code { "deepsonde merge FILE" } ". " code { "deepsonde run" } " starts from two open lists of data portals." }
        p { "Or run " code { "deepsonde demo" } " to try it on a small sample web." }
    };
    empty("The catalogue is still empty", advice)
}
