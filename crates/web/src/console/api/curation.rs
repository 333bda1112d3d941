//! Seeds, jobs and layer tags.

use axum::Json;
use axum::extract::Path;
use catalogue::{LayerSummary, TagEdit};
use crawl::steering::{self, SeedView};
use crawl::why::{self, Explanation, Subject};
use serde::{Deserialize, Serialize};
use sites::{Results, audit};
use store::Tags;

use crate::Problem;
use crate::console::caller::{Answer, Asked, Caller, Done, Part};
use crate::pages::find_layer;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewSeeds {
    urls: Vec<String>,
}

#[derive(Serialize)]
pub struct Planted {
    added: usize,
}

pub async fn status(caller: Caller) -> Answer<crawl::Status> {
    caller.read(crawl::status).await.map(Json)
}

pub async fn why(caller: Caller, asked: Asked) -> Answer<Explanation> {
    let subject: Subject = asked.taking(&["url"])?.text("url").parse().map_err(sites::Error::Invalid)?;
    caller.answer(move |it| it.store.snapshot(|db| why::explain(db, &subject))).await
}

pub async fn seeds(caller: Caller, asked: Asked) -> Answer<Part<SeedView>> {
    let asked = asked.taking(&[])?;
    caller
        .answer(move |it| steering::seeds(&it.store, asked.offset, Some(asked.limit)).map(|found| asked.part(found)))
        .await
}

pub async fn add_seeds(caller: Caller, Json(seeds): Json<NewSeeds>) -> Answer<Planted> {
    caller.answer(move |it| steering::add_seeds(&it.store, it.name(), &seeds.urls).map(|added| Planted { added })).await
}

pub async fn remove_seed(caller: Caller, Path(id): Path<String>) -> Done {
    caller.perform(move |it| steering::remove_seed(&it.store, it.name(), &id)).await
}

pub async fn run_job(caller: Caller, Path(name): Path<String>) -> Done {
    caller.perform(move |it| steering::run_job(&it.store, it.name(), &name)).await
}

pub async fn edited_layers(caller: Caller, asked: Asked) -> Answer<Part<LayerSummary>> {
    let Asked { offset, limit, .. } = asked.clone().taking(&[])?;
    let layers = caller.read(move |db| catalogue::edited_layers(db, offset, limit + 1)).await?;
    Ok(Json(asked.part(Results::of(layers, limit))))
}

pub async fn set_tags(caller: Caller, Path(id): Path<String>, Json(edit): Json<TagEdit>) -> Answer<Tags> {
    caller.answer(move |it| edit_tags(it, &id, Some(&edit))).await
}

pub async fn reset_tags(caller: Caller, Path(id): Path<String>) -> Answer<Tags> {
    caller.answer(move |it| edit_tags(it, &id, None)).await
}

fn edit_tags(caller: &Caller, id: &str, edit: Option<&TagEdit>) -> Result<Tags, Problem> {
    let (_, layer) = find_layer(caller, id)?;
    Ok(caller.store.write(|db| {
        let tags = catalogue::edit_tags(db, &layer, edit)?;
        audit::record(db, caller.name(), "layer.change", &store::public_id(layer.id), &layer.tags, &tags).map(|()| tags)
    })?)
}
