//! Descriptions that a strict reader loses, whole or in part.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

use serde_json::{Value, json};

fn title_of(markup: &str) -> String {
    let text =
        format!("<WMS_Capabilities><Service><Title>{markup}</Title><Fees>none</Fees></Service></WMS_Capabilities>");
    ogc::read(text.as_bytes(), None).unwrap().title.unwrap()
}

fn box_in(system: Value, [xmin, ymin, xmax, ymax]: [f64; 4]) -> Option<[f64; 4]> {
    let extent = json!({"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax, "spatialReference": system});
    let text = json!({"currentVersion": 11, "fullExtent": extent}).to_string();
    let bbox = ogc::read(text.as_bytes(), None).unwrap().bbox?;
    Some(<[f64; 4]>::from(bbox).map(|edge| (edge * 100.0).round() / 100.0))
}

/// Esri's well-known text for a projection of NAD83.
fn wkt(projection: &str, parameters: &[(&str, f64)], unit: &str) -> String {
    let parameters: String =
        parameters.iter().map(|(name, value)| format!(r#"PARAMETER["{name}",{value}],"#)).collect();
    format!(
        r#"PROJCS["Local",GEOGCS["GCS_North_American_1983",DATUM["D_North_American_1983",SPHEROID["GRS_1980",6378137.0,
        298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["{projection}"],
        {parameters}UNIT[{unit}]]"#
    )
}

#[test]
fn markup_in_a_title_keeps_its_words_in_order() {
    for (markup, title) in [
        ("Heath <i>and</i> moor", "Heath and moor"),
        ("<b>Heath</b>\n<i>moor</i> &amp; fen", "Heath moor & fen"),
        ("<b>Heath</b> &amp; <b>m</b>oor", "Heath & moor"),
        ("CO<sub>2</sub> in <span><em>ä</em>ir</span>", "CO2 in äir"),
        ("Heath<br>moor<br/>fen", "Heath moor fen"),
        ("Depth &lt;i&gt; 5", "Depth <i> 5"),
    ] {
        assert_eq!(title_of(markup), title);
    }
    assert_eq!(title_of(&"<b>é</b>".repeat(5000)).len(), 2000);
}

#[test]
fn an_extent_in_an_esri_code_has_a_box() {
    let around_origin = [-1e5, -1e5, 1e5, 1e5];
    assert_eq!(box_in(json!({"wkid": 102_003}), around_origin), Some([-97.16, 36.6, -94.84, 38.39]));
    assert_eq!(box_in(json!({"wkid": 102_003, "latestWkid": 999_999}), around_origin).unwrap()[0], -97.16);
    assert_eq!(box_in(json!({"wkid": 104_199}), [1.0, 2.0, 3.0, 4.0]), Some([1.0, 2.0, 3.0, 4.0]));
    assert_eq!(box_in(json!({"wkid": 999_999}), around_origin), None);
}

#[test]
fn an_extent_in_well_known_text_has_the_box_of_the_same_code() {
    let parameters = [
        ("False_Easting", 2_000_000.002_616_666),
        ("False_Northing", 0.0),
        ("Central_Meridian", -79.0),
        ("Standard_Parallel_1", 34.333_333_333),
        ("Standard_Parallel_2", 36.166_666_667),
        ("Latitude_Of_Origin", 33.75),
    ];
    let text = wkt("Lambert_Conformal_Conic", &parameters, r#""Foot_US",0.3048006096012192"#);
    let bounds = [2.0e6, 7.0e5, 2.2e6, 8.0e5];
    let by_code = box_in(json!({"wkid": 2264}), bounds).unwrap();
    assert_eq!(box_in(json!({"wkt": text}), bounds), Some(by_code));
    let with_heights = format!(r#"{text},VERTCS["NAVD_1988",VDATUM["NAVD_1988"],UNIT["Meter",1.0]]"#);
    assert_eq!(box_in(json!({"wkt": with_heights}), bounds), Some(by_code));
    assert_eq!(box_in(json!({"wkt": "PROJCS[".repeat(1000)}), bounds), None);
}

#[test]
fn absurd_well_known_text_causes_no_panic() {
    let projections = ["Transverse_Mercator", "Albers", "Lambert_Conformal_Conic", "Mercator", "Krovak", "Polyconic"];
    let names = ["False_Easting", "Central_Meridian", "Standard_Parallel_1", "Latitude_Of_Origin", "Scale_Factor"];
    let values = [0.0, 1.0, -90.0, 90.0, 45.0, 1e300, -1e-300];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let parameters = names.map(|name| (name, random.choice(values).unwrap()));
        let unit = format!(r#""Own",{}"#, random.choice(values).unwrap());
        let text = wkt(random.choice(projections).unwrap(), &parameters, &unit);
        let bbox = box_in(json!({"wkt": text}), [-1e6, -1e6, 1e6, 1e6]);
        assert!(bbox.is_none_or(|edges| edges.iter().all(|edge| edge.abs() <= 180.0)), "{text}");
    }
}

#[test]
fn a_bare_nan_costs_only_the_value() {
    let text = r#"{"currentVersion": 10.9, "mapName": "Wells", "layers": [{"id": 0, "name": "NaN", "minScale": Infinity}],
        "fullExtent": {"xmin": NaN, "ymin": NaN, "xmax": NaN, "ymax": NaN, "spatialReference": {"wkid": 4326}}}"#;
    let service = ogc::read(text.as_bytes(), None).unwrap();
    assert_eq!((service.bbox, service.layers[0].label()), (None, "NaN"));
}
