//! Catalogues and sitemaps. Each page of one is an address in the frontier, so a harvest resumes like any crawl.

mod arcgis;
mod csw;
mod listings;
mod recognition;
mod sitemap;
mod visit;

pub(crate) use recognition::service_at;
use url::Url;
pub(crate) use visit::visit;

use crate::{Seed, Task};

const MAX_BYTES: usize = 50 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harvest {
    Csw,
    Records,
    Ckan,
    Dcat,
    /// An ArcGIS portal's own description, which names its organisation.
    Portal,
    PortalSearch,
    WebMap,
    /// A site, for the sitemaps that its robots.txt names.
    Sitemaps,
    Sitemap,
}

/// What one page of a catalogue holds.
#[derive(Default)]
struct Crop {
    /// Addresses, each with the record's word on its protocol.
    resources: Vec<(String, String)>,
    /// The records' identifiers, by which a repeated page is known.
    records: Vec<String>,
    next: Option<Url>,
    further: Vec<Seed>,
    /// Why the harvest stops short of the catalogue's own count.
    truncated: Option<String>,
}

impl Harvest {
    pub(crate) const ALL: [Self; 9] = [
        Self::Csw,
        Self::Records,
        Self::Ckan,
        Self::Dcat,
        Self::Portal,
        Self::PortalSearch,
        Self::WebMap,
        Self::Sitemaps,
        Self::Sitemap,
    ];

    pub(crate) fn as_str(self) -> &'static str {
        ["csw", "records", "ckan", "dcat", "portal", "portal-search", "web-map", "sitemaps", "sitemap"][self as usize]
    }

    fn seed(self, url: Url) -> Seed {
        Seed { url, task: Task::Harvest(self) }
    }

    fn read(self, url: &Url, bytes: &[u8], content_type: Option<&str>) -> Result<Crop, String> {
        let json = || serde_json::from_slice(bytes).map_err(|error| format!("the answer is not JSON ({error})"));
        match self {
            Self::Csw => csw::read(url, &ogc::xml::decode(bytes, content_type)),
            Self::Records => listings::records(url, &json()?),
            Self::Ckan => listings::ckan(url, &json()?),
            Self::Dcat if bytes.trim_ascii_start().starts_with(b"<") => {
                listings::dcat_rdf(url, &ogc::xml::decode(bytes, content_type))
            }
            Self::Dcat => listings::dcat_json(url, &json()?),
            Self::Portal => arcgis::portal(url, &json()?),
            Self::PortalSearch => arcgis::search(url, &json()?),
            Self::WebMap if bytes.is_empty() => Ok(Crop::default()),
            Self::WebMap => arcgis::web_map(&json()?),
            Self::Sitemaps | Self::Sitemap => sitemap::read(url, bytes),
        }
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.into_owned())
}

fn numeric_parameter(url: &Url, name: &str) -> usize {
    parameter(url, name).and_then(|value| value.parse::<u32>().ok()).unwrap_or(0) as usize
}

pub(crate) fn items(json: &serde_json::Value) -> &[serde_json::Value] {
    match json {
        serde_json::Value::Array(items) => items,
        serde_json::Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// The texts of these members, joined.
fn words(json: &serde_json::Value, names: &[&str]) -> String {
    names.iter().filter_map(|name| json[name].as_str()).collect::<Vec<_>>().join(" ")
}

fn short_of(received: usize, total: usize) -> Option<String> {
    (received < total).then(|| format!("the catalogue counts {total} records but gives only {received}"))
}
