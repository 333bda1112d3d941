//! The texts that profiles are trained on.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use sites::{AddedExamples, ExampleOrigin, ExampleView};

use crate::api::refuse_unknown;
use crate::console::caller::{All, Answer, Asked, Caller, Done, Part};
use crate::{Parameters, Problem};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewExample {
    text: String,
    category: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewLabel {
    category: String,
}

#[derive(Serialize)]
pub struct Removed {
    removed: usize,
}

pub async fn search(caller: Caller, asked: Asked) -> Answer<Part<ExampleView>> {
    let query = asked.clone().taking(&["q", "category", "origin"])?.query()?;
    caller.answer(move |it| it.sites.examples(&query).map(|found| asked.part(found))).await
}

pub async fn origins(caller: Caller) -> Answer<All<ExampleOrigin>> {
    caller.answer(|it| it.sites.example_origins().map(All::from)).await
}

pub async fn add(caller: Caller, Json(NewExample { text, category }): Json<NewExample>) -> Answer<AddedExamples> {
    let example = [topics::Example::new(text, category)];
    caller.answer(move |it| it.sites.add_given_examples(it.name(), "typed text", &example)).await
}

pub async fn import(caller: Caller, parameters: Parameters, file: Bytes) -> Answer<AddedExamples> {
    caller.answer(move |it| it.sites.import_examples(it.name(), &super::origin(&parameters), &file)).await
}

pub async fn relabel(caller: Caller, Path(id): Path<i64>, Json(label): Json<NewLabel>) -> Answer<ExampleView> {
    caller.answer(move |it| it.sites.relabel_example(it.name(), id, &label.category)).await
}

pub async fn remove(caller: Caller, Path(id): Path<i64>) -> Done {
    caller.perform(move |it| it.sites.remove_example(it.name(), id)).await
}

pub async fn remove_origin(caller: Caller, parameters: Parameters) -> Answer<Removed> {
    refuse_unknown(&parameters, &["origin"])?;
    let unnamed = || Problem::bad_request("name the file, site or page whose examples are to go, as ?origin=");
    let origin = parameters.get("origin").ok_or_else(unnamed)?.to_owned();
    caller.answer(move |it| it.sites.remove_examples_from(it.name(), &origin).map(|removed| Removed { removed })).await
}
