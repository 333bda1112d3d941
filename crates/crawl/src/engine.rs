//! The crawl's one loop: commit what the turns have brought, then lease the next hosts.

use std::collections::HashMap;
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
use tokio::task::AbortHandle;
use tokio_util::sync::CancellationToken;

use crate::seen::Seen;
use crate::task::LEAST_CANDIDATE_PRIORITY;
use crate::traps::Traps;
use crate::turn::{Batch, Inbox, adopt_robots, take_turn};
use crate::visit::Context;
use crate::{Focus, Scope, ledger};

const LEASE: i64 = 20 * SECOND;
/// A retry that is due sooner than this is waited for.
const RETRY_HORIZON: i64 = 10 * SECOND;
const POLL: Duration = Duration::from_millis(40);
const IDLE_POLL: Duration = Duration::from_millis(500);
/// With many turns running, commits wait this long for more to end.
const GATHER: Duration = Duration::from_millis(25);
const UPKEEP: Duration = Duration::from_secs(1);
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

struct Running {
    score: f64,
    since: Instant,
    task: AbortHandle,
}

pub struct Crawler {
    context: Arc<Context>,
    inbox: Arc<Inbox>,
    worker: i64,
    running: HashMap<i64, Running>,
    traps: Traps,
    lesser_turns: u64,
    _lock: Option<std::fs::File>,
}

impl Crawler {
    pub fn new(store: Store, fetcher: Arc<Fetcher>, scanner: Arc<Scanner>, options: Options) -> store::Result<Self> {
        let lock = if store.is_shared() { None } else { Some(store.lock_crawl()?) };
        if lock.is_some() {
            // Whoever held leases here is dead, and may have asked its hosts a moment ago.
            store.write(|db| db.end_leases(None, store::now() + fetcher.settings().delay.as_millis() as i64))?;
        }
        if fetcher.settings().private != fetch::PrivateAccess::None {
            store.write(|db| db.requeue_failed_by(fetch::PRIVATE_CAUSE))?;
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
        let (inbox, running, traps) = Default::default();
        Ok(Self { context, inbox, worker: fastrand::i64(1..), running, traps, lesser_turns: 0, _lock: lock })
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
        self.running.values().for_each(|turn| turn.task.abort());
        outcome?;
        let context = self.context.clone();
        self.commit(self.inbox.take(), false, &mut report)?;
        let ready_at = store::now() + context.fetcher.settings().delay.as_millis() as i64;
        context.store.write(|db| db.end_leases(Some(self.worker), ready_at))?;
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
            for (host, addresses) in self.commit(self.inbox.take(), true, report)? {
                let (id, score) = (host.id, host.score);
                let task =
                    runtime.spawn(take_turn(context.clone(), self.inbox.clone(), host, addresses)).abort_handle();
                self.running.insert(id, Running { score, since: Instant::now(), task });
            }
            let has_work = || context.store.read(|db| db.has_work(self.least_priority(), store::now() + RETRY_HORIZON));
            let is_idle = self.running.is_empty() && !has_work()?;
            if is_idle && !context.options.continuous {
                break;
            }
            self.inbox.wait(if is_idle { IDLE_POLL } else { POLL });
            if self.running.len() >= 4 {
                std::thread::sleep(GATHER);
            }
        }
        Ok(())
    }

    fn upkeep(&self) -> store::Result<()> {
        let context = &self.context;
        context.store.write(|db| {
            db.renew_leases(self.worker, store::now() + LEASE)?;
            db.forget_old_robots(store::now())?;
            db.wake(store::now(), context.options.continuous)
        })?;
        let tagger = context.tagger.read().clone();
        if !context.store.read(|db| tagger.is_current(db))? {
            *context.tagger.write() = Arc::new(context.store.read(Tagger::load)?);
        }
        Ok(())
    }

    /// Once the budget is spent, only the candidates already found are asked.
    fn least_priority(&self) -> f64 {
        let is_spent =
            self.context.options.max_pages.is_some_and(|most| self.context.progress.reserved.load(Relaxed) >= most);
        if is_spent { LEAST_CANDIDATE_PRIORITY } else { f64::MIN }
    }

