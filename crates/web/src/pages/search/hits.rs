//! One result: a layer, or a service with its matching layers.

use catalogue::{LayerSummary, RecipeChoice, client_recipes, offer};
use maud::{Markup, html};
use records::ProductRow;
use search::{Facet, Group, Highlighter, Hit, Query};
use store::{StoredLayer, StoredService, public_id};

use crate::pages::locator::locator;
use crate::pages::query_href;
use crate::pages::{data_facts, labels, layer_href, offering, service_href};
use crate::ui::{self, Icon, Tone, badge, icon};

const MIRRORS_SHOWN: usize = 6;
const TITLE_CHARACTERS: usize = 160;
const SNIPPET_CHARACTERS: usize = 190;

pub fn hit(hit: &Hit, query: &Query, highlighter: &Highlighter) -> Markup {
    let bbox = if query.group == Group::Service { hit.service.about.bbox } else { hit.layer.layer.bbox };
    html! {
        li.hit data-bbox=[bbox] {
            .stack {
                @match query.group {
                    Group::Layer => (layer(hit, query, highlighter)),
                    Group::Service => (service(hit, query, highlighter)),
                    Group::Product => (product(hit, query, highlighter)),
                }
            }
            (locator(bbox))
        }
    }
}

fn layer(hit: &Hit, query: &Query, highlighter: &Highlighter) -> Markup {
    let service = &*hit.service;
    let stored = &hit.layer;
    let title = stored.layer.label();
    let href = layer_href(stored.id);
    html! {
        div {
            h3 dir="auto" { a href=(href) { (marked(title, TITLE_CHARACTERS, highlighter)) } }
            p.source {
                a href=(service_href(service.id)) dir="auto" { (marked(service.label(), 70, highlighter)) }
                @if service.label() != service.host() { " · " (service.host()) }
                (offering::provider(service, Some(stored), query))
                @if hit.folded_count > 0 { " · " a href={ (href) "#elsewhere" } { "also in " (ui::counted(hit.folded_count, "other service")) } }
            }
        }
        @if let Some(text) = telling_text(stored, highlighter) { p.snippet dir="auto" { (marked(&text, SNIPPET_CHARACTERS, highlighter)) } }
        (service_facts(service, stored))
        .row.foot {
            (meaning_badge(hit))
            (state(service, stored))
            (badge(Tone::Plain, service.endpoint.kind.label()))
            (offering::badges(service, stored))
            (labels::tag_badges(&stored.tags))
            (actions(service, stored))
        }
    }
}

/// The abstract, unless only the keywords, the name or a record show why the layer was found.
fn telling_text(stored: &StoredLayer, highlighter: &Highlighter) -> Option<String> {
    let layer = &stored.layer;
    let recorded = || {
        stored
            .statements
            .iter()
            .map(|it| it.title.iter().chain(&it.description).cloned().collect::<Vec<_>>().join(" · "))
    };
    let description = layer.description.clone().filter(|text| text != layer.label()).or_else(|| recorded().next());
    let matches = |text: &str| !highlighter.spans(text).is_empty();
    if matches(layer.label()) || description.as_deref().is_some_and(matches) {
        return description;
    }
    [Some(layer.keywords.join(", ")), layer.name.clone()]
        .into_iter()
        .flatten()
        .chain(recorded())
        .find(|text| matches(text))
        .or(description)
}

fn service(hit: &Hit, query: &Query, highlighter: &Highlighter) -> Markup {
    let service = &*hit.service;
    let layers = std::iter::once(&hit.layer).chain(hit.folded.iter().map(|found| &found.layer));
    let all = Query { service: Some(service.id), group: Group::Layer, ..query.at_offset(0) };
    html! {
        div {
            h3 dir="auto" { a href=(service_href(service.id)) { (marked(service.label(), TITLE_CHARACTERS, highlighter)) } }
            p.source { (service.endpoint.kind.label()) " · " (ui::shortened(&service.endpoint.address(), 90)) (offering::provider(service, None, query)) " " (offering::licence_badge(service, None)) " " (meaning_badge(hit)) }
        }
        @if let Some(text) = &service.about.description { p.snippet dir="auto" { (marked(text, SNIPPET_CHARACTERS, highlighter)) } }
        (service_facts(service, &hit.layer))
        ul.members {
            @for stored in layers {
                li {
                    a href=(layer_href(stored.id)) dir="auto" { (marked(stored.layer.label(), TITLE_CHARACTERS, highlighter)) }
                    (state(service, stored))
                    (actions(service, stored))
                }
            }
        }
        @if hit.folded_count > hit.folded.len() {
            p.fine { a href=(query_href(&all)) { "All " (ui::count(hit.folded_count + 1)) " matching layers" } }
        }
    }
}

