//! One site: its categories, the reasons for them, and what an editor can do to it.

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::json;
use sites::audit::Query;
use sites::seen::{Seen, Subject};
use sites::{CategoryView, Decider, SiteExplanation, SiteView, Status, readable_host};

use super::forms::{Call, Shortcuts, category_picker, field};
use super::frame::heading;
use super::parts::{below, category_badges, filtered, percent, site_link, status_badge};
use super::{Shown, audit, evidence, undo};
use crate::console::Caller;
use crate::ui::{self, Tone, fact, notice};

const CHANGES_SHOWN: usize = 8;

pub async fn page(caller: Caller, Path(host): Path<String>) -> Shown {
    caller.run(move |it| render(it, &host)).await
}

fn render(caller: &Caller, host: &str) -> Shown {
    // The name that is asked for may be a subdomain of the site.
    let seen = &caller.seen(Subject::Site(caller.sites.site(host)?.host))?;
    let explanation = caller.sites.explain_site(host)?;
    let site = &explanation.site;
    let api = below("/api/sites", &explanation.site.host);
    let is_editable = caller.edits() && site.status != Status::Deleted;
    let latest = Query { subject: site.host.clone(), limit: Some(CHANGES_SHOWN), ..Query::default() };
    let changes = caller.edits().then(|| caller.sites.audit_log(&latest)).transpose()?;
    let steps = if caller.edits() { caller.sites.undo_steps(caller.name())? } else { Vec::new() };
    let lead = html! { span.badges { (status_badge(site.status)) (category_badges(&site.categories)) } };
    let body = html! {
        (heading(&readable_host(&site.host), lead, html! { @if caller.edits() { (actions(site, &api, seen)) } }))
        @if let Some(problem) = &site.problem { (notice(Tone::Warning, html! { b { "The last survey brought nothing. " } (ui::sentence(problem)) })) }
        @if let Some(subdomain) = &explanation.covers { (notice(Tone::Plain, html! { b { (subdomain) } " is no site of its own. This site covers it." })) }
        (evidence::standing(site))
        .split.wide {
            .stack {
                @if !site.sources.is_empty() { (sources(site)) }
                @if is_editable { (decision(&explanation, &api, seen, &caller.sites.categories()?)) }
                @if explanation.pages.is_empty() {
                    .card { (ui::empty("No pages", html! { p { "Pages, and the reasons for a category, come with a survey." } })) }
                } @else {
                    (evidence::of_site(&explanation))
                    (evidence::pages(&explanation.pages))
                }
            }
            .stack {
                (facts(site))
                @if is_editable { (details(site, &api, seen)) }
                @if let Some(changes) = changes {
                    section.card {
                        .row.apart { h2 { "History" } a.fine href=(filtered("/console/audit", "subject", &site.host)) { "Audit log" } }
                        (audit::timeline(&changes.items, audit::Telling::Difference))
                        @if let Some(step) = steps.iter().find(|step| step.host == site.host) {
                            .row.apart {
                                span.fine dir="auto" { "Your last change: " (step.change) }
                                (undo::call(step).button("small", "Undo it"))
                            }
                        }
                    }
                }
            }
        }
    };
    caller.frame("/sites", &readable_host(&site.host), body)
}

fn sources(site: &SiteView) -> Markup {
    let rows = html! {
        @for source in &site.sources {
            tr {
                td dir="auto" {
                    @let name = ui::capitalised(&source.name());
                    @if source.list.is_some() { a href="/console/lists" { (name) } } @else { (name) }
                    @if source.site != site.host { .fine { "Through " (site_link(&source.site)) } }
                }
                td { (category_badges(&source.categories)) }
                td {
                    @if let Some(reason) = &source.reason { span.fine { "No: " (reason) } } @else { (ui::badge(Tone::Good, "Counts")) }
                }
            }
        }
    };
    html! {
        section.card {
            h2 { "Sources" }
            (ui::table("Sources", &["Source", "Says", "For filters"], rows))
            p.fine { "Lists and profiles add up. An editor's decision stands alone, and a list's “none” sets aside the sources below it." }
        }
    }
}

