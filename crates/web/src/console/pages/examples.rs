//! The texts that profiles are trained on.

use maud::{Markup, html};
use sites::seen::Subject;
use sites::{CategoryView, ExampleQuery, ExampleView, Misclassified};
use topics::NO_CATEGORY;

use super::Shown;
use super::forms::{Call, category_select, field, submit};
use super::frame::heading;
use super::parts::{below, filtered, pager};
use crate::Problem;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone, badge};

pub(super) const NONE: (&str, &str) = (NO_CATEGORY, "None of the categories");

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let category = asked.text("category");
    let categories = caller.sites.categories()?;
    let query: ExampleQuery = asked.query()?;
    let found = caller.sites.examples(&query)?;
    let actions = html! {
        a.button href=(filtered("/console/misclassified", "category", if category == NO_CATEGORY { "" } else { category })) { "Misclassified" }
    };
    let body = html! {
        (heading("Examples", "What training learns from. Reviewed sites arrive here by themselves.", actions))
        .split.wide[caller.edits()].whole[!caller.edits()].aside-first[asked.parameters.0.is_empty()] {
            .stack {
                (search(&query, &categories))
                @if !query.origin.is_empty() { (of_origin(&query.origin, asked, caller)?) }
                .card {
                    @if found.items.is_empty() && !query.q.is_empty() {
                        (ui::empty("No example has these words", html! { p { "Try fewer words, or a part of one." } }))
                    } @else if found.items.is_empty() {
                        (ui::empty("No examples here", html! { p { "A few dozen texts for each category make a usable profile." } }))
                    } @else {
                        ul.entries { @for example in &found.items { (entry(example, None, caller)) } }
                    }
                }
                (pager(asked, &found))
            }
            @if caller.edits() { (forms(category, &categories)) }
        }
    };
    caller.frame("/examples", "Examples", body)
}

fn search(query: &ExampleQuery, categories: &[CategoryView]) -> Markup {
    html! {
        form.card role="search" {
            .filters {
                (field("Words", html! { input type="search" name="q" value=(query.q) placeholder="In the text or its origin" dir="auto"; }, ""))
                (field("Category", category_select("category", &query.category, &[("", "All examples"), NONE], categories), ""))
                @if !query.origin.is_empty() { input type="hidden" name="origin" value=(query.origin); }
                button.primary { "Search" }
            }
        }
    }
}

/// Says that only one file's, site's or page's examples are shown, and offers to remove them.
fn of_origin(origin: &str, asked: &Asked, caller: &Caller) -> Result<Markup, Problem> {
    let seen = caller.seen(Subject::Examples(origin.into()))?;
    let count = caller.sites.count_examples_from(origin)?;
    let all = ui::counted(count, "example");
    let remove = Call::new("DELETE", filtered("/api/examples", "origin", origin))
        .seen(&seen)
        .confirm(format!("Remove {all} from {origin}, in every category?"))
        .done("Examples removed: {removed}. The profiles forget them at the next training.")
        .next("/console/examples");
    let content = html! {
        .row.apart {
            span { (all) " came from " b.address { (origin) } "." }
            .row {
                a.button.small href=(asked.parameters.without(&["origin", "offset"]).href(&asked.path)) { "Show every origin" }
                @if caller.edits() && count > 0 { (remove.button("danger small", "Remove them all")) }
            }
        }
    };
    Ok(ui::notice(Tone::Plain, content))
}

pub async fn misclassified(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render_misclassified(it, &asked)).await
}

fn render_misclassified(caller: &Caller, asked: &Asked) -> Shown {
    let category = asked.text("category");
    let found = caller.sites.misclassified(category, asked.offset, Some(asked.limit))?;
    let title = "Misclassified examples";
    let lead =
        "What the drafts, or else the published profiles, get wrong, the gravest first. Often the label is wrong.";
    let body = html! {
        (heading(title, lead, filter(category, &caller.sites.categories()?)))
        .card {
            @if found.items.is_empty() { (ui::empty("No example is misclassified", html! {})) }
            ul.entries { @for it in &found.items { (entry(&it.example, Some(it), caller)) } }
        }
        (pager(asked, &found))
    };
    caller.frame("/examples", title, body)
}

fn filter(category: &str, categories: &[CategoryView]) -> Markup {
    html! {
        form.row {
            label { span.unseen { "Category" } (category_select("category", category, &[("", "All profiles")], categories)) }
            button { "Show" }
        }
    }
}

pub(super) fn label(example: &ExampleView) -> Markup {
    match example.category.as_str() {
        category if example.against => badge(Tone::Bad, format!("not {category}")),
        NO_CATEGORY => badge(Tone::Plain, NO_CATEGORY),
        category => badge(Tone::Accent, category),
    }
}

pub(super) fn origin_link(example: &ExampleView) -> Markup {
    html! { a href=(filtered("/console/examples", "origin", &example.origin)) title="All examples from here" { (ui::shortened(&example.origin, 60)) } }
}

pub(super) fn remove(example: &ExampleView) -> Call {
    Call::new("DELETE", format!("/api/examples/{}", example.id))
        .confirm("Remove this example?")
        .done("The example is removed.")
}

fn entry(example: &ExampleView, mistake: Option<&Misclassified>, caller: &Caller) -> Markup {
    let analysis = format!("/console/examples/{}", example.id);
    let analysis = mistake.map(|it| filtered(&analysis, "category", &it.profile)).unwrap_or(analysis);
    html! {
        li {
            .row.apart {
                .row {
                    (label(example))
                    @if let Some(it) = mistake {
                        (badge(Tone::Warning, format!("{} by {}", if it.accepted { "Accepted" } else { "Missed" }, it.profile)))
                        span.fine { (format!("Score {:.2}, threshold {:.2}", it.score, it.threshold)) @if it.held_out { ", before it was learned" } }
                    }
                    span.fine.address { (origin_link(example)) " · " (example.added_by) " · " (ui::time(&example.added)) }
                }
                .row {
                    a.button.quiet.small href=(analysis) { @if caller.edits() { "Analyse or correct" } @else { "Analyse" } }
                    @if caller.edits() { (remove(example).button("quiet small", "Remove")) }
                }
            }
            p dir="auto" { (ui::shortened(&example.excerpt, 220)) }
        }
    }
}

fn forms(category: &str, categories: &[CategoryView]) -> Markup {
    let done = "New examples: {added}. Earlier labels replaced: {replaced}.";
    let hint = "CSV or JSON lines with text and category. New categories are created. A stored text gets the labels that it has in the file.";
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
            @if !category.is_empty() && category != NO_CATEGORY {
                (Call::new("POST", format!("{}/counterexamples", below("/api/categories", category))).done("New counter-examples: {added}.").form("card", html! {
                    h2 { "Add a counter-example" }
                    (field(&format!("A text that is not {category}"), html! { textarea name="text" rows="4" required dir="auto" {} }, "Other categories do not learn from it."))
                    .row { button { "Add" } }
                }))
            }
        }
    }
}
