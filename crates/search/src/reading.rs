//! How a query was read, for showing it to whoever asked; and their say in it.

use gazetteer::Place;
use serde::Serialize;

use crate::Query;

/// The value of `place` that leaves all words as words.
const NO_PLACES: &str = "none";
const MAX_CHOSEN: usize = 5;

/// Which words are read as places.
#[derive(Clone, Debug, PartialEq)]
pub enum PlaceChoice {
    /// These places hold, whether the words name them or not. Other names are judged by the catalogue.
    Likely(Vec<Place>),
    /// These places and no others.
    Only(Vec<Place>),
    /// For clients that could not tell their user of a guess.
    Countries,
}

impl Default for PlaceChoice {
    fn default() -> Self {
        Self::Likely(Vec::new())
    }
}

impl PlaceChoice {
    pub const NONE: Self = Self::Only(Vec::new());

    pub fn chosen(&self) -> &[Place] {
        match self {
            Self::Likely(places) | Self::Only(places) => places,
            Self::Countries => &[],
        }
    }

    /// Takes in one value of `place`.
    pub(crate) fn add(&mut self, value: &str) -> Result<(), String> {
        let mut places = self.chosen().to_vec();
        if value.eq_ignore_ascii_case(NO_PLACES) {
            *self = Self::Only(places);
            return Ok(());
        }
        if places.len() == MAX_CHOSEN {
            return Err(format!("a search takes at most {MAX_CHOSEN} places"));
        }
        places.push(value.parse().map_err(|reason| format!("{reason}; `deepsonde places NAME` looks one up"))?);
        *self = if matches!(self, Self::Only(_)) { Self::Only(places) } else { Self::Likely(places) };
        Ok(())
    }

    /// The values of `place` that give this choice again.
    pub(crate) fn values(&self) -> impl Iterator<Item = String> {
        self.chosen().iter().map(Place::to_string).chain(matches!(self, Self::Only(_)).then(|| NO_PLACES.into()))
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Reading {
    /// The words that say what is looked for: without places, exclusions and operators.
    pub subject: String,
    /// The whole query without the words that name its places.
    #[serde(skip)]
    pub without_places: String,
    /// The names of places among the words, in their order.
    pub places: Vec<PlaceName>,
    /// Other words that may have been meant, though they were not searched for.
    pub suggestion: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlaceName {
    /// As typed. Empty for a place that only `place` asks for.
    pub words: String,
    /// `None` where they were taken for ordinary words.
    pub place: Option<Place>,
    /// Whether the surroundings count too.
    pub near: bool,
    /// What else they can mean, the likeliest first.
    pub others: Vec<Place>,
}

impl Reading {
    /// Those that were searched in.
    pub fn places_read(&self) -> impl Iterator<Item = Place> {
        self.places.iter().filter_map(|name| name.place)
    }
}

impl Query {
    /// The first page of this query, with `name` read as another of its places.
    pub fn with_place(&self, name: &PlaceName, place: Place) -> Self {
        let is_kept = |own: &Place| Some(*own) != name.place && !name.others.contains(own);
        let places = self.places.chosen().iter().copied().filter(is_kept).chain([place]).collect();
        Self { places: PlaceChoice::Likely(places), ..self.at_offset(0) }
    }

    /// The first page of this query, with `name` read as words, and its other places as they are in the `reading`.
    pub fn without_place(&self, name: &PlaceName, reading: &Reading) -> Self {
        let others = reading.places_read().filter(|place| Some(*place) != name.place).collect();
        Self { places: PlaceChoice::Only(others), ..self.at_offset(0) }
    }
}
