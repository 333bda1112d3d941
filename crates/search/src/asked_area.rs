//! The area that a query is limited to, as people type it.

use std::str::FromStr;

use gazetteer::{Kind, Place};
use ogc::{BBox, Country};

/// A box, typed as coordinates or as the name of a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub bbox: BBox,
    /// The English name of the country that stands for the box.
    pub country: Option<&'static str>,
    /// The region, city or other place that does.
    pub place: Option<Place>,
}

impl Area {
    /// From the edges of a map's window, which may reach beyond the globe.
    pub fn of_window([west, south, east, north]: [f64; 4]) -> Result<Self, String> {
        let cut = |edge: f64, end: f64| if edge * end.signum() > end.abs() { end } else { edge };
        let edges = format!("{},{},{},{}", cut(west, -180.0), cut(south, -90.0), cut(east, 180.0), cut(north, 90.0));
        edges.parse::<BBox>().map(Self::from)
    }

    /// No map of a place has just the box that the gazetteer has. This is the box with the margin by which the two may
    /// differ added, or for a `sign` of -1 taken off.
    pub(crate) fn with_margin(&self, sign: f64) -> BBox {
        let share = match self.place.map(|place| place.kind) {
            None => return self.bbox,
            Some(Kind::City) if sign > 0.0 => 0.75,
            Some(Kind::City) => -0.35,
            Some(_) => 0.1 * sign,
        };
        crate::footprint::grown(&self.bbox, share * self.bbox.width(), share * self.bbox.height())
    }

    /// The other places that bear the name of its own.
    pub fn namesakes(&self) -> Vec<Place> {
        let name = self.place.map(|place| place.name).or(self.country).unwrap_or_default();
        let others = gazetteer::namesakes(name).into_iter().filter(|it| it.is_main && Self::from(it.place) != *self);
        others.map(|namesake| namesake.place).take(crate::namesakes::MAX_OFFERED).collect()
    }
}

impl From<BBox> for Area {
    fn from(bbox: BBox) -> Self {
        Self { bbox, country: None, place: None }
    }
}

impl From<&Country> for Area {
    fn from(country: &Country) -> Self {
        Self { country: Some(country.name()), ..country.bbox.into() }
    }
}

impl From<Place> for Area {
    fn from(place: Place) -> Self {
        let country = place.country().filter(|_| place.kind == Kind::Country);
        country.map_or(Self { place: Some(place), ..place.bbox.into() }, Self::from)
    }
}

impl FromStr for Area {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Some names have numbers too, as the districts of Paris do.
        if text.contains(|c: char| c.is_ascii_digit()) {
            let named = || text.contains(char::is_alphabetic).then(|| text.parse::<Place>().ok()).flatten();
            return text.parse::<BBox>().map(Self::from).or_else(|reason| named().map(Self::from).ok_or(reason));
        }
        Country::named(text)
            .map_or_else(|| text.parse::<Place>().map(Self::from), |it| Ok(it.into()))
            .map_err(|reason| format!("{reason}; give a place's name or west,south,east,north, such as -74,-34,-34,6"))
    }
}

/// Parses to the same area again.
impl std::fmt::Display for Area {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let BBox { west, south, east, north } = self.bbox;
        match (self.country, self.place) {
            (Some(name), _) => f.write_str(name),
            (_, Some(place)) => place.fmt(f),
            _ => write!(f, "{west},{south},{east},{north}"),
        }
    }
}
