//! One page of a catalogue: fetched, and its crop put in the frontier.

use fetch::{Purpose, Request};
use ogc::with_parameters;
use store::{Address, Ending, Evidence, Queued};
use url::Url;

use super::{Crop, Harvest, MAX_BYTES, numeric_parameter, service_at};
use crate::focus::Way;
use crate::task::CATALOGUE_PRIORITY;
use crate::visit::{Context, Visit};
use crate::{Task, address};

const RECORDS_PER_PAGE: usize = 100;
const MAX_PAGES_STEPPED_OVER: u32 = 2;
const REVISIT_DAYS: u32 = 7;
/// At a hundred records a page, a million records.
const MAX_PAGES: u32 = 10_000;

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
