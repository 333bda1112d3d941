//! One example, with the terms of a category marked in its text.

use axum::extract::Path;
use maud::html;
use serde_json::json;
use sites::ExampleAnalysis;

use super::examples::{NONE, label, origin_link, remove};
use super::forms::{Call, category_select, field};
use super::frame::heading;
use super::{Shown, evidence};
use crate::Parameters;
use crate::console::Caller;
use crate::ui;

pub async fn page(caller: Caller, Path(id): Path<i64>, parameters: Parameters) -> Shown {
    caller.run(move |it| render(it, id, parameters.get("category").unwrap_or_default())).await
}

fn render(caller: &Caller, id: i64, category: &str) -> Shown {
    let ExampleAnalysis { example, analysis } = caller.sites.analyse_example(id, category)?;
    let title = format!("Example {id}");
    let lead = html! { (label(&example)) " " span.address { (origin_link(&example)) } " · " (example.added_by) " · " (ui::time(&example.added)) };
    let actions =
        html! { @if caller.edits() { (remove(&example).next("/console/examples").button("danger", "Remove")) } };
    let categories = caller.sites.categories()?;
    let relabel = Call::new("PATCH", format!("/api/examples/{id}"))
        .body(json!({"category": example.category}))
        .done("It is now an example of {category}.")
        .next("/console/examples/{id}");
    let correction = html! {
        h2 { "Correct the label" }
        (field("It belongs to", category_select("category", &example.category, &[NONE], &categories), "The profiles learn this at the next training."))
        .row { button { "Save" } }
    };
    let choice = html! {
        (field("Explain for", category_select("category", category, &[("", "Its own category")], &categories), "By the draft, where there is one."))
        .row { button { "Explain" } }
    };
    let body = html! {
        (heading(&title, lead, actions))
        .split.wide {
            .stack { (evidence::text(&analysis)) @if caller.edits() { (relabel.form("card", correction)) } }
            .stack { (evidence::score(&analysis, choice)) }
        }
    };
    caller.frame("/examples", &title, body)
}
