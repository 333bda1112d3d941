//! The policies, and the allow entries.

use maud::{Markup, html};
use serde_json::json;
use sites::policy::{AllowEntryView, PolicyView};
use sites::seen::{Seen, Subject};
use sites::{CategoryView, readable_address};

use super::Shown;
use super::forms::{Call, Shortcuts, category_picker, field, select, submit};
use super::frame::heading;
use super::parts::{below, category_badges, filtered, pager};
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone, badge, copyable};
use crate::{BaseUrl, Role};

/// The formats of exported lists, with their labels.
pub const LISTS: [(&str, &str); 7] = [
    ("adblock", "Pi-hole, AdGuard Home"),
    ("dnsmasq", "dnsmasq"),
    ("rpz", "DNS RPZ"),
    ("squid", "Squid"),
    ("ut1", "UT1 domains"),
    ("domains", "Plain domains"),
    ("hosts", "Hosts file"),
];
const SUFFIX_HINT: &str = "Ends of names, with commas between them. All that ends so is blocked, known or not.";

pub async fn page(caller: Caller, BaseUrl(base): BaseUrl) -> Shown {
    caller.run(move |it| render(it, &base)).await
}

pub async fn allowed(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render_allowed(it, &asked)).await
}

fn render(caller: &Caller, base: &str) -> Shown {
    let policies = caller.each_seen(|| caller.sites.policies(), |it| Subject::Policy(it.name.clone()))?;
    let categories = caller.sites.categories()?;
    let editable = caller.visitor.is_at_least(Role::Administrator).then_some(&categories[..]);
    let create = Call::new("POST", "/api/policies").body(json!({"categories": []})).done("{name} is made.");
    let body = html! {
        (heading("Policies", "A policy says what a filter blocks for one group of people.", html! {}))
        .split.wide {
            .stack {
                @if policies.is_empty() {
                    .card { (ui::empty("No policies yet", html! { p { "An administrator makes one, and names it in the filter's settings." } })) }
                }
                @for (policy, seen) in &policies { (card(policy, seen, editable, base)) }
            }
            @if editable.is_some() {
                (create.form("card", html! {
                    h2 { "New policy" }
                    (field("Name", html! { input name="name" required maxlength="80" placeholder="pupils"; }, "One word, for the filter's settings."))
                    (rule_fields(&categories, &[], &[]))
                    (submit("Make the policy"))
                }))
            }
        }
    };
    caller.frame("/policies", "Policies", body)
}

fn rule_fields(all: &[CategoryView], categories: &[String], suffixes: &[String]) -> Markup {
    html! {
        .field { span { "Blocked categories" } (category_picker(all, categories, &[], Shortcuts::None)) }
        (field("Blocked suffixes", html! { input name="suffixes" data-list="words" value=(suffixes.join(", ")); }, SUFFIX_HINT))
    }
}

/// With the categories to choose from, it can be changed.
fn card(policy: &PolicyView, seen: &Seen, choices: Option<&[CategoryView]>, base: &str) -> Markup {
    let api = below("/api/policies", &policy.name);
    let change = Call::new("PATCH", &api).seen(seen);
    let question = format!(
        "Remove {} with its allow entries? Squid refuses all requests of an ACL that names only it.",
        policy.name
    );
    let download = filtered("/api/site-lists", "policy", &policy.name);
    let address = |path: &str| format!("{base}{}", filtered(path, "policy", &policy.name));
    html! {
        section.card {
            .row.apart {
                h2 dir="auto" { (policy.name) }
                .row {
                    a.button.small href=(filtered("/console/allowed", "policy", &policy.name)) { "Allow entries" }
                    details.menu {
                        summary.button.small { "Download list" }
                        .options {
                            @for (format, label) in LISTS { a href={ (download) "&format=" (format) } download={ (policy.name) "." (format) } { (label) } }
                        }
                    }
                    @if choices.is_some() { (Call::new("DELETE", &api).seen(seen).confirm(question).done("The policy is removed.").button("danger small", "Remove")) }
                }
            }
            @if !policy.deleted_categories.is_empty() {
                (ui::notice(Tone::Warning, format!("Deleted categories block nothing: {}.", policy.deleted_categories.join(", "))))
            }
            dl.facts {
                dt { "Categories" } dd { (category_badges(&policy.categories)) }
                (ui::fact("Suffixes", Some(policy.suffixes.iter().map(|it| sites::readable_host(it)).collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty())))
            }
            @if let Some(all) = choices {
                details {
                    summary { "Change what it blocks" }
                    (change.done("{name} is saved.").form("stack", html! { (rule_fields(all, &policy.categories, &policy.suffixes)) (submit("Save")) }))
                }
            }
            details {
                summary { "Use it in a filter" }
                .stack {
                    (copyable("Squid, with the helper", &format!("acl blocked external category {}\ndeny_info {}&url=%u blocked", policy.name, address("/blocked").replace('%', "%%"))))
                    (copyable("Pi-hole or AdGuard Home, with a filter's key", &format!("{}&key=KEY", address("/exchange/lists/adblock"))))
                }
            }
        }
    }
}

