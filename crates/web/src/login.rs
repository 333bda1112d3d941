//! The login page.

use accounts::{LoggedIn, Login};
use axum::Form;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

use crate::client::Sender;
use crate::ui::{self, Page, Tone, copyable, notice};
use crate::visitor::check_origin;
use crate::{Parameters, Portal, Problem, cookies};

const HOME: &str = "/console";

#[derive(Deserialize)]
pub struct Filled {
    name: String,
    password: String,
    next: Option<String>,
}

pub async fn page(State(portal): State<Portal>, parameters: Parameters) -> Result<Page, Problem> {
    let has_users = portal.blocking(|portal| Ok(!portal.accounts.users()?.is_empty())).await?;
    Ok(if has_users { form("", own_path(parameters.get("next")), None) } else { first_user() })
}

pub async fn log_in(
    State(portal): State<Portal>,
    Sender(client): Sender,
    headers: HeaderMap,
    Form(Filled { name, password, next }): Form<Filled>,
) -> Result<Response, Problem> {
    check_origin(&headers, &portal.settings)?;
    let next = own_path(next.as_deref());
    let typed = name.clone();
    let mark = cookies::BROWSER.read(&headers);
    let logged_in = portal.blocking(move |portal| {
        let login = Login { name: &name, password: &password, client, browser_mark: mark.as_deref() };
        Ok(portal.accounts.log_in(&login)?)
    });
    Ok(match logged_in.await {
        Ok(LoggedIn { session, browser_mark }) => {
            let cookies = AppendHeaders([
                (header::SET_COOKIE, cookies::SESSION.holding(&session, &portal.settings)),
                (header::SET_COOKIE, cookies::BROWSER.holding(&browser_mark, &portal.settings)),
            ]);
            (cookies, Redirect::to(next)).into_response()
        }
        Err(problem) => (problem.status, form(&typed, next, Some(&problem))).into_response(),
    })
}

/// A link to the login must not lead on to another site.
fn own_path(next: Option<&str>) -> &str {
    let is_plain = |path: &str| path.chars().all(|letter| letter.is_ascii_graphic() && letter != '\\');
    next.filter(|path| path.starts_with('/') && !path.starts_with("//") && is_plain(path)).unwrap_or(HOME)
}

fn form(name: &str, next: &str, problem: Option<&Problem>) -> Page {
    let body = html! {
        .sheet.narrow {
            header.heading { h1 { "Log in" } p { "Review sites, train categories and curate the catalogue." } }
            form.card method="post" action="/login" {
                @if let Some(problem) = problem { (notice(Tone::Bad, ui::sentence(&problem.detail))) }
                input type="hidden" name="next" value=(next);
                label.field {
                    span { "Name" }
                    input name="name" value=(name) autocomplete="username" autocapitalize="none" required autofocus[name.is_empty()];
                }
                label.field {
                    span { "Password" }
                    input name="password" type="password" autocomplete="current-password" required autofocus[!name.is_empty()];
                }
                button.primary { "Log in" }
            }
        }
    };
    Page::new("Log in", body)
}

fn first_user() -> Page {
    let body = html! {
        .sheet.narrow {
            header.heading { h1 { "No users yet" } p { "There is no default password." } }
            .card {
                p { "Make the first administrator on the machine that runs the portal, with the same data folder. Then reload this page." }
                (copyable("In a terminal", "deepsonde users add NAME --role administrator"))
            }
        }
    };
    Page::new("Log in", body)
}
