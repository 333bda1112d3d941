//! What the pages of a service and of its layers both tell: terms of use, what others say of it, uptime, and how it was found.

use catalogue::{ChangeView, ServiceDetail};
use maud::{Markup, html};
use serde_json::Value;
use store::{About, ChangeKind, Evidence, Licence, Statement, StoredLayer, StoredService};

use super::{labels, offering};
use crate::ui::{self, Tone, badge, external_link, fact};

const FINDS_UNFOLDED: usize = 3;
const CHANGES_SHOWN: usize = 20;

pub fn terms(of_service: &StoredService, of_layer: Option<&StoredLayer>) -> Markup {
    let (service, layer) = (&of_service.about, of_layer.map(|stored| &stored.layer));
    // One that stands among the constraints or fees is shown there.
    let is_shown_below =
        |it: &Licence<'_>| service.access_constraints.iter().chain(&service.fees).any(|text| text == it.text);
    let licence = store::licence_of(of_service, of_layer);
    let is_known = licence.is_some();
    let licence = licence.filter(|it| !is_shown_below(it)).map(|Licence { text, statement }| {
        html! { (licence_text(text)) @if let Some(statement) = statement { p.fine { "From the " (origin(statement)) } } }
    });
    // Many services name their licence among the constraints.
    let is_silent = service.access_constraints.as_ref().is_none_or(|text| text.eq_ignore_ascii_case("none"));
    let advice =
        (is_silent && !is_known).then(|| html! { span.muted { "Not stated; ask the provider before you publish" } });
    let contact = &service.contact;
    html! {
        section.card {
            h2 { "Licence and provider" }
            dl.facts {
                (fact("Licence", licence.or(advice)))
                (offering::licence_fact(of_service, of_layer))
                (fact("Constraints", service.access_constraints.as_ref()))
                (fact("Fees", service.fees.as_ref()))
                (fact("Credit", layer.and_then(|layer| layer.attribution.as_ref())))
                (fact("Provider", contact.organisation.as_ref()))
                (fact("Contact", labels::some_of(&contact.person.iter().chain(&contact.email).collect::<Vec<_>>(), 2)))
                (fact("Country", contact.country.as_ref()))
            }
        }
    }
}

fn licence_text(text: &str) -> Markup {
    if text.starts_with("http") && !text.contains(' ') {
        external_link(text, text)
    } else {
        html! { (text) }
    }
}

fn origin(statement: &Statement) -> Markup {
    let host = url::Url::parse(&statement.source).ok().and_then(|url| url.host_str().map(String::from));
    external_link(&statement.source, format!("{} at {}", statement.origin.label(), host.unwrap_or_default()))
}

pub fn statements(statements: &[Statement]) -> Markup {
    html! {
        @if !statements.is_empty() {
            section.card #records {
                h2 { "What records and maps say" }
                @for statement in statements {
                    .find {
                        @if let Some(title) = &statement.title { p dir="auto" { b { (title) } } }
                        @if let Some(description) = &statement.description { p.prose dir="auto" { (description) } }
                        @if !statement.keywords.is_empty() || statement.licence.is_some() {
                            dl.facts {
                                (fact("Keywords", labels::some_of(&statement.keywords, 12)))
                                (fact("Licence", statement.licence.as_deref().map(licence_text)))
                            }
                        }
                        p.fine {
                            "From the " (origin(statement))
                            @match statement.about {
                                About::Service => ", about the whole service",
                                About::Part => ", about a part of the service",
                                About::Layer | About::Layers => {}
                            }
                        }
                    }
                }
            }
        }
    }
}

pub fn history(changes: &[ChangeView]) -> Markup {
    let rows = html! {
        @for change in changes.iter().take(CHANGES_SHOWN) {
            tr { td { (ui::time(&change.changed_at)) } td { (what_changed(change)) } }
        }
    };
    html! {
        @if !changes.is_empty() {
            section.card #history { h2 { "What has changed" } (ui::table("What has changed", &["When", "What"], rows)) }
        }
    }
}

pub fn what_changed(ChangeView { change, difference, .. }: &ChangeView) -> Markup {
    let shown = |value: &Value| match catalogue::cell_text(value) {
        text if text.is_empty() => html! { span.muted { "nothing" } },
        text => html! { q dir="auto" { (ui::shortened(&text, 200)) } },
    };
    html! {
        @if *change != ChangeKind::Changed { "It " (change.as_str()) "." }
        @for ((field, old), new) in difference.old.iter().zip(difference.new.values()) {
            p { b { (ui::capitalised(&field.replace('_', " "))) } " was " (shown(old)) " and became " (shown(new)) "." }
        }
    }
}

pub fn uptime(detail: &ServiceDetail) -> Markup {
    let mut times: Vec<i64> = detail.checks.iter().filter_map(|check| check.milliseconds).collect();
    times.sort_unstable();
    html! {
        section.card {
            h2 { "Uptime" }
            @if let (Some(share), [newest, .., oldest] | [newest @ oldest]) = (detail.uptime, detail.checks.as_slice()) {
                p {
                    "In the last " (detail.uptime_days) " days the service answered " b { (catalogue::uptime_percent(share)) } " of the time in which it was checked"
                    @if let Some(median) = times.get(times.len() / 2) { ", typically in " (ui::count(median.max(&1))) " ms" }
                    "."
                }
                ol.uptime {
                    @for check in detail.checks.iter().rev() {
                        @let (tone, label) = labels::state(check.state);
                        @let text = format!("{}: {label}", check.at);
                        li.(tone.class()) title=(text) { span.unseen { (text) } }
                    }
                }
                p.fine {
                    (ui::time(&oldest.at))
                    @if detail.checks.len() > 1 { " to " (ui::time(&newest.at)) }
                }
            } @else {
                p.muted { "It has not been checked yet. " code { "deepsonde check" } " asks each service and tries whether its layers draw." }
            }
        }
    }
}

pub fn finds(detail: &ServiceDetail) -> Markup {
    let (first, rest) = detail.evidence.split_at(detail.evidence.len().min(FINDS_UNFOLDED));
    html! {
        section.card {
            h2 { "How it was found" }
            p.muted {
                "First seen on " (ui::time(&detail.summary.first_seen)) "."
                @if first.is_empty() { " It was added directly, not found on a page." }
            }
            @for evidence in first { (find(evidence)) }
            @if !rest.is_empty() {
                details {
                    summary { (ui::counted(rest.len(), "more page")) }
                    @for evidence in rest { (find(evidence)) }
                }
            }
        }
    }
}

fn find(evidence: &Evidence) -> Markup {
    html! {
        .find {
            p { (external_link(&evidence.page, evidence.page.as_str())) }
            p.fine {
                @if !evidence.rule.is_empty() { (badge(Tone::Plain, &evidence.rule)) " " }
                @if evidence.line > 0 { "Line " (evidence.line) }
                @if !evidence.file.is_empty() && evidence.file != evidence.page {
                    (if evidence.line > 0 { " of " } else { "In " }) (external_link(&evidence.file, evidence.file.as_str()))
                }
                @if !evidence.source.is_empty() { " · seed source: " (evidence.source) }
                @if let Some(layers) = labels::some_of(&evidence.layers, 5) { " · asks for " (layers) }
            }
            @if !evidence.code.is_empty() { pre { code { (evidence.code) } } }
        }
    }
}
