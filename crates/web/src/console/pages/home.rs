//! How the sites stand, and what to do next.

use maud::{Markup, html};
use sites::audit::Query;
use sites::{CategoryView, ReviewQuery, StatusCounts};

use super::frame::heading;
use super::parts::filtered;
use super::{Shown, audit};
use crate::console::Caller;
use crate::ui;

const CATEGORIES_SHOWN: usize = 15;
const CHANGES_SHOWN: usize = 7;

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let counts = caller.sites.counts()?;
    let mut categories = caller.sites.categories()?;
    categories.retain(|category| !category.deleted);
    let total = counts.new + counts.classified + counts.approved + counts.unreachable;
    let to_review = caller.sites.review_lengths(&ReviewQuery::default())?.total() as i64;
    let latest = Query { limit: Some(CHANGES_SHOWN), ..Query::default() };
    let changes = caller.edits().then(|| caller.sites.audit_log(&latest)).transpose()?;
    let actions = html! {
        @if caller.edits() {
            a.button href="/console/add-sites" { "Add sites" }
            @if to_review > 0 { a.button.primary href="/console/review" { "Start reviewing" } }
        }
    };
    let body = html! {
        (heading("Summary", "Web sites in categories, for content filters.", actions))
        @if caller.edits() && (total == 0 || categories.iter().all(|it| !it.published)) { (first_steps(&categories, total)) }
        (tiles(&counts, total, to_review, caller))
        @if counts.new > 0 && counts.surveying == 0 {
            p.fine { "Sites are surveyed while " code { "deepsonde run" } " is running, or once by " code { "deepsonde sites survey" } "." }
        }
        .columns {
            (by_category(categories))
            @if let Some(changes) = changes {
                section.card {
                    .row.apart { h2 { "Latest changes" } a.fine href="/console/audit" { "Audit log" } }
                    (audit::timeline(&changes.items, audit::Telling::Subject))
                }
            }
        }
    };
    caller.frame("", "Console", body)
}

fn tiles(counts: &StatusCounts, total: i64, to_review: i64, caller: &Caller) -> Markup {
    let queue = if caller.edits() { "/console/review" } else { "/console/sites?status=classified" };
    let waiting = match counts.surveying {
        0 => "waiting for a survey".into(),
        busy => format!("waiting; {busy} being surveyed"),
    };
    let parts = [
        (total, if total == 1 { "site" } else { "sites" }, "/console/sites"),
        (to_review, "to review", queue),
        (counts.approved, "approved", "/console/sites?status=approved"),
        (counts.new, &waiting, "/console/sites?status=new"),
        (counts.unreachable, "unreachable", "/console/sites?status=unreachable"),
    ];
    html! { .tiles { @for (number, label, href) in parts { a.tile href=(href) { strong { (ui::count(number)) } span { (label) } } } } }
}

fn first_steps(categories: &[CategoryView], sites: i64) -> Markup {
    let has_profile = categories.iter().any(|category| category.published);
    let has_examples = has_profile || categories.iter().any(|category| category.examples > 0);
    let steps = [
        (has_examples, "/console/examples", "Give examples", "Texts of each category, typed or from a file."),
        (
            has_profile,
            "/console/training",
            "Train and publish",
            "Each category gets a profile that you can read and edit.",
        ),
        (
            sites > 0,
            "/console/add-sites",
            "Add sites",
            "By hand or from a list. Filters also report those that they meet.",
        ),
    ];
    html! {
        section.card {
            h2 { "First steps" }
            ol.steps { @for (is_done, href, label, text) in steps { li.done[is_done] { a href=(href) { (label) } p.fine { (text) } } } }
        }
    }
}

fn by_category(mut categories: Vec<CategoryView>) -> Markup {
    categories.retain(|category| category.all_sites > 0);
    categories.sort_by_key(|category| std::cmp::Reverse(category.all_sites));
    let bar = |it: &CategoryView| {
        (
            html! { a href=(filtered("/console/sites", "category", &it.name)) dir="auto" { (it.name) } },
            it.all_sites as usize,
        )
    };
    html! {
        section.card {
            .row.apart { h2 { "Sites by category" } a.fine href="/console/categories" { "All categories" } }
            @if categories.is_empty() { p.muted { "No site has a category yet." } }
            (ui::bars(&categories.iter().take(CATEGORIES_SHOWN).map(bar).collect::<Vec<_>>()))
        }
    }
}
