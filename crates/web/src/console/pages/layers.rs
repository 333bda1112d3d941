//! Correcting the tags of map layers.

use axum::extract::Path;
use catalogue::LayerSummary;
use maud::{Markup, html};
use search::{Facet, Query};
use serde_json::json;
use sites::Results;
use sites::seen::{Seen, Subject};
use store::{Corrected, Tags};
use topics::land_cover::{CLASSES, Role};

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use super::parts::pager;
use crate::Problem;
use crate::console::caller::{Asked, Caller};
use crate::pages::{find_layer, labels};
use crate::ui::{self, Tone, fact};

pub async fn list(caller: Caller, asked: Asked) -> Shown {
    let render = move |it: &Caller| {
        let words = asked.text("q");
        let found = find(it, &asked)?;
        let body = html! {
            (heading("Layer tags", "An editor's tags stand in place of the computed ones, whatever the service later says.", html! {}))
            form.card role="search" {
                .filters { (field("Find a layer", html! { input type="search" name="q" value=(words) data-key="/"; }, "")) button.primary { "Search" } }
            }
            section.card {
                @match (words.is_empty(), found.items.is_empty()) {
                    (true, true) => (ui::empty("No tags are edited", html! { p { "Find a layer here, or choose “Edit tags” on its page in the catalogue." } })),
                    (false, true) => (ui::empty("No layers match", html! { p { "Try fewer or other words." } })),
                    (are_edited, false) => {
                        h2 { @if are_edited { "Layers with edited tags" } @else { "Layers that match" } }
                        (ui::table("Layers", &["Layer", "Tags", ""], html! { @for layer in &found.items { (row(layer, it)) } }))
                    }
                }
            }
            (pager(&asked, &found))
        };
        it.frame("/layers", "Layer tags", body)
    };
    caller.run(render).await
}

/// Without words, the layers that have been edited.
fn find(caller: &Caller, asked: &Asked) -> Result<Results<LayerSummary>, Problem> {
    if asked.text("q").is_empty() {
        let edited = caller.store.read(|db| catalogue::edited_layers(db, asked.offset, asked.limit + 1))?;
        return Ok(Results::of(edited, asked.limit));
    }
    let query = Query::from_pairs(
        asked.parameters.with("limit", asked.limit).with("samples", true).with("meaning", false).pairs(),
    )?;
    let found = caller.index.search(&query)?;
    let items = found.hits.iter().map(|hit| LayerSummary::new(&hit.service, &hit.layer)).collect();
    Ok(Results { items, more: query.next_page(found.total).is_some() })
}

fn row(layer: &LayerSummary, caller: &Caller) -> Markup {
    html! {
        tr {
            td {
                a href={ "/layers/" (layer.id) } dir="auto" { (ui::shortened(layer.label(), 120)) }
                .fine.address { (ui::shortened(layer.service_title.as_deref().unwrap_or(layer.url.as_str()), 120)) }
            }
            td { span.badges { (labels::tag_badges(&layer.tags)) } }
            td.number { @if caller.edits() { a.button.small href={ "/console/layers/" (layer.id) } { "Edit" } } }
        }
    }
}

