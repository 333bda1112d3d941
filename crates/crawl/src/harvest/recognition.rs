//! Telling catalogues, and the services that their records name, by their addresses.

use ogc::{Endpoint, Kind, Service, with_parameters};
use store::{Harvest, Task};
use url::Url;

use super::{arcgis, csw};
use crate::{Seed, address};

impl Seed {
    /// All that an address may be: a service, a catalogue, a page.
    pub fn of(url: &Url) -> Vec<Self> {
        let service = address::service_named_by(url).map(Self::service);
        let page = address::normalise(url.clone()).filter(|url| !address::is_request(url));
        service.into_iter().chain(recognise(url)).chain(page.map(|url| Self { url, task: Task::Page })).collect()
    }
}

/// The catalogue that an address belongs to, by its shape.
pub(crate) fn recognise(url: &Url) -> Option<Seed> {
    let path = url.path();
    let name = path.rsplit('/').next()?;
    if let Some((root, _)) = path.split_once("/api/3").filter(|(_, rest)| rest.is_empty() || rest.starts_with('/')) {
        ckan(&url.join(&format!("{root}/")).ok()?)
    } else if ["data.json", "catalog.rdf", "catalog.jsonld"].contains(&name)
        || path.contains("/api/feed/dcat")
        || path == "/catalog.xml"
    {
        Some(Seed::harvest(Harvest::Dcat, url.clone()))
    } else if name.starts_with("sitemap") && [".xml", ".xml.gz", ".txt"].iter().any(|ending| name.ends_with(ending)) {
        Some(Seed::harvest(Harvest::Sitemap, url.clone()))
    } else if let Some((root, _)) =
        path.split_once("/srv/").filter(|(root, rest)| root.contains("geonetwork") || rest.contains("catalog.search"))
    {
        Some(Seed::service(Endpoint::new(Kind::Csw, &url.join(&format!("{root}/srv/eng/csw")).ok()?)?))
    } else {
        arcgis::recognise(url)
    }
}

/// The catalogue of a site whose page links to the home of its software.
pub(crate) fn credited_by(page: &Url, link: &str) -> Option<Seed> {
    match link.split('/').nth(2)?.trim_start_matches("www.").trim_start_matches("docs.") {
        "ckan.org" => {
            ckan(&page.join(&format!("{}/", page.path().split_once("/dataset").map_or("", |(root, _)| root))).ok()?)
        }
        "geonode.org" => Some(Seed::service(Endpoint::new(Kind::Csw, &page.join("/catalogue/csw").ok()?)?)),
        _ => None,
    }
}

fn ckan(root: &Url) -> Option<Seed> {
    Some(Seed::harvest(Harvest::Ckan, root.join("api/3/action/package_search?sort=name%20asc&rows=100&start=0").ok()?))
}

/// The harvests that a validated service offers.
pub(crate) fn offered_by(endpoint: &Endpoint, service: &Service) -> Vec<Seed> {
    if endpoint.kind == Kind::Csw {
        return vec![Seed::harvest(Harvest::Csw, csw::first_page(&endpoint.url))];
    }
    let catalogues = service.layers.iter().filter(|layer| layer.offers.iter().any(|offer| offer == "records"));
    let items = |name: &String| {
        with_parameters(&endpoint.below(&format!("collections/{name}/items")), &[("f", "json"), ("limit", "100")])
    };
    catalogues
        .filter_map(|layer| layer.name.as_ref())
        .take(100)
        .map(|name| Seed::harvest(Harvest::Records, items(name)))
        .collect()
}

/// The address's own shape counts for more than a record's word, except where it fits several kinds.
pub(crate) fn service_at(url: &Url, protocol: &str) -> Option<Endpoint> {
    let protocol = protocol.to_lowercase();
    let words: Vec<&str> = protocol.split(|c: char| !c.is_ascii_alphabetic()).collect();
    let spelled_out = [
        ("web map service", Kind::Wms),
        ("web map tile", Kind::Wmts),
        ("web feature", Kind::Wfs),
        ("web coverage", Kind::Wcs),
        ("ogc api", Kind::OgcApi),
        ("ogc:api", Kind::OgcApi),
    ];
    let named = Kind::ALL.into_iter().find(|kind| *kind != Kind::ArcGis && words.contains(&kind.as_str()));
    let said =
        named.or_else(|| spelled_out.into_iter().find(|(name, _)| protocol.contains(name)).map(|(_, kind)| kind));
    match (address::service_named_by(url), said) {
        (Some(shown), _) if address::is_request(url) => Some(shown),
        (_, Some(kind)) if address::may_be_page(url) => Endpoint::new(kind, url),
        (shown, _) => shown,
    }
}
