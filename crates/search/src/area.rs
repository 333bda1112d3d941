//! The box of a query against the boxes of layers: which stand in the relation asked for, and how well they fit.
//!
//! The layers of a service mostly lie together, so the [`Extent`] of a block of them often settles both at once.

use gazetteer::Place;
use ogc::{BBox, Relation};

use crate::{Area, bits};

/// What the worst fit keeps of a score.
const MISFIT: f32 = 0.2;
/// Added to every width and height, so that points and lines have an area.
const MARGIN_DEGREES: f64 = 0.01;
/// Keeps a bound above every fit in spite of the rounding in areas across the antimeridian.
const SLACK: f32 = 1.0001;

/// Bounds on the boxes of up to 64 layers.
pub struct Extent {
    /// The layers that the bounds are for.
    plain: u64,
    /// Those whose box crosses the antimeridian. Layers without a box are in neither set.
    crossing: u64,
    /// The outermost of each edge.
    outer: BBox,
    /// The innermost of each edge, which need not make a box.
    inner: BBox,
    least_area: f32,
}

impl Extent {
    pub fn new(boxes: &[BBox], first: usize, word: u64) -> Self {
        let plain = bits::keep(first, word, |layer| boxes[layer].west <= boxes[layer].east);
        let crossing = bits::keep(first, word, |layer| boxes[layer].west > boxes[layer].east);
        let own = || bits::layers(first, plain).map(|layer| boxes[layer]);
        let bound = |low: fn(f64, f64) -> f64, high: fn(f64, f64) -> f64| {
            let both = |a: BBox, b: BBox| {
                [low(a.west, b.west), low(a.south, b.south), high(a.east, b.east), high(a.north, b.north)].into()
            };
            own().reduce(both).unwrap_or(BBox::WORLD)
        };
        let least_area = own().map(|bbox| area(bbox.width(), bbox.height())).fold(f32::MAX, f32::min);
        Self { plain, crossing, outer: bound(f64::min, f64::max), inner: bound(f64::max, f64::min), least_area }
    }

    /// The layers whose box could meet this one.
    #[inline]
    pub fn maybe_meeting(&self, bbox: &BBox) -> u64 {
        self.crossing | if self.outer.intersects(bbox) { self.plain } else { 0 }
    }

    /// Whether some box could have fewer square degrees.
    #[inline]
    pub fn may_have_one_below(&self, area: f64) -> bool {
        self.crossing != 0 || f64::from(self.least_area) < area
    }
}

pub struct AreaTest {
    asked: BBox,
    /// What layers must stand in the relation to, whole and cut at the antimeridian.
    region: BBox,
    parts: Vec<BBox>,
    relation: Relation,
    area: f32,
    /// A layer must have some of this place itself, and not only of its box.
    place: Option<Place>,
}

impl AreaTest {
    pub fn new(asked: BBox, relation: Relation) -> Self {
        Self {
            asked,
            region: asked,
            parts: asked.parts(),
            relation,
            area: area(asked.width(), asked.height()),
            place: None,
        }
    }

    /// A country's box only ranks, since `counting` filters by its outline.
    pub fn of_area(area: Area, relation: Relation) -> Self {
        match area.country {
            Some(_) => {
                Self { region: BBox::WORLD, parts: vec![BBox::WORLD], ..Self::new(area.bbox, Relation::Intersects) }
            }
            None if relation == Relation::Within => {
                Self { place: area.place, ..Self::new(area.with_margin(1.0), relation) }
            }
            None if relation == Relation::Contains => Self::new(area.with_margin(-1.0), relation),
            None => Self { place: area.place, ..Self::new(area.bbox, relation) },
        }
    }

    /// Those of a block's layers in `word` that stand in the relation.
    #[inline]
    pub fn keep(&self, extent: &Extent, boxes: &[BBox], first: usize, word: u64) -> u64 {
        let (likeliest, least_likely) = match self.relation {
            Relation::Within => (&extent.inner, &extent.outer),
            _ => (&extent.outer, &extent.inner),
        };
        let (sure, unsure) = match self.holds_for_edges(likeliest) {
            false => (0, extent.crossing),
            true if self.holds_for_edges(least_likely) => (extent.plain, extent.crossing),
            true => (0, extent.plain | extent.crossing),
        };
        let kept =
            word & sure | bits::keep(first, word & unsure, |layer| self.relation.holds(&boxes[layer], &self.region));
        self.place.as_ref().map_or(kept, |place| keep_touching(place, boxes, first, kept))
    }

