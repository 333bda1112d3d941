//! The ground that a recipe saves, and a scale at which the layer draws it.

use ogc::{BBox, Bounds, Drawing, Place};
use store::StoredLayer;

use crate::picture::SIZE;

/// The longer side of a saved picture, where the layer's scales allow it.
const SAVED_PIXELS: u32 = 2048;
/// The longest side for a chosen area: 64 requests to a WMS. More is a bulk download from a stranger's server.
const MOST_PIXELS: u32 = 8192;

pub struct Frame {
    /// In the drawing's system: one, or two that meet at the antimeridian, the western first.
    pub parts: Vec<Bounds>,
    /// The area, where it crosses the antimeridian and its parts must be joined.
    pub across: Option<BBox>,
    pub scale: f64,
    pub shortfall: Option<String>,
    centre: (f64, f64),
    /// The range of scales at which the layer is known to draw.
    finest: f64,
    coarsest: f64,
}

impl Frame {
    pub fn new(drawing: &Drawing<'_>, stored: &StoredLayer, chosen: Option<BBox>) -> Self {
        let (layer, extent) = (&stored.layer, drawing.extent());
        let area = chosen.and_then(|chosen| shared(&chosen, &extent)).unwrap_or(extent);
        let proven = stored.trial.as_ref().and_then(|trial| Some(trial.proof.as_ref()?.place));
        // A check that had to look closer than the description suggests has found a limit that is not declared.
        let first_look = Drawing::nearest_scale(layer, drawing.scale_to_hold(&extent, SIZE));
        let limit = proven.map(|place| place.scale).filter(|scale| *scale < first_look / 2.0);
        let coarsest = Drawing::nearest_scale(layer, f64::MAX).min(limit.unwrap_or(f64::MAX));
        let finest = Drawing::nearest_scale(layer, 0.0).min(coarsest);

        let wanted = drawing.scale_to_hold(&area, SAVED_PIXELS).max(finest).min(coarsest);
        let scale = drawing.level_near(wanted).map_or(wanted, |level| level.matrix.scale);
        let holds =
            |place: &Place| area.contains(&[place.centre.0, place.centre.1, place.centre.0, place.centre.1].into());
        let centre = proven.filter(holds).map_or_else(|| area.parts()[0].point_at(0.5, 0.5), |place| place.centre);
        let mut parts: Vec<Bounds> = area.parts().iter().filter_map(|part| drawing.crs.bounds_of(part)).collect();
        if !drawing.crs.is_cylindrical() {
            parts = parts.into_iter().reduce(union).into_iter().collect();
        }

        let most = if chosen.is_some() { MOST_PIXELS } else { 2 * SAVED_PIXELS };
        let mut shortfall = None;
        if drawing.scale_to_hold(&area, most) > scale {
            let side = if chosen.is_some() { MOST_PIXELS } else { SAVED_PIXELS };
            let window = drawing.window(Place { centre, scale }, side);
            let cut: Vec<Bounds> = parts.iter().filter_map(|part| intersection(*part, window?)).take(1).collect();
            parts = cut;
            shortfall = Some(format!(
                "the layer draws only close up, so the command saves {side} pixels a side at 1:{scale:.0}; \
                 choose a smaller area to say which"
            ));
        }
        Self { across: (parts.len() > 1).then_some(area), parts, scale, shortfall, centre, finest, coarsest }
    }

    /// About the same ground in a picture of `size` pixels.
    pub fn sample(&self, size: u32) -> Place {
        let scale = self.scale * f64::from(SAVED_PIXELS) / f64::from(size);
        Place { centre: self.centre, scale: scale.max(self.finest).min(self.coarsest) }
    }
}

/// The part of a chosen area that lies in the extent.
pub fn shared(chosen: &BBox, extent: &BBox) -> Option<BBox> {
    let with_extent =
        |part: BBox| extent.parts().into_iter().filter_map(move |own| intersection(part.into(), own.into()));
    let pieces: Vec<BBox> = chosen.parts().into_iter().flat_map(with_extent).map(BBox::from).collect();
    match pieces[..] {
        [western, eastern] if western.east == 180.0 && eastern.west == -180.0 => {
            Some(BBox { east: eastern.east, ..western })
        }
        [eastern, western] if western.east == 180.0 && eastern.west == -180.0 => {
            Some(BBox { east: eastern.east, ..western })
        }
        _ => pieces.into_iter().max_by(|a, b| a.width().total_cmp(&b.width())),
    }
}

pub fn intersection(a: Bounds, b: Bounds) -> Option<Bounds> {
    let both = [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])];
    (both[0] < both[2] && both[1] < both[3]).then_some(both)
}

fn union(a: Bounds, b: Bounds) -> Bounds {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_area_is_cut_to_the_layer_on_both_sides_of_the_antimeridian() {
        let cut = |chosen: [f64; 4], extent: [f64; 4]| shared(&chosen.into(), &extent.into()).map(<[f64; 4]>::from);
        let fiji = [177.0, -19.0, -178.0, -16.0];
        assert_eq!(cut([179.0, -30.0, -170.0, -17.0], fiji), Some([179.0, -19.0, -178.0, -17.0]));
        assert_eq!(cut(BBox::WORLD.into(), fiji), Some(fiji));
        assert_eq!(cut(fiji, BBox::WORLD.into()), Some(fiji));
        assert_eq!(cut([170.0, -30.0, 178.0, 0.0], fiji), Some([177.0, -19.0, 178.0, -16.0]));
        assert_eq!(cut([0.0, 0.0, 1.0, 1.0], fiji), None);
    }
}
