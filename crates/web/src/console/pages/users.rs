//! Users and their roles.

use accounts::UserView;
use maud::{Markup, html};
use sites::seen::{Seen, Subject};

use super::Shown;
use super::account::new_password;
use super::forms::{Call, field, select, submit};
use super::frame::heading;
use super::parts::below;
use crate::console::Caller;
use crate::ui::{self, Tone, fact};

const ROLES: [(&str, &str); 3] = [("viewer", "Viewer"), ("editor", "Editor"), ("administrator", "Administrator")];
const RIGHTS: [&str; 3] = [
    "Reads sites, pages, categories and the state of the crawl.",
    "Also reviews, trains, publishes, curates the catalogue and reads the audit log.",
    "Also manages users, filters and settings.",
];

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let users = caller.each_seen(|| caller.accounts.users(), |it| Subject::User(it.name.clone()))?;
    let body = html! {
        (heading("Users", "A change of role counts at once, for sessions and API tokens alike.", html! {}))
        .split.wide {
            .card { ul.entries { @for (user, seen) in &users { (entry(user, seen, caller)) } } }
            .stack {
                (Call::new("POST", "/api/users").done("{name} can log in now.").form("card", html! {
                    h2 { "New user" }
                    (field("Name", html! { input name="name" required maxlength="64" autocapitalize="none"; }, ""))
                    (field("Role", select("role", "", ROLES), ""))
                    (new_password("Password", "password"))
                    (submit("Add the user"))
                }))
                section.card {
                    h2 { "Roles" }
                    dl.facts { @for ((_, role), rights) in ROLES.into_iter().zip(RIGHTS) { (fact(role, Some(rights))) } }
                }
            }
        }
    };
    caller.frame("/users", "Users", body)
}

fn entry(user: &UserView, seen: &Seen, caller: &Caller) -> Markup {
    let api = below("/api/users", &user.name);
    let remove = Call::new("DELETE", &api)
        .seen(seen)
        .confirm(format!("Remove {}, with their sessions and API tokens?", user.name));
    html! {
        li {
            .row.apart {
                div {
                    b { (user.name) } " " @if user.name == caller.name() { (ui::badge(Tone::Accent, "You")) }
                    p.fine { @if let Some(at) = &user.logged_in { "Last logged in on " (ui::time(at)) } @else { "Has never logged in" } }
                }
                .row {
                    (Call::new("PATCH", &api).seen(seen).done("{name} now has the role {role}.").form("row", html! {
                        label { span.unseen { "Role of " (user.name) } (select("role", user.role.as_str(), ROLES)) }
                        button { "Save" }
                    }))
                    (remove.done("The user is removed.").button("danger", "Remove"))
                }
            }
            details {
                summary.fine { "Set a new password" }
                (Call::new("PATCH", &api).seen(seen).done("{name} has a new password, and is logged out. Their API tokens have ended.").form("stack", html! {
                    (new_password(&format!("New password of {}", user.name), "password"))
                    .row { button { "Set the password" } }
                }))
            }
        }
    }
}
