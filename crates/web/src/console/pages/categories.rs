//! The tree of categories.

use maud::{Markup, html};
use sites::CategoryView;
use sites::seen::Seen;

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
                    (field("Name", html! { input name="name" required maxlength="80"; }, "Filters go by the name."))
                    (field("Below", category_select("parent", "", &[("", "Nothing: at the top")], &categories), ""))
                    (field("Description", html! { textarea name="description" rows="2" maxlength="2000" {} }, ""))
                    (submit("Create"))
                }))
            }
        }
    };
    caller.frame("/categories", "Categories", body)
}

/// The forms on a category's own page. `api` is its path in the API.
pub(super) fn renaming(category: &CategoryView, api: &str, seen: &Seen, mut others: Vec<CategoryView>) -> Markup {
    others.retain(|other| other.name != category.name && !other.deleted);
    let call =
        |action: &str| Call::new("POST", format!("{api}/{action}")).seen(seen).next("/console/categories/{name}");
    let question = format!(
        "Merge {0} into the other? Filters that block {0} then block both. This cannot be undone.",
        category.name
    );
    html! {
        section.card {
            h2 { "Rename or merge" }
            p.fine {
                "Filters and policies that use the old name go on blocking."
                @if !category.aliases.is_empty() { " These work too: " (category.aliases.join(", ")) "." }
            }
            (call("rename").done("It is now called {name}.").form("stack", html! {
                (field("New name", html! { input name="name" required maxlength="80"; }, ""))
                .row { button { "Rename" } }
            }))
            @if !others.is_empty() {
                (call("merge").confirm(question).done("It is merged into {name}.").form("stack", html! {
                    (field("Merge into", category_select("into", "", &[("", "Choose a category")], &others), ""))
                    .row { button.danger { "Merge" } }
                }))
            }
        }
    }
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
                        @if !category.aliases.is_empty() { .fine dir="auto" { "Also " (category.aliases.join(", ")) } }
                        @if !category.description.is_empty() { .fine dir="auto" { (ui::shortened(&category.description, 120)) } }
                    }
                }
            }
            td { (profile_badges(category)) }
            td.number data-label="Sites" { (number("/console/sites", category.all_sites)) }
            td.number data-label="Examples" { (number("/console/examples", category.examples)) }
        }
    }
}
