//! Addresses, labels and small parts that several pages use.

use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sites::{CategoryView, Results, Status, readable_host};

use crate::Parameters;
use crate::console::caller::Asked;
use crate::ui::{Tone, badge};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// Each status with its value in a query, its label and its tone.
pub const STATUSES: [(Status, &str, &str, Tone); 6] = [
    (Status::New, "new", "Not surveyed", Tone::Plain),
    (Status::Classified, "classified", "To review", Tone::Warning),
    (Status::Approved, "approved", "Approved", Tone::Good),
    (Status::Unreachable, "unreachable", "Unreachable", Tone::Bad),
    (Status::Deleted, "deleted", "Deleted", Tone::Bad),
    (Status::Unlisted, "unlisted", "No longer listed", Tone::Plain),
];

/// The path of something in a collection, whatever its name holds.
pub fn below(collection: &str, name: &str) -> String {
    // Browsers take "." and ".." for steps in the path, even when they are escaped. Names are looked up trimmed.
    let padding = if matches!(name, "." | "..") { "%20" } else { "" };
    format!("{collection}/{}{padding}", utf8_percent_encode(name, ESCAPED))
}

pub fn filtered(list: &str, name: &str, value: &str) -> String {
    Parameters::default().with(name, value).href(list)
}

pub fn site_link(host: &str) -> Markup {
    html! { a.host href=(below("/console/sites", host)) { (readable_host(host)) } }
}

/// A number above its label, which has a form for one and a form for all other numbers.
pub fn figure(number: impl ToString, [one, many]: [&str; 2]) -> Markup {
    let number = crate::ui::count(number);
    html! { strong { (number) } span { @if number == "1" { (one) } @else { (many) } } }
}

pub fn category_link(name: &str) -> Markup {
    html! { a href=(below("/console/categories", name)) dir="auto" { (name) } }
}

pub fn category_badges(names: &[String]) -> Markup {
    html! {
        span.badges {
            @for name in names { a.badge.accent href=(below("/console/categories", name)) dir="auto" { (name) } }
            @if names.is_empty() { span.fine { "No category" } }
        }
    }
}

pub fn status_badge(status: Status) -> Markup {
    html! { @for (_, _, label, tone) in STATUSES.iter().filter(|(own, ..)| *own == status) { (badge(*tone, label)) } }
}

pub fn profile_badges(category: &CategoryView) -> Markup {
    html! {
        span.badges {
            @if category.deleted { (badge(Tone::Bad, "Deleted")) }
            @else if category.published { (badge(Tone::Good, "Published")) }
            @else if !category.draft { (badge(Tone::Plain, "No profile")) }
            @if category.draft && !category.deleted { (badge(Tone::Warning, "Draft")) }
        }
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}\u{a0}%", share * 100.0)
}

/// A bar that is filled to `share`, from 0 to 1.
pub fn meter(share: f64, tone: Tone) -> Markup {
    html! {
        svg.meter.(tone.class()) aria-hidden="true" {
            rect width=(format!("{:.1}%", share.clamp(0.0, 1.0) * 100.0)) height="100%" {}
        }
    }
}

pub fn pager<T>(asked: &Asked, found: &Results<T>) -> Markup {
    let [previous, next] = asked.neighbours(found);
    html! {
        @if previous.is_some() || next.is_some() {
            nav.pager aria-label="Pages" {
                @if let Some(href) = previous { a rel="prev" href=(href) { "Previous" } }
                span.fine { "Page " (crate::ui::count(asked.offset.div_ceil(asked.limit) + 1)) }
                @if let Some(href) = next { a rel="next" href=(href) { "Next" } }
            }
        }
    }
}
