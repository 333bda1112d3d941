//! What changes a search: the form, the filters, the grouping; and the export menu.

use std::collections::BTreeMap;
use std::time::Duration;

use catalogue::{Format, connection_type};
use maud::{Markup, html};
use ogc::{Country, Kind, Relation};
use search::{Facet, FacetCounts, Group, Query, QueryError, Results};
use store::{StoredLayer, StoredService};

use crate::Parameters;
use crate::pages::{labels, offering, query_href, stage};
use crate::ui::{self, Icon, Tone, icon};

const TABLES: [(Format, &str, &str); 3] = [
    (Format::Csv, "CSV", "for a spreadsheet"),
    (Format::GeoJson, "GeoJSON", "with footprints"),
    (Format::JsonLines, "JSON lines", "for scripts"),
];

/// It shows what was typed, even where that is a mistake.
pub fn form(parameters: &Parameters, mistake: Option<&QueryError>) -> Markup {
    let wrong = mistake.map(|mistake| mistake.parameter.as_str());
    let marks = |name| if wrong == Some(name) { (Some("true"), Some("mistake")) } else { (None, None) };
    let words = marks("q");
    let area = marks("bbox");
    let relation = parameters.get("relation").and_then(|name| name.parse().ok()).unwrap_or_default();
    html! {
        form.query action="/" role="search" autocomplete="off" {
            .words {
                (icon(Icon::Search))
                input type="search" name="q" value=[parameters.get("q")] aria-label="Words" dir="auto"
                    placeholder="land cover 2010" aria-invalid=[words.0] aria-describedby=[words.1];
                button.primary { "Search" }
            }
            .area {
                select name="relation" aria-label="How a layer stands to the area" {
                    @for own in Relation::ALL {
                        option value=(own.as_str()) selected[own == relation] { (relation_label(own)) }
                    }
                }
                input name="bbox" value=[parameters.get("bbox")] list="countries" aria-label="Area" autocomplete="off"
                    placeholder="Place or W,S,E,N" title="A country, region or city, or west,south,east,north in degrees" aria-invalid=[area.0] aria-describedby=[area.1];
                datalist #countries { @for country in Country::all() { option value=(country.name()) {} } }
            }
            @if let Some(mistake) = mistake { #mistake { (refusal(mistake)) } }
            (ui::hidden_fields(&parameters.without(&["q", "bbox", "relation", "offset", wrong.unwrap_or_default()]).without(&stage::PARAMETERS)))
        }
    }
}

fn refusal(mistake: &QueryError) -> Markup {
    let part = match mistake.parameter.as_str() {
        "q" => "The words".into(),
        "bbox" => "The area".into(),
        name => format!("The value of “{name}”"),
    };
    ui::notice(Tone::Bad, html! { b { (part) " cannot be used. " } (ui::sentence(&mistake.reason)) })
}

fn relation_label(relation: Relation) -> &'static str {
    match relation {
        Relation::Intersects => "Overlaps",
        Relation::Contains => "Covers all of",
        Relation::Within => "Lies within",
    }
}

pub fn filters(
    query: &Query,
    results: &Results,
    service: Option<&StoredService>,
    pattern: Option<&StoredLayer>,
) -> Markup {
    let first = query.at_offset(0);
    let value = |(facet, value): &(Facet, String)| (labels::facet_value(*facet, value), query.toggled(*facet, value));
    let mut chosen: Vec<(String, Query)> = query.filters.iter().map(value).collect();
    if query.service.is_some() {
        let name = ui::shortened(service.map_or("Unknown service", StoredService::label), 40);
        chosen.push((name, Query { service: None, ..first.clone() }));
    }
    if let Some(period) = &query.first_seen {
        chosen.push((offering::period_label(&period.to_string()), Query { first_seen: None, ..first.clone() }));
    }
    if let Some(pattern) = pattern {
        let label = format!("Similar to {}", ui::shortened(pattern.layer.label(), 40));
        chosen.push((label, Query { similar_to: None, ..first.clone() }));
    }
    if !query.by_meaning {
        chosen.push(("Words only".into(), Query { by_meaning: true, ..first.clone() }));
    }
    if query.with_samples {
        chosen.push(("With samples".into(), Query { with_samples: false, ..first.clone() }));
    }
    html! {
        .row.filters role="group" aria-label="Filters" {
            @for counts in results.facets.iter().filter(|counts| has_menu(query, counts)) { (menu(query, counts)) }
            (offering::menus(query))
        }
        @if !chosen.is_empty() {
            .row.chosen-filters {
                @for (label, without) in &chosen {
                    a.badge.accent href=(query_href(without)) aria-label={ "Take off the filter " (label) } { (label) (icon(Icon::Close)) }
                }
            }
        }
    }
}

