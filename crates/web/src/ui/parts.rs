//! Badges, notices, tables, pagers and the like.

use maud::{Markup, Render, html};
use url::Url;

use super::{Icon, count, icon};
use crate::Parameters;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Accent,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn class(self) -> &'static str {
        ["plain", "accent", "good", "warning", "bad"][self as usize]
    }
}

pub fn badge(tone: Tone, text: impl Render) -> Markup {
    html! { span.badge.(tone.class()) { (text) } }
}

pub fn notice(tone: Tone, message: impl Render) -> Markup {
    html! { .notice.(tone.class()) role=(if tone == Tone::Bad { "alert" } else { "status" }) { (message) } }
}

/// In place of a list that has nothing in it: what that means, and what to do.
pub fn empty(heading: &str, advice: Markup) -> Markup {
    html! { .empty { h2 { (heading) } (advice) } }
}

/// `rows` are `tr` elements. A heading that starts with `#` stands over numbers, whose cells are `td.number`.
pub fn table(label: &str, headings: &[&str], rows: Markup) -> Markup {
    html! {
        .table role="region" aria-label=(label) tabindex="0" {
            table {
                thead { tr {
                    @for heading in headings {
                        th.number[heading.starts_with('#')] scope="col" { (heading.trim_start_matches('#')) }
                    }
                } }
                tbody { (rows) }
            }
        }
    }
}

/// One entry of a `dl.facts`, or nothing where the value is not known.
pub fn fact(name: &str, value: Option<impl Render>) -> Markup {
    html! { @if let Some(value) = value { dt { (name) } dd dir="auto" { (value) } } }
}

/// One large figure in a `.tiles` row.
pub fn tile(figure: impl Render, label: &str) -> Markup {
    html! { .tile { strong { (figure) } span { (label) } } }
}

/// A bar chart of labels and their counts.
pub fn bars(rows: &[(Markup, usize)]) -> Markup {
    let most = rows.iter().map(|(_, number)| *number).max().unwrap_or(1).max(1);
    html! {
        ul.bars {
            @for (label, number) in rows {
                li {
                    span { (label) }
                    svg aria-hidden="true" { rect width={ ((100 * number).div_ceil(most)) "%" } height="100%" rx="3" {} }
                    span.number { (count(number)) }
                }
            }
        }
    }
}

/// Links to the pages around `current`, which counts from 1.
pub fn pager(current: usize, last: usize, href: impl Fn(usize) -> String) -> Markup {
    let mut pages: Vec<usize> = (current.saturating_sub(1)..=current.saturating_add(1)).chain([1, last]).collect();
    pages.retain(|page| (1..=last).contains(page));
    pages.sort_unstable();
    pages.dedup();
    html! {
        @if last > 1 {
            nav.pager aria-label="Pages" {
                @if current > 1 { a rel="prev" href=(href((current - 1).min(last))) { "Previous" } }
                @for &page in &pages {
                    @if page > 1 && !pages.contains(&(page - 1)) { span aria-hidden="true" { "…" } }
                    a href=(href(page)) aria-current=[(page == current).then_some("page")] { (count(page)) }
                }
                @if current < last { a rel="next" href=(href(current + 1)) { "Next" } }
            }
        }
    }
}

/// Carries parameters through a form.
pub fn hidden_fields(parameters: &Parameters) -> Markup {
    html! { @for (name, value) in parameters.pairs() { input type="hidden" name=(name) value=(value); } }
}

/// A link to a fetched address. Anything but http and https, such as `javascript:`, stays text.
pub fn external_link(address: &str, label: impl Render) -> Markup {
    match Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
        Some(url) => html! { a.outside href=(url) rel="noreferrer nofollow" { (label) (icon(Icon::Outside)) } },
        None => html! { span.outside { (label) } },
    }
}

/// Code or an address, with a button that copies it.
pub fn copyable(label: &str, text: &str) -> Markup {
    html! {
        figure.copyable {
            figcaption {
                (label)
                button.quiet.small type="button" data-copy aria-label={ "Copy: " (label) } { (icon(Icon::Copy)) span { "Copy" } }
            }
            pre { code { (text) } }
        }
    }
}
