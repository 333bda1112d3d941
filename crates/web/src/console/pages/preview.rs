//! What a category's draft would change.

use axum::extract::Path;
use maud::{Markup, html};
use sites::seen::Subject;
use sites::{OtherChange, PreviewedSite};

use super::Shown;
use super::forms::Call;
use super::frame::heading;
use super::parts::{below, category_link, figure, site_link};
use crate::console::Caller;
use crate::ui::{self, Tone};

const SITES_SHOWN: usize = 100;

pub async fn page(caller: Caller, Path(name): Path<String>) -> Shown {
    caller.run(move |it| render(it, &name)).await
}

fn render(caller: &Caller, name: &str) -> Shown {
    let seen = caller.seen(Subject::Draft(name.into()))?;
    let category = caller.sites.category(name)?;
    let draft = caller.sites.draft(name)?;
    let preview = caller.sites.preview(name)?;
    let title = format!("Preview of {}", category.name);
    let back = below("/console/categories", &category.name);
    let publish = Call::new("POST", format!("{}/draft/publish", below("/api/categories", &category.name))).next(&back);
    let actions = html! {
        a.button href=(back) { "Back to the profile" }
        @if category.draft { (publish.seen(&seen).done("The draft is published; sites are being classified again.").button("primary", "Publish")) }
    };
    let lead = format!(
        "The draft, tried on {} with {}.",
        ui::counted(preview.sites_checked, "surveyed site"),
        ui::counted(preview.pages_checked, "page")
    );
    let body = html! {
        (heading(&title, lead, actions))
        @if !category.draft { (ui::notice(Tone::Plain, "There is no draft, so this is the published profile.")) }
        @if !preview.complete { (ui::notice(Tone::Warning, "These are the sites that were surveyed last; others may change too.")) }
        @if preview.waits_for_review {
            (ui::notice(Tone::Plain, "Its precision is not measured high enough, so filters get each change only after review."))
        }
        @if let Some(draft) = &draft {
            section.card {
                h2 { "What is new in it" }
                (super::drafts::changes(draft))
                p.fine { "By " (super::drafts::authors(draft)) ", last saved on " (ui::time(&draft.saved)) "." }
            }
        }
        .tiles {
            (ui::tile(ui::count(preview.gained.len()), "would gain it"))
            (ui::tile(ui::count(preview.lost.len()), "would lose it"))
            .tile { (figure(preview.others.len(), ["change in another category", "changes in other categories"])) }
            .tile { (figure(preview.decided_agreeing, ["decision it agrees with", "decisions it agrees with"])) }
            .tile { (figure(preview.decided_differing.len(), ["decision it differs from", "decisions it differs from"])) }
        }
        @if preview.gained.is_empty() && preview.lost.is_empty() && preview.others.is_empty() {
            .card { (ui::empty("No site would change", html! { p { "New and changed sites will be classified by it." } })) }
        }
        (sites("Would gain the category", &preview.gained))
        (sites("Would lose the category", &preview.lost))
        (others(&preview.others))
        (sites("Decided otherwise by an editor or a list, and staying so", &preview.decided_differing))
    };
    caller.frame("/categories", &title, body)
}

fn others(changes: &[OtherChange]) -> Markup {
    let rows = html! {
        @for it in changes.iter().take(SITES_SHOWN) {
            tr { td { (site_link(&it.host)) } td { @if it.gains { "Would gain " } @else { "Would lose " } (category_link(&it.category)) } }
        }
    };
    let title = "Changes in other categories";
    html! { @if !changes.is_empty() { section.card { h2 { (title) } (ui::table(title, &["Site", "Change"], rows)) } } }
}

fn sites(title: &str, sites: &[PreviewedSite]) -> Markup {
    let rows = html! {
        @for site in sites.iter().take(SITES_SHOWN) {
            tr {
                td { (site_link(&site.host)) }
                td.number data-label="Pages" { (site.pages) }
                td.number data-label="Now" { (site.before) }
                td.number data-label="By the draft" { b { (site.after) } }
            }
        }
    };
    html! {
        @if !sites.is_empty() {
            section.card {
                h2 { (title) }
                (ui::table(title, &["Site", "#Pages", "#Belonging now", "#By the draft"], rows))
                @if sites.len() > SITES_SHOWN { p.fine { "And " (ui::count(sites.len() - SITES_SHOWN)) " more." } }
            }
        }
    }
}
