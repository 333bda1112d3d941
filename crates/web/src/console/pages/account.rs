//! The user's own password and API tokens.

use accounts::MIN_PASSWORD_CHARACTERS;
use maud::{Markup, html};

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use crate::console::Caller;
use crate::{BaseUrl, ui};

pub async fn page(caller: Caller, BaseUrl(base): BaseUrl) -> Shown {
    caller.run(move |it| render(it, &base)).await
}

fn render(caller: &Caller, base: &str) -> Shown {
    let user = caller.accounts.user(caller.name())?;
    let tokens = caller.accounts.tokens(caller.name())?;
    let rows = html! {
        @for token in &tokens {
            @let revoke = Call::new("DELETE", format!("/api/account/tokens/{}", token.id)).confirm(format!("Revoke “{}”?", token.name));
            tr {
                td dir="auto" { (token.name) }
                td.fine data-label="Made" { (ui::time(&token.created)) }
                td.number { (revoke.done("The token is revoked.").button("danger small", "Revoke")) }
            }
        }
    };
    let password =
        Call::new("PUT", "/api/account/password").done("The password is changed, and your other sessions are ended.");
    let body = html! {
        (heading("Your account", html! { "You are " b { (user.name) } ", with the role " (user.role.as_str()) "." }, html! {}))
        .split.wide {
            section.card {
                h2 { "API tokens" }
                p.muted { "With a token, a program can do what you can. " a href="/api/openapi.json" { "The OpenAPI description" } " lists the routes." }
                @if !tokens.is_empty() { (ui::table("API tokens", &["For", "Made", ""], rows)) }
                (Call::new("POST", "/api/account/tokens").secret("token").form("filters", html! {
                    (field("What is it for?", html! { input name="name" required maxlength="80" placeholder="nightly import"; }, ""))
                    button.primary { "Make a token" }
                }))
                (ui::copyable("Try it", &format!("curl -H \"Authorization: Bearer $TOKEN\" {base}/api/sites")))
            }
            (password.form("card", html! {
                h2 { "Password" }
                // Tells a password manager whose password this is.
                input hidden autocomplete="username" value=(user.name);
                (field("Current password", html! { input name="current" type="password" autocomplete="current-password" required; }, ""))
                (new_password("New password", "new"))
                (submit("Change the password"))
            }))
        }
    };
    caller.frame("/account", "Your account", body)
}

pub fn new_password(label: &str, name: &str) -> Markup {
    let input = html! { input name=(name) type="password" autocomplete="new-password" required minlength=(MIN_PASSWORD_CHARACTERS); };
    field(label, input, &format!("At least {MIN_PASSWORD_CHARACTERS} characters."))
}
