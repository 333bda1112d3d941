//! Points as people type them, and as spreadsheets and GIS save them.

use ogc::Crs;
use serde::Serialize;
use serde_json::Value;

/// At a request a second, more than a day.
const MAX_POINTS: usize = 100_000;
const MAX_NAME_CHARACTERS: usize = 100;
const LONGITUDE: &str = "longitude|lon|long|lng|x";
const LATITUDE: &str = "latitude|lat|y";
const NAME: &str = "point|id|name|plot|plotid|site|label|fid";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// Its name in the file, else its number.
    pub point: String,
    pub lon: f64,
    pub lat: f64,
}

/// From GeoJSON, from a table with a header, or from lines of `longitude,latitude`.
pub fn read_points(text: &str) -> Result<Vec<Point>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut points = match tables::is_json(text).map_err(|error| error.to_string())? {
        true => from_geojson(text)?,
        false => from_table(text)?,
    };
    if points.is_empty() {
        return Err("there is no point; give longitude and latitude in degrees, such as -47.9,-15.8".into());
    }
    if points.len() > MAX_POINTS {
        return Err(format!("there are more than {MAX_POINTS} points; compare a part of them"));
    }
    for (number, point) in (1..).zip(&mut points) {
        let name = point.point.trim();
        point.point = if name.is_empty() { format!("{number}") } else { format!("{name:.MAX_NAME_CHARACTERS$}") };
    }
    Ok(points)
}

fn on_the_globe(name: &str, (lon, lat): (f64, f64)) -> Result<Point, String> {
    match (lon.abs() <= 180.0, lat.abs() <= 90.0) {
        (true, true) => Ok(Point { point: name.into(), lon, lat }),
        (true, false) if lat.abs() <= 180.0 => Err(format!("{lat} is no latitude; give the longitude first")),
        _ => Err(format!("{lon}, {lat} is not on the globe; give longitude and latitude in degrees of WGS 84")),
    }
}

fn from_table(text: &str) -> Result<Vec<Point>, String> {
    let Some(header) = tables::sniff(text, &[LONGITUDE, LATITUDE]).header else {
        let lines = (1..).zip(text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()));
        let point = |(number, line)| typed(line).map_err(|why| format!("point {number}: {why}"));
        return lines.filter(|(_, line)| !line.starts_with('#')).map(point).collect();
    };
    let name = tables::place_of(NAME, &header.cells).map(|_| NAME);
    let rows = tables::columns(text, [LONGITUDE, LATITUDE, name.unwrap_or(LATITUDE)]);
    let point = |(line, [lon, lat, label]): (u64, [String; 3])| {
        let place = degrees(&lon).and_then(|lon| Ok((lon, degrees(&lat)?)));
        let point = place.and_then(|place| on_the_globe(if name.is_some() { &label } else { "" }, place));
        point.map_err(|why| format!("line {line}: {why}"))
    };
    rows.map_err(|error| format!("{error:#}"))?.into_iter().map(point).collect()
}

/// Two numbers. Where a semicolon or a tab parts them, they may have decimal commas.
fn typed(line: &str) -> Result<Point, String> {
    let separators: &[char] = if line.contains([';', '\t']) { &[';', '\t'] } else { &[',', ' '] };
    let cells: Vec<&str> = line.split(separators).filter(|cell| !cell.trim().is_empty()).collect();
    match cells.as_slice() {
        [lon, lat] => on_the_globe("", (degrees(lon)?, degrees(lat)?)),
        _ => Err(format!("{line:.60?} is not longitude,latitude; a table needs a header with the columns lon and lat")),
    }
}

/// Degrees have no thousands, so a comma is the decimal mark.
fn degrees(cell: &str) -> Result<f64, String> {
    let number = cell.trim().trim_end_matches('°').replace(',', ".").replace('−', "-");
    let refusal = || format!("\"{cell:.40}\" is no number; give decimal degrees, such as -47.9");
    number.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(refusal)
}

fn from_geojson(text: &str) -> Result<Vec<Point>, String> {
    let json: Value = serde_json::from_str(text).map_err(|error| format!("it is not valid GeoJSON ({error})"))?;
    // QGIS saves GeoJSON in the layer's own system, and names it.
    let unknown = |name| format!("its system {name:.60} is not known; save it in WGS 84");
    let system = json["crs"]["properties"]["name"].as_str().map(|name| Crs::named(name).ok_or_else(|| unknown(name)));
    let system = system.transpose()?;
    let mut points = Vec::new();
    for (number, feature) in (1..).zip(json["features"].as_array().map_or(std::slice::from_ref(&json), Vec::as_slice)) {
        let geometry = feature.get("geometry").unwrap_or(feature);
        let positions = match (geometry["type"].as_str(), &geometry["coordinates"]) {
            (Some("Point"), position) => std::slice::from_ref(position),
            (Some("MultiPoint"), Value::Array(positions)) => positions,
            _ => return Err(format!("feature {number} is no point; save points, such as the centroids of areas")),
        };
        let name = name_of(feature);
        for position in positions {
            let place = position[0].as_f64().zip(position[1].as_f64());
            let place = place.and_then(|place| system.as_ref().map_or(Some(place), |system| system.unproject(place)));
            let point = place.ok_or_else(|| "it has no two coordinates".into()).and_then(|it| on_the_globe(&name, it));
            points.push(point.map_err(|why| format!("feature {number}: {why}"))?);
        }
    }
    Ok(points)
}

fn name_of(feature: &Value) -> String {
    let properties = feature["properties"].as_object();
    let named = |wanted| properties?.iter().find(|(name, value)| name.eq_ignore_ascii_case(wanted) && !value.is_null());
    let name = crate::cell_text(NAME.split('|').find_map(named).map_or(&feature["id"], |(_, value)| value));
    name.chars().take(MAX_NAME_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_gives_the_same_point() {
        let forms = [
            "-47.5,-15.25",
            " -47.5 -15.25\r\n",
            "-47,5;-15,25",
            "Latitude;Longitude\n-15,25;-47,5\n",
            "My plots\n\nX,Y,cover\n\"-47,5\",−15.25,forest\n",
            r#"{"type": "Point", "coordinates": [-47.5, -15.25, 900]}"#,
            r#"{"features": [{"geometry": {"type": "MultiPoint", "coordinates": [[-47.5, -15.25]]}}]}"#,
        ];
        for form in forms {
            assert_eq!(read_points(form).unwrap(), [Point { point: "1".into(), lon: -47.5, lat: -15.25 }], "{form}");
        }
    }

    #[test]
    fn any_text_gives_points_on_the_globe_or_a_reason() {
        let pieces = ["lon", "lat", "id", ",", ";", "\n", "\"", "1", "-9e9", ".", "NaN", "é", " ", "{", "95", "\t"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let is_sound = |point: &Point| point.lon.abs() <= 180.0 && point.lat.abs() <= 90.0;
            assert!(read_points(&text).map_or_else(|why| !why.is_empty(), |it| it.iter().all(is_sound)), "{text:?}");
        }
    }
}
