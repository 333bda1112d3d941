//! The login page.

use std::net::SocketAddr;

use axum::Form;
use axum::extract::{ConnectInfo, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

use crate::rate::subscriber;
use crate::ui::{self, Page, Tone, copyable, notice};
use crate::visitor::{check_origin, cookie};
use crate::{Parameters, Portal, Problem};

const HOME: &str = "/console";

#[derive(Deserialize)]
pub struct Login {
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
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Form(Login { name, password, next }): Form<Login>,
) -> Result<Response, Problem> {
    check_origin(&headers, &portal.settings)?;
    let (next, typed) = (own_path(next.as_deref()), name.clone());
    Ok(
        match portal
            .blocking(move |portal| Ok(portal.accounts.log_in(&name, &password, subscriber(client.ip()))?))
            .await
        {
            Ok(session) => {
                ([(header::SET_COOKIE, cookie(Some(&session), &portal.settings))], Redirect::to(next)).into_response()
            }
            Err(problem) => (problem.status, form(&typed, next, Some(&problem))).into_response(),
        },
    )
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