/// The finer filters would crowd a search that is not for land cover.
fn has_menu(query: &Query, counts: &FacetCounts) -> bool {
    let is_fine = matches!(counts.facet, Facet::Edition | Facet::Resolution | Facet::LiesIn | Facet::Covers);
    let narrows = |(facet, _): &(Facet, String)| {
        matches!(facet, Facet::LandCover | Facet::Class | Facet::Product | Facet::Country) || *facet == counts.facet
    };
    !counts.values.is_empty() && (!is_fine || query.group == Group::Product || query.filters.iter().any(narrows))
}

fn menu(query: &Query, FacetCounts { facet, values }: &FacetCounts) -> Markup {
    let mut values: Vec<_> = values.iter().collect();
    if *facet == Facet::Year {
        values.sort_by(|a, b| b.value.cmp(&a.value));
    }
    html! {
        details.menu {
            summary.button.small.chosen[values.iter().any(|value| value.is_chosen)] { (facet.label()) }
            ul.options {
                @for value in values {
                    li {
                        a href=(query_href(&query.toggled(*facet, &value.value))) aria-current=[value.is_chosen.then_some("true")] {
                            (labels::facet_value(*facet, &value.value)) " " span.fine { (ui::count(value.count)) }
                        }
                    }
                }
            }
        }
    }
}

pub fn summary(query: &Query, results: &Results, took: Duration) -> Markup {
    let export = Query { limit: search::DEFAULT_LIMIT, ..query.at_offset(0) }.to_query_string();
    html! {
        .summary {
            .found {
                h2 { (ui::counted(results.total, query.group.noun())) }
                " " span.fine { "in " (format!("{:.3}", took.as_secs_f64().max(0.001))) " s" }
            }
            nav.tabs aria-label="Grouping" {
                @for (label, group) in ["Layers", "Services", "Products"].into_iter().zip(Group::ALL) {
                    a href=(query_href(&Query { group, ..query.at_offset(0) }))
                        aria-current=[(group == query.group).then_some("true")] { (label) }
                }
            }
            details.menu {
                summary.button.small.quiet { (icon(Icon::Download)) "Export" }
                ul.options {
                    @for (format, name, purpose) in TABLES {
                        li { a href={ "/export?format=" (format.as_str()) "&" (export) } { (name) " " span.fine { (purpose) } } }
                    }
                    li { a href={ "/export?cite=true&" (export) } { "CSV to cite " span.fine { "with date, version and query" } } }
                    (connections(query, results))
                    @if query.similar_to.is_none() {
                        li { a href={ "/changes?" (export) } { "What has changed " span.fine { "since a day" } } }
                    }
                }
            }
        }
    }
}

/// QGIS loads one type of connections from a file, so each type among the results gets a file, and the rest are named.
fn connections(query: &Query, results: &Results) -> Markup {
    let values = results.facets.iter().filter(|counts| counts.facet == Facet::Kind).flat_map(|counts| &counts.values);
    let is_narrowed = query.filters.iter().any(|(facet, _)| *facet == Facet::Kind);
    let found = values.filter(|kind| kind.count > 0 && (kind.is_chosen || !is_narrowed));
    let mut types = BTreeMap::<_, Vec<Kind>>::new();
    for kind in found.filter_map(|kind| kind.value.parse().ok()) {
        types.entry(connection_type(kind)).or_default().push(kind);
    }
    let left_out = types.remove(&None).unwrap_or_default();
    let href = |kinds: &[Kind]| {
        let mut own = Query { limit: search::DEFAULT_LIMIT, ..query.at_offset(0) };
        own.narrow(Facet::Kind, kinds.iter().map(Kind::to_string));
        format!("/export?format={}&{}", Format::Qgis.as_str(), own.to_query_string())
    };
    html! {
        @for (name, kinds) in &types {
            li { a href=(href(kinds)) { "QGIS connections " span.fine { (name.unwrap_or_default()) } } }
        }
        @if let Some(kinds) = labels::some_of(&left_out.into_iter().map(Kind::label).collect::<Vec<_>>(), 8) {
            li.remark { "No QGIS connections for " (kinds) "; use the QGIS button of each result." }
        }
    }
}
