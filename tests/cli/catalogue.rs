//! Validation, aliases, whole servers and exports.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

const BOX: [f64; 4] = [10.0, 50.0, 12.0, 51.0];

fn layers(deepsonde: &Deepsonde, flags: &[&str]) -> Vec<Value> {
    deepsonde.ok(&[&["export", "layers", "--format", "jsonl"], flags].concat()).objects()
}

#[test]
fn inspect_shows_nested_layers_with_what_they_inherit() {
    let deepsonde = Deepsonde::new();
    let group = layer("all", "Cover", BOX)
        .replace("</Layer>", "<Layer><Name>lc</Name><Title>Land cover 2010</Title></Layer></Layer>");
    deepsonde.write("wms.xml", capabilities("https://maps.example/wms", "Atlas", &group));
    let service = &deepsonde.json(&["inspect", "wms.xml"])[0];
    assert_eq!([&service["kind"], &service["version"], &service["title"]], ["wms", "1.3.0", "Atlas"]);
    let (root, leaf) = (&service["layers"][0], &service["layers"][2]);
    assert_eq!((root.get("name"), root.get("land_cover")), (Some(&Value::Null), Some(&Value::Null)));
    assert_eq!((&leaf["bbox"], &leaf["land_cover"]), (&json!(BOX), &json!("map")));
    assert_eq!(leaf["crs"], json!(["EPSG:4326", "EPSG:3857"]));
    assert!(deepsonde.ok(&["inspect", "wms.xml"]).stdout.contains("· · Land cover 2010"));
}

