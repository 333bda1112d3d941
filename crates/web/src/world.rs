//! Natural Earth's countries, as the base map and as outlines for the small maps that pages draw themselves.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Value, json};

/// Longitude and latitude.
pub type Point = (f64, f64);
type Ring = Vec<Point>;

const DETAILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/node_modules/world-atlas/countries-50m.json"));
const COARSE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/node_modules/world-atlas/countries-110m.json"));

#[derive(Default, Deserialize)]
struct Topology {
    transform: Transform,
    /// Steps on a grid, each from the point before.
    arcs: Vec<Vec<Point>>,
    objects: Value,
}

#[derive(Default, Deserialize)]
struct Transform {
    scale: Point,
    translate: Point,
}

struct Country {
    name: String,
    polygons: Vec<Vec<Ring>>,
}

impl Topology {
    /// A negative number is an arc walked backwards.
    fn arc(&self, number: i64) -> Ring {
        let Transform { scale, translate } = self.transform;
        let steps = self.arcs.get(number.max(!number) as usize).into_iter().flatten();
        let place = |at: &mut Point, step: &Point| {
            *at = (at.0 + step.0 * scale.0, at.1 + step.1 * scale.1);
            Some(*at)
        };
        let points: Ring = steps.scan(translate, place).collect();
        if number < 0 { points.into_iter().rev().collect() } else { points }
    }

    /// The source is drawn on a globe. On a flat map a ring must run on past 180°, and one around the pole must close.
    fn ring(&self, arcs: &[i64]) -> Ring {
        let mut ring: Ring = arcs.iter().flat_map(|number| self.arc(*number)).collect();
        for at in 1..ring.len() {
            ring[at].0 -= ((ring[at].0 - ring[at - 1].0) / 360.0).round() * 360.0;
        }
        if let (Some(&first), Some(&last)) = (ring.first(), ring.last())
            && (first.0 - last.0).abs() > 180.0
        {
            ring.extend([(last.0, -90.0), (first.0, -90.0), first]);
        }
        ring
    }

    fn country(&self, geometry: &Value) -> Option<Country> {
        let arcs = if geometry["type"] == "Polygon" { json!([geometry["arcs"]]) } else { geometry["arcs"].clone() };
        let mut polygons = Vec::new();
        for rings in serde_json::from_value::<Vec<Vec<Vec<i64>>>>(arcs).ok()? {
            let mut polygon: Vec<Ring> = rings.iter().map(|arcs| self.ring(arcs)).collect();
            // Antarctica comes as a speck at the pole, with its coast as a hole.
            polygon.retain(|ring| ring.iter().any(|point| point.1 > -89.9));
            if let Some(beyond) = polygon.iter().flatten().find(|point| point.0.abs() > 180.01) {
                let shift = |ring: &Ring| ring.iter().map(|(x, y)| (x - 360.0_f64.copysign(beyond.0), *y)).collect();
                polygons.push(polygon.iter().map(shift).collect());
            }
            polygons.push(polygon);
        }
        Some(Country { name: geometry["properties"]["name"].as_str()?.into(), polygons })
    }
}

fn countries(source: &[u8]) -> Vec<Country> {
    let topology: Topology = serde_json::from_slice(source).unwrap_or_default();
    let geometries = topology.objects["countries"]["geometries"].as_array().into_iter().flatten();
    geometries.filter_map(|geometry| topology.country(geometry)).collect()
}

/// GeoJSON, to a hundredth of a degree.
pub fn base_map() -> String {
    let feature = |mut country: Country| {
        for (x, y) in country.polygons.iter_mut().flatten().flatten() {
            (*x, *y) = ((*x * 100.0).round() / 100.0, (*y * 100.0).round() / 100.0);
        }
        country.polygons.iter_mut().flatten().for_each(Vec::dedup);
        let geometry = json!({"type": "MultiPolygon", "coordinates": country.polygons});
        json!({"type": "Feature", "properties": {"name": country.name}, "geometry": geometry})
    };
    json!({"type": "FeatureCollection", "features": countries(DETAILED).into_iter().map(feature).collect::<Value>()})
        .to_string()
}

/// The countries as the data of an SVG path.
pub fn outlines(project: impl Fn(Point) -> Point) -> String {
    let rings = countries(COARSE).into_iter().flat_map(|country| country.polygons).flatten();
    rings.map(|ring| path(ring.into_iter().map(&project))).collect()
}

/// One closed shape as the data of an SVG path.
pub fn path(points: impl IntoIterator<Item = Point>) -> String {
    let mut data = String::from("M");
    for (x, y) in points {
        let _ = write!(data, "{x:.1},{:.1} ", -y);
    }
    data + "z"
}

/// An image with a unit for each degree. Its land is translucent, so that it suits a light page and a dark one.
pub fn image() -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-180 -90 360 180" preserveAspectRatio="none">
<path d="{}" fill="#6f9198" fill-opacity=".42" stroke="#fff" stroke-opacity=".7" stroke-width=".16"/></svg>"##,
        outlines(|point| point)
    )
}
