//! Subscriptions and imports.

use maud::{Markup, html};
use sites::ListView;
use sites::seen::{Seen, Subject};

use super::Shown;
use super::forms::{Call, field, select, submit};
use super::frame::heading;
use super::parts::{below, filtered};
use crate::Role;
use crate::console::Caller;
use crate::ui::{self, Tone, badge, notice};

const MODES: [(&str, &str); 2] = [("approved", "Approved sites"), ("examples", "Training examples")];
const COUNTS: &str = "{added} added, {changed} changed, {removed} removed, {unchanged} unchanged, {kept} kept as an editor left them, {skipped} skipped.";

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let all_seen = caller.seen(Subject::Lists)?;
    let mut lists = caller.each_seen(|| caller.sites.lists(), |it| Subject::List(it.name.clone()))?;
    // Subscriptions need watching, so they come first; then the latest.
    lists.reverse();
    lists.sort_by_key(|(list, _)| list.address.is_none());
    let body = html! {
        (heading("Lists", "A site has the categories of all lists that hold it. A removed list takes only its own with it.", html! {}))
        .split.wide[caller.edits()].whole[!caller.edits()] {
            .stack {
                @if lists.is_empty() {
                    .card { (ui::empty("No lists yet", html! { p { "Subscribe to one, such as UT1, or import a file." } })) }
                }
                @for (list, seen) in &lists { (card(caller, list, seen)) }
            }
            @if caller.edits() {
                .stack {
                    @if caller.visitor.is_at_least(Role::Administrator) { (subscription_form(&all_seen)) }
                    (import_form("/console/lists", &all_seen))
                }
            }
        }
    };
    caller.frame("/lists", "Lists", body)
}

fn card(caller: &Caller, list: &ListView, seen: &Seen) -> Markup {
    let sites = filtered("/console/sites", "list", &list.name);
    let categories = html! {
        @for (name, entries) in &list.categories { tr { td dir="auto" { (name) } td.number data-label="Sites" { (ui::count(*entries as i64)) } } }
    };
    html! {
        section.card {
            .row.apart {
                .row {
                    h2 dir="auto" { (list.name) }
                    (badge(Tone::Plain, if list.address.is_some() { "Subscription" } else { "Import" }))
                    @if list.loaded.is_none() { (badge(Tone::Warning, "Not fully loaded")) }
                }
                @if caller.edits() { .row { (actions(list, seen)) } }
            }
            @if let Some(problem) = &list.problem { (notice(Tone::Warning, ui::sentence(problem))) }
            @if let Some(address) = &list.address { p.fine.address { (address) } }
            p {
                a href=(sites) { (ui::count(list.entries as i64)) @if list.entries == 1 { " entry" } @else { " entries" } }
                @if let Some(loaded) = &list.loaded { ", as of " (ui::time(loaded)) } "."
                @if let Some(due) = &list.due { " " code { "deepsonde run" } " renews it next on " (ui::time(due)) "." }
            }
            details {
                summary.fine { "Its categories" }
                (ui::table(&format!("Categories of {}", list.name), &["Category", "#Sites"], categories))
            }
            @if !list.notes.is_empty() {
                details { summary.fine { "What was left out" } ul { @for note in &list.notes { li.fine dir="auto" { (note) } } } }
            }
        }
    }
}

fn actions(list: &ListView, seen: &Seen) -> Markup {
    let api = below("/api/lists", &list.name);
    let question = format!("Remove {}? Filters stop blocking the sites that no other source names.", list.name);
    let remove = Call::new("DELETE", &api).seen(seen).confirm(question).done("{list} is removed.");
    let force = Call::new("POST", format!("{api}/renew?force=true"))
        .confirm("Take the download however short it is? Filters stop blocking the sites that it lacks.");
    html! {
        @if list.address.is_some() {
            (Call::new("POST", format!("{api}/renew")).done(COUNTS).button("small", "Renew now"))
            @if list.problem.is_some() { (force.seen(seen).done(COUNTS).button("small", "Force")) }
        }
        (remove.button("danger small", if list.address.is_some() { "Unsubscribe" } else { "Take back" }))
    }
}

fn naming_fields() -> Markup {
    html! {
        (field("Only these categories", html! { input name="only" data-list="words" data-optional placeholder="gambling, drogue"; }, ""))
        (field("Other names", html! { input name="map" data-list="words" data-optional placeholder="drogue=drugs, publicite=adverts"; }, "The list's name, then yours."))
    }
}

fn subscription_form(seen: &Seen) -> Markup {
    Call::new("POST", "/api/lists").seen(seen).done(COUNTS).form("card", html! {
        h2 { "Subscribe" }
        (field("Name", html! { input name="name" required maxlength="80" placeholder="ut1"; }, "Also the category of a list that names none."))
        (field("Address", html! { input name="address" type="url"; }, "A UT1 archive, a hosts file, Adblock rules or plain domains. For ut1, leave it empty."))
        details {
            summary.fine { "Categories and schedule" }
            .stack {
                (field("Category", html! { input name="category" data-optional maxlength="80"; }, "In place of the name."))
                (naming_fields())
                (field("Hours between renewals", html! { input name="every_hours" type="number" min="1" data-optional placeholder="24"; }, ""))
            }
        }
        (submit("Subscribe"))
        p.fine { "Millions of sites take a few minutes, and load on if you leave." }
    })
}

/// `next` is the page that shows the result.
pub(super) fn import_form(next: &str, seen: &Seen) -> Markup {
    Call::new("POST", "/api/site-lists").seen(seen).next(next).done(COUNTS).form("card", html! {
        h2 { "Import a file" }
        (field("File", html! { input type="file" data-file required; }, "A CSV file with the columns site and category, a UT1 archive, or a list of sites."))
        (field("Its category", html! { input name="category" data-optional maxlength="80"; }, "For a hosts file, Adblock rules or plain domains."))
        (field("Take them as", select("as", "", MODES), "Examples are surveyed, and form no list."))
        details {
            summary.fine { "Names and replacing" }
            .stack {
                (naming_fields())
                (field("Into the list", html! { input name="list" data-optional maxlength="80"; }, "By default a new one, named after the file."))
                label.choice { input type="checkbox" name="replace"; "Replace all that this list holds" }
            }
        }
        (submit("Import"))
        p.fine { "For folders, and for very long lists, use " code { "deepsonde sites import" } "." }
    })
}
