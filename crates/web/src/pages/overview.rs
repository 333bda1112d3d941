//! The catalogue in figures and maps, and the running crawl.

use std::collections::BTreeMap;

use axum::extract::State;
use catalogue::{Overview, Places};
use maud::{Markup, html};
use search::Facet;

use super::{labels, search_href, world_maps};
use crate::figures::Figures;
use crate::ui::{self, Page, Tone, badge, count, empty, tile};
use crate::{Portal, Problem};

const MOST_ROWS: usize = 10;

pub async fn page(State(portal): State<Portal>) -> Result<Page, Problem> {
    let body = portal.searching(true, |portal| Ok(body(&*portal.figures()?))).await?;
    Ok(Page::new("Overview", body).with(&["catalogue.css", "overview-page.js"]))
}

fn body(figures: &Figures) -> Markup {
    let catalogue = &figures.catalogue;
    html! {
        .sheet {
            header.heading { h1 { "Overview" } p { "What the catalogue holds, where it lies, and how the crawl stands." } }
            .tiles #totals data-live {
                (tile(count(catalogue.places.services), "Services"))
                (tile(count(catalogue.layers), "Layers"))
                (tile(count(catalogue.places.hosts), "Hosts"))
                (tile(count(figures.layers_with(Facet::LandCover, "map")), "Land-cover maps"))
                (tile(count(figures.layers_with(Facet::State, "draws")), "Layers seen to draw"))
            }
            .stack #figures data-live { @if catalogue.places.services == 0 {
                .card { (empty("Nothing to count yet", html! { p { "Maps and charts appear once " code { "deepsonde crawl" } " has found a service." } })) }
            } @else {
                (maps(figures))
                (charts(figures))
            } }
            (crawl_status(&figures.crawl))
        }
    }
}

/// Each map of all services has that of the land-cover maps beside it.
fn maps(figures: &Figures) -> Markup {
    let (all, land_cover) = (&figures.catalogue.places, &figures.land_cover.places);
    let data = |title: &str, counted: &str, Places { coverage, .. }: &Places| {
        html! {
            section.card {
                h2 { (title) }
                (world_maps::coverage(coverage))
                p.fine {
                    (counted)
                    @if coverage.world_wide > 0 { " Left out as world-wide: " (count(coverage.world_wide)) "." }
                    @if coverage.without_box > 0 { " Without an extent: " (count(coverage.without_box)) "." }
                }
            }
        }
    };
    let servers = |title: &str, counted: &str, places: &Places| {
        html! {
            section.card {
                h2 { (title) }
                (world_maps::servers(&places.countries, all.countries.values().copied().max().unwrap_or(1)))
                p.fine { (counted) " " (count(places.countries.values().sum::<usize>())) " of " (ui::counted(places.hosts, "host")) " could be placed." }
            }
        }
    };
    let located_by = match figures.catalogue.countries_from {
        "ip_database" => "Hosts by the country of their IP address, from the operator's IP database.",
        _ => {
            "Hosts by the contact country in their description, else by their domain; the machine itself may stand elsewhere."
        }
    };
    html! {
        (world_maps::definitions())
        .columns {
            (data("Where the data lie", "Services whose extent touches each place.", all))
            (data("Where the land-cover maps lie", "Services whose land-cover maps touch each place.", land_cover))
        }
        .columns {
            (servers("Where the servers are", located_by, all))
            (servers("Where the servers of land-cover maps are", "The hosts that offer a land-cover map, at the same scale.", land_cover))
        }
    }
}

