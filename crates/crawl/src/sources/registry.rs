//! The Dateno registry of data portals.
//!
//! It lists every interface that a portal has, and many are the same data in another form, or nothing to do with maps.
//! So an endpoint counts by the type that the registry gives it, and a portal gets one catalogue.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

use ogc::{Endpoint, Kind};
use serde_json::Value;
use store::{Harvest, Task};
use url::Url;

use super::SourceError;
use super::reading::{Reading, address};
use crate::Seed;
use crate::harvest::{ckan_api_of, items, recognise, service_at};

/// Several times its size.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// Software that serves maps although its portals are filed under other types.
const MAP_SOFTWARE: [&str; 9] =
    ["thredds", "erddap", "stacserver", "stacbrowser", "geoserver", "geonetwork", "geonode", "arcgishub", "pygeoapi"];
/// Software for all kinds of data. Its catalogue names services, but its pages are not worth a crawl.
const DATA_SOFTWARE: [&str; 2] = ["ckan", "dkan"];
/// Software that lists all that it has in one document, beside a page for each of thousands of datasets.
const LISTING_SOFTWARE: [&str; 2] = ["thredds", "erddap"];
/// The types of the feeds that can be read, the most compact first.
const FEEDS: [&str; 6] = ["dcatus11", "geonode:dcatus11", "dcat:xml", "dcat:jsonld", "dcatap", "dcatap201"];
/// The starts of the types whose addresses look like a service's, but are another view of one.
const OTHER_VIEWS: [&str; 6] = ["arcgis:rest:info", "arcgis:soap", "opensearch", "oaipmh", "sru", "atom"];

impl Reading<'_> {
    pub(super) async fn registry(&mut self) -> Result<(), SourceError> {
        let countries = self.settings.country_codes()?;
        let body = self.get(address(&self.settings.registry_url)?).await?.successful()?.body;
        let malformed = |error: &dyn std::fmt::Display| SourceError::Malformed(error.to_string());
        let mut text = tables::unpacked(body.as_slice()).map_err(|error| malformed(&error))?.take(MAX_UNPACKED_BYTES);
        let mut portals = 0;
        for line in BufReader::new(&mut text).split(b'\n') {
            let line = line.map_err(|error| malformed(&error))?;
            let parsed = serde_json::from_str::<Value>(&ogc::xml::decode(&line, None));
            let Some(portal) = parsed.ok().filter(|portal| portal["link"].is_string()) else { continue };
            portals += 1;
            let mut places =
                items(&portal["coverage"]).iter().filter_map(|place| place["location"]["country"]["id"].as_str());
            let is_alive = portal["status"].as_str().is_none_or(|status| !["inactive", "deprecated"].contains(&status));
            if is_alive && (countries.is_empty() || places.any(|code| countries.contains(&code))) {
                self.seeds.extend(portal_seeds(&portal));
            }
        }
        if text.limit() == 0 {
            return Err(malformed(&format!("only its first {} MiB are read", MAX_UNPACKED_BYTES >> 20)));
        }
        if portals == 0 { Err(malformed(&"it lists no portals")) } else { Ok(()) }
    }
}

fn portal_seeds(portal: &Value) -> Vec<Seed> {
    let software = portal["software"]["id"].as_str().unwrap_or_default();
    let has_maps = portal["catalog_type"] == "Geoportal" || MAP_SOFTWARE.contains(&software);
    if !has_maps && !DATA_SOFTWARE.contains(&software) {
        return Vec::new();
    }
    let url = |json: &Value| crate::parse_typed(json.as_str()?);
    let home = url(&portal["link"]);
    let endpoints = items(&portal["endpoints"]).iter();
    let endpoints: Vec<(&str, Url)> =
        endpoints.filter_map(|it| Some((it["type"].as_str().unwrap_or_default(), url(&it["url"])?))).collect();

    let listings: Vec<Seed> = endpoints.iter().filter_map(|(kind, url)| listing_seed(kind, url)).collect();
    if LISTING_SOFTWARE.contains(&software) {
        let by_home = || home.as_ref().and_then(|home| listing_seed(software, home));
        if let Some(listing) = listings.first().cloned().or_else(by_home) {
            return vec![listing];
        }
    }

    let catalogue = catalogue_of(software, home.as_ref(), &endpoints);
    let mut found = home.iter().filter(|_| has_maps).flat_map(Seed::of).collect::<Vec<_>>();
    found.extend(listings);
    found.extend(endpoints.iter().filter_map(|(kind, url)| endpoint_seed(kind, url)));
    found.retain(|seed| match seed.task {
        // A catalogue tells at once what the pages of a sitemap would one by one.
        Task::Harvest(Harvest::Sitemap, _) => has_maps && catalogue.is_none(),
        Task::Harvest(Harvest::Dcat, _) => catalogue.is_none(),
        Task::Harvest(Harvest::Ckan, _) => false,
        _ => true,
    });
    let mut known = HashSet::new();
    catalogue.into_iter().chain(found).filter(|seed| known.insert(seed.id())).collect()
}

/// DKAN has CKAN's addresses, but not its search.
fn catalogue_of(software: &str, home: Option<&Url>, endpoints: &[(&str, Url)]) -> Option<Seed> {
    let feed = || {
        let (_, url) = FEEDS.iter().find_map(|feed| endpoints.iter().find(|(kind, _)| kind == feed))?;
        Some(Seed::harvest(Harvest::Dcat, url.clone()))
    };
    if software != "ckan" {
        return feed();
    }
    let api = endpoints.iter().filter_map(|(_, url)| recognise(url)).find(|seed| seed.task == Harvest::Ckan.task());
    api.or_else(feed).or_else(|| {
        let mut root = home?.clone();
        root.set_path(&format!("{}/", root.path().trim_end_matches('/').trim_end_matches("/dataset")));
        ckan_api_of(&root)
    })
}

