//! Layers side by side at points.

use axum::extract::State;
use catalogue::{Compared, PointComparison, Reading};
use maud::{Markup, html};
use search::{Facet, Hit, Query};
use store::public_id;

use super::labels;
use crate::api::compare::{Answer, layers, run};
use crate::client::Sender;
use crate::ui::{self, Icon, Page, Tone, badge, icon, notice};
use crate::{Parameters, Portal, Problem};

const MAPS_OFFERED: usize = 12;

pub async fn page(State(portal): State<Portal>, sender: Sender, parameters: Parameters) -> Result<Page, Problem> {
    let chosen = match parameters.get("layer") {
        Some(_) => layers(&portal, &parameters).await?,
        None => Vec::new(),
    };
    let points = parameters.all("point").collect::<Vec<_>>().join("\n");
    let answer = match points.is_empty() || chosen.is_empty() {
        true => None,
        false => Some(run(&portal, sender, &chosen, &points).await),
    };
    let others = other_maps(&portal, &chosen).await?;
    let middle = chosen.first().and_then(|first| first.layer.layer.bbox).map(|bbox| bbox.point_at(0.5, 0.5));
    let (lon, lat) = middle.unwrap_or((-47.9, -15.8));
    let body = html! {
        .sheet {
            header.heading {
                h1 { "Compare at points" }
                p { "Each layer is asked for its class at each point. Servers are asked at their own pace, often once a second." }
            }
            @if let Some(Err(problem)) = &answer { (notice(Tone::Bad, ui::sentence(&problem.detail))) }
            @if let Some(Ok(answer)) = &answer { (results(answer, &chosen, &parameters)) }
            @if chosen.is_empty() && others.is_empty() {
                (ui::empty("No land-cover maps yet", html! { p { "Once the catalogue holds some, they can be chosen here." } }))
            } @else {
                form.card.stack action="/compare" autocomplete="off" {
                    fieldset.stack {
                        legend { b { "Layers" } }
                        @for layer in &chosen { (choice(&layer.key(), &layer.label(), layer.service.host(), true)) }
                        @for Hit { service, layer, .. } in &others {
                            (choice(&public_id(layer.id), layer.layer.label(), service.host(), false))
                        }
                    }
                    label.field {
                        span { "Points, one a line: longitude, latitude" }
                        textarea name="point" rows="5" required placeholder=(format!("{lon:.3}, {lat:.3}")) { (points) }
                    }
                    .row { button.primary { "Compare" } }
                }
            }
        }
    };
    Ok(Page::new("Compare at points", body).with(&["catalogue.css"]))
}

/// Land-cover maps that overlap the first of the chosen layers.
async fn other_maps(portal: &Portal, chosen: &[Compared]) -> Result<Vec<Hit>, Problem> {
    let query = Query {
        area: chosen.first().and_then(|first| first.layer.layer.bbox).map(Into::into),
        filters: vec![(Facet::LandCover, "map".into())],
        wants_counts: false,
        limit: 3 * MAPS_OFFERED,
        ..Query::default()
    };
    let hits = portal.searching(false, move |portal| Ok(portal.index.search(&query)?.hits)).await?;
    let is_new = |hit: &Hit| chosen.iter().all(|it| it.layer.id != hit.layer.id);
    Ok(hits
        .into_iter()
        .filter(|hit| is_new(hit) && Compared::is_possible(&hit.service, &hit.layer))
        .take(MAPS_OFFERED)
        .collect())
}

fn choice(key: &str, label: &str, host: &str, is_chosen: bool) -> Markup {
    html! {
        label.choice {
            input type="checkbox" name="layer" value=(key) checked[is_chosen];
            span { span dir="auto" { (ui::shortened(label, 120)) } " " span.fine { (host) } }
        }
    }
}

fn results(answer: &Answer, layers: &[Compared], parameters: &Parameters) -> Markup {
    // A heading that starts with a number sign would be set as one of numbers.
    let labels: Vec<String> =
        layers.iter().map(|layer| ui::shortened(layer.label().trim_start_matches('#'), 60)).collect();
    let headings: Vec<&str> =
        ["Point"].into_iter().chain(labels.iter().map(String::as_str)).chain(["#Agreement"]).collect();
    let rows = html! {
        @for PointComparison { point, agreement, layers, .. } in &answer.points {
            tr {
                td { (point.point) p.fine { (point.lon) ", " (point.lat) } }
                @for reading in layers { td { (cell(reading)) } }
                td.number { @if let Some(share) = agreement { ((share * 100.0).round()) "%" } }
            }
        }
    };
    html! {
        section.card {
            .row.apart {
                h2 { (ui::counted(answer.points.len(), "point")) }
                a.button.small.quiet href=(parameters.with("format", "csv").href("/api/compare")) { (icon(Icon::Download)) "CSV" }
            }
            (ui::table("Classes at the points", &headings, rows))
            @for pair in &answer.pairs {
                p.fine {
                    (labels[pair.places[0]]) " and " (labels[pair.places[1]]) " agree at " (pair.agreeing) " of the "
                    (ui::counted(pair.points, "point")) " where both give a class."
                }
            }
        }
    }
}

fn cell(Reading { value, label, class, reason, failed, .. }: &Reading) -> Markup {
    let own: Vec<&str> = value.iter().chain(label).map(String::as_str).collect();
    html! {
        @if let Some(class) = class { (badge(Tone::Accent, labels::facet_value(Facet::Class, class))) }
        @if *failed { (badge(Tone::Bad, "Failed")) }
        @if !own.is_empty() { p dir="auto" { (own.join(" · ")) } }
        @if let Some(reason) = reason { p.fine { (ui::sentence(reason)) } }
    }
}
