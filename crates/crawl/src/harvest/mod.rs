//! Catalogues and sitemaps. Each page of one is an address in the frontier, so a harvest resumes like any crawl.

mod arcgis;
mod csw;
mod listings;
mod sitemap;

use fetch::{Purpose, Request};
use ogc::{Endpoint, Kind, Service, with_parameters};
use store::{Address, Ending, Evidence, Queued};
use url::Url;

use crate::focus::Way;
use crate::task::{self, CATALOGUE_PRIORITY};
use crate::visit::{Context, Visit};
use crate::{Seed, Task, address};

const MAX_BYTES: usize = 50 << 20;
const RECORDS_PER_PAGE: usize = 100;
const MAX_PAGES_STEPPED_OVER: u32 = 2;
const REVISIT_DAYS: u32 = 7;
/// At a hundred records a page, a million records.
const MAX_PAGES: u32 = 10_000;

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

    /// The catalogue that an address belongs to, by its shape.
    pub(crate) fn recognise(url: &Url) -> Option<Seed> {
        let path = url.path();
        let name = path.rsplit('/').next()?;
        if let Some((root, _)) = path.split_once("/api/3").filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'))
        {
            Self::ckan(&url.join(&format!("{root}/")).ok()?)
        } else if ["data.json", "catalog.rdf", "catalog.jsonld"].contains(&name)
            || path.contains("/api/feed/dcat")
            || path == "/catalog.xml"
        {
            Some(Self::Dcat.seed(url.clone()))
        } else if name.starts_with("sitemap") && [".xml", ".xml.gz", ".txt"].iter().any(|ending| name.ends_with(ending))
        {
            Some(Self::Sitemap.seed(url.clone()))
        } else if let Some((root, _)) = path
            .split_once("/srv/")
            .filter(|(root, rest)| root.contains("geonetwork") || rest.contains("catalog.search"))
        {
            Some(Seed::service(Endpoint::new(Kind::Csw, &url.join(&format!("{root}/srv/eng/csw")).ok()?)?))
        } else {
            arcgis::recognise(url)
        }
    }

    /// The catalogue of a site whose page links to the home of its software.
    pub(crate) fn credited_by(page: &Url, link: &str) -> Option<Seed> {
        match link.split('/').nth(2)?.trim_start_matches("www.").trim_start_matches("docs.") {
            "ckan.org" => Self::ckan(
                &page.join(&format!("{}/", page.path().split_once("/dataset").map_or("", |(root, _)| root))).ok()?,
            ),
            "geonode.org" => Some(Seed::service(Endpoint::new(Kind::Csw, &page.join("/catalogue/csw").ok()?)?)),
            _ => None,
        }
    }

    pub(crate) fn ckan(root: &Url) -> Option<Seed> {
        Some(Self::Ckan.seed(root.join("api/3/action/package_search?sort=name%20asc&rows=100&start=0").ok()?))
    }

    /// The harvests that a validated service offers.
    pub(crate) fn offered_by(endpoint: &Endpoint, service: &Service) -> Vec<Seed> {
        if endpoint.kind == Kind::Csw {
            return vec![Self::Csw.seed(csw::first_page(&endpoint.url))];
        }
        let catalogues = service.layers.iter().filter(|layer| layer.offers.iter().any(|offer| offer == "records"));
        let items = |name: &String| {
            with_parameters(&endpoint.below(&format!("collections/{name}/items")), &[("f", "json"), ("limit", "100")])
        };
        catalogues
            .filter_map(|layer| layer.name.as_ref())
            .take(100)
            .map(|name| Self::Records.seed(items(name)))
            .collect()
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

pub(crate) async fn visit(context: &Context, queued: &Queued, harvest: Harvest, url: Url) -> Visit {
    if harvest == Harvest::Sitemaps {
        let mut named = context.fetcher.sitemaps(&url).await;
        named.extend(url.join("/sitemap.xml").ok().filter(|_| named.is_empty()));
        let further = named.into_iter().map(|url| Harvest::Sitemap.seed(url)).collect();
        return gather(context, queued, harvest, &url, Crop { further, ..Crop::default() });
    }
    let purpose = if matches!(harvest, Harvest::Csw | Harvest::Records) { Purpose::Service } else { Purpose::Crawl };
    let mut request = Request { max_bytes: MAX_BYTES, patience: 4, ..Request::new(url.clone(), purpose) };
    request.url.set_fragment(None);
    let answer = context.fetcher.fetch(&request).await;
    // A CSW may refuse with any status, and its refusal says what to ask instead.
    let answer = answer.map(|mut response| {
        response.status = if harvest == Harvest::Csw && response.status == 400 { 200 } else { response.status };
        response
    });
    let response = match Visit::answered(queued, answer) {
        Ok(response) => response,
        Err(failed) => return stepped_over(queued, harvest, &url, *failed),
    };
    tokio::task::block_in_place(|| match harvest.read(&request.url, &response.body, response.content_type()) {
        Ok(crop) => gather(context, queued, harvest, &url, crop),
        Err(reason) => {
            let failed = Visit::failed(queued, "unreadable catalogue".into(), reason, Some(std::time::Duration::ZERO));
            stepped_over(queued, harvest, &url, failed)
        }
    })
}

/// One record that a server cannot write must not cost all those after it.
fn stepped_over(queued: &Queued, harvest: Harvest, url: &Url, mut failed: Visit) -> Visit {
    let (here, name) = (&queued.address, if harvest == Harvest::Csw { "startPosition" } else { "start" });
    let start = numeric_parameter(url, name);
    let is_paged = matches!(harvest, Harvest::Csw | Harvest::Ckan | Harvest::PortalSearch) && start > 1;
    if is_paged && queued.attempts == 1 && here.detour < MAX_PAGES_STEPPED_OVER {
        let next = with_parameters(url, &[(name, &(start + RECORDS_PER_PAGE).to_string())]);
        let next = Task::Harvest(harvest).at(&next, &here.source, CATALOGUE_PRIORITY);
        failed.links.push(Address { depth: here.depth + 1, detour: here.detour + 1, ..next });
    }
    failed
}

fn gather(context: &Context, queued: &Queued, harvest: Harvest, url: &Url, crop: Crop) -> Visit {
    let (here, mut visit) = (&queued.address, Visit::done(queued));
    let page = here.url.split('#').next().unwrap_or_default();
    for (address, protocol) in &crop.resources {
        if let Some(endpoint) = url.join(address.trim()).ok().and_then(|address| service_at(&address, protocol)) {
            let evidence =
                Evidence { page: page.into(), rule: format!("catalogue:{}", harvest.as_str()), ..Evidence::default() };
            visit.find(context, here, Task::Service(endpoint.kind), CATALOGUE_PRIORITY + 0.1, endpoint, evidence);
        }
    }
    let (focus, scope) = (&context.options.focus, &context.options.scope);
    for seed in crop.further.iter().filter(|_| here.depth < MAX_PAGES) {
        let address = match seed.task {
            Task::Page if !scope.allows(&seed.url) || !address::may_be_page(&seed.url) => continue,
            Task::Page => {
                let way = Way { depth: 1, detour: 1, leaves_host: false, is_embedded: false };
                Address {
                    depth: way.depth,
                    detour: way.detour,
                    ..seed.task.at(&seed.url, &here.source, focus.priority(&seed.url, "", way))
                }
            }
            // Only a few such steps are ever needed, so each counts for many pages.
            task => {
                Address { depth: here.depth + MAX_PAGES / 5, ..task.at(&seed.url, &here.source, CATALOGUE_PRIORITY) }
            }
        };
        visit.links.push(address);
    }

    // The fragment is never sent; it carries this page's fingerprint to the next.
    let fingerprint = format!("{:x}", ogc::stable_id(&crop.records.join(" ")));
    let mut truncated = crop.truncated;
    match crop.next.filter(|_| !crop.records.is_empty()) {
        Some(_) if url.fragment() == Some(&fingerprint) => {
            truncated = Some("the catalogue gives the same page again".into())
        }
        Some(_) if here.depth >= MAX_PAGES => {
            truncated = Some(format!("the harvest stops at the limit of {MAX_PAGES} pages"))
        }
        Some(mut next) => {
            next.set_fragment(Some(&fingerprint));
            visit.links.push(Address {
                depth: here.depth + 1,
                ..Task::Harvest(harvest).at(&next, &here.source, CATALOGUE_PRIORITY)
            });
        }
        None => {}
    }
    visit.ending = match truncated {
        Some(reason) => Ending::Failed { cause: "truncated harvest".into(), reason, retry_at: None },
        None => Ending::Done { checksum: None, revisit_days: REVISIT_DAYS },
    };
    visit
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
    match (task::service_named_by(url), said) {
        (Some(shown), _) if task::is_request(url) => Some(shown),
        (_, Some(kind)) if address::may_be_page(url) => Endpoint::new(kind, url),
        (shown, _) => shown,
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