/// The catalogue of a THREDDS or STAC server, or an ERDDAP's list of its WMSs. `kind` is a type or a software.
fn listing_seed(kind: &str, url: &Url) -> Option<Seed> {
    let endpoint = match kind {
        "stacserverapi" => Endpoint::new(Kind::Stac, url),
        "thredds:catalog" => Endpoint::new(Kind::Thredds, url),
        "thredds" => Endpoint::recognise_data(url).filter(|endpoint| endpoint.kind == Kind::Thredds),
        "erddap" | "erddap:index" | "erddap:datasets" => {
            let (root, _) = url.path().split_once("/erddap")?;
            Endpoint::new(Kind::Wms, &url.join(&format!("{root}/erddap")).ok()?)
        }
        _ => None,
    };
    endpoint.map(Seed::service)
}

fn endpoint_seed(kind: &str, url: &Url) -> Option<Seed> {
    if OTHER_VIEWS.iter().any(|view| kind.starts_with(view)) || listing_seed(kind, url).is_some() {
        return None;
    }
    if kind.starts_with("pygeoapi") {
        let mut root = url.clone();
        root.set_path(url.path().trim_end_matches('/').trim_end_matches("/openapi"));
        return Endpoint::new(Kind::OgcApi, &root).map(Seed::service);
    }
    service_at(url, kind).map(Seed::service).or_else(|| recognise(url))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn seeds(kind: &str, software: &str, endpoints: &[(&str, &str)]) -> Vec<String> {
        let endpoints: Vec<Value> =
            endpoints.iter().map(|(kind, path)| json!({"type": kind, "url": format!("http://a.org{path}")})).collect();
        let portal = json!({"link": "http://a.org/", "catalog_type": kind, "software": {"id": software}, "endpoints": endpoints});
        let shown = |seed: Seed| match seed.task {
            Task::Harvest(harvest, _) => format!("{} {}", harvest.as_str(), seed.url.path()),
            task => format!("{} {}", task.kind().map_or("page", Kind::as_str), &seed.url[url::Position::BeforePath..]),
        };
        portal_seeds(&portal).into_iter().map(shown).collect()
    }

    #[test]
    fn a_data_portal_gives_one_catalogue_and_no_page() {
        let endpoints = [("ckan:package-list", "/open/api/3/action/package_list"), ("dcat:xml", "/open/catalog.xml")];
        assert_eq!(seeds("Open data portal", "ckan", &endpoints), ["ckan /open/api/3/action/package_search"]);
        assert_eq!(seeds("Open data portal", "ckan", &[]), ["ckan /api/3/action/package_search"]);
        assert_eq!(seeds("Open data portal", "dkan", &endpoints), ["dcat /open/catalog.xml"]);
        assert_eq!(seeds("Open data portal", "other", &endpoints), [""; 0]);
    }

    #[test]
    fn a_hub_gives_one_of_its_feeds_and_no_sitemap() {
        let endpoints = [
            ("dcatap201", "/api/feed/dcat-ap/2.0.1.json"),
            ("dcatus11", "/api/feed/dcat-us/1.1.json"),
            ("sitemap", "/sitemap.xml"),
        ];
        assert_eq!(seeds("Geoportal", "arcgishub", &endpoints), ["dcat /api/feed/dcat-us/1.1.json", "page /"]);
        assert_eq!(seeds("Geoportal", "other", &endpoints[2..]), ["page /", "sitemap /sitemap.xml"]);
    }

    #[test]
    fn a_server_of_scientific_data_gives_its_list_and_no_page() {
        let thredds = [("thredds:info", "/thredds/serverInfo.xml"), ("thredds:catalog", "/thredds/catalog.xml")];
        assert_eq!(seeds("Scientific data repository", "thredds", &thredds), ["thredds /thredds/catalog.xml"]);
        let erddap = [("erddap:index", "/sea/erddap/index.json"), ("sitemap", "/sea/erddap/sitemap.xml")];
        assert_eq!(seeds("Scientific data repository", "erddap", &erddap), ["wms /sea/erddap/wms/index.json"]);
        assert_eq!(seeds("Scientific data repository", "erddap", &[]), ["page /"]);
        assert_eq!(seeds("Geoportal", "stacserver", &[("stacserverapi", "/api/v1/")]), ["page /", "stac /api/v1/"]);
    }

    #[test]
    fn each_service_is_one_seed_whatever_views_of_it_are_listed() {
        let endpoints = [
            ("pygeoapi:openapi", "/oapi/openapi"),
            ("pygeoapi:collections", "/oapi/collections/?f=json"),
            ("arcgis:rest:info", "/gis/rest/services/info?f=pjson"),
            ("arcgis:rest:services", "/gis/rest/services?f=pjson"),
            ("csw202", "/csw?service=CSW&request=GetCapabilities"),
            ("oaipmh20", "/csw?mode=oaipmh&verb=Identify"),
            ("opensearch", "/csw?mode=opensearch&service=CSW&request=GetCapabilities"),
        ];
        assert_eq!(
            seeds("Geoportal", "other", &endpoints),
            ["page /", "ogcapi /oapi", "arcgis /gis/rest/services", "csw /csw"]
        );
    }
}
