//! How addresses enter the frontier, and what became of them.

use ogc::Endpoint;
use store::{Address, Evidence, Store};
use url::Url;

use crate::harvest::Harvest;
use crate::task::{CATALOGUE_PRIORITY, is_request, service_named_by};
use crate::visit::MAX_HOPS;
use crate::{Task, address};

/// The source of the seeds that a person gives.
pub const TYPED: &str = "user";
const PAGE_PRIORITY: f64 = 0.9;
/// Above every candidate, and given to nothing else.
const TYPED_SERVICE_PRIORITY: f64 = 3.5;
const SEEDS_AT_ONCE: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Seed {
    pub url: Url,
    pub task: Task,
}

impl Seed {
    /// All that an address may be: a service, a catalogue, a page.
    pub fn of(url: &Url) -> Vec<Self> {
        let service = service_named_by(url).map(Self::service);
        let page =
            address::normalise(url.clone()).filter(|url| !is_request(url)).map(|url| Self { url, task: Task::Page });
        service.into_iter().chain(Harvest::recognise(url)).chain(page).collect()
    }

    pub fn service(endpoint: Endpoint) -> Self {
        Self { url: endpoint.url, task: Task::Service(endpoint.kind) }
    }

    fn priority(&self, source: &str) -> f64 {
        match self.task {
            Task::Page => PAGE_PRIORITY,
            Task::Service(_) if source == TYPED => TYPED_SERVICE_PRIORITY,
            _ => CATALOGUE_PRIORITY,
        }
    }

    pub fn sitemap(site: &Url) -> Option<Self> {
        Some(Self { url: site.join("/").ok()?, task: Task::Harvest(Harvest::Sitemaps) })
    }
}

pub(crate) fn is_typed_service(address: &Address) -> bool {
    address.priority >= TYPED_SERVICE_PRIORITY
}

/// Puts seeds in the frontier. Those that a person gives are tried again if they failed before.
pub fn plant(store: &Store, seeds: &[Seed], source: &str) -> store::Result<()> {
    let evidence = Evidence { page: source.into(), rule: "seed".into(), source: source.into(), ..Evidence::default() };
    for chunk in seeds.chunks(SEEDS_AT_ONCE) {
        let mut addresses: Vec<_> =
            chunk.iter().map(|seed| seed.task.at(&seed.url, source, seed.priority(source))).collect();
        addresses.sort_by_key(|address| address.id);
        addresses.dedup_by_key(|address| address.id);
        store.write(|db| {
            for seed in chunk {
                if let Task::Service(kind) = seed.task {
                    db.add_evidence(&Endpoint { kind, url: seed.url.clone() }, &evidence)?;
                }
            }
            db.enqueue(&addresses.iter().collect::<Vec<_>>())?;
            if source == TYPED {
                db.requeue_redirected_seeds(source)?;
                db.requeue(&addresses.iter().map(|address| address.id).collect::<Vec<_>>())?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// The addresses among some seeds that could not be read.
pub struct Unread<'a> {
    /// Each with its reason.
    pub addresses: Vec<(&'a Url, String)>,
    pub are_all: bool,
}

pub fn unread<'a>(store: &Store, seeds: &'a [Seed]) -> store::Result<Unread<'a>> {
    // One address may be tried as a service and as a page; either is enough.
    let given: Vec<&[Seed]> = seeds.chunk_by(|a, b| a.url == b.url).collect();
    let mut addresses = Vec::new();
    for tries in &given {
        let failures =
            store.read(|db| tries.iter().map(|seed| db.failure(seed.task.id(&seed.url), MAX_HOPS)).collect());
        let failures: Option<Vec<(String, String)>> = failures?;
        let url = &tries[0].url;
        addresses.extend(failures.into_iter().flatten().next().map(|(failed, reason)| match failed == url.as_str() {
            true => (url, reason),
            false => (url, format!("it leads to {failed}: {reason}")),
        }));
    }
    Ok(Unread { are_all: !given.is_empty() && addresses.len() == given.len(), addresses })
}