fn render_allowed(caller: &Caller, asked: &Asked) -> Shown {
    let policy = asked.text("policy");
    let wanted = asked.text("q").trim().to_lowercase();
    let seen = caller.seen(Subject::AllowEntries)?;
    let entries = caller.sites.allow_entries(policy)?.into_iter();
    let entries = entries.filter(|entry| {
        [&entry.address, &readable_address(&entry.address)].iter().any(|it| it.to_lowercase().contains(&wanted))
    });
    let found = sites::Results::of(entries.skip(asked.offset).take(asked.limit + 1).collect(), asked.limit);
    let policies = caller.sites.policies()?;
    let choices = |all: &'static str| {
        [("", all)].into_iter().chain(policies.iter().map(|it| (it.name.as_str(), it.name.as_str())))
    };
    let body = html! {
        (heading("Allowed", "An entry wins over every category and suffix. It changes no category and trains no profile.", html! {}))
        .split.wide {
            section.card {
                form.filters method="get" {
                    (field("Part of the address", html! { input type="search" name="q" value=(asked.text("q")); }, ""))
                    (field("Policy", select("policy", policy, choices("Any")), ""))
                    button { "Show" }
                }
                @if found.items.is_empty() { (ui::empty("No allow entries", html! { p { "None has been made, or none matches." } })) }
                @else { (ui::table("Allow entries", &["Address", "For", "Ends", ""], html! { @for entry in &found.items { (row(entry, &seen, caller.edits())) } })) }
                (pager(asked, &found))
            }
            @if caller.edits() {
                (Call::new("POST", "/api/allow-entries").seen(&seen).done("{effect}").form("card", html! {
                    h2 { "Allow an address" }
                    (field("Site, subdomain or path", html! { input name="address" required maxlength="500" placeholder="example.org/lessons"; }, "A path works only where the filter sees paths."))
                    (field("For", select("policy", policy, choices("Everyone")), ""))
                    (field("End", html! { input name="until"; }, "A last day such as 2030-03-31, or 2h or 7d. Empty for none."))
                    (field("Note", html! { input name="note" maxlength="300"; }, ""))
                    (submit("Allow"))
                }))
            }
        }
    };
    caller.frame("/allowed", "Allowed", body)
}

fn row(entry: &AllowEntryView, seen: &Seen, is_editable: bool) -> Markup {
    let remove = Call::new("DELETE", format!("/api/allow-entries/{}", entry.id));
    let remove = remove
        .seen(seen)
        .confirm(format!("Remove the entry for {}?", readable_address(&entry.address)))
        .done("The entry is removed.");
    html! {
        tr {
            td {
                b.address { (readable_address(&entry.address)) }
                @if !entry.note.is_empty() { p dir="auto" { (entry.note) } }
                p.fine { "Added on " (ui::time(&entry.added)) " by " (entry.added_by) }
            }
            td data-label="For" { (entry.policy.as_deref().unwrap_or("Everyone")) }
            td data-label="Ends" {
                @match &entry.until {
                    Some(_) if entry.ended => (badge(Tone::Plain, "Ended")),
                    Some(end) => (ui::time(end)),
                    None => "Never",
                }
            }
            td.number { @if is_editable { (remove.button("danger small", "Remove")) } }
        }
    }
}
