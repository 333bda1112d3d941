//! Several layers on one large map.

use axum::extract::State;
use maud::html;

use super::find_layer;
use super::stage::{self, MAX_LAYERS, card, stage};
use crate::ui::{Icon, Page, empty, icon};
use crate::{Parameters, Portal, Problem};

/// Each `layer` is an identifier, perhaps with `@` and a time. One that cannot be shown leaves the others on the map,
/// whose script says why it is missing.
pub async fn page(State(portal): State<Portal>, parameters: Parameters) -> Result<Page, Problem> {
    if parameters.all("layer").count() > MAX_LAYERS {
        return Err(Problem::bad_request(format!("the map holds up to {MAX_LAYERS} layers; take one off first")));
    }
    let cards = portal.blocking(move |portal| {
        let load = |named: &str| {
            let (id, time) = named.split_once('@').map_or((named, None), |(id, time)| (id, Some(time)));
            let (service, layer) = find_layer(portal, id)?;
            card(&service, &layer, time).ok_or_else(|| {
                Problem::bad_request(format!("\"{}\" gives no pictures; open it in QGIS instead", layer.layer.label()))
            })
        };
        let loaded: Vec<_> = parameters.all("layer").chain(parameters.get("base")).map(load).collect();
        let shows_any = loaded.iter().any(Result::is_ok);
        loaded.into_iter().filter(|card| card.is_ok() || !shows_any).collect::<Result<Vec<_>, _>>()
    });
    let cards = cards.await?;
    let tools = html! { a.button.small href="/" { (icon(Icon::Plus)) "Add layers" } };
    let advice = html! {
        p { "Press " b { "Preview" } " on a search result to put it here. With two layers, you can swipe between them." }
        a.button.primary href="/" { (icon(Icon::Search)) "Find layers" }
    };
    let body = html! {
        .whole {
            h1.unseen { "Map" }
            (stage(&portal.settings, tools, html! { @for card in &cards { (card) } }))
            .card.vacant { (empty("No layers on the map yet", advice)) }
        }
    };
    Ok(Page::new("Map", body).with(&stage::ASSETS).with(&["preview-page.js"]))
}
