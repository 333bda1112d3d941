//! What is to be done at an address.

use std::fmt;

use ogc::{Endpoint, Kind};
use store::Address;
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::address;
use crate::harvest::Harvest;

/// Candidates from pages are asked before all else, and even after the budget of pages is spent.
pub(crate) const CANDIDATE_PRIORITY: f64 = 3.0;
pub(crate) const LEAST_CANDIDATE_PRIORITY: f64 = 2.0;
pub(crate) const CATALOGUE_PRIORITY: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Page,
    /// A service that a page or a user names.
    Service(Kind),
    /// A service that we expect beside another; robots.txt applies to it.
    Sibling(Kind),
    Harvest(Harvest),
    /// A page of a site that is being surveyed.
    Survey,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page => write!(f, "page"),
            Self::Survey => write!(f, "survey"),
            Self::Service(kind) => write!(f, "service {kind}"),
            Self::Sibling(kind) => write!(f, "sibling {kind}"),
            Self::Harvest(harvest) => write!(f, "harvest {}", harvest.as_str()),
        }
    }
}

impl Task {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match text.split_once(' ') {
            None if text == "survey" => Some(Self::Survey),
            None => (text == "page").then_some(Self::Page),
            Some(("service", kind)) => kind.parse().ok().map(Self::Service),
            Some(("sibling", kind)) => kind.parse().ok().map(Self::Sibling),
            Some((_, name)) => Harvest::ALL.into_iter().find(|harvest| harvest.as_str() == name).map(Self::Harvest),
        }
    }

    pub(crate) fn id(self, url: &Url) -> i64 {
        let seed = if self == Self::Page { 0 } else { ogc::stable_id(&self.to_string()) as u64 };
        let key = match self {
            Self::Service(kind) | Self::Sibling(kind) => {
                &format!("{} {}", url.scheme(), Endpoint { kind, url: url.clone() }.identity())
            }
            _ => &url[..Position::AfterQuery],
        };
        address::host_key(url, xxh3_64_with_seed(key.as_bytes(), seed))
    }

    /// The frontier entry for this task, as if at the start of a crawl.
    pub(crate) fn at(self, url: &Url, source: &str, priority: f64) -> Address {
        let host = url.host_str().unwrap_or_default().to_owned();
        let (url, id, task, source) = (url.to_string(), self.id(url), self.to_string(), source.to_owned());
        Address { id, host, url, task, source, priority, depth: 0, detour: 0, looped: false, hops: 0 }
    }
}

/// A service, or an ArcGIS folder of services.
pub(crate) fn service_named_by(url: &Url) -> Option<Endpoint> {
    let is_folder = || url.path().to_ascii_lowercase().contains("/rest/services") && !url.path().contains("Server");
    Endpoint::recognise(url).or_else(|| is_folder().then(|| Endpoint::new(Kind::ArcGis, url)).flatten())
}

/// Whether the address asks a service for something. A bare `/wms` may well be a page about one.
pub(crate) fn is_request(url: &Url) -> bool {
    let asks = |(name, _): (std::borrow::Cow<'_, str>, _)| name.eq_ignore_ascii_case("request");
    service_named_by(url).is_some_and(|endpoint| endpoint.kind == Kind::ArcGis || url.query_pairs().any(asks))
}
