//! The layers that are most like the one of a page.

use maud::{Markup, html};
use search::{Hit, Query};
use store::StoredLayer;

use super::{labels, layer_href, query_href};
use crate::ui::{self, Tone, badge};
use crate::{Portal, Problem};

const LISTED: usize = 5;

/// Nothing while the index is being built, for which the page need not wait.
pub fn card(portal: &Portal, stored: &StoredLayer) -> Result<Markup, Problem> {
    if !portal.index.is_ready() {
        return Ok(html! {});
    }
    let query = Query { similar_to: Some(stored.id), ..Query::default() };
    let results = portal.index.search(&Query { limit: LISTED, wants_counts: false, ..query.clone() })?;
    let rows = html! {
        @for Hit { service, layer, .. } in &results.hits {
            tr {
                td { (badge(Tone::Plain, service.endpoint.kind.label())) }
                td dir="auto" { a href=(layer_href(layer.id)) { (ui::shortened(layer.layer.label(), 120)) } }
                td { (service.host()) }
                td { (labels::state_badge(service.state_of(layer), None)) }
            }
        }
    };
    Ok(html! {
        @if results.total > 0 {
            section.card #similar {
                h2 { "Similar layers" }
                (ui::table("Similar layers", &["Kind", "Layer", "Host", "State"], rows))
                @if results.total > LISTED { div { a.button.small href=(query_href(&query)) { "More similar layers" } } }
            }
        }
    })
}
