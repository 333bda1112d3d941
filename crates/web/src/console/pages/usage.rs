//! A log as requests and bytes by category and day.

use axum::extract::Request;
use maud::{Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::json;
use sites::Usage;

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use crate::console::Caller;
use crate::ui::{self, Icon, Tone};
use crate::{Problem, upload};

const UNKNOWN_SHOWN: usize = 30;

pub async fn page(caller: Caller) -> Shown {
    caller.run(|it| render(it, html! {})).await
}

/// The same page with the report in it; `assets/console.js` puts it in place.
pub async fn report(caller: Caller, request: Request) -> Shown {
    upload::streamed(request, |log| caller.run(move |it| render(it, figures(&it.sites.usage([("the log", log)])?)?)))
        .await
}

fn render(caller: &Caller, report: Markup) -> Shown {
    let hint = "Of Squid, dnsmasq, Pi-hole, Unbound or AdGuard Home, plain or packed. Nothing of it is stored.";
    let body = html! {
        (heading("Usage", "Requests and bytes by category and day.", html! {}))
        (Call::new("POST", "/console/usage").form("card", html! {
            (field("Access log or query log", html! { input type="file" data-file required; }, hint))
            (submit("Make the report"))
        }))
        (report)
    };
    caller.frame("/usage", "Usage", body)
}

fn figures(usage: &Usage) -> Result<Markup, Problem> {
    if usage.rows.is_empty() {
        return Ok(
            html! { .card { (ui::empty("The log holds no requests", html! { p { (usage.notes.first().map_or("Choose another file.", String::as_str)) } })) } },
        );
    }
    let mut csv = Vec::new();
    usage.write_csv(&mut csv).map_err(Problem::internal)?;
    let rows = html! {
        @for row in &usage.rows {
            tr {
                td { (row.day) }
                td dir="auto" { (row.category) }
                td.number data-label="Requests" { (ui::count(row.requests)) }
                td.number data-label="Bytes" { (ui::count(row.bytes)) }
            }
        }
    };
    Ok(html! {
        @for note in &usage.notes { (ui::notice(Tone::Warning, note)) }
        section.card {
            h2 { (ui::counted(usage.requests, "request")) }
            // The chart escapes the names in it.
            .chart tabindex="0" { (PreEscaped(usage.chart())) }
        }
        @if !usage.unknown_sites.is_empty() { (unknown(&usage.unknown_sites)) }
        section.card {
            .row.apart {
                h2 { "By day and category" }
                a.button href={ "data:text/csv;charset=utf-8," (percent_encode(&csv, NON_ALPHANUMERIC)) } download="usage.csv" { (ui::icon(Icon::Download)) "CSV" }
            }
            (ui::table("Usage", &["Day", "Category", "#Requests", "#Bytes"], rows))
            p.fine { "Here a request to a site with several categories counts for each of them. The chart counts it once." }
        }
    })
}

fn unknown(sites: &[String]) -> Markup {
    let queue = Call::new("POST", "/api/unknown-sites").body(json!({"sites": sites})).stay();
    html! {
        section.card {
            .row.apart {
                h2 { (ui::counted(sites.len(), "unknown site")) }
                (queue.done("{new} queued for a survey, {known} known already, {dropped} dropped.").button("", "Queue them for a survey"))
            }
            p.badges { @for site in sites.iter().take(UNKNOWN_SHOWN) { span.term { (site) } } @if sites.len() > UNKNOWN_SHOWN { "…" } }
        }
    }
}