fn actions(site: &SiteView, api: &str, seen: &Seen) -> Markup {
    let restore = Call::new("POST", format!("{api}/restore")).seen(seen);
    html! {
        @if site.status == Status::Deleted {
            (restore.done("The site is restored.").button("primary", "Restore"))
        } @else {
            (Call::new("POST", format!("{api}/survey")).seen(seen).done("The site is among the next to be surveyed.").button("", "Survey again"))
            (Call::new("DELETE", api).seen(seen).done("The site is deleted, and filters forget it.").undo(undo::latest_on(&site.host)).button("danger", "Delete"))
        }
    }
}

fn decision(explanation: &SiteExplanation, api: &str, seen: &Seen, categories: &[CategoryView]) -> Markup {
    let site = &explanation.site;
    let likely: Vec<&String> = explanation.evidence.iter().map(|evidence| &evidence.category).collect();
    let approve =
        Call::new("PATCH", api).seen(seen).body(json!({"categories": []})).done("{host} is approved: {categories}.");
    let approve = approve.undo(undo::latest_on(&site.host));
    let release = Call::new("DELETE", format!("{api}/decision"))
        .seen(seen)
        .confirm(release_question(explanation))
        .done("The decision is taken back. Filters now get: {categories}.")
        .undo(undo::latest_on(&site.host));
    html! {
        section.card {
            .row.apart {
                h2 { "Categories" }
                @if site.decided_by == Some(Decider::Editor) { (release.button("quiet small", "Take the decision back")) }
            }
            (approve.form("stack", html! {
                (category_picker(categories, &explanation.to_approve, &likely, Shortcuts::None))
                .row { button.primary { "Approve" } span.fine { "No profile or list overwrites your decision." } }
            }))
        }
    }
}

/// Says what filters would stop blocking, since the site may have no other source.
fn release_question(SiteExplanation { site, without_editor, .. }: &SiteExplanation) -> String {
    let lost: Vec<&str> =
        site.categories.iter().filter(|it| !without_editor.contains(it)).map(String::as_str).collect();
    let left = if without_editor.is_empty() { "no category".into() } else { without_editor.join(", ") };
    let mut question =
        format!("Take back the decision on {}? Lists and profiles give it {left}.", readable_host(&site.host));
    if !lost.is_empty() {
        question += &format!(" Filters will stop blocking it as {}.", lost.join(", "));
    }
    question
}

fn facts(site: &SiteView) -> Markup {
    let decider = match (site.decided_by, site.confidence) {
        (Some(Decider::Editor), _) => Some("An editor".into()),
        (Some(Decider::List), _) => Some("A list".into()),
        (None, confidence) => confidence.map(|confidence| format!("The profiles, {} sure", percent(confidence))),
    };
    html! {
        section.card {
            h2 { "About" }
            dl.facts {
                (fact("Address", Some(ui::external_link(&site.address, &site.address))))
                (fact("Annotation", Some(&site.annotation).filter(|text| !text.is_empty())))
                (fact("Decided by", decider))
                (fact("Rating", Some(ui::counted(site.rating, "report"))))
                (fact("Added", Some(ui::time(&site.created))))
                (fact("Changed", Some(ui::time(&site.changed))))
                (fact("Surveyed", site.surveyed.as_deref().map(ui::time)))
                (fact("Reported", site.reported.as_deref().map(ui::time)))
            }
        }
    }
}

fn details(site: &SiteView, api: &str, seen: &Seen) -> Markup {
    let fields = html! {
        (field("Annotation", html! { textarea name="annotation" rows="2" maxlength="2000" dir="auto" { (site.annotation) } }, ""))
        (field("Surveys start at", html! { input name="address" type="url" required value=(site.address); }, "A token in it is not shown. If you change the address, type the token again."))
        .row { button { "Save" } }
    };
    Call::new("PATCH", api).seen(seen).done("The site is saved.").form("card", fields)
}
