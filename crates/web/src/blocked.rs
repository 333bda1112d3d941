//! The page to which a filter sends those whom it has stopped: the reason, and a form to ask for an exception.

use std::num::NonZeroU32;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use governor::Quota;
use maud::{Markup, html};
use serde::Deserialize;
use sites::policy::{Block, BlockedPage};

use crate::client::Sender;
use crate::ui::{self, Page, Tone, badge, notice};
use crate::visitor::check_origin;
use crate::{Portal, Problem};

/// For one client. A whole class may share an address.
pub const REQUEST_QUOTA: Quota = Quota::per_hour(NonZeroU32::new(60).unwrap());

#[derive(Deserialize)]
pub struct Filled {
    #[serde(flatten)]
    page: BlockedPage,
    #[serde(default)]
    message: String,
}

pub async fn page(State(portal): State<Portal>, Query(page): Query<BlockedPage>) -> Result<Response, Problem> {
    if page.url.trim().is_empty() {
        return Ok(
            sheet("Why is a site blocked?", "Give its address to see the reason.", address_form(&page)).into_response()
        );
    }
    let asked = page.clone();
    Ok(match portal.blocking(move |portal| Ok(portal.sites.why_blocked(&asked)?)).await {
        Ok(block) => verdict(&block, &page).into_response(),
        Err(problem) => {
            let body = html! { (notice(Tone::Bad, ui::sentence(&problem.detail))) (address_form(&page)) };
            (problem.status, sheet("Why is a site blocked?", "The reason cannot be told.", body)).into_response()
        }
    })
}

pub async fn ask(
    State(portal): State<Portal>,
    Sender(client): Sender,
    headers: HeaderMap,
    Form(Filled { page, message }): Form<Filled>,
) -> Result<Response, Problem> {
    check_origin(&headers, &portal.settings)?;
    let (asked, typed) = (page.clone(), message.clone());
    let outcome = match portal.unblock_rate.check_key(&client) {
        Ok(()) => portal.blocking(move |portal| Ok(portal.sites.ask_to_unblock(&asked, &typed)?)).await,
        Err(_) => {
            Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "you have sent many requests; try again in a few minutes"))
        }
    };
    Ok(match outcome {
        Ok(block) => {
            let body = html! { .card { p { "If it is granted, " b.address { (sites::readable_host(&block.host)) } " will open a few minutes later." } } };
            sheet("Your request is sent", "Someone will look at it.", body).into_response()
        }
        Err(problem) => {
            let body = html! { (notice(Tone::Bad, ui::sentence(&problem.detail))) (request_form(&page, &message)) };
            (problem.status, sheet("Your request is not sent", "What you wrote is kept below.", body)).into_response()
        }
    })
}

fn sheet(title: &str, lead: &str, body: Markup) -> Page {
    Page::new(title, html! { .sheet.narrow { header.heading { h1 { (title) } p { (lead) } } (body) } })
}

fn verdict(block: &Block, page: &BlockedPage) -> Page {
    if !block.blocked {
        let lead = "A filter takes a few minutes to learn of a change. If it stays closed, another rule blocks it.";
        let title = if block.allowed { "This site has been allowed" } else { "This site is not blocked here" };
        return sheet(title, lead, address_form(page));
    }
    let body = html! {
        .card {
            dl.facts {
                (ui::fact("Site", Some(sites::readable_host(&block.host))))
                @if !block.categories.is_empty() {
                    dt { "Category" }
                    dd.row { @for name in &block.categories { (badge(Tone::Warning, name)) } }
                }
                @for suffix in &block.suffixes { (ui::fact("Reason", Some(format!("Its name ends in .{suffix}")))) }
                (ui::fact("Policy", block.policy.as_ref()))
            }
        }
        (request_form(page, ""))
    };
    sheet("This site is blocked", "The filter of your network does not let it through.", body)
}

fn rule_fields(page: &BlockedPage) -> Markup {
    html! {
        input type="hidden" name="policy" value=(page.policy);
        input type="hidden" name="category" value=(page.category);
    }
}

fn address_form(page: &BlockedPage) -> Markup {
    html! {
        form.card method="get" action="/blocked" {
            (rule_fields(page))
            label.field {
                span { "Address" }
                input name="url" value=(page.url) required inputmode="url" autocapitalize="none" placeholder="example.org";
            }
            button.primary { "Look it up" }
        }
    }
}

fn request_form(page: &BlockedPage, message: &str) -> Markup {
    html! {
        form.card method="post" action="/blocked" {
            (rule_fields(page))
            input type="hidden" name="url" value=(page.url);
            label.field {
                span { "Do you need it? Say what for" }
                textarea name="message" rows="3" maxlength="300" { (message) }
                small { "Only the address and this message are kept. Add your name if you want an answer." }
            }
            button.primary { "Ask to unblock it" }
        }
    }
}
