use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A box in WGS 84 degrees. West is greater than east where it crosses the antimeridian.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct BBox {
    pub west: f64,
    pub south: f64,
    pub east: f64,
    pub north: f64,
}

/// How a layer's box must stand to the box asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    #[default]
    Intersects,
    Contains,
    Within,
}

/// Rasters overhang the globe by a cell or so.
const OVERHANG_DEGREES: f64 = 5.0;

impl BBox {
    pub const WORLD: Self = Self { west: -180.0, south: -90.0, east: 180.0, north: 90.0 };

    /// A box as a server states it: repaired where the intent is plain, `None` for a placeholder or nonsense.
    pub fn repaired(edges: [f64; 4]) -> Option<Self> {
        let [west, south, east, north] = edges;
        let is_placeholder = edges == [0.0; 4] || edges == [0.0, 0.0, -1.0, -1.0] || edges == [-1.0, -1.0, 0.0, 0.0];
        let latitudes = |a: f64, b: f64| a.abs().max(b.abs()) <= 90.0 + OVERHANG_DEGREES;
        if is_placeholder || !edges.iter().all(|edge| edge.abs() <= 360.0 + OVERHANG_DEGREES) {
            return None;
        }
        if !latitudes(south, north) {
            return latitudes(west, east).then(|| Self::repaired([south, west, north, east])).flatten();
        }
        if west > east && south > north {
            // The inside-out box that an empty layer starts with.
            return None;
        }
        let wrap = |longitude: f64| match longitude.abs() <= 180.0 + OVERHANG_DEGREES {
            true => longitude.clamp(-180.0, 180.0),
            false => longitude - 360.0_f64.copysign(longitude),
        };
        let is_global = east - west >= 360.0 || (east - west > 355.0 && east > 180.0 + OVERHANG_DEGREES);
        let (west, east) = if is_global { (-180.0, 180.0) } else { (wrap(west), wrap(east)) };
        Some(Self {
            west,
            south: south.min(north).clamp(-90.0, 90.0),
            east,
            north: south.max(north).clamp(-90.0, 90.0),
        })
    }

    #[inline]
    pub fn width(&self) -> f64 {
        self.east - self.west + if self.west > self.east { 360.0 } else { 0.0 }
    }

    #[inline]
    pub fn height(&self) -> f64 {
        self.north - self.south
    }

    /// The point at these shares of the width and height, from the south-west corner.
    pub fn point_at(&self, across: f64, up: f64) -> (f64, f64) {
        let longitude = self.west + self.width() * across;
        (if longitude > 180.0 { longitude - 360.0 } else { longitude }, self.south + self.height() * up)
    }

    /// The box as one or two that do not cross the antimeridian.
    pub fn parts(&self) -> Vec<Self> {
        match self.west <= self.east {
            true => vec![*self],
            false => vec![Self { east: 180.0, ..*self }, Self { west: -180.0, ..*self }],
        }
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        let reaches_west = self.west <= other.east;
        let reaches_east = other.west <= self.east;
        let longitudes = match (self.west > self.east, other.west > other.east) {
            (false, false) => reaches_west & reaches_east,
            (true, true) => true,
            _ => reaches_west | reaches_east,
        };
        (self.south <= other.north) & (other.south <= self.north) & longitudes
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        let starts_inside = self.west <= other.west;
        let ends_inside = other.east <= self.east;
        let longitudes = match (self.west > self.east, other.west > other.east) {
            (true, false) => starts_inside | ends_inside,
            (false, true) => self.west <= -180.0 && self.east >= 180.0,
            _ => starts_inside & ends_inside,
        };
        (self.south <= other.south) & (other.north <= self.north) & longitudes
    }

    /// The area shared with `other`, in square degrees.
    #[inline]
    pub fn overlap(&self, other: &Self) -> f64 {
        let shared = |shift: f64| {
            let west = other.west + shift;
            ((self.west + self.width()).min(west + other.width()) - self.west.max(west)).max(0.0)
        };
        let height = (self.north.min(other.north) - self.south.max(other.south)).max(0.0);
        (shared(-360.0) + shared(0.0) + shared(360.0)) * height
    }

    /// A box around both. It crosses the antimeridian only if one that does holds the other.
    pub fn union(&self, other: &Self) -> Self {
        let south = self.south.min(other.south);
        let north = self.north.max(other.north);
        let a = Self { south, north, ..*self };
        let b = Self { south, north, ..*other };
        if a.contains(&b) {
            a
        } else if b.contains(&a) {
            b
        } else if a.west > a.east || b.west > b.east {
            Self { south, north, ..Self::WORLD }
        } else {
            Self { west: a.west.min(b.west), south, east: a.east.max(b.east), north }
        }
    }
}

impl From<[f64; 4]> for BBox {
    fn from([west, south, east, north]: [f64; 4]) -> Self {
        Self { west, south, east, north }
    }
}

impl From<BBox> for [f64; 4] {
    fn from(bbox: BBox) -> Self {
        [bbox.west, bbox.south, bbox.east, bbox.north]
    }
}

impl fmt::Display for BBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [west, south, east, north] = <[f64; 4]>::from(*self).map(|edge| (edge * 1e4).round() / 1e4);
        write!(f, "{west},{south},{east},{north}")
    }
}

impl FromStr for BBox {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split([',', ';', ' ', '[', ']']).filter(|part| !part.is_empty());
        let numbers: Option<Vec<f64>> = parts.map(|part| part.replace('−', "-").parse().ok()).collect();
        let Some(&[west, south, east, north]) = numbers.as_deref() else {
            return Err("a box is four numbers, west,south,east,north, such as -74,-34,-34,6".into());
        };
        if !(west.abs() <= 180.0 && east.abs() <= 180.0 && south.abs() <= 90.0 && north.abs() <= 90.0) {
            return Err("a box is in degrees: west and east from -180 to 180, south and north from -90 to 90".into());
        }
        if south > north {
            return Err(format!("south ({south}) lies above north ({north}); the order is west,south,east,north"));
        }
        Ok(Self { west, south, east, north })
    }
}

impl Relation {
    pub const ALL: [Self; 3] = [Self::Intersects, Self::Contains, Self::Within];

    pub fn as_str(self) -> &'static str {
        ["intersects", "contains", "within"][self as usize]
    }

    #[inline]
    pub fn holds(self, layer: &BBox, asked: &BBox) -> bool {
        match self {
            Self::Intersects => layer.intersects(asked),
            Self::Contains => layer.contains(asked),
            Self::Within => asked.contains(layer),
        }
    }
}

impl FromStr for Relation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|relation| relation.as_str().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("\"{text}\" is no relation; use intersects, contains or within"))
    }
}
