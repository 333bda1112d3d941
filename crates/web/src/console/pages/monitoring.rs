//! The monthly report, and the services that are watched or removed.

use maud::{Markup, html};
use operations::report::Line;
use operations::{removals, watches};
use sites::Results;
use sites::seen::Subject;

use super::Shown;
use super::forms::{Call, field, select, submit};
use super::frame::heading;
use super::parts::{below, pager};
use crate::console::api::operations::asked_report;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone, badge};

const INTERVALS: [(&str, &str); 4] = [("1m", "Minute"), ("5m", "5 minutes"), ("15m", "15 minutes"), ("1h", "Hour")];
const PLACE_HINT: &str = "A service, an address with all below it, or a whole host.";

pub async fn report(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render_report(it, &asked)).await
}

fn render_report(caller: &Caller, asked: &Asked) -> Shown {
    let (month, lines) = asked_report(caller, asked)?;
    let is_watched = asked.text("watched") == "true";
    let shown = Results::of(lines.into_iter().skip(asked.offset).take(asked.limit + 1).collect(), asked.limit);
    let download =
        html! { a.button href={ "/api/report?month=" (month) "&watched=" (is_watched) } download { "Download CSV" } };
    let body = html! {
        (heading("Uptime report", "The share of the time in which each service answered, the least available first. Months are in UTC.", download))
        form.card role="search" {
            .fields {
                (field("Month", html! { input type="month" name="month" value=(month) required; }, ""))
                (field("Services", select("watched", asked.text("watched"), [("false", "All"), ("true", "Watched")]), ""))
                button.primary { "Show" }
            }
        }
        section.card {
            @if shown.items.is_empty() {
                (ui::empty("Nothing was checked in this month", html! { p { code { "deepsonde run" } " checks each service daily, and watched ones more often." } }))
            } @else {
                (ui::table("Uptime", &["Service", "Uptime", "Minutes down", "Outages", "Mean answer"], html! { @for line in &shown.items { (report_row(line)) } }))
            }
        }
        (pager(asked, &shown))
    };
    caller.frame("/report", "Uptime report", body)
}

fn report_row(line: &Line) -> Markup {
    html! {
        tr {
            td {
                b dir="auto" { (ui::shortened(&line.title, 120)) } @if line.watched { " " (badge(Tone::Accent, "Watched")) }
                .fine.address { (super::why::link(&line.url)) }
            }
            td data-label="Uptime" { (line.percent()) }
            td data-label="Minutes down" { (line.down_minutes) }
            td data-label="Outages" { (line.outages) }
            td data-label="Mean answer" { @if let Some(time) = line.mean_milliseconds { (ui::count(time)) " ms" } }
        }
    }
}

pub async fn rules(caller: Caller) -> Shown {
    caller.run(render_rules).await
}

fn render_rules(caller: &Caller) -> Shown {
    let seen = caller.seen(Subject::Watches)?;
    let watches = watches::list(&caller.store)?;
    let removals = removals::list(&caller.store)?;
    let place =
        || field("Address or host", html! { input name="place" required placeholder="maps.example.org"; }, PLACE_HINT);
    let undo = |call: Call, label: &str| {
        html! { td.number { @if caller.edits() { (call.button("quiet small", label)) } } }
    };
    let watch_rows = html! {
        @for watch in &watches {
            tr {
                td.address { (watch.place) }
                td data-label="Every" { (watch.seconds as f64 / 60.0) " min" }
                td data-label="Services" { (ui::count(watch.services)) }
                (undo(Call::new("DELETE", below("/api/watches", &watch.place.to_string())).seen(&seen).done("It is no longer watched."), "Stop"))
            }
        }
    };
    let removal_rows = html! {
        @for removal in &removals {
            tr {
                td.address { (removal.place) }
                td.fine data-label="Removed" { (ui::time(&removal.removed)) }
                (undo(Call::new("DELETE", below("/api/removals", &removal.place.to_string())).done("Services restored: {services}."), "Restore"))
            }
        }
    };
    let body = html! {
        (heading("Watched and removed", "A watched service sends an alert when it fails or recovers. A removed one is neither shown nor asked.", html! {}))
        .split.wide {
            .stack {
                section.card {
                    h2 { "Watched" }
                    @if watches.is_empty() { p.muted { "Nothing is watched." } } @else { (ui::table("Watched", &["Place", "Every", "Services", ""], watch_rows)) }
                }
                section.card {
                    h2 { "Removed" }
                    @if removals.is_empty() { p.muted { "Nothing is removed." } } @else { (ui::table("Removed", &["Place", "Removed", ""], removal_rows)) }
                }
            }
            @if caller.edits() {
                .stack {
                    (Call::new("POST", "/api/watches").seen(&seen).done("Services watched: {services}.").form("card", html! {
                        h2 { "Watch" } (place()) (field("Check every", select("every", "5m", INTERVALS), "")) (submit("Watch"))
                    }))
                    (Call::new("POST", "/api/removals").confirm("Remove its services? They leave the catalogue until they are restored.").done("Services removed: {services}.").form("card", html! {
                        h2 { "Remove" } (place()) (submit("Remove"))
                    }))
                }
            }
        }
    };
    caller.frame("/watches", "Watched and removed", body)
}
