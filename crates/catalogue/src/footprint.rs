//! A box as a valid geometry of GeoJSON.

use ogc::BBox;
use serde_json::{Value, json};

/// A box without width or height is a point or a line, since a polygon must have an area. One across the antimeridian
/// is cut in two there.
pub fn footprint(bbox: BBox) -> Value {
    let mut parts = bbox.parts();
    // A box that only ends at the antimeridian has nothing beyond it.
    parts.retain(|part| part.width() > 0.0);
    let line = |b: &BBox| json!([[b.west, b.south], [b.east, b.north]]);
    let ring = |b: &BBox| {
        json!([[[b.west, b.south], [b.east, b.south], [b.east, b.north], [b.west, b.north], [b.west, b.south]]])
    };
    let (shape, coordinates) = match (!parts.is_empty(), bbox.height() > 0.0) {
        (true, true) => ("MultiPolygon", parts.iter().map(ring).collect()),
        (true, false) => ("MultiLineString", parts.iter().map(line).collect()),
        (false, true) => ("MultiLineString", json!([line(&BBox { east: bbox.west, ..bbox })])),
        (false, false) => ("Point", json!([bbox.west, bbox.south])),
    };
    json!({"type": shape, "coordinates": coordinates})
}
