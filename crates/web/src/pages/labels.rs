//! The catalogue's terms as people read them.

use maud::{Markup, html};
use ogc::{BBox, Country, Kind};
use search::{Facet, OPEN_LICENCE};
use store::{State, Tags};
use topics::land_cover::Role;

use crate::ui::{Tone, badge, capitalised};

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
        State::Gone => (Tone::Bad, "No longer listed"),
    }
}

pub fn state_badge(own: State, reason: Option<&str>) -> Markup {
    let (tone, label) = state(own);
    html! { span.badge.state.(tone.class()) title=[reason] { (label) } }
}

/// `Brazil` for `BR`.
pub fn facet_value(facet: Facet, value: &str) -> String {
    let label = match (facet, value) {
        (Facet::Kind, _) => value.parse().ok().map(Kind::label),
        (Facet::Country | Facet::LiesIn | Facet::Covers, _) => Country::named(value).map(Country::name),
        (Facet::LandCover, _) => serde_json::from_value(value.into()).ok().map(role),
        (Facet::State, _) => serde_json::from_value(value.into()).ok().map(|own| state(own).1),
        (Facet::Licence, OPEN_LICENCE) => Some("Any open licence"),
        (Facet::Downloadable, "true") => Some("Downloadable"),
        (Facet::Downloadable, _) => Some("No download"),
        (Facet::Class, "snow_ice") => Some("Snow and ice"),
        _ => None,
    };
    match (label, facet) {
        (Some(label), _) => label.into(),
        // Beside states stand what else happens to a layer, such as `appeared`.
        (None, Facet::Resolution) => format!("{value} m"),
        (None, Facet::Class | Facet::State) => capitalised(value),
        (None, _) => value.into(),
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
        @if tags.sample { (badge(Tone::Warning, "Sample data")) }
    }
}

/// `10° E to 12° E, 50° N to 51° N`
pub fn extent(bbox: BBox) -> String {
    let degrees = |value: f64, sides: [char; 2]| {
        format!("{}°\u{a0}{}", (value.abs() * 100.0).round() / 100.0, sides[usize::from(value < 0.0)])
    };
    let [west, east] = [bbox.west, bbox.east].map(|value| degrees(value, ['E', 'W']));
    let [south, north] = [bbox.south, bbox.north].map(|value| degrees(value, ['N', 'S']));
    format!("{west} to {east}, {south} to {north}")
}

/// The first few of a list that may hold thousands.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> Option<String> {
    let shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    let rest = items.len() - shown.len();
    (!shown.is_empty()).then(|| shown.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() })
}
