//! Telling catalogues and sitemaps by their addresses, by what leads to them, and by their content.

use fetch::Response;
use memchr::memmem;
use ogc::{Endpoint, Kind, Service, with_parameters};
use store::{Address, Harvest, Task};
use url::Url;

use super::{arcgis, ckan, csw, supermap};
use crate::{Seed, address};

const DCAT_NAMES: [&str; 3] = ["data.json", "catalog.rdf", "catalog.jsonld"];
const SITEMAP_ENDINGS: [&str; 3] = [".xml", ".xml.gz", ".txt"];
/// A document shows what it is in its root element, its context or its head.
const OPENING_BYTES: usize = 64 << 10;
const SITEMAP_ROOTS: [&str; 5] = ["<urlset", "<sitemapindex", "<rss", "<feed", "www.sitemaps.org/schemas/sitemap"];
const DCAT_SIGNS: [&str; 4] = ["/ns/dcat#", "\"dcat:", "\"accessURL\"", "\"downloadURL\""];
/// Every site made with ArcGIS Hub loads its application from such a folder, and has its feed in one place.
const HUB_ASSETS: &[u8] = b"/opendata-ui/assets/";
const HUB_FEED: &str = "/api/feed/dcat-us/1.1.json";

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
    let geonetwork =
        path.split_once("/srv/").filter(|(root, rest)| root.contains("geonetwork") || rest.contains("catalog.search"));
    if let Some(root) = ckan::root_of_api(url) {
        ckan::api_of(&root)
    } else if DCAT_NAMES.contains(&name) || path.contains("/api/feed/dcat") || path == "/catalog.xml" {
        Some(Seed::harvest(Harvest::Dcat, url.clone()))
    } else if name.contains("sitemap") && SITEMAP_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        Some(Seed::harvest(Harvest::Sitemap, url.clone()))
    } else if let Some((root, _)) = geonetwork {
        Some(Seed::service(Endpoint::new(Kind::Csw, &url.join(&format!("{root}/srv/eng/csw")).ok()?)?))
    } else {
        arcgis::recognise(url)
    }
}

/// The catalogue of a site whose page links to the home of its software.
pub(crate) fn credited_by(page: &Url, link: &str) -> Option<Seed> {
    match link.split('/').nth(2)?.trim_start_matches("www.").trim_start_matches("docs.") {
        "ckan.org" => {
            let root = page.path().split_once("/dataset").map_or("", |(root, _)| root);
            ckan::api_of(&page.join(&format!("{root}/")).ok()?)
        }
        "geonode.org" => Some(Seed::service(Endpoint::new(Kind::Csw, &page.join("/catalogue/csw").ok()?)?)),
        _ => None,
    }
}

/// The listing that an address which was asked as a page turns out to be, or to stand for. Only a seed is taken for a
/// listing itself, since every blog links to a feed and every dataset to its own DCAT.
pub(crate) fn shown_by(asked: &Address, response: &Response) -> Option<Seed> {
    let opening = &response.body[..response.body.len().min(OPENING_BYTES)];
    let listing = (asked.depth == 0).then(|| listing_in(opening, response.content_type())).flatten();
    match listing {
        Some(harvest) => Some(Seed::harvest(harvest, asked.url.parse().ok()?)),
        None => memmem::find(opening, HUB_ASSETS)
            .and_then(|_| Some(Seed::guess(Harvest::Dcat, response.url.join(HUB_FEED).ok()?))),
    }
}

fn listing_in(opening: &[u8], content_type: Option<&str>) -> Option<Harvest> {
    // The body of a packed file is not fetched as a page.
    if content_type.is_some_and(|media| media.contains("gzip")) {
        return Some(Harvest::Sitemap);
    }
    let text = ogc::xml::decode(opening, content_type);
    let text = text.trim_start();
    let is_html = text.get(..text.floor_char_boundary(1000))?.to_ascii_lowercase().contains("<html");
    let has_any = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    match text.chars().next().filter(|_| !is_html)? {
        '<' if has_any(&SITEMAP_ROOTS) => Some(Harvest::Sitemap),
        '<' if !text.contains(":RDF") => None,
        '<' | '{' | '[' => has_any(&DCAT_SIGNS).then_some(Harvest::Dcat),
        _ => (text.starts_with("http://") || text.starts_with("https://")).then_some(Harvest::Sitemap),
    }
}

/// The harvests that a validated service offers.
pub(crate) fn offered_by(endpoint: &Endpoint, service: &Service) -> Vec<Seed> {
    if endpoint.kind == Kind::Csw {
        return vec![Seed::harvest(Harvest::Csw, csw::first_page(&endpoint.url))];
    }
    if endpoint.url.path().contains("/iserver/services/") {
        return Vec::from_iter(supermap::list_above(&endpoint.url));
    }
    let catalogues = service.layers.iter().filter(|layer| layer.offers.iter().any(|offer| offer == "records"));
    let items = |name: &String| {
        with_parameters(&endpoint.below(&format!("collections/{name}/items")), &[("f", "json"), ("limit", "100")])
    };
    catalogues
        .filter_map(|layer| layer.name.as_ref())
        .map(|name| Seed::harvest(Harvest::Records, items(name)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_told_by_its_content_and_a_page_about_one_is_not() {
        let listing = |text: &str| listing_in(text.as_bytes(), None);
        for sitemap in
            ["\u{feff}<?xml version='1.0'?><urlset>", "<rss version='2.0'>", "https://a.org/\nhttps://a.org/b"]
        {
            assert_eq!(listing(sitemap), Some(Harvest::Sitemap), "{sitemap}");
        }
        for dcat in [
            r#"{"@context": {"dcat": "http://www.w3.org/ns/dcat#"}}"#,
            "<rdf:RDF xmlns:d='http://www.w3.org/ns/dcat#'>",
        ] {
            assert_eq!(listing(dcat), Some(Harvest::Dcat), "{dcat}");
        }
        for other in ["<!doctype html><HTML><code><urlset>", "<p>See http://www.w3.org/ns/dcat#", "{}", ""] {
            assert_eq!(listing(other), None, "{other}");
        }
    }
}
