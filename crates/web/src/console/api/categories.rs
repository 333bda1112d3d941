//! Categories, their profiles and training.

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use sites::{CategoryChange, CategoryView, Preview, ProfileEdit, ProfileView, Training};

use crate::Parameters;
use crate::console::caller::{All, Answer, Caller, Done};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewCategory {
    name: String,
    description: Option<String>,
    parent: Option<String>,
    share: Option<u32>,
    least_pages: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewName {
    name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    into: String,
}

pub async fn list(caller: Caller) -> Answer<All<CategoryView>> {
    caller.answer(|it| it.sites.categories().map(All::from)).await
}

pub async fn create(caller: Caller, Json(new): Json<NewCategory>) -> Answer<CategoryView> {
    let details = CategoryChange {
        description: new.description,
        parent: new.parent,
        share: new.share,
        least_pages: new.least_pages,
    };
    caller.answer(move |it| it.sites.create_category(it.name(), &new.name, &details)).await
}

pub async fn one(caller: Caller, Path(name): Path<String>) -> Answer<CategoryView> {
    caller.answer(move |it| it.sites.category(&name)).await
}

pub async fn change(
    caller: Caller,
    Path(name): Path<String>,
    Json(change): Json<CategoryChange>,
) -> Answer<CategoryView> {
    caller.answer(move |it| it.sites.change_category(it.name(), &name, &change)).await
}

pub async fn delete(caller: Caller, Path(name): Path<String>) -> Answer<CategoryView> {
    caller.answer(move |it| it.sites.delete_category(it.name(), &name)).await
}

pub async fn rename(caller: Caller, Path(name): Path<String>, Json(new): Json<NewName>) -> Answer<CategoryView> {
    caller.answer(move |it| it.sites.rename_category(it.name(), &name, &new.name)).await
}

pub async fn merge(caller: Caller, Path(name): Path<String>, Json(merge): Json<Merge>) -> Answer<sites::Merged> {
    caller.answer(move |it| it.sites.merge_category(it.name(), &name, &merge.into, &|_| ())).await
}

pub async fn restore(caller: Caller, Path(name): Path<String>) -> Answer<CategoryView> {
    caller.answer(move |it| it.sites.restore_category(it.name(), &name)).await
}

pub async fn profile(caller: Caller, Path(name): Path<String>) -> Answer<ProfileView> {
    caller.answer(move |it| it.sites.category_profile(&name).map(ProfileView::from)).await
}

pub async fn edit_draft(
    caller: Caller,
    Path(name): Path<String>,
    Json(edit): Json<ProfileEdit>,
) -> Answer<ProfileView> {
    caller.answer(move |it| it.sites.edit_draft(it.name(), &name, &edit.into()).map(ProfileView::from)).await
}

#[derive(Serialize)]
pub struct ImportedTerms {
    #[serde(flatten)]
    profile: ProfileView,
    reasons: Vec<String>,
}

pub async fn import_terms(
    caller: Caller,
    Path(name): Path<String>,
    parameters: Parameters,
    list: Bytes,
) -> Answer<ImportedTerms> {
    let source =
        if parameters.get("typed") == Some("true") { sites::TermSource::Typed } else { sites::TermSource::File };
    let (profile, reasons) = caller.run(move |it| it.sites.import_terms(it.name(), &name, &list, source)).await?;
    Ok(Json(ImportedTerms { profile: profile.into(), reasons }))
}

pub async fn drafts(caller: Caller) -> Answer<sites::DraftsPreview> {
    caller.answer(|it| it.sites.preview_drafts()).await
}

pub async fn discard_draft(caller: Caller, Path(name): Path<String>) -> Done {
    caller.perform(move |it| it.sites.discard_draft(it.name(), &name)).await
}

pub async fn preview(caller: Caller, Path(name): Path<String>) -> Answer<Preview> {
    caller.answer(move |it| it.sites.preview(&name)).await
}

pub async fn publish(caller: Caller, Path(name): Path<String>) -> Done {
    caller.perform(move |it| it.sites.publish(it.name(), &name)).await
}

pub async fn publish_all(caller: Caller) -> Answer<All<String>> {
    caller.answer(|it| it.sites.publish_all(it.name()).map(All::from)).await
}

pub async fn training(caller: Caller) -> Json<Training> {
    Json(caller.sites.training())
}

pub async fn start_training(caller: Caller) -> Answer<Training> {
    caller.answer(|it| it.sites.start_training(it.name())).await
}
