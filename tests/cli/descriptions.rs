//! What tells services apart, and what the catalogue says of them.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::*;

/// With further elements after the service's title.
fn description(request: &Request, title: &str, further: &str) -> Reply {
    let text = capabilities(&request.here(request.path()), title, &layer("a", "A", [10.0, 50.0, 12.0, 51.0]));
    Reply::xml(text.replacen("</Title>", &format!("</Title>{further}"), 1))
}

#[test]
fn services_that_differ_only_in_an_id_are_both_listed() {
    let site = Site::new(|request| match (request.path(), request.parameter("id").as_str()) {
        ("/", _) => page("maps", ["/wms.ashx?id=7&service=WMS", "/wms.ashx?service=WMS&id=8"]),
        (_, "") => Reply::empty(404),
        (_, id) => description(request, &format!("Project {id}"), ""),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/")]);
    assert_eq!(deepsonde.service_urls(), [site.url("/wms.ashx?id=7"), site.url("/wms.ashx?id=8")]);
}

#[test]
fn editions_are_no_aliases_though_they_have_one_title_and_the_same_layers() {
    let site = Site::new(|request| match request.path() {
        "/old/wms" => description(request, "Survey", "<Abstract>The first survey</Abstract>"),
        _ => description(request, "Survey", ""),
    });
    let editions = ["/old/wms", "/y2019/wms", "/y2020/wms"].map(|path| site.url(path));
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &editions[0], &editions[1], &editions[2]]);
    assert_eq!(deepsonde.service_urls(), editions);
}

#[test]
fn any_changed_field_reaches_the_index() {
    let further = Arc::new(Mutex::new(String::new()));
    let served = further.clone();
    let site = Site::new(move |request| description(request, "Town", &served.lock().unwrap()));
    let deepsonde = Deepsonde::new();
    for (field, word) in [
        ("<KeywordList><Keyword>hydrants</Keyword></KeywordList>", "hydrants"),
        ("<ContactOrganization>Waterworks</ContactOrganization>", "waterworks"),
    ] {
        deepsonde.ok(&["add", &site.url("/wms")]);
        assert!(deepsonde.json(&["search", word]).is_empty());
        further.lock().unwrap().push_str(field);
        deepsonde.ok(&["add", &site.url("/wms")]);
        assert_eq!(deepsonde.json(&["search", word]).len(), 1, "{word}");
    }
}

#[test]
fn an_arcgis_map_called_layers_is_listed_under_its_name() {
    let site = Site::new(|_| Reply::json(&json!({"currentVersion": 11, "mapName": "Layers", "layers": []})));
    let (deepsonde, url) = (Deepsonde::new(), site.url("/arcgis/rest/services/Flood_Zones/MapServer"));
    deepsonde.ok(&["add", &url]);
    assert_eq!(deepsonde.json(&["services"])[0]["title"], "Flood Zones");
    assert_eq!(deepsonde.json(&["inspect", &url])[0]["title"], "Flood Zones");
}