pub async fn editor(caller: Caller, Path(id): Path<String>) -> Shown {
    let render = move |it: &Caller| {
        let tags_seen = it.seen(Subject::Tags(id.clone()))?;
        let layer_seen = it.seen(Subject::Correction(id.clone()))?;
        let service_seen = it.seen(Subject::Correction(store::public_id(find_layer(it, &id)?.0.id)))?;
        let (service, stored) = find_layer(it, &id)?;
        let layer = LayerSummary::new(&service, &stored);
        let is_edited = it.store.read(|db| db.has_edited_tags(stored.id))?;
        let origin = if is_edited { ui::badge(Tone::Warning, "Edited") } else { ui::badge(Tone::Plain, "Computed") };
        let api = format!("/api/layers/{}/tags", layer.id);
        let actions = html! {
            a.button href={ "/layers/" (layer.id) } { "See it in the catalogue" }
            @if is_edited { (Call::new("DELETE", &api).seen(&tags_seen).done("The layer has its computed tags again.").button("", "Go back to computed tags")) }
        };
        let body = html! {
            (heading(layer.label(), html! { "A layer of " (service.label()) }, actions))
            .split.wide {
                (Call::new("PUT", &api).seen(&tags_seen).body(json!({"classes": []})).done("The tags are saved, also for the layer's mirrors.").form("card", fields(&layer.tags, origin)))
                .stack {
                    (correction("layer", &layer.id, &layer_seen, stored.corrected.as_deref(), stored.layer.label()))
                    (correction("service", &layer.service, &service_seen, service.corrected.as_deref(), service.label()))
                    section.card {
                        h2 { "What the service says" }
                        @if let Some(description) = &layer.description { p.prose dir="auto" { (ui::shortened(description, 1500)) } }
                        dl.facts {
                            (fact("Name", layer.name.as_ref()))
                            (fact("Keywords", labels::some_of(&layer.keywords, 40)))
                            (fact("Why these tags", layer.tags.cover.reason.as_deref().map(ui::sentence)))
                        }
                    }
                }
            }
        };
        it.frame("/layers", layer.label(), body)
    };
    caller.run(render).await
}

/// An empty field would leave its value as it is, so one that is corrected cannot be emptied.
fn correction(noun: &str, id: &str, seen: &Seen, corrected: Option<&Corrected>, title: &str) -> Markup {
    let api = format!("/api/corrections/{id}");
    let own = corrected.map(|corrected| corrected.correction.clone()).unwrap_or_default();
    let fields = html! {
        (field("Title", html! { input name="title" data-optional required[own.title.is_some()] value=[own.title] placeholder=(title) maxlength="500"; }, ""))
        (field("Box", html! { input name="bbox" data-optional data-list="numbers" required[own.bbox.is_some()] value=[own.bbox]; }, "West, south, east and north, in degrees."))
        (submit("Save the correction"))
    };
    html! {
        section.card {
            .row { h2 { "Correct the " (noun) } @if corrected.is_some() { (ui::badge(Tone::Warning, "Corrected")) } }
            (Call::new("PUT", &api).seen(seen).done("The correction is saved.").form("stack", fields))
            @if corrected.is_some() { (Call::new("DELETE", &api).seen(seen).done("The correction is taken back.").button("", "Go back to what the service says")) }
        }
    }
}

fn fields(tags: &Tags, origin: Markup) -> Markup {
    let cover = &tags.cover;
    let years = cover.years.iter().map(u16::to_string).collect::<Vec<_>>().join(", ");
    let kinds = html! {
        select name="land_cover" data-optional {
            option value="" { "No land cover" }
            @for (value, role) in [("map", Role::Map), ("related", Role::Related)] {
                option value=(value) selected[cover.land_cover == Some(role)] { (labels::role(role)) }
            }
        }
    };
    html! {
        .row { h2 { "Tags" } (origin) }
        (field("Kind", kinds, ""))
        fieldset.picker {
            legend { "Classes" }
            .chips {
                @for class in CLASSES {
                    label.chip {
                        input type="checkbox" name="classes[]" value=(class) checked[cover.classes.iter().any(|own| own == class)];
                        span { (labels::facet_value(Facet::Class, class)) }
                    }
                }
            }
        }
        (field("Product", html! { input name="product" value=[cover.product.as_ref()] maxlength="100"; }, "Such as CORINE Land Cover."))
        (field("Edition", html! { input name="edition" value=[cover.edition.as_ref()] maxlength="100"; }, "Such as v200."))
        (field("Resolution", html! { input type="number" name="resolution" data-optional min="0.01" step="any" value=[cover.resolution]; }, "In metres."))
        (field("Years", html! { input name="years" data-list="numbers" value=(years) pattern="[0-9, ]*"; }, "Between commas."))
        (field("Themes", html! { input name="themes" data-list="words" value=(tags.themes.join(", ")); }, "Between commas."))
        label.choice { input type="checkbox" name="sample" checked[tags.sample]; "Sample data, which search hides" }
        (submit("Save the tags"))
    }
}
