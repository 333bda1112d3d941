//! The tree of categories.

use maud::{Markup, html};
use sites::CategoryView;

use super::Shown;
use super::forms::{Call, category_select, field, submit};
use super::frame::heading;
use super::parts::{category_link, filtered, profile_badges};
use crate::console::Caller;
use crate::ui;

/// Deeper levels are indented no further.
const LEVELS_SHOWN: usize = 6;

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let categories = caller.sites.categories()?;
    let create = Call::new("POST", "/api/categories").next("/console/categories/{name}").done("{name} is created.");
    let body = html! {
        (heading("Categories", "A filter that blocks a category also blocks those below it.", html! {}))
        .split.wide[caller.edits()].whole[!caller.edits()] {
            .card {
                @if categories.is_empty() {
                    (ui::empty("No categories yet", html! {
                        p { "Create one, or import " a href="/console/examples" { "examples" } ", which bring theirs along." }
                    }))
                } @else {
                    (ui::table("Categories", &["Category", "Profile", "#Sites", "#Examples"], html! { @for it in &categories { (row(it)) } }))
                }
            }
            @if caller.edits() {
                (create.form("card", html! {
                    h2 { "New category" }
                    (field("Name", html! { input name="name" required maxlength="80"; }, "Filters go by the name, so it cannot be changed."))
                    (field("Below", category_select("parent", "", &[("", "Nothing: at the top")], &categories), ""))
                    (field("Description", html! { textarea name="description" rows="2" maxlength="2000" {} }, ""))
                    (submit("Create"))
                }))
            }
        }
    };
    caller.frame("/categories", "Categories", body)
}

fn row(category: &CategoryView) -> Markup {
    let number = |list: &str, number: i64| match number > 0 && !category.deleted {
        true => html! { a href=(filtered(list, "category", &category.name)) { (ui::count(number)) } },
        false => html! { (ui::count(number)) },
    };
    html! {
        tr {
            td {
                .branch {
                    @for _ in 0..category.level.min(LEVELS_SHOWN) { i aria-hidden="true" {} }
                    div {
                        b { (category_link(&category.name)) }
                        @if !category.description.is_empty() { .fine dir="auto" { (ui::shortened(&category.description, 120)) } }
                    }
                }
            }
            td { (profile_badges(category)) }
            td.number data-label="Sites" { (number("/console/sites", category.sites)) }
            td.number data-label="Examples" { (number("/console/examples", category.examples)) }
        }
    }
}
