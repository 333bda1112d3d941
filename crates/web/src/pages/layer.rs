//! One layer: what it shows, whether it draws, and how to open it elsewhere.

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use catalogue::{
    ClientRecipes, LayerDetail, LayerSummary, RecipeChoice, ServiceDetail, Times, client_recipes, time_step,
};
use maud::{Markup, html};
use ogc::{BBox, Layer};
use store::{StoredLayer, StoredService};

use super::locator::locator;
use super::offering;
use super::stage::{self, card, stage};
use super::time_field::{has_choice, range, time_field};
use super::{data_facts, find_layer, labels, provenance, search_href, service_href};
use crate::ui::{self, Icon, Page, Tone, badge, copyable, external_link, fact, icon, notice};
use crate::{Parameters, Portal, Problem, Role, Visitor};

pub async fn page(
    State(portal): State<Portal>,
    Extension(visitor): Extension<Visitor>,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Result<Page, Problem> {
    portal.blocking(move |portal| render(portal, &id, &parameters, &visitor)).await
}

/// A QGIS layer definition, which opens by a double click or when dropped on the map.
pub async fn qgis_file(
    State(portal): State<Portal>,
    Path(id): Path<String>,
    parameters: Parameters,
) -> Result<impl IntoResponse, Problem> {
    let (service, layer) = portal.blocking(move |portal| find_layer(portal, &id)).await?;
    let time = chosen_time(&service, &layer, &parameters)?;
    let file = client_recipes(&service, &layer, choice(&layer, time.as_deref(), &parameters)?).qgis_layer;
    let file =
        file.ok_or_else(|| Problem::not_found("QGIS cannot open this as a layer; choose a layer of the service"))?;
    let words = layer.layer.name.as_deref().unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).take(8).collect::<Vec<_>>().join("_");
    let disposition = format!("attachment; filename=\"{:.80}.qlr\"", if name.is_empty() { "layer" } else { &name });
    Ok((
        [
            (header::CONTENT_TYPE, "application/x-qgis-layer-definition".into()),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        file,
    ))
}

fn chosen_time(
    service: &StoredService,
    stored: &StoredLayer,
    parameters: &Parameters,
) -> Result<Option<String>, Problem> {
    parameters.get("time").map(|typed| time_step(service, stored, typed)).transpose().map_err(Problem::bad_request)
}

/// The time step and the area that the recipes are for.
fn choice<'a>(
    stored: &StoredLayer,
    time: Option<&'a str>,
    parameters: &Parameters,
) -> Result<RecipeChoice<'a>, Problem> {
    let area: Option<BBox> =
        parameters.get("bbox").map(str::parse).transpose().map_err(|why: String| Problem::bad_request(why))?;
    let extent = stored.layer.bbox.unwrap_or(BBox::WORLD);
    if area.is_some_and(|area| area.overlap(&extent) <= 0.0) {
        return Err(Problem::bad_request(format!("the area holds nothing of this layer; choose one within {extent}")));
    }
    Ok(RecipeChoice { time, area })
}

fn render(portal: &Portal, id: &str, parameters: &Parameters, visitor: &Visitor) -> Result<Page, Problem> {
    let (service, stored) = find_layer(portal, id)?;
    let (detail, of_service) =
        portal.store.read(|db| Ok((LayerDetail::load(db, &service, &stored)?, ServiceDetail::load(db, &service)?)))?;
    let summary = &detail.summary;
    let time = chosen_time(&service, &stored, parameters)?;
    let choice = choice(&stored, time.as_deref(), parameters)?;
    let recipes = client_recipes(&service, &stored, choice);
    let card = card(&service, &stored, choice.time);
    let in_time = choice.time.map_or_else(Parameters::default, |time| Parameters::default().with("time", time));
    let qgis_href = recipes.qgis_layer.as_ref().map(|_| in_time.href(&format!("/layers/{}/qgis", summary.id)));
    let body = html! {
        .sheet {
            (heading(&service, &stored, summary, qgis_href, card.as_ref(), visitor))
            @if let Some(gone) = &detail.gone {
                (notice(Tone::Bad, html! { "The service stopped listing this layer on " (ui::time(gone)) "." }))
            } @else if let Some(reason) = &summary.reason {
                @let (tone, label) = labels::state(summary.state);
                (notice(tone, html! { b { (label) ". " } (ui::sentence(reason)) }))
            }
            @if let Some(card) = &card { .framed { (stage(&portal.settings, html! {}, card.clone())) } }
            (data_facts::remarks(&service.about))
            .split {
                .stack {
                    (about(&stored, summary, card.as_ref()))
                    (provenance::statements(&detail.statements))
                    (super::land_cover::card(&service, &stored))
                    (also_offered(&detail.also_offered))
                    (super::similar::card(portal, &stored)?)
                    (provenance::finds(&of_service))
                }
                .stack {
                    (snippets(&service, &stored, choice, &recipes))
                    (provenance::terms(&service, Some(&stored)))
                    (provenance::uptime(&of_service))
                    (provenance::history(&detail.history))
                }
            }
        }
    };
    let page = Page::new(stored.layer.label(), body);
    Ok(if card.is_some() { page.with(&stage::ASSETS).with(&["layer-page.js"]) } else { page.with(&["catalogue.css"]) })
}

