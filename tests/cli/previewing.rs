//! What previews, results and exports say is true: of times, legends, feature info, extents and layers that went.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::ToSpan;
use serde_json::{Value, json};

use crate::portal::{GERMAN_TILE, GERMANY, GREEN, Portal, assert_says, layer_with, service};
use crate::support::*;

const INFO: &str = "info?lon=11&lat=50.5&span=1";

fn series(values: &str) -> Site {
    service(layer_with("Radar", &format!(r#"<Dimension name="time">{values}</Dimension>"#)), |_| picture(GREEN))
}

/// The `time` that the service gets for this request to the portal.
fn time_sent(portal: &Portal, site: &Site, path: &str) -> String {
    assert_eq!(portal.ask(path, "*/*").status(), 200, "{path}");
    site.requests().last().unwrap().parameter("time")
}

#[test]
fn a_result_names_its_service_s_size_box_and_requests_and_the_search_its_time() {
    let layers = layer("de", "Forest", GERMANY) + &layer("fr", "Roads", [2.0, 45.0, 3.0, 46.0]);
    let portal = Portal::of(&service(layers, |_| picture(GREEN)), "");
    let time = regex::Regex::new(r">in \d+\.\d{3} s<").unwrap();
    for path in ["/?q=forest", "/?q=forest&group=service"] {
        let page = portal.text(path, 200).replace('\u{a0}', " ");
        assert_says(&page, &["Service of 2 layers, 2° E to 12° E, 45° N to 51° N", "REQUEST=GetCapabilities"]);
        assert_says(&page, &["REQUEST=GetMap&amp;LAYERS=de"]);
        assert!(time.is_match(&page));
    }
}

#[test]
fn every_step_of_a_long_series_can_be_drawn_and_no_other() {
    let site = series("1995-01-01/2013-12-31/PT5M");
    let portal = Portal::of(&site, "");
    let id = portal.layer("radar");
    let tile = format!("/preview/{id}/{GERMAN_TILE}?time=");
    assert_eq!(time_sent(&portal, &site, &format!("{tile}1999-05-03 23:45")), "1999-05-03T23:45:00Z");
    portal.api.refuses(&format!("{tile}1999-05-03T23:47"), 400, "1999-05-03T23:45:00Z and 1999-05-03T23:50:00Z");
    portal.api.refuses(&format!("{tile}2014"), 400, "run from 1995-01-01T00:00:00Z to 2013-12-31T00:00:00Z");
    assert_says(&portal.text(&format!("/layers/{id}?time=2000-02-29T12:05"), 200), &["TIME=2000-02-29T12:05:00Z"]);
}

#[test]
fn a_day_in_the_middle_of_a_long_list_is_that_day() {
    let days = jiff::civil::date(2005, 1, 1).series(1.day()).take(4000).filter(|day| day.day() != 13);
    let site = series(&days.map(|day| format!("{day}T12:00:00.000Z")).collect::<Vec<_>>().join(","));
    let portal = Portal::of(&site, "");
    let id = portal.layer("radar");
    assert_says(
        &portal.text(&format!("/preview?layer={id}@2010-06-01"), 200),
        &[r#"value="2010-06-01T12:00:00.000Z""#],
    );
    let tile = format!("/preview/{id}/{GERMAN_TILE}?time=");
    assert_eq!(time_sent(&portal, &site, &format!("{tile}2010-06-01")), "2010-06-01T12:00:00.000Z");
    portal.api.refuses(&format!("{tile}2010-06-13"), 400, "no such time step");
}

#[test]
fn arcgis_is_asked_for_the_whole_year_or_day_that_is_chosen() {
    let site = Site::new(|request| {
        let mut description = json!({
            "currentVersion": 11.1, "timeInfo": {"timeExtent": [946_684_800_000_i64, 1_577_836_800_000_i64]},
            "fullExtent": {"xmin": 10, "ymin": 50, "xmax": 12, "ymax": 51, "spatialReference": {"wkid": 4326}},
        });
        match request.path().rsplit('/').next().unwrap() {
            "MapServer" => description["layers"] = json!([{"id": 0, "name": "Storms"}]),
            "ImageServer" => description["name"] = json!("Snow"),
            "identify" => description = json!({"results": []}),
            _ => return picture(GREEN),
        }
        Reply::json(&description)
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/rest/services/A/MapServer"), &site.url("/rest/services/B/ImageServer")]);
    let portal = Portal::start(deepsonde, &["serve"]);
    let (storms, snow, year) = (portal.layer("storms"), portal.layer("snow"), "1262304000000,1293839999999");
    assert_says(&portal.text(&format!("/preview?layer={snow}"), 200), &["All times", "from 2000-01-01 to 2020-01-01"]);
    assert_eq!(time_sent(&portal, &site, &format!("/preview/{storms}/{GERMAN_TILE}")), "");
    assert_eq!(time_sent(&portal, &site, &format!("/preview/{snow}/{GERMAN_TILE}?time=2010")), year);
    assert_eq!(time_sent(&portal, &site, &format!("/preview/{storms}/{INFO}&time=2010")), year);
    assert_says(&portal.text(&format!("/layers/{storms}?time=2010"), 200), &[&format!("TimeRange&gt;{year}")]);
    portal.api.refuses(&format!("/preview/{storms}/{GERMAN_TILE}?time=2021"), 400, "no such time step");
}

#[test]
fn the_demo_has_a_layer_with_time_and_its_arcgis_layer_answers_clicks() {
    let portal = Portal::start(Deepsonde::on_sqlite(), &["demo"]);
    let tile = |year| portal.tile(&format!("/preview/{}/tiles/6/22/34?time={year}", portal.layer("annual")));
    assert!(tile(2000) != tile(2024));
    let kenya = portal.layer("Kenya+highlands&kind=arcgis");
    let said = portal.api.json(&format!("/preview/{kenya}/info?lon=37&lat=0.5&span=1"));
    assert!(said[0].as_str().unwrap().starts_with("Class = "), "{said}");
    assert_eq!(portal.api.json(&format!("/preview/{kenya}/legend")).as_array().unwrap().len(), 6);
}

#[test]
fn feature_info_keeps_features_apart_and_takes_no_notice_for_a_value() {
    let is_closed = Arc::new(AtomicBool::new(false));
    let closed = is_closed.clone();
    let site = service(layer_with("Forest", ""), move |request| match request.parameter("request").as_str() {
        _ if closed.load(Ordering::SeqCst) => {
            Reply::html("<html><body><p>Przerwa techniczna do 18:00</p></body></html>")
        }
        "GetFeatureInfo" => {
            Reply::html("<html><table><tr><th>id<th>tree</tr><tr><td>1<td>Oak</tr><tr><td>2<td>Ash</tr></table>")
        }
        _ => picture(GREEN),
    });
    let portal = Portal::of(&site, "");
    let info = format!("/preview/{}/{INFO}", portal.layer("forest"));
    assert_eq!(portal.api.json(&info), json!(["id = 1", "tree = Oak", "", "id = 2", "tree = Ash"]));
    is_closed.store(true, Ordering::SeqCst);
    portal.api.refuses(&info, 502, "a notice in place of values");
}

#[test]
fn a_browser_waits_for_a_slow_server_without_a_connection_and_the_server_is_asked_once() {
    let is_stuck = Arc::new(AtomicBool::new(false));
    let stuck = is_stuck.clone();
    let site = service(layer("de", "Forest", GERMANY), move |_| {
        wait_until("the server may answer", || !stuck.load(Ordering::SeqCst));
        picture(GREEN)
    });
    let portal = Portal::of(&site, "");
    let tile = format!("{}/preview/{}/{GERMAN_TILE}", portal.api.origin, portal.layer("forest"));
    let status = || portal.api.agent.get(&tile).header("prefer", "respond-async").call().unwrap().status();
    let before = site.hits("/wms");
    is_stuck.store(true, Ordering::SeqCst);
    assert_eq!([status(), status()], [202, 202]);
    is_stuck.store(false, Ordering::SeqCst);
    wait_until("the tile has come", || status() == 200);
    assert_eq!(site.hits("/wms"), before + 1);
}

#[test]
fn a_layer_that_its_service_has_dropped_no_longer_draws() {
    let is_dropped = Arc::new(AtomicBool::new(false));
    let dropped = is_dropped.clone();
    let site = Site::new(move |request| {
        let forest = if dropped.load(Ordering::SeqCst) { String::new() } else { layer("de", "Forest", GERMANY) };
        match request.parameter("request").as_str() {
            "GetMap" => picture(GREEN),
            _ => Reply::xml(capabilities(&request.here("/wms"), "Atlas", &(forest + &layer("r", "Roads", GERMANY)))),
        }
    });
    let portal = Portal::of(&site, "");
    let id = portal.layer("forest");
    assert_says(&portal.text(&format!("/layers/{id}"), 200), &[">Draws<"]);
    is_dropped.store(true, Ordering::SeqCst);
    portal.store.ok(&["check", &site.url("/wms")]);
    let page = portal.text(&format!("/layers/{id}"), 200);
    assert!(page.contains(">No longer listed<") && !page.contains(">Draws<"), "{page}");
    assert_eq!(portal.api.json(&format!("/api/layers/{id}"))["state"], "gone");
}

#[test]
fn extents_without_an_area_are_valid_geojson() {
    let boxes = [[7.0, 51.0, 7.0, 51.0], [7.0, 50.0, 7.0, 51.0], [180.0, 1.0, -170.0, 2.0]];
    let layers = ["Well", "Transect", "Reef"].iter().zip(boxes).map(|(name, bbox)| layer(name, name, bbox));
    let portal = Portal::of(&service(layers.collect(), |_| picture(GREEN)), "");
    let geometry = |path: &str| -> Value { portal.api.json(path)["features"][0]["geometry"].take() };
    assert_eq!(geometry("/export?format=geojson&q=well"), json!({"type": "Point", "coordinates": [7.0, 51.0]}));
    assert_eq!(geometry("/export?format=geojson&q=transect")["coordinates"], json!([[[7.0, 50.0], [7.0, 51.0]]]));
    assert_eq!(geometry("/export?format=geojson&q=reef")["coordinates"].as_array().unwrap().len(), 1);
    let ring = &geometry("/records/collections/layers/items?q=well")["coordinates"][0];
    assert!(ring[0][0] != ring[2][0] && ring[0][1] != ring[2][1], "{ring}");
}

#[test]
fn each_type_of_qgis_connection_among_the_results_has_its_file() {
    let (maps, arcgis) = (Site::new(wms), Site::new(|_| arcgis_map("Roads")));
    let file = Site::new(|_| {
        Reply::json(&json!({"type": "FeatureCollection", "name": "Roads", "features": [
        {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [1, 1]}}]}))
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &maps.url("/wms"), &arcgis.url("/rest/services/A/MapServer"), &file.url("/roads.geojson")]);
    let portal = Portal::start(deepsonde, &["serve"]);
    let files = ["format=qgis&amp;q=roads&amp;kind=wms", "format=qgis&amp;q=roads&amp;kind=arcgis"];
    assert_says(&portal.text("/?q=roads", 200), &[files[0], files[1], "No QGIS connections for GeoJSON"]);
    assert_says(&portal.text("/export?format=qgis&q=roads&kind=arcgis", 200), &["<arcgisfeatureserver name="]);
    assert_says(&portal.text("/export?format=qgis&q=roads", 200), &["<wms name=", "other kinds left out: 2"]);
}

#[test]
fn an_operator_that_joins_nothing_loses_no_results() {
    let layers = layer("a", "Water bodies", GERMANY) + &layer("b", "Water, fresh or salt", GERMANY);
    let portal = Portal::of(&service(layers, |_| picture(GREEN)), "");
    for words in ["water+OR", "OR+water", "water+AND", "water+NOT"] {
        let page = portal.text(&format!("/?q={words}"), 200);
        assert!(page.contains("<h2>2 layers<") && !page.contains("No layer has all"), "{words}");
    }
}