#[test]
fn what_is_no_service_is_refused_with_the_reason() {
    let deepsonde = Deepsonde::new();
    let whole = capabilities("https://maps.example/wms", "Atlas", &layer("a", "A", BOX));
    for (content, cause) in [
        ("<html><body>Hello</body></html>", "not a service description"),
        (
            "<ServiceExceptionReport><ServiceException>Disk on fire</ServiceException></ServiceExceptionReport>",
            "Disk on fire",
        ),
        (r#"{"error": {"code": 499, "message": "Token Required"}}"#, "needs a login"),
        (whole.split("<Title>A<").next().unwrap(), "incomplete"),
        ("", "empty"),
    ] {
        deepsonde.write("answer", content);
        deepsonde.fails(&["inspect", "answer"], 1, cause);
    }
    deepsonde.fails(&["inspect", "missing.xml"], 1, "cannot read the file");
}

#[test]
fn no_external_entity_is_loaded() {
    let (deepsonde, site) = (Deepsonde::new(), Site::new(|_| Reply::xml("leaked")));
    let secret = deepsonde.write("secret", "leaked");
    let doctype = format!(
        r#"<!DOCTYPE WMS_Capabilities SYSTEM "{0}" [<!ENTITY a SYSTEM "{0}"><!ENTITY b SYSTEM "file://{1}">]>"#,
        site.url("/dtd"),
        secret.display()
    );
    deepsonde.write("wms.xml", doctype + &capabilities("https://maps.example/wms", "Atlas &a; &b;", ""));
    let printed = deepsonde.ok(&["inspect", "wms.xml"]).stdout;
    assert!(printed.contains("Atlas") && !printed.contains("leaked") && site.requests().is_empty());
}

#[test]
fn a_saved_description_is_added_under_its_own_address_and_one_failure_stops_no_other() {
    let (deepsonde, site) = (Deepsonde::new(), Site::new(wms));
    let address = site.url("/ows?map=a&amp;token=SECRET&amp;SERVICE=WMS&amp;");
    deepsonde.write("wms.xml", capabilities(&address, "Atlas", &layer("a", "A", BOX)));
    deepsonde.write("nameless.xml", capabilities("", "Atlas", ""));
    deepsonde.fails(&["add", "nameless.xml", "wms.xml"], 1, "nameless.xml: it names no address");
    assert_eq!(deepsonde.service_urls(), [site.url("/ows?map=a")]);
    assert!(site.requests().is_empty());
    assert!(!deepsonde.ok(&["inspect", "wms.xml", "--json"]).stdout.contains("SECRET"));
}

#[test]
fn the_address_that_answered_is_kept_and_a_server_that_insists_gets_a_version() {
    let site = Site::new(|request| match request.parameter("version").is_empty() {
        true => exception("The parameter VERSION is missing"),
        false => Reply::xml(capabilities("http://intranet.example/wms", "Atlas", &layer("a", "A", BOX))),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/cgi?map=x&request=GetMap&service=WMS&BBOX=1,2,3,4")]);
    assert_eq!(deepsonde.service_urls(), [site.url("/cgi?map=x")]);
}

#[test]
fn mirrors_keep_their_records_and_name_each_other_whichever_is_found_first() {
    let site =
        Site::new(|request| Reply::xml(capabilities(&request.here(request.path()), "Atlas", &layer("a", "A", BOX))));
    let (short, long) = (site.url("/wms"), site.url("/mirror/wms"));
    for order in [[&short, &long], [&long, &short]] {
        let deepsonde = Deepsonde::new();
        deepsonde.ok(&["add", order[0], order[1]]);
        let services = deepsonde.json(&["services"]);
        assert_eq!(texts(&services, "url"), [long.clone(), short.clone()]);
        assert_eq!((&services[0]["aliases"], &services[1]["aliases"]), (&json!([short]), &json!([long])));
        assert_eq!(services[0]["group"], services[1]["group"]);
    }
}

#[test]
fn a_service_behind_a_login_is_recorded_as_that() {
    let (deepsonde, site) = (Deepsonde::new(), Site::new(|_| Reply::empty(401)));
    deepsonde.fails(&["crawl", &site.url("/x?SERVICE=WMS&REQUEST=GetCapabilities")], 1, "401");
    assert_eq!(texts(&deepsonde.json(&["services", "--failed"]), "state"), ["needs_login"]);
}

#[test]
fn a_geoserver_workspace_leads_to_its_whole_server_and_an_unknown_product_to_no_guess() {
    let site = Site::new(|request| match request.path() {
        "/geoserver/water/wms" | "/geoserver/wms" | "/own/wms" => wms(request),
        "/geoserver/wfs" => Reply::xml(
            r#"<WFS_Capabilities version="2.0.0"><FeatureTypeList><FeatureType><Name>water:roads</Name></FeatureType>
            </FeatureTypeList></WFS_Capabilities>"#,
        ),
        _ => Reply::empty(404),
    });
    let ask = |path| site.url(&format!("{path}?SERVICE=WMS&REQUEST=GetCapabilities"));
    Deepsonde::new().ok(&["crawl", &ask("/own/wms")]);
    assert_eq!(site.requests().len() - site.hits("/robots.txt"), 1);

    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &ask("/geoserver/water/wms")]);
    let expected = ["/geoserver/water/wms", "/geoserver/wfs", "/geoserver/wms"].map(|path| site.url(path));
    assert_eq!(deepsonde.service_urls(), expected);
    assert!(deepsonde.json(&["services", "--failed"]).is_empty());
}

#[test]
fn an_arcgis_service_leads_to_its_folder_tree_with_the_wms_that_it_offers() {
    let site = Site::new(|request| {
        let map = |name: &str, extensions: &str| {
            let layers = json!([{"id": 0, "name": name}]);
            json!({"currentVersion": 11.1, "mapName": name, "layers": layers, "supportedExtensions": extensions})
        };
        let folder = |folders: &[&str], name: &str| json!({"currentVersion": 11.1, "folders": folders, "services": [{"name": name, "type": "MapServer"}]});
        Reply::json(&match request.path().trim_start_matches("/gis/rest/services") {
            "" => folder(&["Nature", "Staff"], "Roads"),
            "/Nature" => folder(&[], "Nature/Parks"),
            "/Staff" => json!({"error": {"code": 499, "message": "Token Required"}}),
            "/Roads/MapServer" => map("Roads", ""),
            "/Nature/Parks/MapServer" => map("Parks", "KmlServer, WMSServer"),
            "/gis/services/Nature/Parks/MapServer/WMSServer" => return wms(request),
            _ => return Reply::empty(404),
        })
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/gis/rest/services/Roads/MapServer/0")]);
    let expected = [
        "rest/services/Nature/Parks/MapServer",
        "rest/services/Roads/MapServer",
        "services/Nature/Parks/MapServer/WMSServer",
    ];
    assert_eq!(deepsonde.service_urls(), expected.map(|path| site.url(&format!("/gis/{path}"))));
    assert_eq!(texts(&deepsonde.json(&["services", "--failed"]), "state"), ["needs_login"]);
}

#[test]
fn the_sample_layers_of_servers_are_left_out_unless_asked_for() {
    let deepsonde = Deepsonde::new();
    let listed = layer("topp:states", "USA Population", BOX) + &layer("own:states", "Federal states", BOX);
    deepsonde.write("wms.xml", capabilities("https://maps.example/wms", "Atlas", &listed));
    deepsonde.ok(&["add", "wms.xml"]);
    assert_eq!(texts(&layers(&deepsonde, &[]), "name"), ["own:states"]);
    assert_eq!(layers(&deepsonde, &["--samples"]).len(), 2);
}

#[test]
fn exports_keep_fetched_text_as_text() {
    let deepsonde = Deepsonde::new();
    let pacific = layer("@sum", "=1+1, \"x\"\u{9b}2J", [170.0, -20.0, -170.0, -10.0]);
    deepsonde.write("wms.xml", capabilities("https://maps.example/wms?map=a&amp;b=c", "A/B &lt;\"&gt;", &pacific));
    deepsonde.ok(&["add", "wms.xml"]);
    assert!(!deepsonde.ok(&["inspect", "wms.xml"]).stdout.contains('\u{9b}'));

    deepsonde.ok(&["export", "layers", "--output", "layers.csv"]);
    let mut reader = csv::Reader::from_path(deepsonde.path("layers.csv")).unwrap();
    let row: std::collections::HashMap<String, String> = reader.deserialize().next().unwrap().unwrap();
    assert_eq!([&row["name"], &row["west"], &row["south"]], ["'@sum", "170.0", "-20.0"]);
    assert!(row["title"].starts_with("'=1+1, \"x\""));

    deepsonde.ok(&["export", "layers", "-o", "layers.geojson"]);
    let collection: Value = serde_json::from_slice(&std::fs::read(deepsonde.path("layers.geojson")).unwrap()).unwrap();
    assert_eq!(collection["features"][0]["geometry"]["coordinates"].as_array().unwrap().len(), 2);

    let connections = deepsonde.ok(&["export", "--format", "qgis"]).stdout;
    let expected = r#"<wms name="A-B &lt;&quot;&gt; (maps.example)" url="https://maps.example/wms?map=a&amp;b=c""#;
    assert!(connections.contains("<qgsWMSConnections") && connections.contains(expected), "{connections}");
    deepsonde.fails(&["export", "-o", "nowhere/services.csv"], 1, "there is no folder nowhere");
}

#[test]
fn an_export_names_its_fields_as_the_listings_do_in_every_format() {
    let deepsonde = crate::search::sample();
    let fields = |object: &Value| BTreeSet::from_iter(object.as_object().unwrap().keys().cloned());
    let listings =
        [("services", "services", &[][..]), ("layers", "search", &["score", "by_meaning", "folded", "folded_count"])];
    for (subject, command, only_listed) in listings {
        let export = |format| deepsonde.ok(&["export", subject, "--format", format]);
        let mut expected = fields(&deepsonde.json(&[command])[0]);
        expected.retain(|name| !only_listed.contains(&name.as_str()));
        assert_eq!(fields(&export("jsonl").objects()[0]), expected);
        let feature = &serde_json::from_str::<Value>(&export("geojson").stdout).unwrap()["features"][0];
        assert_eq!((&feature["type"], &fields(&feature["properties"])), (&json!("Feature"), &expected));
        let heading = export("csv").stdout.lines().next().unwrap().replace("west,south,east,north", "bbox");
        assert_eq!(BTreeSet::from_iter(heading.trim_start_matches('\u{feff}').split(',').map(String::from)), expected);
    }
}

#[test]
fn an_export_says_what_it_cannot_write() {
    let deepsonde = crate::search::sample();
    deepsonde.fails(&["export", "-o", "services.gpkg"], 2, "no format ends in .gpkg");
    deepsonde.ok(&["export", "-o", "services.txt", "--format", "csv"]);
    let said = deepsonde.ok(&["export", "layers", "--format", "qgis", "--kind", "wfs,wms"]).stderr;
    assert!(said.contains("Wrote 0 connections") && said.contains("Left out 2 services"), "{said}");
    assert_eq!(deepsonde.json(&["services", "--kind", "wfs", "--kind", "wms"]).len(), 2);
    assert!(deepsonde.ok(&["services", "--kind", "wfs"]).stderr.contains("No services of this kind"));
}

#[test]
fn the_years_of_an_arcgis_series_stay_apart() {
    let site = Site::new(|_| {
        let extent = json!({"xmin": 1, "ymin": 1, "xmax": 2, "ymax": 2, "spatialReference": {"wkid": 4326}});
        Reply::json(
            &json!({"currentVersion": 11, "mapName": "Layers", "layers": [{"id": 0, "name": "Image"}], "fullExtent": extent}),
        )
    });
    let deepsonde = Deepsonde::new();
    for path in ["/rest/services/Ortho2019", "/rest/services/Ortho2023", "/mirror/rest/services/Ortho2023"] {
        deepsonde.ok(&["add", &site.url(&format!("{path}/MapServer"))]);
    }
    assert_eq!(BTreeSet::from_iter(texts(&deepsonde.json(&["services"]), "group")).len(), 2);
}

#[test]
fn a_service_that_asks_for_a_long_pause_gets_it() {
    let site = Site::new(|_| Reply::empty(503).header("Retry-After", "7200"));
    Deepsonde::new().fails(&["crawl", &site.url("/x?SERVICE=WMS&REQUEST=GetCapabilities")], 1, "asks to wait 7200 s");
    assert_eq!(site.hits("/x"), 1);
}