fn heading(
    service: &StoredService,
    stored: &StoredLayer,
    layer: &LayerSummary,
    qgis_href: Option<String>,
    map_card: Option<&Markup>,
    visitor: &Visitor,
) -> Markup {
    let is_comparable = layer.tags.cover.land_cover.is_some() && catalogue::Compared::is_possible(service, stored);
    html! {
        header.heading {
            p { "A layer of " a href=(service_href(service.id)) dir="auto" { (service.label()) } }
            h1 dir="auto" { (layer.label()) }
            .row.apart {
                .row {
                    (labels::state_badge(layer.state, None))
                    (badge(Tone::Plain, layer.kind.label()))
                    (labels::tag_badges(&layer.tags))
                }
                .row {
                    @if visitor.is_at_least(Role::Editor) { a.button href={ "/console/layers/" (layer.id) } { "Edit tags" } }
                    @if is_comparable { a.button href={ "/compare?layer=" (layer.id) } { "Compare at points" } }
                    @if map_card.is_some() {
                        a.button href={ "/preview?layer=" (layer.id) } data-join { (icon(Icon::Layers)) "Add to the map" }
                    }
                    @if let Some(href) = qgis_href {
                        a.button.primary href=(href) { (icon(Icon::Download)) "Open in QGIS" }
                    }
                }
            }
        }
    }
}

/// Without a map that draws the layer, a small one shows where it lies.
fn about(stored: &StoredLayer, summary: &LayerSummary, map_card: Option<&Markup>) -> Markup {
    let layer = &stored.layer;
    let styles: Vec<&String> = layer.styles.iter().map(|style| style.title.as_ref().unwrap_or(&style.name)).collect();
    let metadata = html! { @for url in layer.metadata_urls.iter().take(10) { p { (external_link(url, url)) } } };
    html! {
        section.card {
            h2 { "About" }
            @if let Some(description) = &layer.description { p.prose dir="auto" { (description) } }
            @if map_card.is_none() && layer.bbox.is_some() { (locator(layer.bbox)) }
            dl.facts {
                (fact("Name", layer.name.as_ref().map(|name| html! { code { (name) } })))
                (fact("Keywords", labels::some_of(&layer.keywords, 40)))
                (fact("Extent", layer.bbox.map(|bbox| html! { a href=(search_href("bbox", bbox)) { (labels::extent(bbox)) } })))
                (fact("Scales", scales(layer)))
                @for dimension in layer.dimensions.iter().take(10) {
                    (fact(&ui::capitalised(&dimension.name), Some(ui::shortened(&dimension.values.replace(',', ", "), 240))))
                }
                (data_facts::contents(layer))
                (fact("Systems", labels::some_of(&layer.crs, 8)))
                (fact("Styles", labels::some_of(&styles, 12)))
                (fact("Formats", labels::some_of(&layer.formats, 8)))
                (offering::data_links(layer))
                (fact("Metadata", (!layer.metadata_urls.is_empty()).then_some(metadata)))
                (fact("First seen", Some(ui::time(&summary.first_seen))))
                (fact("Last tried", summary.checked.as_deref().map(ui::time)))
            }
        }
    }
}

fn scales(layer: &Layer) -> Option<String> {
    let ratio = |scale: f64| format!("1:{}", ui::count(scale.round() as u64));
    match (layer.min_scale.filter(|scale| *scale >= 1.0).map(ratio), layer.max_scale.map(ratio)) {
        (Some(finest), Some(coarsest)) => Some(format!("Draws from {coarsest} to {finest}")),
        (None, Some(coarsest)) => Some(format!("Draws at {coarsest} and closer")),
        (Some(finest), None) => Some(format!("Draws no closer than {finest}")),
        (None, None) => None,
    }
}

fn also_offered(offers: &[LayerSummary]) -> Markup {
    let rows = html! {
        @for offer in offers {
            tr {
                td { (badge(Tone::Plain, offer.kind.label())) }
                td dir="auto" { a href={ "/layers/" (offer.id) } { (offer.label()) } }
                td { (offer.url.host_str().unwrap_or_default()) }
                td { (labels::state_badge(offer.state, offer.reason.as_deref())) }
            }
        }
    };
    html! {
        @if !offers.is_empty() {
            section.card #elsewhere {
                h2 { "The same data elsewhere" }
                (ui::table("The same data elsewhere", &["Kind", "Layer", "Host", "State"], rows))
            }
        }
    }
}

fn choice_form(service: &StoredService, stored: &StoredLayer, choice: RecipeChoice<'_>) -> Markup {
    let times = Times::of(service, stored).filter(has_choice);
    html! {
        form.row.ends action="#use" autocomplete="off" {
            label.field { span { "Area" } input name="bbox" value=[choice.area] placeholder="west,south,east,north"; }
            @if let Some(times) = &times { label.field { span { "Step" } (time_field(times, choice.time)) } }
            button { "Apply" }
        }
        @if let Some(range) = times.as_ref().and_then(range) { p.fine { (range) } }
    }
}

fn snippets(
    service: &StoredService,
    stored: &StoredLayer,
    choice: RecipeChoice<'_>,
    recipes: &ClientRecipes,
) -> Markup {
    let layer = &stored.layer;
    html! {
        section.card id="use" {
            h2 { "Use it" }
            .row.links {
                (data_facts::description_link(&service.endpoint))
                (data_facts::picture_link(&service.endpoint, recipes.map_url.as_ref()))
                @if let Some(url) = layer.legend_url() { (external_link(url, "Legend")) }
            }
            (data_facts::addresses(&service.endpoint, Some(layer)))
            @if let Some(command) = &recipes.gdal_command {
                (choice_form(service, stored, choice))
                @if let Some(shortfall) = &recipes.shortfall { p.fine { (ui::sentence(shortfall)) } }
                (copyable("GDAL", command))
            }
            @if let Some(script) = &recipes.python { (copyable("Python", script)) }
        }
    }
}
