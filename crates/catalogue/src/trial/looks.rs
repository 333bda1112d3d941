//! Where to look for a layer's data.

use ogc::{BBox, Drawing, Place};
use store::StoredLayer;

use crate::picture::SIZE;

/// Shares of the extent's size at its centre, two levels of tiles apart, for limits that are not declared.
const CLOSER: [f64; 2] = [1.0 / 8.0, 1.0 / 32.0];
const CLOSEST: f64 = 1.0 / 128.0;
/// Shares across and up, for data that leave the centre empty.
const QUARTERS: [(f64, f64); 4] = [(0.3, 0.7), (0.7, 0.3), (0.3, 0.3), (0.7, 0.7)];
/// Parcels and buildings draw at this scale, however large their country.
const STREET_SCALE: f64 = 4000.0;
/// For a cache that has only its first levels.
const FROM_AFAR: f64 = 8.0;

/// The likeliest first. `neighbours` hint where the data of an overstated extent lie, and at which scale a group draws.
pub fn looks(drawing: &Drawing<'_>, stored: &StoredLayer, neighbours: &[StoredLayer]) -> Vec<Place> {
    let extent = drawing.extent();
    let centre = extent.point_at(0.5, 0.5);
    let holding = |area: &BBox, layer| Place {
        centre: area.point_at(0.5, 0.5),
        scale: Drawing::nearest_scale(layer, drawing.scale_to_hold(area, SIZE)),
    };
    let own = &stored.layer;
    let member = neighbours.iter().map(|other| &other.layer).find(|other| other.parent == Some(stored.position));
    let is_smaller = |bbox: &BBox| extent.contains(bbox) && bbox.width() < extent.width() / 4.0;
    let smaller = neighbours.iter().filter_map(|other| other.layer.bbox).find(is_smaller);

    let mut places: Vec<Place> = extent.parts().iter().map(|part| holding(part, own)).collect();
    places.extend(member.map(|member| holding(&member.bbox.unwrap_or(extent), member)));
    places.extend(own.projected_bbox.iter().chain(&smaller).map(|area| holding(area, own)));
    places.extend(CLOSER.map(|share| drawing.place(centre, share, SIZE)));
    places.extend(QUARTERS.map(|(across, up)| drawing.place(extent.point_at(across, up), 0.25, SIZE)));
    places.push(drawing.place(centre, CLOSEST, SIZE));
    places.push(Place { centre, scale: Drawing::nearest_scale(own, STREET_SCALE) });
    // A declared range of scales can be wrong too.
    let whole = drawing.scale_to_hold(&extent, SIZE);
    places.push(Place { centre, scale: if drawing.tile_matrix_set().is_some() { whole * FROM_AFAR } else { whole } });
    places
}

/// A place at the same scale that lies well clear of the layer; `None` where the world has no room for one.
pub fn outside(drawing: &Drawing<'_>, place: Place) -> Option<Place> {
    // A picture's width, and that of a tile at a coarser level, in degrees at the equator.
    let reach = 2.0 * place.scale * f64::from(SIZE) * ogc::PIXEL_METRES / ogc::METRES_PER_DEGREE;
    let (extent, (longitude, latitude)) = (drawing.extent(), place.centre);
    let around = [
        (extent.east + reach, latitude),
        (extent.west - reach, latitude),
        (longitude, extent.south - reach),
        (longitude, extent.north + reach),
    ];
    let is_free = |&(x, y): &(f64, f64)| x.abs() < 180.0 && y.abs() < 85.0 && !extent.contains(&[x, y, x, y].into());
    around.into_iter().find(is_free).map(|centre| Place { centre, ..place })
}
