//! The review queue, undo, new arrivals, and the accuracy that reviews measure.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use sites::{Accuracy, ArrivalView, SiteView, StepView, Undone};

use crate::Parameters;
use crate::api::refuse_unknown;
use crate::console::caller::{All, Answer, Asked, Caller, Part};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    size: u32,
}

pub async fn queue(caller: Caller, asked: Asked) -> Answer<Part<SiteView>> {
    let query = asked.clone().taking(&["category", "sample"])?.query()?;
    caller.answer(move |it| it.sites.review_queue(&query).map(|found| asked.part(found))).await
}

pub async fn undo_steps(caller: Caller) -> Answer<All<StepView>> {
    caller.answer(|it| it.sites.undo_steps(it.name()).map(All::from)).await
}

pub async fn undo(caller: Caller, Path(host): Path<String>, parameters: Parameters) -> Answer<Undone> {
    refuse_unknown(&parameters, &["step"])?;
    let step = parameters.number("step")?;
    caller.answer(move |it| it.sites.undo(it.name(), Some(&host), step)).await
}

pub async fn arrivals(caller: Caller, asked: Asked) -> Answer<Part<ArrivalView>> {
    let query = asked.clone().taking(&["category", "state", "since", "until"])?.query()?;
    caller.answer(move |it| it.sites.arrivals(&query).map(|found| asked.part(found))).await
}

pub async fn accuracy_of_sample(caller: Caller) -> Answer<Accuracy> {
    caller.answer(|it| it.sites.accuracy_of_sample()).await
}

pub async fn accuracy_on_file(caller: Caller, file: Bytes) -> Answer<Accuracy> {
    caller.answer(move |it| it.sites.accuracy_on_upload(&file)).await
}

pub async fn draw_sample(caller: Caller, Json(Sample { size }): Json<Sample>) -> Answer<Sample> {
    caller.answer(move |it| it.sites.draw_sample(it.name(), size).map(|drawn| Sample { size: drawn as u32 })).await
}
