//! What pages say of who offers a layer, under which licence and since when; and the controls that go by that.

use catalogue::Terms;
use maud::{Markup, html};
use ogc::Layer;
use search::{DEFAULT_LIMIT, Query, Sort};
use store::{StoredLayer, StoredService};

use super::{query_href, search_href};
use crate::ui::{self, Tone, badge, external_link, fact};

const DATA_LINKS_SHOWN: usize = 10;
const PROVIDER_CHARACTERS: usize = 60;
const PERIODS: [(&str, &str); 4] = [
    ("1d", "In the last day"),
    ("7d", "In the last week"),
    ("30d", "In the last 30 days"),
    ("365d", "In the last year"),
];

/// The end of a result's line about its source. In the order by age, it also gives that.
pub fn provider(service: &StoredService, layer: Option<&StoredLayer>, query: &Query) -> Markup {
    let first_seen = layer.map_or(service.first_seen, |layer| service.first_seen_of(layer));
    html! {
        @if let Some(name) = service.provider() {
            " · " a href=(search_href("provider", name)) dir="auto" { (ui::shortened(name, PROVIDER_CHARACTERS)) }
        }
        @if query.sort == Sort::Newest || query.first_seen.is_some() {
            " · first seen " (ui::time(&store::date_time(first_seen)))
        }
    }
}

pub fn licence_badge(service: &StoredService, layer: Option<&StoredLayer>) -> Markup {
    let Terms { licence, licence_id, open_licence, .. } = Terms::of(service, layer);
    let tone = if open_licence { Tone::Good } else { Tone::Plain };
    html! {
        @if let Some(text) = licence {
            span.badge.(tone.class()) title=(ui::shortened(&text, 300)) { (licence_id.as_deref().unwrap_or("See its terms")) }
        }
    }
}

pub fn badges(service: &StoredService, layer: &StoredLayer) -> Markup {
    html! {
        (licence_badge(service, Some(layer)))
        @if service.offers_data_of(layer) { (badge(Tone::Plain, "Downloadable")) }
    }
}

/// A row for a list of facts.
pub fn licence_fact(service: &StoredService, layer: Option<&StoredLayer>) -> Markup {
    let rights = store::rights_of(service, layer);
    let verdict = if rights.is_open { "open" } else { "not open" };
    let link = |id: &String| html! { a href=(search_href("licence", id)) { (id) } " " };
    let ids = html! { @for id in &rights.ids { (link(id)) } span.fine { "(" (verdict) ")" } };
    fact("Licence read as", (!rights.ids.is_empty()).then_some(ids))
}

/// A row for a list of facts.
pub fn data_links(layer: &Layer) -> Markup {
    let links = html! {
        @for link in layer.data_links.iter().take(DATA_LINKS_SHOWN) {
            p { (external_link(&link.url, link.url.as_str())) @if let Some(format) = &link.format { " " span.fine { (format) } } }
        }
    };
    fact("Download", (!layer.data_links.is_empty()).then_some(links))
}

/// `value` is as in an address.
pub fn period_label(value: &str) -> String {
    match PERIODS.iter().find(|(own, _)| *own == value) {
        Some((_, label)) => format!("First seen {}", label.to_lowercase()),
        None => format!("First seen: {value}"),
    }
}

/// For the row of filters.
pub fn menus(query: &Query) -> Markup {
    let first = query.at_offset(0);
    let period = |(value, label): (&str, &'static str)| {
        let is_chosen = query.first_seen.as_ref().is_some_and(|own| own.to_string() == value);
        (label, is_chosen, Query { first_seen: value.parse().ok().filter(|_| !is_chosen), ..first.clone() })
    };
    let order = |(sort, label)| (label, query.sort == sort, Query { sort, ..first.clone() });
    let is_by_age = query.sort == Sort::Newest;
    html! {
        (menu("First seen", query.first_seen.is_some(), &PERIODS.map(period)))
        (menu(if is_by_age { "Newest first" } else { "Order" }, is_by_age, &[(Sort::Best, "Best first"), (Sort::Newest, "Newest first")].map(order)))
        a.button.small.quiet href=(feed_href(query)) title="New results of this search, for a feed reader" { "Atom feed" }
    }
}

fn menu(name: &str, is_chosen: bool, options: &[(&str, bool, Query)]) -> Markup {
    html! {
        details.menu {
            summary.button.small.chosen[is_chosen] { (name) }
            ul.options {
                @for (label, is_current, query) in options {
                    li { a href=(query_href(query)) aria-current=[is_current.then_some("true")] { (label) } }
                }
            }
        }
    }
}

pub fn feed_href(query: &Query) -> String {
    let search = Query { sort: Sort::Best, limit: DEFAULT_LIMIT, ..query.at_offset(0) };
    format!("/feed?{}", search.to_query_string()).trim_end_matches('?').into()
}
