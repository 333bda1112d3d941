//! How seeds enter the frontier, and what became of them.

use ogc::Endpoint;
use outcome::Cause;
use secrets::Shown;
use store::{Address, Db, Evidence, Standing, Store, Task};

use crate::visit::MAX_HOPS;
use crate::{Scope, Seed, priority};

/// The source of the seeds that a person gives.
pub const TYPED: &str = "user";
/// In one transaction, so that other writers are not kept waiting by a list of millions.
const SEEDS_AT_ONCE: usize = 100_000;

/// Puts seeds in the frontier. Those that a person gives are tried again if they failed before.
pub fn plant(store: &Store, seeds: &[Seed], source: &str) -> store::Result<()> {
    let evidence =
        Evidence { page: Shown::of(source), rule: "seed".into(), source: source.into(), ..Evidence::default() };
    let typed_at = (source == TYPED).then(store::now);
    let address = |seed: &Seed| {
        let priority = match seed.task {
            Task::Page => priority::SEED_PAGE,
            Task::Service(_) if typed_at.is_some() => priority::CANDIDATE,
            task => priority::of_listing(task),
        };
        Address { typed_at, ..Address::seed(seed.task, &seed.url, source, priority) }
    };
    for chunk in seeds.chunks(SEEDS_AT_ONCE) {
        let mut addresses: Vec<Address> = chunk.iter().map(address).collect();
        addresses.sort_by_key(|address| address.id);
        addresses.dedup_by_key(|address| address.id);
        store.write(|db| {
            for seed in chunk {
                if let Task::Service(kind) = seed.task {
                    db.add_evidence(&Endpoint { kind, url: seed.url.clone() }, &evidence)?;
                }
            }
            db.enqueue(&addresses.iter().collect::<Vec<_>>())?;
            let ids = || addresses.iter().map(|address| address.id).collect::<Vec<_>>();
            typed_at.map_or(Ok(()), |now| db.insist_on(&ids(), MAX_HOPS, now))
        })?;
    }
    Ok(())
}

/// Plants services that a person gives, so that they and the rest of their servers are read, even if that was done before.
pub fn plant_servers(store: &Store, services: &[Seed]) -> store::Result<()> {
    plant(store, services, TYPED)?;
    store.write(|db| requeue_with_finds(db, services))
}

fn requeue_with_finds(db: &Db, seeds: &[Seed]) -> store::Result<()> {
    db.requeue(&seeds.iter().map(Seed::id).collect::<Vec<_>>())?;
    while db.requeue_finds_of_queued()? > 0 {}
    Ok(())
}

/// Queues again these seeds, all that was visited within the scope, and the services that those have led to.
pub fn read_again(store: &Store, seeds: &[Seed], scope: &Scope) -> store::Result<()> {
    store.write(|db| {
        db.requeue_visited(|address| scope.holds(address))?;
        requeue_with_finds(db, seeds)
    })
}

/// The addresses among some seeds that could not be read.
pub struct Unread {
    /// Each with its reason.
    pub addresses: Vec<(Shown, String)>,
    pub are_all: bool,
}

pub fn unread(store: &Store, seeds: &[Seed]) -> store::Result<Unread> {
    let mut given = 0;
    let mut addresses = Vec::new();
    let mut rest = seeds;
    while let Some((last, before)) = rest.split_last() {
        // One address may be tried as a service, a catalogue and a page, in this order; any of them is enough.
        let tries = if last.task == Task::Page { Seed::of(&last.url) } else { vec![last.clone()] };
        rest = &before[..before.len() - before.iter().rev().take_while(|seed| tries.contains(seed)).count()];
        given += 1;
        let shown = Shown::of(&last.url);
        addresses.extend(store.read(|db| failure_of_all(db, &tries, MAX_HOPS))?.map(
            |failed| match failed.is_redirected {
                true => (shown, format!("it leads to {}: {}", failed.url, failed.reason)),
                false => (shown, failed.reason),
            },
        ));
    }
    addresses.reverse();
    Ok(Unread { are_all: given > 0 && addresses.len() == given, addresses })
}

struct Failed {
    url: Shown,
    reason: String,
    is_redirected: bool,
}

/// The first failure, unless one of the tries was read, there or within so many redirects.
fn failure_of_all(db: &Db, tries: &[Seed], redirects: u32) -> store::Result<Option<Failed>> {
    let mut first = None;
    for seed in tries {
        let Some(trace) = db.trace(seed.id())? else { continue };
        // These have answered, and what they lack is told with the other causes.
        let is_read_in_part =
            matches!(trace.cause, Some(Cause::FailedScript | Cause::TruncatedHarvest | Cause::NoPage));
        let was_read_before = trace.has_content && trace.cause == Some(Cause::Maintenance);
        let has_failed =
            !(is_read_in_part || was_read_before || matches!(trace.standing, Standing::Read | Standing::Queued));
        let target = trace.redirect.filter(|_| redirects > 0).map_or(Ok(None), |id| db.trace(id))?;
        let failed = match (trace.reason.filter(|_| has_failed), target) {
            (Some(reason), _) => Some(Failed { url: trace.address.url.into(), reason, is_redirected: false }),
            (None, Some(target)) => {
                let tries = target.address.url.parse().map(|url| Seed::of(&url)).unwrap_or_default();
                failure_of_all(db, &tries, redirects - 1)?.map(|failed| Failed { is_redirected: true, ..failed })
            }
            (None, None) => None,
        };
        let Some(failed) = failed else { return Ok(None) };
        first = first.or(Some(failed));
    }
    Ok(first)
}
