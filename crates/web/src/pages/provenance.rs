//! What the pages of a service and of its layers both tell: terms of use, uptime, and how it was found.

use catalogue::ServiceDetail;
use maud::{Markup, html};
use ogc::{Layer, Service};
use store::Evidence;

use super::labels;
use crate::ui::{self, Tone, badge, external_link, fact};

const FINDS_UNFOLDED: usize = 3;

pub fn terms(service: &Service, layer: Option<&Layer>) -> Markup {
    let licence = layer.and_then(|layer| layer.licence.as_ref()).or(service.licence.as_ref());
    // Many services name their licence among the constraints.
    let is_silent = service.access_constraints.as_ref().is_none_or(|text| text.eq_ignore_ascii_case("none"));
    let advice = is_silent.then(|| html! { span.muted { "Not stated; ask the provider before you publish" } });
    let contact = &service.contact;
    html! {
        section.card {
            h2 { "Licence and provider" }
            dl.facts {
                (fact("Licence", licence.map(|licence| external_link(licence, licence)).or(advice)))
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