    /// The relation edge by edge, without taking west beyond east for a crossing of the antimeridian.
    #[inline]
    fn holds_for_edges(&self, own: &BBox) -> bool {
        let around =
            |a: &BBox, b: &BBox| (a.west <= b.west) & (a.south <= b.south) & (b.east <= a.east) & (b.north <= a.north);
        let meets =
            |b: &BBox| (own.west <= b.east) & (own.south <= b.north) & (b.west <= own.east) & (b.south <= own.north);
        match self.relation {
            Relation::Intersects => self.parts.iter().any(meets),
            Relation::Contains => self.parts.iter().all(|part| around(own, part)),
            Relation::Within => self.parts.iter().any(|part| around(part, own)),
        }
    }

    /// From [`MISFIT`] to 1.
    #[inline]
    pub fn fit(&self, layer: &BBox) -> f32 {
        self.fit_of_areas(self.shared_area(layer), area(layer.width(), layer.height()))
    }

    /// No fit of the block's layers in `word` is better.
    #[inline]
    pub fn best_fit(&self, extent: &Extent, word: u64) -> f32 {
        let slack = if self.asked.west > self.asked.east { SLACK } else { 1.0 };
        let best = || self.fit_of_areas(self.shared_area(&extent.outer), extent.least_area);
        if word & extent.crossing != 0 { SLACK } else { slack * best() }
    }

    /// Reaching far beyond the box costs more than covering only a part of it, so that a city inside a country still
    /// ranks above the whole world.
    #[inline]
    fn fit_of_areas(&self, shared: f32, own: f32) -> f32 {
        let inside = (shared / own).min(1.0);
        let covered = shared / self.area;
        MISFIT + (1.0 - MISFIT) * (inside * covered.sqrt().sqrt()).sqrt().sqrt()
    }

    #[inline]
    fn shared_area(&self, layer: &BBox) -> f32 {
        let asked = &self.asked;
        let width = match layer.west <= layer.east && asked.west <= asked.east {
            true => layer.east.min(asked.east) - layer.west.max(asked.west),
            false => BBox { south: 0.0, north: 1.0, ..*layer }.overlap(&BBox { south: 0.0, north: 1.0, ..*asked }),
        };
        area(width.max(0.0), (layer.north.min(asked.north) - layer.south.max(asked.south)).max(0.0))
    }
}

fn keep_touching(place: &Place, boxes: &[BBox], first: usize, word: u64) -> u64 {
    // Neighbouring layers mostly have the same box.
    let mut last = (BBox::WORLD, true);
    bits::keep(first, word, |layer| {
        if boxes[layer] != last.0 {
            last = (boxes[layer], place.touches(&boxes[layer]));
        }
        last.1
    })
}

#[inline]
fn area(width: f64, height: f64) -> f32 {
    ((width + MARGIN_DEGREES) * (height + MARGIN_DEGREES)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extent_never_changes_what_matches_nor_understates_a_fit() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut any_box = || {
            let [west, east, a, b] = [6, 6, 3, 3].map(|steps: i32| f64::from(random.i32(-steps..=steps)) * 30.0);
            if random.u8(..20) == 0 { [f64::NAN; 4].into() } else { BBox::from([west, a.min(b), east, a.max(b)]) }
        };
        for round in 0..6000 {
            let boxes = Vec::from_iter((0..=round % 4).map(|_| any_box()));
            let asked = any_box();
            if asked.west.is_nan() {
                continue;
            }
            let relation = Relation::ALL[round % 3];
            let all = (1 << boxes.len()) - 1;
            let test = AreaTest::new(asked, relation);
            let extent = Extent::new(&boxes, 0, all);
            let kept = test.keep(&extent, &boxes, 0, all);
            assert_eq!(
                kept,
                bits::keep(0, all, |at| relation.holds(&boxes[at], &asked)),
                "{boxes:?} {relation:?} {asked}"
            );
            assert!(
                bits::layers(0, kept).all(|at| test.fit(&boxes[at]) <= test.best_fit(&extent, kept)),
                "{boxes:?} {asked}"
            );
        }
    }
}
