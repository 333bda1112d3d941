//! The layers of a search that have appeared, gone or changed since a day.

use axum::extract::State;
use maud::{Markup, html};
use records::ChangedLayer;
use search::Query;
use store::ChangeKind;

use super::{provenance, query_href};
use crate::api::changes::{find, since_or_usual};
use crate::ui::{self, Icon, Page, Tone, badge, icon, notice};
use crate::{Parameters, Portal, Problem};

const CHANGES_A_PAGE: usize = 50;

pub async fn page(State(portal): State<Portal>, parameters: Parameters) -> Result<Page, Problem> {
    let asked = parameters.without(&["since", "page", "offset", "limit", "group"]);
    let (search, since) = (Query::from_pairs(asked.pairs())?, since_or_usual(&parameters)?);
    let page = parameters.number::<usize>("page")?.unwrap_or(1).max(1);
    let query = Query { limit: CHANGES_A_PAGE, ..search.at_offset((page - 1).saturating_mul(CHANGES_A_PAGE)) };
    let found = portal.searching(true, move |portal| {
        let changes = find(portal, &query, since)?;
        Ok((changes.total, changes.incomplete_before.clone(), changes.layers().collect::<store::Result<Vec<_>>>()?))
    });
    let (total, incomplete_before, layers) = found.await?;
    let dated = asked.with("since", since);
    let body = html! {
        .sheet {
            header.heading {
                h1 { "What has changed" }
                p {
                    "Layers that appeared, went or changed, "
                    @if asked.0.is_empty() { "in the whole catalogue." } @else { "among those of " a href=(query_href(&search)) { "your search" } "." }
                }
            }
            form.row.ends action="/changes" autocomplete="off" {
                (ui::hidden_fields(&asked))
                label.field { span { "Since" } input type="date" name="since" value=(format!("{:.10}", since.to_string())) required; }
                button { "Show" }
                @if total > 0 {
                    a.button.quiet href=(dated.with("cite", true).href("/export")) { (icon(Icon::Download)) "CSV" }
                }
            }
            @if let Some(time) = &incomplete_before {
                (notice(Tone::Warning, html! { "Before " (ui::time(time)) ", only new services and layers that went were noted." }))
            }
            @if total == 0 {
                (ui::empty("Nothing has changed", html! { p { "Choose an earlier day, or a wider search." } }))
            } @else {
                section.card {
                    h2 { (ui::counted(total, "change")) }
                    (ui::table("Changes", &["When", "Layer", "What"], html! { @for layer in &layers { (row(layer)) } }))
                    (ui::pager(page, total.div_ceil(CHANGES_A_PAGE), |page| dated.with("page", page).href("/changes")))
                }
            }
        }
    };
    Ok(Page::new("What has changed", body).with(&["catalogue.css"]))
}

fn row(ChangedLayer { change, layer }: &ChangedLayer) -> Markup {
    html! {
        tr {
            td { (ui::time(&change.changed_at)) }
            td {
                a href={ "/layers/" (layer.id) } dir="auto" { (ui::shortened(layer.label(), 120)) }
                p.fine { (layer.url.host_str().unwrap_or_default()) }
            }
            td {
                @match change.change {
                    ChangeKind::Appeared => (badge(Tone::Good, "Appeared")),
                    ChangeKind::Went => (badge(Tone::Bad, "Went")),
                    ChangeKind::Changed => (provenance::what_changed(change)),
                }
            }
        }
    }
}
