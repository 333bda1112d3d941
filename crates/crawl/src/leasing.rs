//! Which hosts get the next turns, and with which of their addresses.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use store::{Db, Ending, Host, Queued, SECOND};
use tokio::task::AbortHandle;

use crate::traps::Traps;
use crate::turn::adopt_robots;
use crate::visit::Context;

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
    pub fn take(
        &mut self,
        db: &Db,
        context: &Context,
        traps: &Traps,
        now: i64,
    ) -> store::Result<Vec<(Host, Vec<Queued>)>> {
        let (least, options) = (context.least_priority(), &context.options);
        let hosts = db.ready_hosts(now, options.connections.saturating_sub(self.running.len()))?;
        let is_focused = options.focus.profile().is_some();
        let is_thrifty = is_focused && options.max_pages.is_some();
        let top_class = if is_thrifty { TOP_CLASS } else { TOP_CLASS_WITHOUT_BUDGET };
        let best = if is_focused { self.best_score(db, now)?.min(top_class) } else { f64::MIN };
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
                (false, true) => (2 + host.relevant as usize).min(ADDRESSES_PER_TURN),
                (false, false) => ADDRESSES_PER_TURN,
            };
            let mut addresses = without_traps(db, db.lease(&host, self.worker, now + LEASE, size)?, traps, now)?;
            if let Some(top) = addresses.first().map(|first| first.address.priority.min(TOP_CLASS)) {
                addresses.retain(|queued| !is_focused || queued.address.priority >= top - CLASS_WIDTH);
            }
            if let Some(first) = addresses.first().filter(|_| context.store.is_shared() && host.pages > 0) {
                adopt_robots(db, context, first)?;
            }
            leases.push((host, addresses));
        }
        Ok(leases)
    }

    /// Of the hosts that are in their turn or will soon be ready.
    fn best_score(&self, db: &Db, now: i64) -> store::Result<f64> {
        let busy = self.running.values().filter(|turn| turn.since.elapsed() < PATIENCE).map(|turn| turn.score);
        Ok(busy.chain(db.best_score(now + 2 * SECOND)?).fold(f64::MIN, f64::max))
    }
}

/// Ends the addresses whose pattern has spent its budget since they were queued.
fn without_traps(db: &Db, addresses: Vec<Queued>, traps: &Traps, now: i64) -> store::Result<Vec<Queued>> {
    let (trapped, open): (Vec<_>, Vec<_>) = addresses.into_iter().partition(|queued| traps.holds(&queued.address));
    for queued in trapped {
        let reason = "pages with addresses like this one brought nothing new".into();
        db.end_visit(queued.address.id, &Ending::Failed { cause: "trap".into(), reason, retry_at: None }, now)?;
    }
    Ok(open)
}
