//! The texts that profiles are trained on.

use maud::{Markup, html};
use sites::{CategoryView, ExampleView};
use topics::NO_CATEGORY;

use super::Shown;
use super::forms::{Call, category_select, field, submit};
use super::frame::heading;
use super::parts::pager;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone, badge};

const NONE: (&str, &str) = (NO_CATEGORY, "None of the categories");

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let category = asked.text("category");
    let categories = caller.sites.categories()?;
    let found = caller.sites.examples(category, asked.offset, Some(asked.limit))?;
    let filter = html! {
        form.row {
            label { span.unseen { "Category" } (category_select("category", category, &[("", "All examples"), NONE], &categories)) }
            button { "Show" }
        }
    };
    let body = html! {
        (heading("Examples", "What training learns from. Reviewed sites arrive here by themselves.", filter))
        .split.wide[caller.edits()].whole[!caller.edits()].aside-first {
            .stack {
                .card {
                    @if found.items.is_empty() {
                        (ui::empty("No examples here", html! { p { "A few dozen texts for each category make a usable profile." } }))
                    } @else {
                        ul.entries { @for example in &found.items { (entry(example, caller)) } }
                    }
                }
                (pager(asked, &found))
            }
            @if caller.edits() { (forms(category, &categories)) }
        }
    };
    caller.frame("/examples", "Examples", body)
}

fn entry(example: &ExampleView, caller: &Caller) -> Markup {
    let remove = Call::new("DELETE", format!("/api/examples/{}", example.id)).confirm("Remove this example?");
    html! {
        li {
            .row.apart {
                .row {
                    (badge(if example.category == NO_CATEGORY { Tone::Plain } else { Tone::Accent }, &example.category))
                    span.fine.address { (ui::shortened(&example.origin, 60)) " · " (example.added_by) " · " (ui::time(&example.added)) }
                }
                @if caller.edits() { (remove.done("The example is removed.").button("quiet small", "Remove")) }
            }
            p dir="auto" { (ui::shortened(&example.excerpt, 220)) }
        }
    }
}

fn forms(category: &str, categories: &[CategoryView]) -> Markup {
    let done = "New examples: {added}.";
    let hint = "CSV or JSON lines with text and category. New categories are created.";
    html! {
        .stack {
            (Call::new("POST", "/api/example-lists").done(done).form("card", html! {
                h2 { "Import examples" }
                (field("File", html! { input type="file" data-file required; }, hint))
                (submit("Import"))
            }))
            (Call::new("POST", "/api/examples").done(done).form("card", html! {
                h2 { "Add one text" }
                (field("Text", html! { textarea name="text" rows="4" required dir="auto" {} }, ""))
                (field("It belongs to", category_select("category", category, &[NONE], categories), ""))
                .row { button { "Add" } }
            }))
        }
    }
}
