//! All drafts, before they are published together.

use maud::{Markup, html};
use sites::seen::Subject;
use sites::{Draft, DraftEffect};

use super::Shown;
use super::forms::Call;
use super::frame::heading;
use super::parts::{below, category_link, site_link};
use crate::console::Caller;
use crate::ui::{self, Tone};

const SITES_NAMED: usize = 5;

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let seen = caller.seen(Subject::Drafts)?;
    let preview = caller.sites.preview_drafts()?;
    let publish = Call::new("POST", "/api/drafts/publish").seen(&seen).next("/console/training");
    let actions = html! {
        a.button href="/console/training" { "Back to training" }
        @if !preview.drafts.is_empty() {
            @let label = format!("Publish {}", ui::counted(preview.drafts.len(), "draft"));
            (publish.done("The drafts are published; sites are being classified again.").button("primary", label))
        }
    };
    let body = html! {
        (heading("Drafts", "They are published together, just as they stand here.", actions))
        @if preview.drafts.is_empty() {
            .card { (ui::empty("No drafts", html! { p { "Training, or an edit of a category's terms, makes one." } })) }
        } @else {
            section.card {
                h2 { "What would happen to sites" }
                p.fine { "All drafts together, tried on " (ui::counted(preview.sites_checked, "surveyed site")) "." }
                @if !preview.complete { (ui::notice(Tone::Warning, "These are the sites that were surveyed last; others may change too.")) }
                @if preview.effects.is_empty() { p.muted { "No site would change." } }
                @else { (ui::table("Effects", &["Category", "Would gain it", "Would lose it"], html! { @for it in &preview.effects { (effect(it)) } })) }
            }
            section.card {
                h2 { "What is new in them" }
                (ui::table("Drafts", &["Category", "Changes", "By", ""], html! { @for draft in &preview.drafts { (row(draft)) } }))
            }
        }
    };
    caller.frame("/training", "Drafts", body)
}

fn effect(effect: &DraftEffect) -> Markup {
    let cell = |label: &str, hosts: &[String]| {
        html! {
            td.broad data-label=(label) {
                b { (ui::counted(hosts.len(), "site")) }
                .fine {
                    @for (at, host) in hosts.iter().take(SITES_NAMED).enumerate() { @if at > 0 { ", " } (site_link(host)) }
                    @if hosts.len() > SITES_NAMED { " and others" }
                }
            }
        }
    };
    html! { tr { td { b { (category_link(&effect.category)) } .fine { @if effect.waits_for_review { "Filters follow after review" } @else { "Filters follow at once" } } } (cell("Would gain it", &effect.gained)) (cell("Would lose it", &effect.lost)) } }
}

fn row(draft: &Draft) -> Markup {
    html! {
        tr {
            td { b { (category_link(&draft.category)) } }
            td.broad { (changes(draft)) }
            td { (authors(draft)) .fine { (ui::time(&draft.saved)) } }
            td.number { a href={ (below("/console/categories", &draft.category)) "/preview" } { "Preview alone" } }
        }
    }
}

pub(super) fn changes(draft: &Draft) -> Markup {
    html! {
        @if draft.changes.is_empty() { p.muted { "The same as the published profile" } }
        ul { @for change in &draft.changes { li.address dir="auto" { (ui::capitalised(change)) } } }
    }
}

pub(super) fn authors(draft: &Draft) -> String {
    if draft.authors.is_empty() { "an unknown author".into() } else { draft.authors.join(", ") }
}
