//! Requests to unblock: all of them on a page, and the first at the head of the review queue.

use maud::{Markup, html};
use serde_json::json;
use sites::policy::UnblockRequestView;
use sites::seen::Subject;
use sites::{Results, readable_address};

use super::Shown;
use super::forms::{Call, field, select};
use super::frame::heading;
use super::parts::{filtered, pager};
use crate::Problem;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone, badge};

const SHOWN_IN_REVIEW: usize = 3;
const ENDS: [(&str, &str); 5] =
    [("", "No end"), ("1h", "In an hour"), ("1d", "In a day"), ("7d", "In a week"), ("30d", "In 30 days")];

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let requests = caller.sites.unblock_requests()?.into_iter();
    let found = Results::of(requests.skip(asked.offset).take(asked.limit + 1).collect(), asked.limit);
    let body = html! {
        (heading("Requests to unblock", "The most asked for first. Allowing changes no category and trains no profile.", html! {}))
        @if found.items.is_empty() { .card { (ui::empty("No requests", html! { p { "They come from the block page." } })) } }
        @for request in &found.items { section.card { (decision(caller, request)?) } }
        (pager(asked, &found))
    };
    caller.frame("/review", "Requests to unblock", body)
}

/// Nothing if none is waiting.
pub(super) fn waiting(caller: &Caller) -> Result<Markup, Problem> {
    let requests = caller.sites.unblock_requests()?;
    Ok(html! {
        @if !requests.is_empty() {
            section.card {
                .row.apart {
                    h2 { (ui::counted(requests.len(), "request")) " to unblock" }
                    @if requests.len() > SHOWN_IN_REVIEW { a href="/console/review/requests" { "See all" } }
                }
                @for request in requests.iter().take(SHOWN_IN_REVIEW) { .stack.evidence { (decision(caller, request)?) } }
            }
        }
    })
}

fn decision(caller: &Caller, request: &UnblockRequestView) -> Result<Markup, Problem> {
    let seen = caller.seen(Subject::Request(request.id.to_string()))?;
    let allow = Call::new("POST", "/api/allow-entries").body(json!({"note": "Asked for on the block page"}));
    let decline = Call::new("DELETE", format!("/api/unblock-requests/{}", request.id)).done("The request is declined.");
    let page = Some((request.address.as_str(), "Only this path")).filter(|_| request.address != request.host);
    let places = page.into_iter().chain([(request.host.as_str(), "The host and its subdomains")]);
    let policy = request.policy.as_deref();
    let whom = policy.map(|name| (name, name)).into_iter().chain([("", "Everyone")]);
    Ok(html! {
        .row.apart {
            .row {
                b.address { (readable_address(&request.address)) }
                @for reason in &request.reasons { (badge(Tone::Warning, reason)) }
            }
            .row.fine {
                (ui::counted(request.times, "request")) ", the last on " (ui::time(&request.asked))
                a href=(filtered("/console/sites", "host", &request.host)) { "What is known" }
                (ui::external_link(&format!("http://{}", request.address), "Visit"))
            }
        }
        @for message in &request.messages { p.address dir="auto" { q { (message) } } }
        .row.ends {
            (allow.seen(&seen).done("{effect}").form("row ends", html! {
                (field("Allow", select("address", &request.address, places), ""))
                (field("For", select("policy", policy.unwrap_or_default(), whom), ""))
                (field("End", select("until", "", ENDS), ""))
                button.primary { "Allow" }
            }))
            (decline.seen(&seen).button("", "Decline"))
        }
    })
}
