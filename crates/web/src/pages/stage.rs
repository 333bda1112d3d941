//! The map, and under it a card for each previewed layer. `stage.js` brings them to life.

use catalogue::{Medium, Offer, Times, offer};
use maud::{Markup, html};
use ogc::{Crs, Kind};
use store::{StoredLayer, StoredService, public_id};

use super::layer_href;
use super::time_field::{has_choice, range, step_label, time_field};
use crate::ui::{Icon, icon};
use crate::{Settings, assets};

/// What a page with a map must load, before its own script.
pub const ASSETS: [&str; 4] = ["ol.css", "stage.css", "catalogue.css", "ol.js"];
/// As many legends as can be read side by side.
pub const MAX_LAYERS: usize = 8;
/// In these a page's address holds what is on its map. `map-state.js` reads and writes them.
pub const PARAMETERS: [&str; 5] = ["layer", "opacity", "swipe", "base", "view"];

/// `tools` are buttons that lie on the map.
pub fn stage(settings: &Settings, tools: Markup, cards: Markup) -> Markup {
    html! {
        section.stage aria-label="Map" data-countries=(assets::href("world.json")) data-most-layers=(MAX_LAYERS)
            data-base-map=[&settings.base_map] {
            .view {
                .map #map tabindex="0" role="application"
                    aria-label="Map. Arrow keys move it, plus and minus zoom, and Enter asks what lies at its centre." {}
                .tools {
                    (tools)
                    button.small type="button" data-swipe aria-pressed="false" hidden { (icon(Icon::Swipe)) "Swipe" }
                }
                .swipe hidden {
                    .divider { span {} span {} }
                    input type="range" min="0" max="100" step="0.5" value="50" aria-label="Position of the swipe";
                }
                p.message role="status" {}
                p.credit { (settings.base_map.as_ref().map_or(Some("Natural Earth"), |_| settings.base_map_credit.as_deref()).unwrap_or_default()) }
                noscript { p.notice.warning { "The map needs JavaScript. All else works without it." } }
            }
            aside.info aria-label="What lies here" hidden {
                button.quiet.small type="button" aria-label="Close" { (icon(Icon::Close)) }
                div aria-live="polite" tabindex="0" role="group" aria-label="Answers" {}
            }
            .notice.warning.missing hidden {
                div role="status" {}
                button.small type="button" data-retry { "Try again" }
                button.quiet.small type="button" data-forget { "Dismiss" }
            }
            ul.tray aria-label="Layers on the map, the topmost first" { (cards) }
        }
    }
}

/// `None` for a layer that cannot be shown on the map.
pub fn card(service: &StoredService, stored: &StoredLayer, time: Option<&str>) -> Option<Markup> {
    let Offer { medium, zooms, is_styled } = offer(service, stored)?;
    let layer = &stored.layer;
    let id = public_id(stored.id);
    let key = time.map_or_else(|| id.clone(), |time| format!("{id}@{time}"));
    let system = layer.crs.first().filter(|_| matches!(medium, Medium::GeoJson | Medium::FlatGeobuf));
    let definition = system.and_then(|name| Crs::named(name)?.proj4());
    Some(html! {
        li.preview data-layer=(id) data-key=(key) data-gone[stored.gone_at.is_some()] data-bbox=[layer.bbox]
            data-min-scale=[layer.min_scale] data-max-scale=[layer.max_scale] data-medium=(medium.as_str())
            data-name=[&layer.name] data-min-zoom=[zooms.map(|(first, _)| first)] data-max-zoom=[zooms.map(|(_, last)| last)]
            data-guessed[service.endpoint.kind == Kind::Xyz] data-styled[is_styled] data-system=[system] data-proj4=[definition] {
            header {
                a href=(layer_href(stored.id)) title=(layer.label()) dir="auto" { (layer.label()) }
                (action("zoom", Icon::Target, "Zoom to this layer"))
                (action("raise", Icon::Up, "Bring to the top"))
                @if medium != Medium::Footprint { (action("base", Icon::Base, "Use as the base map")) }
                (action("remove", Icon::Close, "Take off the map"))
            }
            label { span { "Opacity" } input type="range" name="opacity" min="0" max="100" value="100" autocomplete="off"; }
            @if let Some(times) = Times::of(service, stored) { (time_controls(&times, time)) }
            p.state role="status" {}
            .legend tabindex="0" role="group" aria-label="Legend" {}
        }
    })
}

fn action(name: &str, picture: Icon, label: &str) -> Markup {
    html! { button.quiet.small type="button" data-action=(name) title=(label) aria-label=(label) { (icon(picture)) } }
}

/// A time that the layer lacks stays in its field, with the reason, and nothing is drawn in its place.
fn time_controls(times: &Times<'_>, typed: Option<&str>) -> Markup {
    let step = typed.map(|typed| times.step(typed));
    let refusal = step.as_ref().and_then(|step| step.as_ref().err()).map(ToString::to_string);
    let shown = step.and_then(Result::ok).or(typed.map(String::from)).or_else(|| times.usual.clone());
    let ends = times.line.ends().map_or([None, None], |ends| ends.map(Some));
    let [earlier, later] = match &shown {
        Some(shown) => times.line.around(shown),
        // From all times at once, the steps start at the last year or at the first.
        None => [&ends[1], &ends[0]].map(|end| end.as_ref().and_then(|end| times.step(&format!("{end:.4}")).ok())),
    };
    let far = if shown.is_none() { later.clone() } else { ends[usize::from(earlier.is_none())].clone() };
    html! {
        @if has_choice(times) || refusal.is_some() {
            .time data-value=[&shown] data-label=[shown.as_deref().map(step_label)] data-refusal=[refusal]
                data-earlier=[earlier] data-later=[later] data-far=[far] {
                label { span { "Time" } (time_field(times, shown.as_deref())) }
                (action("earlier", Icon::Earlier, "Step back"))
                (action("later", Icon::Later, "Step forward"))
                (action("copy", Icon::Plus, "Compare with another time"))
                @if let Some(range) = range(times) { small { (range) } }
            }
        }
    }
}
