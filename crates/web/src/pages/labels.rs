//! The catalogue's terms as people read them.

use maud::{Markup, html};
use ogc::BBox;
use search::Facet;
use store::{State, Tags};
use topics::land_cover::Role;

use crate::ui::{Tone, badge};

const YEARS_LISTED: usize = 3;

pub fn state(state: State) -> (Tone, &'static str) {
    match state {
        State::Draws => (Tone::Good, "Draws"),
        State::Up => (Tone::Good, "Answers"),
        State::Untried => (Tone::Plain, "Not tried"),
        State::Moved => (Tone::Good, "Moved"),
        State::Blank => (Tone::Warning, "Draws nothing"),
        State::Exception => (Tone::Bad, "Gives an error"),
        State::NeedsLogin => (Tone::Warning, "Needs a login"),
        State::Down => (Tone::Bad, "Down"),
        State::Retired => (Tone::Bad, "Long down"),
    }
}

pub fn state_badge(own: State, reason: Option<&str>) -> Markup {
    let (tone, label) = state(own);
    html! { span.badge.state.(tone.class()) title=[reason] { (label) } }
}

pub fn facet_value(facet: Facet, value: &str) -> String {
    match facet {
        Facet::State => serde_json::from_value(value.into()).map_or(value, |own| state(own).1).into(),
        _ => facet.label_of(value),
    }
}

pub fn role(role: Role) -> &'static str {
    match role {
        Role::Map => "Land-cover map",
        Role::Related => "One cover theme",
    }
}

pub fn years(years: &[u16]) -> Option<String> {
    match years.len() {
        0 => None,
        1..=YEARS_LISTED => Some(years.iter().map(u16::to_string).collect::<Vec<_>>().join(", ")),
        _ => Some(format!("{}–{}", years.iter().min()?, years.iter().max()?)),
    }
}

pub fn tag_badges(tags: &Tags) -> Markup {
    html! {
        @if let Some(own) = tags.cover.land_cover { (badge(Tone::Accent, role(own))) }
        @for name in tags.cover.product.iter().chain(&tags.themes) { (badge(Tone::Accent, name)) }
        @if let Some(years) = years(&tags.cover.years) { (badge(Tone::Plain, years)) }
        @if tags.demo { (badge(Tone::Warning, "Sample data")) }
    }
}

/// `10° E to 12° E, 50° N to 51° N`
pub fn extent(bbox: BBox) -> String {
    let degrees = |value: f64, sides: [char; 2]| {
        format!("{}°\u{a0}{}", (value.abs() * 100.0).round() / 100.0, sides[usize::from(value < 0.0)])
    };
    let ([west, east], [south, north]) = (
        [bbox.west, bbox.east].map(|value| degrees(value, ['E', 'W'])),
        [bbox.south, bbox.north].map(|value| degrees(value, ['N', 'S'])),
    );
    format!("{west} to {east}, {south} to {north}")
}

/// The first few of a list that may hold thousands.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> Option<String> {
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    let rest = items.len() - shown.len();
    (!shown.is_empty()).then(|| shown.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() })
}
