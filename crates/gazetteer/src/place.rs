//! A place: what it is called, and where it lies.

use std::fmt;
use std::sync::LazyLock;

use ogc::{BBox, Country};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::table::Table;

/// The rows and the columns of the grid over a place's box.
const GRID: usize = 16;

static PLACES: LazyLock<Table> = LazyLock::new(|| Table::new(include_bytes!("../data/places.bin")));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Country,
    Region,
    /// A continent, sea, island, range or the like.
    Area,
    City,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Country, Self::Region, Self::Area, Self::City];

    pub const fn as_str(self) -> &'static str {
        ["country", "region", "area", "city"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub kind: Kind,
    /// In English.
    pub name: &'static str,
    /// A city's region. Empty for other places.
    pub region: &'static str,
    /// An ISO code. Empty for an area.
    pub country_code: &'static str,
    /// Roughly how many live there. An area has a figure that stands for its renown.
    pub people: u64,
    /// A city's is estimated from its people.
    pub bbox: BBox,
    /// In hexadecimal, row by row from the south-west, the cells of the grid that belong to other places.
    foreign_cells: &'static str,
}

impl Place {
    /// The larger a place, the lower its number.
    pub(crate) fn numbered(number: u32) -> Option<Self> {
        let mut fields = PLACES.get(&format!("{number:05}"))?.split('\t');
        let kind = fields.next()?;
        Some(Self {
            kind: Kind::ALL.into_iter().find(|own| own.as_str() == kind)?,
            name: fields.next()?,
            region: fields.next()?,
            country_code: fields.next()?,
            people: fields.next()?.parse().ok()?,
            bbox: fields.next()?.parse().ok()?,
            foreign_cells: fields.next()?,
        })
    }

    /// The country that it is or lies in.
    pub fn country(&self) -> Option<&'static Country> {
        Country::named(self.country_code)
    }

    /// Whether this is a part of a larger place, as a city is of its region.
    pub fn lies_in(&self, larger: &Self) -> bool {
        let (x, y) = self.bbox.point_at(0.5, 0.5);
        let is_compatriot = self.country_code == larger.country_code;
        let is_inside = || {
            self.bbox.width() * self.bbox.height() < larger.bbox.width() * larger.bbox.height()
                && larger.touches(&[x, y, x, y].into())
        };
        match (self.kind, larger.kind) {
            (Kind::Country, _) | (_, Kind::City) => false,
            (_, Kind::Country) => is_compatriot,
            (_, Kind::Region) => is_compatriot && (self.region == larger.name || is_inside()),
            (_, Kind::Area) => is_inside(),
        }
    }

    /// Whether a box has some of the place itself, and not only a corner of its box.
    pub fn touches(&self, bbox: &BBox) -> bool {
        self.bbox.intersects(bbox) && (self.foreign_cells.is_empty() || self.own_cells_in(bbox).next().is_some())
    }

    /// How much of a box is the place itself, in square degrees.
    pub fn area_in(&self, bbox: &BBox) -> f64 {
        match self.foreign_cells {
            "" => self.bbox.overlap(bbox),
            _ => self.own_cells_in(bbox).map(|cells| cells.overlap(bbox)).sum(),
        }
    }

    /// Each run of its own cells in a row that meets the box.
    fn own_cells_in(&self, bbox: &BBox) -> impl Iterator<Item = BBox> {
        let corner =
            |column: u32, row: usize| self.bbox.point_at(f64::from(column) / GRID as f64, row as f64 / GRID as f64);
        let meets = move |row: &usize| corner(0, *row).1 <= bbox.north && bbox.south <= corner(0, row + 1).1;
        let runs = move |row: usize| {
            let digits = self.foreign_cells.get(4 * row..4 * row + 4).unwrap_or_default();
            let mut own = !u16::from_str_radix(digits, 16).unwrap_or(0);
            std::iter::from_fn(move || {
                let start = own.leading_zeros();
                let end = start + own.checked_shl(start)?.leading_ones();
                own &= u16::MAX.checked_shr(end).unwrap_or(0);
                let ((west, south), (east, north)) = (corner(start, row), corner(end, row + 1));
                Some(BBox { west, south, east, north })
            })
        };
        (0..GRID).filter(meets).flat_map(runs).filter(|cells| cells.intersects(bbox))
    }
}

/// Its label, such as "Boston, Massachusetts, United States", which parses to the same place again.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let country = self.country().filter(|_| self.kind != Kind::Country).map_or("", Country::name);
        f.write_str(self.name)?;
        [self.region, country].iter().filter(|part| !part.is_empty()).try_for_each(|part| write!(f, ", {part}"))
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Place", 5)?;
        object.serialize_field("label", &self.to_string())?;
        object.serialize_field("name", self.name)?;
        object.serialize_field("kind", self.kind.as_str())?;
        object.serialize_field("country", &Some(self.country_code).filter(|code| !code.is_empty()))?;
        object.serialize_field("bbox", &self.bbox)?;
        object.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_is_found_by_its_label() {
        let places: Vec<Place> = (0..).map_while(Place::numbered).collect();
        assert_eq!(places.len(), PLACES.starting("").count());
        let is_lost = |place: &&Place| place.to_string().parse().as_ref() != Ok(*place);
        assert_eq!(places.iter().filter(is_lost).map(Place::to_string).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_region_is_more_than_its_box() {
        let point = |x: f64, y: f64| BBox::from([x, y, x, y]);
        let bavaria: Place = "Bavaria".parse().unwrap();
        let stuttgart = point(9.18, 48.78);
        assert!(bavaria.bbox.contains(&stuttgart) && !bavaria.touches(&stuttgart));
        assert!(bavaria.touches(&point(11.58, 48.14)));
        let alaska: Place = "Alaska".parse().unwrap();
        assert!(alaska.touches(&point(-150.0, 61.2)) && !alaska.touches(&point(10.0, 60.0)));
        let chukotka: Place = "Chukotka Autonomous Okrug".parse().unwrap();
        assert!(chukotka.touches(&point(177.5, 64.7)) && chukotka.touches(&point(-175.0, 66.0)));
    }
}
