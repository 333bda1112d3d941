//! A constraint on records, whichever language it came in. Letter case never counts.

use std::cmp::Ordering;

use ogc::{BBox, Crs, Relation};
use regex::{Regex, RegexBuilder};

use crate::Record;

/// Every part may be tried on every candidate.
pub const MAX_PARTS: usize = 100;
/// A pattern is compiled and then tried on every candidate.
const MAX_LITERAL_CHARACTERS: usize = 500;

pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    Area(BBox, Relation),
    /// `AnyText`, as the words of a search.
    Words(String),
    Like(Property, Regex),
    /// The property stands in one of these orders to the literal, which is in lower case.
    Compare(Property, &'static [Ordering], String),
    IsNull(Property),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    AnyText,
    Identifier,
    Title,
    Abstract,
    Subject,
    Type,
    Format,
    Publisher,
    Language,
    Source,
    Rights,
    Date,
    Modified,
    References,
}

pub const PROPERTIES: [(&str, Property); 16] = [
    ("csw:AnyText", Property::AnyText),
    ("dc:identifier", Property::Identifier),
    ("dc:title", Property::Title),
    ("dct:abstract", Property::Abstract),
    ("dc:description", Property::Abstract),
    ("dc:subject", Property::Subject),
    ("dc:type", Property::Type),
    ("dc:format", Property::Format),
    ("dc:publisher", Property::Publisher),
    ("dc:creator", Property::Publisher),
    ("dc:language", Property::Language),
    ("dc:source", Property::Source),
    ("dc:rights", Property::Rights),
    ("dc:date", Property::Date),
    ("dct:modified", Property::Modified),
    ("dct:references", Property::References),
];

/// Each with its name in a filter, its sign in CQL, and the orders that satisfy it.
pub const COMPARISONS: [(&str, &str, &[Ordering]); 6] = [
    ("EqualTo", "=", &[Ordering::Equal]),
    ("NotEqualTo", "<>", &[Ordering::Less, Ordering::Greater]),
    ("LessThan", "<", &[Ordering::Less]),
    ("GreaterThan", ">", &[Ordering::Greater]),
    ("LessThanOrEqualTo", "<=", &[Ordering::Less, Ordering::Equal]),
    ("GreaterThanOrEqualTo", ">=", &[Ordering::Greater, Ordering::Equal]),
];

/// The characters that have a meaning in a pattern.
pub struct Wildcards {
    pub many: char,
    pub one: char,
    pub escape: char,
}

impl Wildcards {
    pub const SQL: Self = Self { many: '%', one: '_', escape: '\\' };
}

impl Property {
    /// Clients choose their own prefixes.
    pub fn named(name: &str) -> Result<Self, String> {
        let local = |name: &str| name.rsplit([':', '/']).next().unwrap_or_default().to_ascii_lowercase();
        let found = PROPERTIES.iter().find(|(own, _)| local(own) == local(name)).map(|(_, property)| *property);
        found.ok_or_else(|| {
            format!("there is no property \"{name}\"; use {}", PROPERTIES.map(|(own, _)| own).join(", "))
        })
    }

    /// In lower case.
    pub fn values(self, record: &Record) -> Vec<String> {
        let lowered = |values: &mut dyn Iterator<Item = &str>| values.map(str::to_lowercase).collect();
        let one = |value: Option<&str>| lowered(&mut value.into_iter());
        match self {
            Self::AnyText => {
                let parts =
                    [Self::Title, Self::Abstract, Self::Subject, Self::Publisher, Self::Source, Self::References];
                let name = one(record.stored.layer.name.as_deref());
                parts.into_iter().flat_map(|part| part.values(record)).chain(name).collect()
            }
            Self::Identifier => one(Some(&record.id)),
            Self::Title => one(Some(record.title())),
            Self::Abstract => one(record.description()),
            Self::Subject => lowered(&mut record.stored.layer.keywords.iter().map(String::as_str)),
            Self::Type => one(Some(record.resource_type())),
            Self::Format => one(Some(record.links[0].protocol)),
            Self::Publisher => one(record.publisher()),
            Self::Language => one(record.service.about.language.as_deref()),
            Self::Source => one(Some(record.service.label())),
            Self::Rights => one(record.rights()),
            Self::Date => one(Some(&record.created())),
            Self::Modified => one(Some(&record.modified())),
            Self::References => lowered(&mut record.links.iter().map(|link| link.url.as_str())),
        }
    }
}

