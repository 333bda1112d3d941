//! How a layer's box lies to a place: in it, around it, or elsewhere.

use gazetteer::{Kind, Place};
use ogc::BBox;

use crate::bits;
use crate::snapshot::{Block, Segment, Snapshot};

/// How far "near" reaches beyond a place: about 25 km.
const NEAR_DEGREES: f64 = 0.225;
/// Gives a point or a line an area.
const HAIR_DEGREES: f64 = 0.0005;
/// A box lies in a place with this share of itself. It is a map of the place if each has this share of the other.
const INSIDE: f64 = 0.5;
/// A box is around a place if the shares that they have of each other add up to this.
const AROUND: f64 = 0.7;
/// A layer of at most so many square degrees is about some part of the world, and says that the catalogue is too.
const REGIONAL: f64 = 150.0;
/// More layers in a place than these do not make it any likelier to be meant.
pub const ENOUGH_LAYERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lie {
    /// With this share of itself in the place proper, and the rest on its outskirts.
    Inside(f32),
    /// So many times as large as the place.
    Around(f32),
    /// It has a little of the place.
    Touching,
    Elsewhere,
    /// It has no box.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Footprint {
    pub place: Place,
    is_widened: bool,
    core: BBox,
    /// A city's box is a guess, so a map of it may reach as far again.
    outskirts: BBox,
}

/// How many layers the catalogue has in a place, and how many regional ones around it.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub inside: usize,
    pub around: usize,
}

impl Footprint {
    pub fn new(place: Place, is_near: bool) -> Self {
        let own = place.bbox;
        let stretch = own.point_at(0.5, 0.5).1.to_radians().cos().max(0.2).recip();
        let core = if is_near { grown(&own, NEAR_DEGREES * stretch, NEAR_DEGREES) } else { own };
        let outskirts =
            if place.kind == Kind::City { grown(&core, own.width() / 2.0, own.height() / 2.0) } else { core };
        Self { place, is_widened: is_near || place.kind == Kind::City, core, outskirts }
    }

    pub fn lie(&self, layer: &BBox) -> Lie {
        if !layer.intersects(&self.core) {
            return if layer.west.is_nan() { Lie::Unknown } else { Lie::Elsewhere };
        }
        let layer = grown(layer, HAIR_DEGREES, HAIR_DEGREES);
        let (own, whole, shared) = (area(&layer), area(&self.core), layer.overlap(&self.core));
        if shared >= AROUND * whole && INSIDE * own > area(&self.outskirts) {
            return Lie::Around((own / whole) as f32);
        }
        if shared >= INSIDE * own.max(whole) {
            return Lie::Inside(1.0);
        }
        let inside = if self.is_widened { layer.overlap(&self.outskirts) } else { self.place.area_in(&layer) } / own;
        match inside {
            INSIDE.. => Lie::Inside((shared / own) as f32),
            _ if inside + shared / whole >= AROUND => Lie::Around((own / shared) as f32),
            0.0 => Lie::Elsewhere,
            _ => Lie::Touching,
        }
    }

    /// Calls `each` for those of a block's layers in `word` that meet the place's box.
    #[inline]
    pub fn meet(&self, segment: &Segment, block: &Block, word: u64, mut each: impl FnMut(usize, Lie)) {
        // Neighbouring layers mostly have the same box.
        let mut last = (BBox::from([f64::NAN; 4]), Lie::Unknown);
        for layer in bits::layers(block.first(), word & block.extent.maybe_meeting(&self.core)) {
            let bbox = segment.columns.boxes[layer];
            if bbox != last.0 {
                last = (bbox, self.lie(&bbox));
            }
            each(layer, last.1);
        }
    }

    pub fn census(&self, snapshot: &Snapshot) -> Census {
        let mut census = Census::default();
        let whole = area(&self.core);
        let largest = REGIONAL.max(area(&self.outskirts) / INSIDE);
        for segment in &snapshot.segments {
            for block in segment.columns.blocks.iter().filter(|block| block.extent.may_have_one_below(largest)) {
                self.meet(segment, block, block.layers & segment.alive[block.word], |_, lie| match lie {
                    Lie::Inside(_) => census.inside += 1,
                    Lie::Around(times) if f64::from(times) * whole <= REGIONAL => census.around += 1,
                    _ => {}
                });
                if census.inside >= ENOUGH_LAYERS {
                    return Census { inside: ENOUGH_LAYERS, ..census };
                }
            }
        }
        census
    }
}

fn area(bbox: &BBox) -> f64 {
    bbox.width() * bbox.height()
}

/// It stops at the antimeridian.
pub fn grown(bbox: &BBox, across: f64, up: f64) -> BBox {
    let (west, east) = ((bbox.west - across).max(-180.0), (bbox.east + across).min(180.0));
    BBox { west, south: bbox.south - up, east, north: bbox.north + up }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_lies_in_the_place_that_it_is_a_map_of() {
        let lie = |place: &str, edges: [f64; 4]| Footprint::new(place.parse().unwrap(), false).lie(&edges.into());
        let [bavaria, wurttemberg, munich] =
            [[8.9, 47.2, 13.9, 50.6], [7.5, 47.5, 10.5, 49.8], [11.36, 48.06, 11.72, 48.25]];
        assert!(matches!(lie("Bavaria", bavaria), Lie::Inside(_)));
        assert!(matches!(lie("Bavaria", munich), Lie::Inside(_)));
        assert!(matches!(lie("Munich", munich), Lie::Inside(_)));
        assert!(matches!(lie("Munich", [11.5, 48.1, 11.5, 48.1]), Lie::Inside(_)));
        assert!(matches!(lie("Munich", bavaria), Lie::Around(_)));
        assert_eq!(lie("Bavaria", wurttemberg), Lie::Touching);
        assert_eq!(lie("Bavaria", [9.04, 48.69, 9.32, 48.87]), Lie::Elsewhere);
        assert_eq!(lie("Bavaria", [f64::NAN; 4]), Lie::Unknown);
    }
}