fn product(hit: &Hit, query: &Query, highlighter: &Highlighter) -> Markup {
    let row = ProductRow::new(hit);
    let mut all = Query { group: Group::Layer, ..query.at_offset(0) };
    let year = row.year.map(|year| year.to_string());
    for (facet, value) in
        [(Facet::Product, Some(&row.product)), (Facet::Edition, row.edition.as_ref()), (Facet::Year, year.as_ref())]
    {
        value.into_iter().for_each(|value| all.narrow(facet, [value.clone()]));
    }
    html! {
        div {
            h3 dir="auto" { a href=(query_href(&all)) { (marked(&row.title(), TITLE_CHARACTERS, highlighter)) " " (year.unwrap_or_default()) } }
            p.source {
                @if let Some(edition) = &row.edition { (edition) " · " }
                @if let Some(metres) = row.resolution { (metres) " m · " }
                (ui::counted(row.mirror_count, "layer"))
            }
        }
        ul.members {
            @for (service, stored) in hit.members().take(MIRRORS_SHOWN) {
                li {
                    a href=(layer_href(stored.id)) dir="auto" { (marked(stored.layer.label(), TITLE_CHARACTERS, highlighter)) " · " (service.host()) }
                    (state(service, stored))
                    (offering::licence_badge(service, Some(stored)))
                    (actions(service, stored))
                }
            }
        }
        @if row.mirror_count > MIRRORS_SHOWN { p.fine { a href=(query_href(&all)) { "All its layers" } } }
    }
}

/// The size and the box of the service, its description, and a picture of this layer of it.
fn service_facts(service: &StoredService, stored: &StoredLayer) -> Markup {
    let picture = client_recipes(service, stored, RecipeChoice::default()).map_url;
    html! {
        p.source.service-facts {
            span {
                "Service of " (ui::counted(service.layer_count, "layer"))
                @match service.about.bbox {
                    Some(bbox) if bbox == ogc::BBox::WORLD => ", world-wide",
                    Some(bbox) => { ", " (labels::extent(bbox)) }
                    None => {}
                }
            }
            span.requests {
                (data_facts::description_link(&service.endpoint))
                (data_facts::picture_link(&service.endpoint, picture.as_ref()))
            }
        }
    }
}

fn meaning_badge(hit: &Hit) -> Markup {
    html! { @if hit.by_meaning { (badge(Tone::Accent, "Close in meaning")) } }
}

fn state(service: &StoredService, stored: &StoredLayer) -> Markup {
    let summary = LayerSummary::new(service, stored);
    labels::state_badge(summary.state, summary.reason.as_deref())
}

fn actions(service: &StoredService, stored: &StoredLayer) -> Markup {
    let id = public_id(stored.id);
    html! {
        .actions {
            @if offer(service, stored).is_some() {
                a.button.small href={ "/preview?layer=" (id) } data-preview=(id) { (icon(Icon::Layers)) "Preview" }
            }
            @if client_recipes(service, stored, RecipeChoice::default()).qgis_layer.is_some() {
                a.button.small href={ (layer_href(stored.id)) "/qgis" } title="A layer file for QGIS" { (icon(Icon::Download)) "QGIS" }
            }
        }
    }
}

fn marked(text: &str, characters: usize, highlighter: &Highlighter) -> Markup {
    let snippet = highlighter.snippet(text, characters);
    html! { @for (piece, matches) in highlighter.pieces(&snippet) { @if matches { mark { (piece) } } @else { (piece) } } }
}