    fn commit(
        &mut self,
        batch: Batch,
        goes_on: bool,
        report: &mut impl FnMut(Found),
    ) -> store::Result<Vec<(Host, Vec<Queued>)>> {
        let context = self.context.clone();
        for (host, _) in &batch.released {
            self.running.remove(&host.id);
        }
        let (found, leases) = context.store.write(|db| {
            let now = store::now();
            let found = ledger::record(db, &batch.visits, &mut self.traps, now)?;
            batch.robots.iter().try_for_each(|(origin, text)| db.share_robots(origin, text, now))?;
            for (host, ready_at) in &batch.released {
                db.release(host, self.worker, context.options.focus.host_bonus(host), *ready_at)?;
            }
            Ok((found, if goes_on { self.lease(db, now)? } else { Vec::new() }))
        })?;
        let count =
            |test: fn(&crate::visit::Visit) -> bool| batch.visits.iter().filter(|visit| test(visit)).count() as u64;
        context.progress.pages.fetch_add(count(|visit| visit.relevant.is_some()), Relaxed);
        context.progress.errors.fetch_add(
            count(|visit| matches!(&visit.ending, Ending::Failed { cause, .. } if cause != "robots.txt")),
            Relaxed,
        );
        context.progress.services.fetch_add(found.len() as u64, Relaxed);
        found.into_iter().for_each(report);
        Ok(leases)
    }

    fn lease(&mut self, db: &Db, now: i64) -> store::Result<Vec<(Host, Vec<Queued>)>> {
        let (least, options) = (self.least_priority(), &self.context.options);
        let hosts = db.ready_hosts(now, options.connections.saturating_sub(self.running.len()))?;
        let is_focused = options.focus.profile().is_some();
        let is_thrifty = is_focused && options.max_pages.is_some();
        let busy = self.running.values().filter(|turn| turn.since.elapsed() < PATIENCE).map(|turn| turn.score);
        let top_class = if is_thrifty { TOP_CLASS } else { TOP_CLASS_WITHOUT_BUDGET };
        let best = match is_focused {
            true => busy.chain(db.best_score(now + 2 * SECOND)?).fold(f64::MIN, f64::max).min(top_class),
            false => f64::MIN,
        };
        let mut leases = Vec::new();
        // Our own lease may have run out while the database was away.
        for host in hosts.into_iter().filter(|host| host.score >= least && !self.running.contains_key(&host.id)) {
            let is_lesser = host.score < best - CLASS_WIDTH;
            if is_lesser && self.lesser_turns >= self.context.progress.pages.load(Relaxed) / PAGES_PER_LESSER_TURN {
                break;
            }
            self.lesser_turns += u64::from(is_lesser);
            // Under a budget, a host shows what it is worth before it gets a full turn.
            let size = if is_lesser {
                1
            } else if is_thrifty {
                (2 + host.relevant as usize).min(ADDRESSES_PER_TURN)
            } else {
                ADDRESSES_PER_TURN
            };
            let mut addresses = Vec::<Queued>::new();
            for queued in db.lease(&host, self.worker, now + LEASE, size)? {
                let top = addresses.first().map_or(f64::MIN, |first| first.address.priority.min(TOP_CLASS));
                if queued.address.task == "page" && self.traps.is_trap(&queued.address.url) {
                    let reason = "pages with addresses like this one brought nothing new".into();
                    db.end_visit(
                        queued.address.id,
                        &Ending::Failed { cause: "trap".into(), reason, retry_at: None },
                        now,
                    )?;
                } else if !is_focused || queued.address.priority >= top - CLASS_WIDTH {
                    addresses.push(queued);
                }
            }
            if let Some(first) = addresses.first().filter(|_| self.context.store.is_shared() && host.pages > 0) {
                adopt_robots(db, &self.context, first)?;
            }
            leases.push((host, addresses));
        }
        Ok(leases)
    }
}
