//! The crawl's one loop: commit what the turns have brought, then lease the next hosts.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use catalogue::Tagger;
use fetch::Fetcher;
use ogc::Endpoint;
use scan::Scanner;
use store::{Db, Ending, Host, Queued, SECOND, Store};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::leasing::{LEASE, Leases, Running};
use crate::seen::Seen;
use crate::traps::Traps;
use crate::turn::{Batch, Inbox, take_turn};
use crate::visit::{Context, Visit};
use crate::{Focus, Scope, ledger};

/// A retry that is due sooner than this is waited for.
const RETRY_HORIZON: i64 = 10 * SECOND;
const POLL: Duration = Duration::from_millis(40);
const IDLE_POLL: Duration = Duration::from_millis(500);
/// With many turns running, commits wait this long for more to end.
const GATHER: Duration = Duration::from_millis(25);
const UPKEEP: Duration = Duration::from_secs(1);

pub struct Options {
    pub focus: Focus,
    pub scope: Scope,
    /// HTML pages in this run.
    pub max_pages: Option<u64>,
    /// Hosts at once.
    pub connections: usize,
    /// Whether pages are revisited when due, and the crawl waits for more work rather than ends.
    pub continuous: bool,
}

#[derive(Default)]
pub struct Progress {
    pub pages: AtomicU64,
    pub queued: AtomicU64,
    pub services: AtomicU64,
    pub errors: AtomicU64,
    /// Pages fetched or being fetched.
    pub(crate) reserved: AtomicU64,
}

/// A new service, reported once it is stored.
#[derive(serde::Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub endpoint: Endpoint,
    pub title: Option<String>,
    pub layer_count: usize,
}

pub struct Crawler {
    context: Arc<Context>,
    inbox: Arc<Inbox>,
    leases: Leases,
    traps: Traps,
    _lock: Option<std::fs::File>,
}

impl Crawler {
    pub fn new(store: Store, fetcher: Arc<Fetcher>, scanner: Arc<Scanner>, options: Options) -> store::Result<Self> {
        let lock = if store.is_shared() { None } else { Some(store.lock_crawl()?) };
        if lock.is_some() {
            // Whoever held leases here is dead, and may have asked its hosts a moment ago.
            store.write(|db| db.end_leases(None, store::after(fetcher.settings().delay)))?;
        }
        if fetcher.settings().private != fetch::PrivateAccess::None {
            store.write(|db| db.requeue_failed_by(&outcome::Cause::PrivateAddress.to_string()))?;
        }
        let tagger = Arc::new(store.read(Tagger::load)?).into();
        let context = Arc::new(Context {
            store,
            fetcher,
            scanner,
            tagger,
            options,
            progress: Arc::default(),
            seen: Seen::new(),
            files: Default::default(),
        });
        Ok(Self { context, inbox: Arc::default(), leases: Leases::new(), traps: Traps::default(), _lock: lock })
    }

    pub fn progress(&self) -> Arc<Progress> {
        self.context.progress.clone()
    }

    /// Blocks until only deferred work remains, the budget is spent, or `stop` is cancelled.
    pub fn run(
        mut self,
        runtime: &Handle,
        stop: &CancellationToken,
        mut report: impl FnMut(Found),
    ) -> store::Result<()> {
        let outcome = self.work(runtime, stop, &mut report);
        self.leases.running.values().for_each(|turn| turn.task.abort());
        outcome?;
        let context = self.context.clone();
        self.commit(self.inbox.take(), false, &mut report)?;
        let ready_at = store::after(context.fetcher.settings().delay);
        context.store.write(|db| db.end_leases(Some(self.leases.worker), ready_at))?;
        context.progress.queued.store(context.store.read(Db::queued_count)? as u64, Relaxed);
        Ok(())
    }

    fn work(
        &mut self,
        runtime: &Handle,
        stop: &CancellationToken,
        report: &mut impl FnMut(Found),
    ) -> store::Result<()> {
        let context = self.context.clone();
        let (mut upkeep_at, mut count_at) = (Instant::now(), Instant::now());
        while !stop.is_cancelled() {
            if upkeep_at <= Instant::now() {
                self.upkeep()?;
                upkeep_at = Instant::now() + UPKEEP;
            }
            if count_at <= Instant::now() {
                let start = Instant::now();
                context.progress.queued.store(context.store.read(Db::queued_count)? as u64, Relaxed);
                // Counting a long queue is slow, so it gets a fixed share of the time.
                count_at = Instant::now() + UPKEEP.max(start.elapsed() * 100);
            }
            let leased = self.commit(self.inbox.take(), true, report)?;
            let others_wait = self.leases.running.len() + leased.len() >= context.options.connections;
            for (host, addresses) in leased {
                let (id, score) = (host.id, host.score);
                let turn = take_turn(context.clone(), self.inbox.clone(), host, addresses, others_wait);
                let task = runtime.spawn(turn).abort_handle();
                self.leases.running.insert(id, Running { score, since: Instant::now(), task });
            }
            let has_work =
                || context.store.read(|db| db.has_work(context.least_priority(), store::now() + RETRY_HORIZON));
            let is_idle = self.leases.running.is_empty() && !has_work()?;
            if is_idle && !context.options.continuous {
                break;
            }
            self.inbox.wait(if is_idle { IDLE_POLL } else { POLL });
            if self.leases.running.len() >= 4 {
                std::thread::sleep(GATHER);
            }
        }
        Ok(())
    }

    fn upkeep(&self) -> store::Result<()> {
        let context = &self.context;
        context.store.write(|db| {
            db.renew_leases(self.leases.worker, store::now() + LEASE)?;
            db.forget_old_robots(store::now())?;
            db.wake(store::now(), context.options.continuous)
        })?;
        context.store.forget_old_bookings(store::now())?;
        let tagger = context.tagger.read().clone();
        if !context.store.read(|db| tagger.is_current(db))? {
            *context.tagger.write() = Arc::new(context.store.read(Tagger::load)?);
        }
        Ok(())
    }

    fn commit(
        &mut self,
        batch: Batch,
        goes_on: bool,
        report: &mut impl FnMut(Found),
    ) -> store::Result<Vec<(Host, Vec<Queued>)>> {
        let context = self.context.clone();
        for (host, _) in &batch.released {
            self.leases.running.remove(&host.id);
        }
        let (found, leases) = context.store.write(|db| {
            let now = store::now();
            let found = ledger::record(db, &batch.visits, &mut self.traps, now)?;
            batch.robots.iter().try_for_each(|(origin, text)| db.share_robots(origin, text, now))?;
            for (host, ready_at) in &batch.released {
                db.release(host, self.leases.worker, context.options.focus.host_bonus(host), *ready_at)?;
            }
            Ok((found, if goes_on { self.leases.take(db, &context, &self.traps, now)? } else { Vec::new() }))
        })?;
        let count = |test: fn(&Visit) -> bool| batch.visits.iter().filter(|visit| test(visit)).count() as u64;
        context.progress.pages.fetch_add(count(|visit| visit.relevant.is_some()), Relaxed);
        context.progress.errors.fetch_add(
            count(|visit| matches!(&visit.ending, Ending::Failed { cause, .. } if cause != "robots.txt")),
            Relaxed,
        );
        context.progress.services.fetch_add(found.len() as u64, Relaxed);
        found.into_iter().for_each(report);
        Ok(leases)
    }
}