impl Condition {
    pub fn compare(property: Property, orders: &'static [Ordering], literal: &str) -> Result<Self, String> {
        check_length(literal)?;
        Ok(match (property, orders) {
            (Property::AnyText, [Ordering::Equal]) => Self::Words(literal.into()),
            _ => Self::Compare(property, orders, literal.to_lowercase()),
        })
    }

    /// QGIS sends what its user typed, without wildcards, and expects a search: so `AnyText` is one, in which a word
    /// before a wildcard is a beginning.
    pub fn like(property: Property, pattern: &str, wildcards: &Wildcards) -> Result<Self, String> {
        check_length(pattern)?;
        let mut expression = String::from("^");
        let mut words = String::new();
        let mut characters = pattern.chars();
        while let Some(c) = characters.next() {
            if c == wildcards.many {
                expression.push_str(".*");
                words.push_str(if words.ends_with(char::is_alphanumeric) { "* " } else { " " });
            } else {
                let literal = if c == wildcards.escape { characters.next().unwrap_or(c) } else { c };
                expression.push_str(&if c == wildcards.one {
                    ".".into()
                } else {
                    regex::escape(&literal.to_lowercase().to_string())
                });
                words.push(literal);
            }
        }
        if property == Property::AnyText {
            return Ok(Self::Words(words.trim().into()));
        }
        let regex = RegexBuilder::new(&format!("{expression}$")).dot_matches_new_line(true).build();
        regex.map(|regex| Self::Like(property, regex)).map_err(|error| format!("the pattern cannot be used: {error}"))
    }

    /// From two corners in the axis order of the named system, or latitude first without a name.
    pub fn area(corners: &[f64], system: Option<&str>, relation: Relation) -> Result<Self, String> {
        let (&[a, b, c, d], true) = (corners, corners.iter().all(|number| number.is_finite())) else {
            return Err("a box is two corners of two numbers each".into());
        };
        let name = system.unwrap_or("EPSG:4326");
        let crs =
            Crs::named(name).ok_or_else(|| format!("the reference system \"{name}\" is unknown; use EPSG:4326"))?;
        // Where no system is named and only the second numbers can be latitudes, they are.
        let is_plainly_east_first = system.is_none() && a.abs().max(c.abs()) > 90.0 && b.abs().max(d.abs()) <= 90.0;
        let (lower, upper) =
            if crs.north_first && !is_plainly_east_first { ((b, a), (d, c)) } else { ((a, b), (c, d)) };
        let ((west, south), (east, north)) =
            crs.unproject(lower).zip(crs.unproject(upper)).ok_or_else(|| format!("the box lies outside {name}"))?;
        Ok(Self::Area(search::Area::of_window([west, south, east, north])?.bbox, relation))
    }

    pub fn holds(&self, record: &Record) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(record)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(record)),
            Self::Not(part) => !part.holds(record),
            Self::Area(asked, relation) => record.bbox().is_some_and(|own| relation.holds(&own, asked)),
            Self::Words(words) => {
                let text = Property::AnyText.values(record).join(" ");
                words.to_lowercase().split(|c: char| !c.is_alphanumeric()).all(|word| text.contains(word))
            }
            Self::Like(property, pattern) => property.values(record).iter().any(|value| pattern.is_match(value)),
            Self::Compare(property, orders, literal) => {
                property.values(record).iter().any(|value| orders.contains(&value.cmp(literal)))
            }
            Self::IsNull(property) => property.values(record).is_empty(),
        }
    }
}

fn check_length(literal: &str) -> Result<(), String> {
    match literal.chars().count() > MAX_LITERAL_CHARACTERS {
        true => Err(format!("a literal is longer than {MAX_LITERAL_CHARACTERS} characters; shorten it")),
        false => Ok(()),
    }
}

pub fn too_many_parts() -> String {
    format!("a constraint has at most {MAX_PARTS} parts; leave some out")
}
