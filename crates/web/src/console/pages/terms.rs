//! All terms of a category's profile, to search and to give other weights.

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::json;
use sites::TermQuery;
use sites::seen::{Seen, Subject};
use topics::{ListedTerm, TermKind};

use super::Shown;
use super::forms::{Call, field, select};
use super::frame::heading;
use super::parts::{below, pager};
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone};

const ORDERS: [(&str, &str); 2] = [("", "Strongest for it first"), ("true", "Strongest against it first")];

pub async fn page(caller: Caller, Path(name): Path<String>, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &name, &asked)).await
}

fn render(caller: &Caller, name: &str, asked: &Asked) -> Shown {
    let seen = caller.seen(Subject::Draft(name.into()))?;
    let category = caller.sites.category(name)?;
    let found = asked.query::<TermQuery>()?.of(&caller.sites.category_profile(name)?)?;
    let draft = caller.edits().then(|| format!("{}/draft", below("/api/categories", &category.name)));
    let title = format!("Terms of {}", category.name);
    let version = if category.draft { "These are the draft's." } else { "A change starts a draft." };
    let lead = format!(
        "{version} A weight that you give replaces all that was learned about the words which the term matches."
    );
    let rows = html! { @for term in &found.items { (row(term, draft.as_deref(), &seen)) } };
    let body = html! {
        (heading(&title, lead, html! { a.button href=(below("/console/categories", &category.name)) { "Back to the profile" } }))
        form.card role="search" {
            .filters {
                (field("Word or letters", html! { input type="search" name="q" value=(asked.text("q")) dir="auto"; }, ""))
                (field("Order", select("ascending", asked.text("ascending"), ORDERS), ""))
                button.primary { "Search" }
            }
        }
        .card {
            @if found.items.is_empty() {
                (ui::empty("No terms", html! { p { "Terms come from training, or are added on the profile's page." } }))
            } @else {
                (ui::table(&title, &["Term", "Kind", "Weight", ""], rows))
            }
        }
        (pager(asked, &found))
    };
    caller.frame("/categories", &title, body)
}

/// `draft` is its path in the API, for a user who may edit it.
fn row(ListedTerm { term, kind, weight }: &ListedTerm, draft: Option<&str>, seen: &Seen) -> Markup {
    let (tone, label) = match kind {
        TermKind::Typed => (Tone::Accent, "Yours"),
        TermKind::Banned => (Tone::Bad, "Banned"),
        TermKind::Word => (Tone::Plain, "Word"),
        TermKind::Stem => (Tone::Plain, "Stem"),
        TermKind::Fragment => (Tone::Plain, "Fragment"),
    };
    let edit = |draft: &str| Call::new("PATCH", draft).seen(seen).done("The draft is saved.");
    let weight = (weight * 1e3).round() / 1e3;
    let (action, label_of_action) = match kind {
        TermKind::Typed | TermKind::Banned => (json!({"forget": [term]}), "Take back"),
        _ => (json!({"ban": [term]}), "Ban"),
    };
    html! {
        tr {
            td { span dir="auto" { (term) } }
            td { (ui::badge(tone, label)) }
            @if let Some(draft) = draft {
                td { (edit(draft).form("action", html! {
                    input.short type="number" step="any" required name={ "weights." (term) } value=(weight) aria-label={ "Weight of " (term) } data-submit;
                })) }
                td.number { (edit(draft).body(action).form("action", html! {
                    button.quiet.small aria-label={ (label_of_action) " " (term) } { (label_of_action) }
                })) }
            } @else {
                td { (weight) } td {}
            }
        }
    }
}
