//! Pages that name no service, but an item of an ArcGIS portal or a map of SuperMap.

use serde_json::json;

use super::scan_site;
use crate::support::*;

const APPLICATION: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa1";
const WEB_MAP: &str = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb2";
const LAYER: &str = "ccccccccccccccccccccccccccccccc3";
const PARKS: &str = "/arcgis/rest/services/Parks/MapServer";
const ROADS: &str = "/arcgis/rest/services/Roads/MapServer";

/// An application with one web map, which has the parks by their address and the roads by their item.
fn portal() -> Site {
    Site::on_host(2, |request| {
        let path = request.path();
        let item = path.strip_prefix("/portal/sharing/rest/content/items/").unwrap_or_default();
        match item.split_once('/').unwrap_or((item, "")) {
            (APPLICATION, "data") => Reply::json(&json!({"dataSources": {"main": {"itemId": WEB_MAP}}})),
            (WEB_MAP, "data") => {
                Reply::json(&json!({"operationalLayers": [{"url": request.here(PARKS)}, {"itemId": LAYER}]}))
            }
            (LAYER, "data") => Reply::empty(200),
            (LAYER, "") => Reply::json(&json!({"type": "Map Service", "url": request.here(ROADS)})),
            _ if path == PARKS || path == ROADS => arcgis_map(path),
            _ => Reply::empty(404),
        }
    })
}

/// The paths of the services that a crawl of the page's host alone finds on the portal.
fn found_by(markup: &str) -> Vec<String> {
    let portal = portal();
    let markup = markup.replace("PORTAL", &portal.url("/portal"));
    let site =
        Site::new(move |request| if request.path() == "/" { Reply::html(markup.clone()) } else { Reply::empty(404) });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--host", "127.0.0.1"]);
    deepsonde.service_urls().iter().map(|url| url.replace(&portal.url(""), "")).collect()
}

#[test]
fn a_framed_application_leads_to_its_web_map_and_its_layers() {
    assert_eq!(found_by(&format!("<iframe src='PORTAL/apps/dashboards/{APPLICATION}'></iframe>")), [PARKS, ROADS]);
}

#[test]
fn a_script_opens_a_web_map_on_the_portal_that_it_sets() {
    let code = format!(
        "require(['esri/config', 'esri/WebMap'], (c, M) => {{ c.portalUrl = 'PORTAL'; new M({{portalItem: {{id: '{WEB_MAP}'}}}}) }})"
    );
    assert_eq!(found_by(&format!("<script>{code}</script>")), [PARKS, ROADS]);
}

#[test]
fn a_layer_may_be_named_by_its_item_alone() {
    let code = format!("new FeatureLayer({{portalItem: {{id: '{LAYER}', portal: {{url: 'PORTAL'}}}}}})");
    assert_eq!(found_by(&format!("<script>{code}</script>")), [ROADS]);
}

#[test]
fn an_item_without_a_portal_is_one_of_arcgis_online() {
    let config = json!({"map": {"itemId": WEB_MAP, "portalUrl": "https://town.maps.arcgis.com"}}).to_string();
    for page in [
        format!("<arcgis-map item-id={WEB_MAP}></arcgis-map>"),
        format!("<script>require(['esri/arcgis/utils'], u => u.createMap('{WEB_MAP}', 'map'))</script>"),
        format!("<iframe src=https://experience.arcgis.com/experience/{WEB_MAP}></iframe>"),
        "<script>jimuConfig = {}</script>".into(),
    ] {
        let said = scan_site(&page, &[("config.json", &config)]).stderr;
        assert!(
            said.contains(&format!("https://www.arcgis.com/sharing/rest/content/items/{WEB_MAP},")),
            "{page}: {said}"
        );
    }
}

#[test]
fn the_ids_of_other_systems_are_no_items() {
    let said = scan_site(format!("<script>L.map('map'); weather = {{appid: '{WEB_MAP}'}}</script>"), &[]).stderr;
    assert!(!said.contains("ArcGIS"), "{said}");
}

/// The services that a crawl finds from a page that shows one map of a SuperMap server with this list.
fn found_on_supermap(list: Option<serde_json::Value>) -> Vec<String> {
    let site = Site::new(move |request| match request.path() {
        "/" => Reply::html(
            "<script>L.supermap.tiledMapLayer(location.origin + '/iserver/services/map-land/rest/maps/Use')</script>",
        ),
        "/iserver/services.json" => list.as_ref().map_or(Reply::empty(401), Reply::json),
        path if path.starts_with("/iserver/services/") && (path.contains("/wms1") || path.ends_with("/ogc")) => {
            wms(request)
        }
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/")]);
    assert_eq!(site.hits("/iserver/services/map-soil/wms111"), 0);
    deepsonde.service_urls().iter().map(|url| url.replace(&site.url("/iserver/services/"), "")).collect()
}

#[test]
fn a_map_of_supermap_leads_to_all_that_its_server_lists() {
    let list = json!([
        {"name": "map-soil/rest"}, {"name": "map-soil/wms130"}, {"name": "map-soil/wms111"},
        {"name": "water/ogc", "interfaceType": "com.supermap.services.wms.WMSServlet", "url": "http://inner:8090/x"},
    ]);
    assert_eq!(found_on_supermap(Some(list)), ["map-land/wms130", "map-soil/wms130", "water/ogc"]);
}

#[test]
fn a_map_of_supermap_leads_to_its_own_wms_where_the_list_is_closed() {
    assert_eq!(found_on_supermap(None), ["map-land/wms130"]);
}
