//! Which hosts get the next turns, and with which of their addresses.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use outcome::{Cause, Failure, Outcome};
use store::{Address, Db, Host, Place, Queued, Removal, SECOND, Task};
use tokio::task::AbortHandle;

use crate::context::Context;
use crate::traps::{self, Traps};
use crate::turn::adopt_robots;
use crate::{Errand, address, priority};

pub const LEASE: i64 = 20 * SECOND;
const ADDRESSES_PER_TURN: usize = 24;
/// Addresses or hosts this far below the best are not in its class.
const CLASS_WIDTH: f64 = 0.12;
/// No page ranks higher, so services and catalogues hold no pages back.
const TOP_CLASS: f64 = 0.75;
/// With no budget to save, only detours wait: a shorter way to their pages may still turn up.
const TOP_CLASS_WITHOUT_BUDGET: f64 = 0.45;
/// Lesser hosts get one turn for this many pages while better ones have work.
const PAGES_PER_LESSER_TURN: u64 = 25;
/// A better host that takes longer than this keeps nobody waiting.
const PATIENCE: Duration = Duration::from_secs(12);

pub struct Running {
    pub score: f64,
    pub since: Instant,
    pub task: AbortHandle,
}

pub struct Lease {
    pub host: Host,
    pub addresses: Vec<Queued>,
}

pub struct Leases {
    pub worker: i64,
    /// By host.
    pub running: HashMap<i64, Running>,
    lesser_turns: u64,
}

impl Leases {
    pub fn new() -> Self {
        Self { worker: fastrand::i64(1..), running: HashMap::new(), lesser_turns: 0 }
    }

    /// Leases the best hosts for the connections that are free.
    pub fn take(&mut self, db: &Db, context: &Context, traps: &Traps, now: i64) -> store::Result<Vec<Lease>> {
        let least = context.least_priority();
        let options = &context.options;
        let hosts = db.ready_hosts(now, options.connections.saturating_sub(self.running.len()))?;
        let is_focused = options.focus.profile().is_some();
        let is_thrifty = is_focused && matches!(options.errand, Errand::Crawl { max_pages: Some(_) });
        let top_class = if is_thrifty { TOP_CLASS } else { TOP_CLASS_WITHOUT_BUDGET };
        let best = if is_focused { self.best_score(db, now)?.min(top_class) } else { f64::MIN };
        let removals = if hosts.is_empty() { Vec::new() } else { db.removals()? };
        let mut leases = Vec::new();
        // Our own lease may have run out while the database was away.
        for host in hosts.into_iter().filter(|host| host.score >= least && !self.running.contains_key(&host.id)) {
            let is_lesser = host.score < best - CLASS_WIDTH;
            if is_lesser && self.lesser_turns >= context.progress.pages.load(Relaxed) / PAGES_PER_LESSER_TURN {
                break;
            }
            self.lesser_turns += u64::from(is_lesser);
            let size = match (is_lesser, is_thrifty) {
                (true, _) => 1,
                // Under a budget, a host shows what it is worth before it gets a full turn.
                (false, true) => (2 + host.given.relevant as usize).min(ADDRESSES_PER_TURN),
                (false, false) => ADDRESSES_PER_TURN,
            };
            db.lease(&host, self.worker, now + LEASE)?;
            let mut addresses = sift(db, context, next_addresses(db, &host, least, size)?, traps, &removals, now)?;
            if let Some(top) = addresses.first().map(|first| first.address.priority.min(TOP_CLASS)) {
                addresses.retain(|queued| !is_focused || queued.address.priority >= top - CLASS_WIDTH);
            }
            if let Some(first) = addresses.first().filter(|_| context.store.is_shared() && host.given.pages > 0) {
                adopt_robots(db, context, first)?;
            }
            leases.push(Lease { host, addresses });
        }
        Ok(leases)
    }

    /// Of the hosts that are in their turn or will soon be ready.
    fn best_score(&self, db: &Db, now: i64) -> store::Result<f64> {
        let busy = self.running.values().filter(|turn| turn.since.elapsed() < PATIENCE).map(|turn| turn.score);
        Ok(busy.chain(db.best_score(now + 2 * SECOND)?).fold(f64::MIN, f64::max))
    }
}

fn next_addresses(db: &Db, host: &Host, least: f64, size: usize) -> store::Result<Vec<Queued>> {
    // A host with thousands of services is checked for hours, so every other turn goes to its other work.
    if host.score >= priority::LEAST_OF_CHECKS && fastrand::bool() {
        let others = db.queued_at(host, least..priority::LEAST_OF_CHECKS, size)?;
        if !others.is_empty() {
            return Ok(others);
        }
    }
    db.queued_at(host, least..f64::MAX, size)
}

/// Takes out the addresses that have come due outside the scope, that are removed, or whose pattern has spent its budget since they
/// were queued.
fn sift(
    db: &Db,
    context: &Context,
    addresses: Vec<Queued>,
    traps: &Traps,
    removals: &[Removal],
    now: i64,
) -> store::Result<Vec<Queued>> {
    let mut open = Vec::with_capacity(addresses.len());
    for queued in addresses {
        if !context.options.scope.admits(&queued.address) {
            db.park(&[queued.address.id])?;
        } else if let Some(Removal { place, .. }) =
            removals.iter().find(|removal| is_removed(&queued.address, &removal.place))
        {
            let reason = format!("{place} is removed from the catalogue; `deepsonde remove --undo` restores it");
            db.end_visit(queued.address.id, &Outcome::Barred(Failure::new(Cause::Removed, reason)).into(), now)?;
        } else if traps.holds(&queued.address) {
            db.end_visit(
                queued.address.id,
                &Outcome::PassedOver(Failure::new(Cause::Trap, traps::REASON)).into(),
                now,
            )?;
        } else {
            open.push(queued);
        }
    }
    Ok(open)
}

/// A removal concerns services and catalogues. The pages of a site may still name those of other hosts.
fn is_removed(queued: &Address, place: &Place) -> bool {
    let Some(url) = (queued.host == place.host()).then(|| queued.url.parse().ok()).flatten() else { return false };
    place.covers(&url)
        && match queued.task {
            Task::Survey { .. } => false,
            Task::Page => address::service_named_by(&url).is_some(),
            _ => true,
        }
}
