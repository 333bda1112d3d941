//! The index as its users hold it: catching up with the store, and searching.

use std::fs::{File, TryLockError};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use meaning::Source;
use parking_lot::{Mutex, RwLock};
use store::{Cursor, Store, Topic};

use crate::backlog::Backlog;
use crate::candidates::Finder;
use crate::collect::{Ranking, collect};
use crate::loader::Loader;
use crate::meanings::Meanings;
use crate::plan::Plan;
use crate::similar::Likeness;
use crate::snapshot::Snapshot;
use crate::writer::Writer;
use crate::{Error, Hit, Query, Result, Results, Sieve, SortKey, results, syntax};

const FOLDER_NAME: &str = "index";
/// Beside the index, which is thrown away far more readily.
const VECTORS_FOLDER_NAME: &str = "vectors";
const LOCK_NAME: &str = "index.lock";
/// A search waits this much longer than the writer that it waits for.
const LOCK_POLL: Duration = Duration::from_millis(20);
/// These two bound the memory of a long catch-up and of a long export.
const CHANGES_AT_ONCE: usize = 200;
const HITS_LOADED_AT_ONCE: usize = 200;
/// Rankings of more places take turns, since each holds tens of bytes for every layer.
const LONG_RANKING: usize = 50_000;

/// Clones share their state. Calls block.
#[derive(Clone)]
pub struct Index(Arc<Shared>);

struct Shared {
    store: Store,
    folder: PathBuf,
    current: RwLock<Option<Arc<Snapshot>>>,
    /// Held while catching up, so that searches never wait for that.
    loader: Mutex<Loader>,
    /// The files may have been damaged since the loader checked them.
    is_in_doubt: AtomicBool,
    long_ranking: Mutex<()>,
    meanings: Meanings,
}

impl Index {
    /// Reads nothing yet: the first search catches up, unless [`Self::catch_up`] came before it.
    pub fn open(store: &Store, model: Source) -> Result<Self> {
        let folder = store.folder().join(FOLDER_NAME);
        let shared = Shared {
            store: store.clone(),
            folder,
            current: RwLock::default(),
            loader: Mutex::default(),
            is_in_doubt: false.into(),
            long_ranking: Mutex::default(),
            meanings: Meanings::new(model, store.folder().join(VECTORS_FOLDER_NAME)),
        };
        let index = Self(Arc::new(shared));
        std::fs::create_dir_all(&index.0.folder).map_err(|error| index.failure(error))?;
        Ok(index)
    }

    /// Returns when searches see all that the store held at the call. An index that is missing, damaged or made by
    /// other rules is rebuilt. It costs one small query when there is nothing to do.
    pub fn catch_up(&self) -> Result<()> {
        self.catch_up_telling(drop)
    }

    /// As [`Self::catch_up`]; `progress` is given the number of layers filed so far.
    pub fn catch_up_telling(&self, progress: impl Fn(usize)) -> Result<()> {
        let mut loader = self.0.loader.lock();
        let wanted = self.feed_end()?;
        if self.current().is_some_and(|snapshot| snapshot.cursor == wanted) {
            return Ok(());
        }
        if self.0.is_in_doubt.swap(false, Relaxed) {
            *loader = Loader::default();
        }
        let lock = File::create(self.0.store.folder().join(LOCK_NAME)).map_err(|error| self.failure(error))?;
        loop {
            let is_ours = match lock.try_lock() {
                Ok(()) => true,
                Err(TryLockError::WouldBlock) => false,
                Err(TryLockError::Error(error)) => return Err(self.failure(error)),
            };
            // Without the lock a load can fail merely because the writer has just merged segments.
            let loaded = loader.load(&self.0.folder).ok();
            let end = self.feed_end()?;
            let usable = loaded.filter(|it| it.cursor.epoch == end.epoch && it.cursor.position <= end.position);
            match usable {
                Some(snapshot) if snapshot.cursor.position >= wanted.position => {
                    self.publish(snapshot);
                    return Ok(());
                }
                _ if is_ours => {
                    let written = self.write(&mut loader, usable.map(|snapshot| snapshot.cursor), end, &progress);
                    // The cause may be damage done since the first load, which only a new loader looks for.
                    return written.inspect_err(|_| *loader = Loader::default());
                }
                _ => std::thread::sleep(LOCK_POLL),
            }
        }
    }

    pub fn search(&self, query: &Query) -> Result<Results> {
        self.select(query, None, &[])
    }

    /// A search among the layers that pass a sieve. Without an `order`, the best come first.
    pub fn select(&self, query: &Query, sieve: Option<&Sieve<'_>>, order: &[SortKey]) -> Result<Results> {
        let (results, ranked) = self.rank(query, sieve, order, |ranked| ranked.collect::<Vec<_>>())?;
        Ok(Results { hits: self.0.store.snapshot(|db| results::load(db, &ranked))?, ..results })
    }

