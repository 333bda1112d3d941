//! The properties by which results are filtered and counted.

use std::ops::RangeInclusive;

use ogc::{Country, Kind, Reach};
use store::{Rights, State, StoredLayer, StoredService};
use topics::land_cover::{CLASSES, Role, periods};

/// The value that every layer with an open licence has.
pub const OPEN_LICENCE: &str = "open";
/// The licences whose names without a version stand for all their versions.
const CREATIVE_COMMONS: &str = "CC-BY";

const STATES: [State; 9] = [
    State::Draws,
    State::Up,
    State::Untried,
    State::Moved,
    State::Blank,
    State::Exception,
    State::NeedsLogin,
    State::Down,
    State::Retired,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Facet {
    Kind,
    LandCover,
    Class,
    Product,
    Edition,
    /// In metres.
    Resolution,
    Theme,
    Year,
    /// Those that a layer lies in or covers.
    Country,
    LiesIn,
    Covers,
    /// Identifiers, and [`OPEN_LICENCE`].
    Licence,
    Downloadable,
    State,
    Provider,
    Host,
}

impl Facet {
    pub const ALL: [Self; 16] = [
        Self::Kind,
        Self::LandCover,
        Self::Class,
        Self::Product,
        Self::Edition,
        Self::Resolution,
        Self::Theme,
        Self::Year,
        Self::Country,
        Self::LiesIn,
        Self::Covers,
        Self::Licence,
        Self::Downloadable,
        Self::State,
        Self::Provider,
        Self::Host,
    ];

    /// Its name in an address and in JSON.
    pub fn as_str(self) -> &'static str {
        self.names().0
    }

    /// Its name for people.
    pub fn label(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Kind => ("kind", "Kind"),
            Self::LandCover => ("land_cover", "Land cover"),
            Self::Class => ("class", "Class"),
            Self::Product => ("product", "Product"),
            Self::Edition => ("edition", "Edition"),
            Self::Resolution => ("resolution", "Resolution"),
            Self::Theme => ("theme", "Theme"),
            Self::Year => ("year", "Year"),
            Self::Country => ("country", "Country"),
            Self::LiesIn => ("lies_in", "Lies in"),
            Self::Covers => ("covers", "Covers"),
            Self::Licence => ("licence", "Licence"),
            Self::Downloadable => ("downloadable", "Download"),
            Self::State => ("state", "State"),
            Self::Provider => ("provider", "Provider"),
            Self::Host => ("host", "Host"),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|facet| facet.as_str() == name)
    }

    /// All values, where they do not depend on the catalogue.
    pub fn choices(self) -> Option<Vec<&'static str>> {
        match self {
            Self::Kind => Some(Kind::ALL.map(Kind::as_str).into()),
            Self::LandCover => Some([Role::Map, Role::Related].map(role_name).into()),
            Self::Class => Some(CLASSES.into()),
            Self::Downloadable => Some(vec!["true", "false"]),
            Self::State => Some(STATES.map(State::as_str).into()),
            _ => None,
        }
    }

    /// The values in what someone typed, spelled as they are counted.
    pub(crate) fn parse_values(self, text: &str) -> Result<Vec<String>, String> {
        match self {
            // Their names may hold commas.
            Self::Product | Self::Edition | Self::Theme | Self::Provider => Ok(vec![text.into()]),
            _ => text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(|it| self.parse_value(it)).collect(),
        }
    }

    fn parse_value(self, text: &str) -> Result<String, String> {
        let value = text.to_lowercase();
        if let Some(choices) = self.choices() {
            let value = value.replace([' ', '-'], "_");
            let refusal = || format!("\"{text}\" is not one of {}", choices.join(", "));
            return if choices.contains(&value.as_str()) { Ok(value) } else { Err(refusal()) };
        }
        match self {
            Self::Year if value.len() != 4 || !value.bytes().all(|byte| byte.is_ascii_digit()) => {
                Err(format!("\"{text}\" is no year; give four digits, such as 2010"))
            }
            Self::Resolution => match value.trim_end_matches(['m', ' ']).parse::<f64>() {
                Ok(metres) if metres > 0.0 => Ok(metres.to_string()),
                _ => Err(format!("\"{text}\" is no resolution; give it in metres, such as 30")),
            },
            Self::Country | Self::LiesIn | Self::Covers => Country::named(text)
                .map(|country| country.code.into())
                .ok_or_else(|| format!("\"{text}\" is no known country; give its name or ISO code, such as BR")),
            Self::Licence if value == OPEN_LICENCE => Ok(value),
            Self::Licence => <[String; 1]>::try_from(store::licence_ids(text)).map(|[id]| id).map_err(|_| {
                format!("\"{text}\" is no known licence; give {OPEN_LICENCE}, or an identifier such as CC-BY-4.0")
            }),
            _ => Ok(value),
        }
    }

    /// Nothing for the facets of place, which [`Self::countries_in`] answers for all layers of one box.
    pub(crate) fn values_of(self, service: &StoredService, layer: &StoredLayer) -> Vec<String> {
        let cover = &layer.tags.cover;
        match self {
            Self::Kind => vec![service.endpoint.kind.as_str().into()],
            Self::LandCover => cover.land_cover.iter().map(|role| role_name(*role).into()).collect(),
            Self::Class => cover.classes.clone(),
            Self::Product => cover.product.iter().cloned().collect(),
            Self::Edition => cover.edition.iter().cloned().collect(),
            Self::Resolution => cover.resolution.iter().map(f64::to_string).collect(),
            Self::Theme => layer.tags.themes.clone(),
            Self::Year => years_of(layer).iter().map(u16::to_string).collect(),
            Self::Country | Self::LiesIn | Self::Covers => Vec::new(),
            Self::State => vec![service.state_of(layer).as_str().into()],
            Self::Licence => licences_of(store::rights_of(service, Some(layer))),
            Self::Downloadable => vec![service.offers_data_of(layer).to_string()],
            Self::Provider => service.provider().into_iter().map(Into::into).collect(),
            Self::Host => vec![service.host().into()],
        }
    }

    pub(crate) fn countries_in(self, reach: &Reach) -> Option<Vec<&'static Country>> {
        match self {
            Self::Country => Some([reach.lies_in.as_slice(), &reach.covers].concat()),
            Self::LiesIn => Some(reach.lies_in.clone()),
            Self::Covers => Some(reach.covers.clone()),
            _ => None,
        }
    }
}

/// Those that it is tagged with, and all between two of them that its words join to a period.
fn years_of(stored: &StoredLayer) -> Vec<u16> {
    let (layer, mut years) = (&stored.layer, stored.tags.cover.years.clone());
    if years.is_empty() || layer.time().is_some() {
        return years;
    }
    let texts =
        layer.title.iter().chain(&layer.name).chain(stored.statements.iter().filter_map(|it| it.title.as_ref()));
    let is_tagged = |period: &RangeInclusive<u16>| stored.tags.cover.years.contains(period.start());
    years.extend(texts.flat_map(|text| periods(text)).filter(is_tagged).flatten());
    years
}

fn licences_of(Rights { mut ids, is_open }: Rights) -> Vec<String> {
    let family = |id: &String| {
        let name = id.split(|c: char| c.is_ascii_digit()).next()?.trim_end_matches('-');
        name.starts_with(CREATIVE_COMMONS).then(|| name.to_owned())
    };
    let families: Vec<String> = ids.iter().filter_map(family).collect();
    ids.extend(families.into_iter().chain(is_open.then(|| OPEN_LICENCE.into())));
    ids
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Map => "map",
        Role::Related => "related",
    }
}
