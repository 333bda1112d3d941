//! How the query was read: its places and its spelling, each with links that have it otherwise.

use gazetteer::Place;
use maud::{Markup, html};
use search::{PlaceName, Query, Results};

use crate::pages::query_href;

pub fn reading(query: &Query, results: &Results) -> Markup {
    let reading = &results.reading;
    let with_words = |words: &str| query_href(&Query { words: words.into(), ..query.at_offset(0) });
    html! {
        @if let Some(area) = query.area.filter(|area| area.place.is_some()) {
            .reading {
                span { "The area is " b { (area) } "." }
                (others(&area.namesakes(), |place| Query { area: Some(place.into()), ..query.at_offset(0) }))
            }
        }
        @for name in &reading.places { (place_name(query, results, name)) }
        @if results.total == 0 && reading.places_read().next().is_some() && !reading.subject.is_empty() {
            @let everywhere = Query { words: reading.without_places.clone(), places: Default::default(), ..query.at_offset(0) };
            .reading { a href=(query_href(&everywhere)) { "Search for “" bdi { (reading.without_places) } "” in all places" } }
        }
        @if let Some(words) = &reading.suggestion {
            .reading { span { "Did you mean " a href=(with_words(words)) { bdi { (words) } } "?" } }
        }
    }
}

fn place_name(query: &Query, results: &Results, name: &PlaceName) -> Markup {
    let undone = query_href(&query.without_place(name, &results.reading));
    html! {
        .reading data-place=[name.place.map(|place| place.bbox)] {
            @match (name.place, name.others.split_first()) {
                (Some(place), _) => {
                    span { (if name.near { "In or near " } else { "In " }) b { (place) } "." }
                    a href=(undone) {
                        @if name.words.is_empty() { "Leave it out" } @else { "Take “" bdi { (name.words) } "” as a word" }
                    }
                    (others(&name.others, |place| query.with_place(name, place)))
                }
                (None, Some((first, rest))) => {
                    span { "“" bdi { (name.words) } "” is taken as a word." }
                    a href=(query_href(&query.with_place(name, *first))) { "Search in " (first) }
                    (others(rest, |place| query.with_place(name, place)))
                }
                (None, None) => {}
            }
        }
    }
}

fn others(places: &[Place], query_for: impl Fn(Place) -> Query) -> Markup {
    html! {
        @if !places.is_empty() {
            details.menu {
                summary.button.small.quiet { "Other places" }
                ul.options {
                    @for place in places {
                        li { a href=(query_href(&query_for(*place))) { (place) " " span.fine { (place.kind.as_str()) } } }
                    }
                }
            }
        }
    }
}
