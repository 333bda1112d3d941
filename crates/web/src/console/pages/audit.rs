//! The audit log.

use std::collections::BTreeSet;

use maud::{Markup, html};
use serde_json::Value;
use sites::audit::{self, Entry};

use super::Shown;
use super::forms::{field, select};
use super::frame::heading;
use super::parts::{below, filtered, pager, site_link};
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone};
use crate::{Problem, Role};

/// An import of terms changes thousands; the API gives them all.
const FIELDS_SHOWN: usize = 12;
const ORDERS: [(&str, &str); 4] = [("time", "Time"), ("user", "User"), ("action", "Action"), ("subject", "Subject")];
const DIRECTIONS: [(&str, &str); 3] = [("", "As usual"), ("false", "Rising"), ("true", "Falling")];

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let found: Result<_, Problem> = asked.query().and_then(|query| Ok(caller.sites.audit_log(&query)?));
    let input = |name: &str, kind: &str| html! { input type=(kind) name=(name) value=(asked.text(name)); };
    let actions = [("", "Any action")].into_iter().chain(audit::actions().map(|action| (action, action)));
    let choose = html! {
        @if caller.visitor.is_at_least(Role::Administrator) { a.button href="/console/settings#logged" { "Choose what is logged" } }
    };
    let body = html! {
        (heading("Audit log", "Who changed what and when.", choose))
        form.card role="search" {
            .fields {
                (field("User", input("user", "text"), ""))
                (field("Action", select("action", asked.text("action"), actions), ""))
                (field("Subject", input("subject", "text"), ""))
                (field("From", input("since", "date"), ""))
                (field("Until", input("until", "date"), ""))
                (field("Sort by", select("sort", asked.text("sort"), ORDERS), ""))
                (field("Direction", select("descending", asked.text("descending"), DIRECTIONS), ""))
                button.primary { "Filter" }
            }
        }
        @match found {
            Err(problem) => (ui::notice(Tone::Bad, ui::sentence(&problem.detail))),
            Ok(found) if found.items.is_empty() => .card {
                (ui::empty("No entries", html! {
                    p { "A user or a subject must be written in full, in any letter case." }
                    a.button href="/console/audit" { "Clear the filters" }
                }))
            }
            Ok(found) => {
                .card { (ui::table("Audit log", &["Subject", "Action", "Before and after", "Who and when"], html! { @for entry in &found.items { (row(entry)) } })) }
                (pager(asked, &found))
            }
        }
    };
    caller.frame("/audit", "Audit log", body)
}

fn row(entry: &Entry) -> Markup {
    html! {
        tr {
            td { (subject(entry)) }
            td { a.badge.plain href=(filtered("/console/audit", "action", &entry.action)) { (entry.action) } }
            td.broad { (difference(entry)) }
            td.broad { a href=(filtered("/console/audit", "user", &entry.user)) { (entry.user) } .fine { (ui::time(&entry.at)) } }
        }
    }
}

/// What a timeline says of each entry.
#[derive(Clone, Copy)]
pub enum Telling {
    Subject,
    /// For the entries of one subject.
    Difference,
}

/// A few entries, for a card on another page.
pub fn timeline(entries: &[Entry], telling: Telling) -> Markup {
    html! {
        @if entries.is_empty() { p.muted { "No change is logged." } }
        ul.entries {
            @for entry in entries {
                li {
                    @match telling {
                        Telling::Subject => .row { (subject(entry)) (ui::badge(Tone::Plain, &entry.action)) }
                        Telling::Difference => (difference(entry)),
                    }
                    p.fine { (entry.user) " · " (ui::time(&entry.at)) }
                }
            }
        }
    }
}

fn subject(entry: &Entry) -> Markup {
    let link = |collection| html! { a href=(below(collection, &entry.subject)) dir="auto" { (entry.subject) } };
    match entry.action.split_once('.').unwrap_or_default() {
        ("site", verb) if verb != "import" => site_link(&entry.subject),
        ("category", _) => link("/console/categories"),
        ("allow", _) => {
            html! { span.address dir="auto" { (ui::shortened(&sites::readable_address(&entry.subject), 80)) } }
        }
        ("layer", _) => link("/console/layers"),
        _ => html! { span.address dir="auto" { (ui::shortened(&entry.subject, 80)) } },
    }
}

fn difference(Entry { before, after, .. }: &Entry) -> Markup {
    let fields: BTreeSet<&String> =
        [before, after].into_iter().flat_map(Value::as_object).flat_map(|it| it.keys()).collect();
    let changes = fields.into_iter().map(|field| (field, words(&before[field]), words(&after[field])));
    let changes: Vec<_> = changes.filter(|(_, old, new)| old != new).collect();
    html! {
        ul.difference {
            @for (field, old, new) in changes.iter().take(FIELDS_SHOWN) {
                li {
                    span.muted { (field.replace('_', " ")) } " "
                    @if !old.is_empty() { del dir="auto" { (ui::shortened(old, 200)) } " " }
                    @if !new.is_empty() { ins dir="auto" { (ui::shortened(new, 200)) } }
                }
            }
            @if changes.len() > FIELDS_SHOWN { li.muted { "and " (ui::count(changes.len() - FIELDS_SHOWN)) " more" } }
        }
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
