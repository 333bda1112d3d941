//! The one loop of all work: commit what the turns have brought, then lease the next hosts.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use catalogue::Tagger;
use fetch::Fetcher;
use outcome::{Cause, retry};
use scan::Scanner;
use store::{Db, Store, WorkerLock};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::context::Context;
use crate::leasing::{LEASE, Lease, Leases, Running};
use crate::ledger::{self, RETRY_HORIZON};
use crate::network::OwnOutage;
use crate::seen::Seen;
use crate::traps::Traps;
use crate::turn::{Inbox, take_turn};
use crate::visit::Connection;
use crate::{Errand, News, Options, Progress};

const POLL: Duration = Duration::from_millis(40);
const IDLE_POLL: Duration = Duration::from_millis(500);
/// With this many turns running, commits wait a moment for more to end: one commit costs as much as many visits.
const TURNS_WORTH_GATHERING: usize = 4;
const GATHER: Duration = Duration::from_millis(60);
const UPKEEP: Duration = Duration::from_secs(1);
/// For so long, what records say of a service waits to be joined to its layers.
const MENTIONS_GATHER: i64 = 30 * store::SECOND;
/// Counting a long queue is slow, so it gets one part in this many of the time.
const COUNTING_SHARE: u32 = 100;
/// While our own network is gone, hosts are leased this seldom.
const OFFLINE_PAUSE: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum CrawlError {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Offline(#[from] OwnOutage),
}

pub struct Crawler {
    context: Arc<Context>,
    inbox: Arc<Inbox>,
    leases: Leases,
    traps: Traps,
    offline: Option<Offline>,
    _crawl_lock: Option<File>,
    _worker_lock: Option<WorkerLock>,
}

struct Offline {
    since: Instant,
    last_noticed: Instant,
}

impl Crawler {
    pub fn new(store: Store, fetcher: Arc<Fetcher>, scanner: Arc<Scanner>, options: Options) -> store::Result<Self> {
        let store = store.for_repeatable_work();
        let is_local = !store.is_shared();
        let crawl_lock = (is_local && !options.errand.is_guest()).then(|| store.lock_crawl()).transpose()?;
        let worker_lock = is_local.then(|| store.join_workers()).transpose()?;
        if worker_lock.as_ref().is_some_and(|lock| lock.was_alone) {
            // Whoever held leases here is dead, and may have asked its hosts a moment ago.
            store.write(|db| db.end_leases(None, store::after(fetcher.settings().delay)))?;
        }
        if fetcher.settings().private != fetch::PrivateAccess::None && options.errand != Errand::Checks {
            store.write(|db| db.requeue_barred_by(Cause::PrivateAddress))?;
        }
        if options.errand.explores() {
            store.write(|db| db.hasten_retries(store::now()))?;
        }
        let options = match options.errand.explores() {
            true => Options { scope: store.write(|db| options.scope.clone().adopt(db))?, ..options },
            false => options,
        };
        let context = Arc::new(Context {
            tagger: Arc::new(store.read(Tagger::load)?).into(),
            store,
            fetcher,
            scanner_places: Semaphore::new(scanner.places()),
            scanner,
            options,
            progress: Arc::default(),
            seen: Seen::new(),
            files: Default::default(),
            network: Default::default(),
        });
        let crawler = Self {
            context,
            inbox: Arc::default(),
            leases: Leases::new(),
            traps: Traps::default(),
            offline: None,
            _crawl_lock: crawl_lock,
            _worker_lock: worker_lock,
        };
        crawler.upkeep()?;
        Ok(crawler)
    }

    pub fn progress(&self) -> Arc<Progress> {
        self.context.progress.clone()
    }

    /// Blocks until its errand is done, or `stop` is cancelled.
    pub fn run(
        mut self,
        runtime: &Handle,
        stop: &CancellationToken,
        mut report: impl FnMut(News),
    ) -> Result<(), CrawlError> {
        let worked = self.work(runtime, stop, &mut report);
        self.leases.running.values().for_each(|turn| turn.task.abort());
        if let Err(CrawlError::Store(error)) = worked {
            return Err(error.into());
        }
        self.commit(Leasing::Paused, &mut report)?;
        let context = &self.context;
        context.store.write(|db| {
            if matches!(context.options.errand, Errand::Checks | Errand::Run) {
                db.shelve_checks(store::now())?;
            }
            db.end_leases(Some(self.leases.worker), store::after(context.fetcher.settings().delay))
        })?;
        let tagger = context.tagger.read().clone();
        catalogue::rejoin(&context.store, &tagger, i64::MAX)?;
        self.count_queue()?;
        worked
    }

    fn work(
        &mut self,
        runtime: &Handle,
        stop: &CancellationToken,
        report: &mut impl FnMut(News),
    ) -> Result<(), CrawlError> {
        let context = self.context.clone();
        let mut upkeep_at = Instant::now();
        let mut count_at = Instant::now();
        while !stop.is_cancelled() {
            if upkeep_at <= Instant::now() {
                self.upkeep()?;
                upkeep_at = Instant::now() + UPKEEP;
            }
            if count_at <= Instant::now() {
                let start = Instant::now();
                self.count_queue()?;
                count_at = Instant::now() + UPKEEP.max(start.elapsed() * COUNTING_SHARE);
            }
            let leasing = self.mind_network()?;
            let leases = self.commit(leasing, report)?;
            self.start_turns(runtime, leases);

            let has_work = |db: &Db| db.has_work(context.least_priority(), store::after(RETRY_HORIZON));
            let is_idle = self.leases.running.is_empty() && !context.store.read(has_work)?;
            // A backlog is woken a part at a time.
            if is_idle && !context.options.errand.waits_for_work() && self.upkeep()? == 0 {
                break;
            }
            self.inbox.wait(if is_idle { IDLE_POLL } else { POLL });
            if self.leases.running.len() >= TURNS_WORTH_GATHERING {
                std::thread::sleep(GATHER);
            }
        }
        Ok(())
    }

    fn start_turns(&mut self, runtime: &Handle, leases: Vec<Lease>) {
        let is_crowded = self.leases.running.len() + leases.len() >= self.context.options.connections;
        for Lease { host, addresses } in leases {
            let id = host.id;
            let score = host.score;
            let keeping = if is_crowded { Connection::Close } else { Connection::Keep };
            let turn = take_turn(self.context.clone(), self.inbox.clone(), host, addresses, keeping);
            let task = runtime.spawn(turn).abort_handle();
            self.leases.running.insert(id, Running { score, since: Instant::now(), task });
        }
    }

    fn count_queue(&self) -> store::Result<()> {
        self.context.progress.queued.store(self.context.store.read(Db::queued_count)? as u64, Relaxed);
        Ok(())
    }

    /// Gives the number of addresses that have come due.
    fn upkeep(&self) -> store::Result<usize> {
        let context = &self.context;
        let woken = context.store.write(|db| {
            let now = store::now();
            db.renew_leases(self.leases.worker, now + LEASE)?;
            db.forget_old_robots(now)?;
            let revisits = if context.options.errand.explores() { db.wake_revisits(now)? } else { 0 };
            let retries = if context.options.errand == Errand::Checks { 0 } else { db.wake_retries(now)? };
            Ok(revisits + retries)
        })?;
        context.store.forget_old_bookings(store::now())?;
        let tagger = context.tagger.read().clone();
        catalogue::rejoin(&context.store, &tagger, store::now() - MENTIONS_GATHER)?;
        if !context.store.read(|db| tagger.is_current(db))? {
            *context.tagger.write() = Arc::new(context.store.read(Tagger::load)?);
        }
        Ok(woken)
    }

    /// Holds back new turns while our own network is gone, and fails once this errand has waited long enough for it.
    fn mind_network(&mut self) -> Result<Leasing, OwnOutage> {
        let context = &self.context;
        let last_answer = context.fetcher.last_answer();
        if let Some(outage) = self.inbox.take_outage() {
            context.fetcher.forget_outages();
            let since = self.offline.as_ref().map_or_else(Instant::now, |offline| offline.since);
            let is_worth_waiting = match context.options.errand {
                Errand::Run | Errand::Sites => true,
                Errand::Checks => false,
                // A network that was there a moment ago may be back in another.
                _ => last_answer.is_some() && since.elapsed() < retry::LONGEST_WAIT,
            };
            if !is_worth_waiting {
                return Err(outage);
            }
            if context.progress.outage.lock().replace(outage.to_string()).is_none() {
                tracing::warn!("{outage}");
            }
            self.offline = Some(Offline { since, last_noticed: Instant::now() });
        }
        match &self.offline {
            Some(offline) if last_answer.is_some_and(|answered| answered > offline.last_noticed) => {
                tracing::warn!("the network is back");
                *context.progress.outage.lock() = None;
                self.offline = None;
                Ok(Leasing::Open)
            }
            Some(offline) if offline.last_noticed.elapsed() < OFFLINE_PAUSE => Ok(Leasing::Paused),
            _ => Ok(Leasing::Open),
        }
    }

    fn commit(&mut self, leasing: Leasing, report: &mut impl FnMut(News)) -> store::Result<Vec<Lease>> {
        let context = self.context.clone();
        let batch = self.inbox.take();
        for released in &batch.released {
            self.leases.running.remove(&released.host.id);
        }
        let (news, leases) = context.store.write(|db| {
            let now = store::now();
            let news = ledger::record(db, &batch.visits, &context.options.scope, &mut self.traps, now)?;
            batch.robots.iter().try_for_each(|(origin, text)| db.share_robots(origin, text, now))?;
            for released in &batch.released {
                db.release(&released.host, self.leases.worker, released.ready_at)?;
            }
            let leases = match leasing {
                Leasing::Open => self.leases.take(db, &context, &self.traps, now)?,
                Leasing::Paused => Vec::new(),
            };
            Ok((news, leases))
        })?;
        ledger::count(&context.progress, &batch.visits, &news);
        news.into_iter().for_each(report);
        Ok(leases)
    }
}

#[derive(Clone, Copy)]
enum Leasing {
    Open,
    Paused,
}