    /// For a limit too large to hold in memory, up to `usize::MAX`: the results without their hits, and the hits, which
    /// are read from the store as they are taken.
    pub fn stream(&self, query: &Query) -> Result<(Results, impl Iterator<Item = Result<Hit>> + Send + use<>)> {
        let (results, backlog) = self.rank(query, None, &[], |ranked| Backlog::new(ranked, self.0.store.folder()))?;
        let mut backlog = backlog.map_err(|error| self.failure(error))?;
        let index = self.clone();
        let parts = std::iter::from_fn(move || match backlog.take(HITS_LOADED_AT_ONCE) {
            Ok(part) if part.is_empty() => None,
            Ok(part) => Some(index.0.store.snapshot(|db| results::load(db, &part)).map_err(Error::from)),
            Err(error) => Some(Err(index.failure(error))),
        });
        let hits = parts.flat_map(|part| match part {
            Ok(hits) => hits.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        Ok((results, hits))
    }

    /// Whether searches see all that the store holds. It never waits for the index.
    pub fn is_current(&self) -> Result<bool> {
        let end = self.feed_end()?;
        Ok(self.current().is_some_and(|snapshot| snapshot.cursor == end))
    }

    /// Whether a search would not have to wait for the index to be loaded or built. It does not block.
    pub fn is_ready(&self) -> bool {
        self.0.current.read().is_some()
    }

    /// A failure may come from damage to the index, which is then checked, rebuilt if need be, and asked once more.
    pub(crate) fn rank<T>(
        &self,
        query: &Query,
        sieve: Option<&Sieve<'_>>,
        order: &[SortKey],
        keep: impl Fn(Ranking<'_>) -> T,
    ) -> Result<(Results, T)> {
        let parts = syntax::parse(&query.words)?;
        let pattern = self.pattern(query)?;
        let ask = |snapshot: &Snapshot| -> tantivy::Result<_> {
            let (plan, nearby, among) = match &pattern {
                Some(pattern) => {
                    let Likeness { plan, nearby, among } = Likeness::new(pattern, query, snapshot, self.meanings())?;
                    (plan, nearby, Some(among))
                }
                None => {
                    let plan = Plan::new(query, &parts, snapshot)?;
                    let nearby = self.meanings().near_words(snapshot, &plan, query)?;
                    let alive = || snapshot.segments.iter().map(|segment| segment.alive.clone()).collect();
                    (plan, nearby, sieve.map(|sieve| sieve.sift(snapshot, &alive())).transpose()?)
                }
            };
            let finder = Finder { snapshot, query, plan: &plan, among: among.as_ref(), nearby: nearby.as_ref() };
            let found = collect(&finder, order)?;
            let results = Results {
                total: found.total,
                hits: Vec::new(),
                facets: found.facets,
                corrected: plan.corrected,
                reading: plan.reading,
                is_partial: found.is_partial,
                hidden_samples: found.hidden_samples,
                catalogue_is_empty: snapshot.layer_count() == 0,
                highlighter: plan.highlighter,
            };
            Ok((results, keep(found.ranked)))
        };
        let snapshot = self.snapshot()?;
        let is_long = query.offset.saturating_add(query.limit).min(snapshot.layer_count()) > LONG_RANKING;
        let _turn = is_long.then(|| self.0.long_ranking.lock());
        // Tantivy trusts its files, and panics at some that are damaged.
        if let Ok(Ok(answer)) = catch_unwind(AssertUnwindSafe(|| ask(&snapshot))) {
            return Ok(answer);
        }
        store::check_interrupt()?;
        self.distrust(&snapshot);
        let answer = ask(&*self.snapshot()?);
        store::check_interrupt()?;
        answer.map_err(|error| self.failure(error))
    }

    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        loop {
            match self.current() {
                Some(snapshot) => return Ok(snapshot),
                None => store::uninterrupted(|| self.catch_up())?,
            }
        }
    }

    fn distrust(&self, snapshot: &Arc<Snapshot>) {
        let mut current = self.0.current.write();
        if current.take_if(|current| Arc::ptr_eq(current, snapshot)).is_some() {
            self.0.is_in_doubt.store(true, Relaxed);
        }
    }

    fn current(&self) -> Option<Arc<Snapshot>> {
        let snapshot = self.0.current.read().clone()?;
        if snapshot.files.have_changed() {
            self.distrust(&snapshot);
            return None;
        }
        Some(snapshot)
    }

    /// Indexes the changes after `from`, or starts anew without it. The caller holds the lock.
    fn write(&self, loader: &mut Loader, from: Option<Cursor>, end: Cursor, progress: &dyn Fn(usize)) -> Result<()> {
        let store = &self.0.store;
        let folder = &self.0.folder;
        if from.is_none() {
            *loader = Loader::default();
        }
        let writer = if from.is_some() { Writer::open(folder) } else { Writer::create(folder) };
        let mut writer = writer.map_err(|error| self.failure(error))?;
        let mut cursor = from.unwrap_or(Cursor { position: 0, ..end });
        let mut filed = 0;
        while cursor.position < end.position {
            let changes = store.read(|db| db.changes(Topic::Service, cursor.position, CHANGES_AT_ONCE))?;
            if changes.is_empty() {
                break;
            }
            for (position, id) in changes {
                let (service, layers) = store.snapshot(|db| Ok((db.service(id)?, db.layers(id)?)))?;
                writer.replace(id, service.as_ref(), &layers).map_err(|error| self.failure(error))?;
                cursor.position = position;
                filed += layers.len();
                progress(filed);
                if writer.is_full() {
                    writer.commit(cursor).map_err(|error| self.failure(error))?;
                }
            }
        }
        writer.commit(cursor).and_then(|()| writer.finish()).map_err(|error| self.failure(error))?;
        self.publish(loader.load(folder).map_err(|error| self.failure(error))?);
        Ok(())
    }

    fn publish(&self, snapshot: Arc<Snapshot>) {
        *self.0.current.write() = Some(snapshot);
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(crate) fn meanings(&self) -> &Meanings {
        &self.0.meanings
    }

    pub(crate) fn feed_end(&self) -> store::Result<Cursor> {
        self.0.store.read(|db| db.feed_end(Topic::Service))
    }

    pub(crate) fn failure(&self, reason: impl ToString) -> Error {
        Error::Index { folder: self.0.folder.clone(), reason: reason.to_string() }
    }
}