fn charts(figures: &Figures) -> Markup {
    let catalogue = &figures.catalogue;
    let plain = |name: &str| html! { (name) };
    let named = |facet| move |value: &str| html! { (labels::facet_value(facet, value)) };
    let linked = |facet: Facet| move |value: &str| html! { a href=(search_href(facet.as_str(), value)) { (named(facet)(value)) } };
    let services_of_kind =
        |kind: &str| html! { a href={ (search_href("kind", kind)) "&group=service" } { (named(Facet::Kind)(kind)) } };
    let maps = |facet: Facet| move |value: &str| html! { a href={ (search_href(facet.as_str(), value)) "&land_cover=map" } { (named(facet)(value)) } };
    let server = |name: &str| plain(if name == Overview::UNKNOWN_SERVER { "Not recognised" } else { name });
    html! {
        .columns {
            (chart("Land-cover maps by class", entries(&figures.land_cover.classes), maps(Facet::Class)))
            (chart("Land-cover maps by the country that they lie in", entries(&figures.land_cover.lies_in), maps(Facet::LiesIn)))
            (chart("Layers by land-cover class", figures.values(Facet::Class), linked(Facet::Class)))
            (chart("Layers by land-cover product", figures.values(Facet::Product), linked(Facet::Product)))
            (chart("Layers by host", figures.values(Facet::Host), linked(Facet::Host)))
            (chart("Services by kind", entries(&catalogue.kinds), services_of_kind))
            (chart("Services by version", entries(&catalogue.versions), plain))
            (chart("Services by server software", entries(&catalogue.servers), server))
            (chart("Hosts by country", entries(&catalogue.places.countries), named(Facet::Country)))
            (chart("Services by state", entries(&catalogue.states), named(Facet::State)))
            (chart("Layers by state", figures.values(Facet::State), linked(Facet::State)))
        }
        p.fine { "The charts count layers as a search does: duplicates once, and without the samples that server software comes with." }
    }
}

fn entries(counts: &BTreeMap<String, usize>) -> impl Iterator<Item = (&str, usize)> {
    counts.iter().map(|(name, number)| (name.as_str(), *number))
}

/// The largest few.
fn chart<'a>(title: &str, counts: impl Iterator<Item = (&'a str, usize)>, label: impl Fn(&str) -> Markup) -> Markup {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_by_key(|(_, number)| std::cmp::Reverse(*number));
    let rows: Vec<_> = counts.iter().take(MOST_ROWS).map(|(name, number)| (label(name), *number)).collect();
    html! {
        @if !rows.is_empty() {
            section.card {
                .row.apart { h2 { (title) } @if counts.len() > MOST_ROWS { span.fine { "Top " (MOST_ROWS) } } }
                (ui::bars(&rows))
            }
        }
    }
}

fn crawl_status(status: &crawl::Status) -> Markup {
    let yields = |heading: &str, rows: &[crawl::Yield]| {
        let cells = html! {
            @for row in rows.iter().take(MOST_ROWS) { tr { td { (row.name) } td.number { (count(row.candidates)) } td.number { (count(row.services)) } } }
        };
        html! { @if !rows.is_empty() { (ui::table(heading, &[heading, "#Candidates", "#Services"], cells)) } }
    };
    let errors = html! { @for error in status.troubles.errors.iter().take(MOST_ROWS) { tr { td { (error.cause) } td.number { (count(error.addresses)) } } } };
    let jobs = html! {
        @for job in &status.jobs {
            tr {
                td { (job.name) }
                td { @if job.running { (badge(Tone::Good, "Running")) } @else { (ui::time(&job.due)) } }
                td { (job.outcome.as_deref().unwrap_or_default()) }
            }
        }
    };
    html! {
        section.card #crawl data-live {
            .row {
                h2 { "The crawl" }
                @match status.active_hosts {
                    0 => (badge(Tone::Plain, "Idle")),
                    hosts => (badge(Tone::Good, format!("Running on {}", ui::counted(hosts, "host")))),
                }
            }
            .tiles {
                (tile(count(status.pages), "Pages read"))
                (tile(count(status.hosts), "Hosts read"))
                (tile(count(status.queued), "Addresses waiting"))
                (tile(count(status.deferred), "Put off until later"))
            }
            .columns {
                (yields("Seed source", &status.by_source))
                (yields("Found by", &status.by_rule))
                @if !status.troubles.errors.is_empty() { (ui::table("Errors", &["Error", "#Addresses"], errors)) }
            }
            @if !status.jobs.is_empty() { (ui::table("Jobs", &["Job", "Next run", "Last outcome"], jobs)) }
        }
    }
}
