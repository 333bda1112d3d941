//! The index as its users hold it: catching up with the store, and searching.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use store::{Cursor, Store, Topic};

use crate::collect::collect;
use crate::loader::Loader;
use crate::plan::Plan;
use crate::results::Ranked;
use crate::snapshot::Snapshot;
use crate::writer::Writer;
use crate::{Error, Hit, Query, Result, Results, results, syntax};

const FOLDER_NAME: &str = "index";
const LOCK_NAME: &str = "index.lock";
/// A search waits this much longer than the writer that it waits for.
const LOCK_POLL: Duration = Duration::from_millis(20);
/// These two bound the memory of a long catch-up and of a long export.
const CHANGES_AT_ONCE: usize = 200;
const HITS_LOADED_AT_ONCE: usize = 500;

/// Clones share their state. Calls block.
#[derive(Clone)]
pub struct Index(Arc<Shared>);

struct Shared {
    store: Store,
    folder: PathBuf,
    current: RwLock<Option<Arc<Snapshot>>>,
    /// Held while catching up, so that searches never wait for that.
    loader: Mutex<Loader>,
}

impl Index {
    /// Reads nothing yet: the first search catches up, unless [`Self::catch_up`] came before it.
    pub fn open(store: &Store) -> Result<Self> {
        let folder = store.folder().join(FOLDER_NAME);
        let shared = Shared { store: store.clone(), folder, current: RwLock::default(), loader: Mutex::default() };
        let index = Self(Arc::new(shared));
        std::fs::create_dir_all(&index.0.folder).map_err(|error| index.failure(error))?;
        Ok(index)
    }

    /// Returns when searches see all that the store held at the call. An index that is missing, damaged or made by
    /// other rules is rebuilt. It costs one small query when there is nothing to do.
    pub fn catch_up(&self) -> Result<()> {
        let mut loader = self.0.loader.lock();
        let wanted = self.feed_end()?;
        if self.current().is_some_and(|snapshot| snapshot.cursor == wanted) {
            return Ok(());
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
                    let written = self.write(&mut loader, usable.map(|snapshot| snapshot.cursor), end);
                    // The cause may be damage done since the first load, which only a new loader looks for.
                    return written.inspect_err(|_| *loader = Loader::default());
                }
                _ => std::thread::sleep(LOCK_POLL),
            }
        }
    }

    pub fn search(&self, query: &Query) -> Result<Results> {
        let (results, ranked) = self.rank(query)?;
        Ok(Results { hits: self.0.store.snapshot(|db| results::load(db, &ranked))?, ..results })
    }

    /// For a limit too large to hold in memory, up to `usize::MAX`: the results without their hits, and the hits, which
    /// are read from the store as they are taken.
    pub fn stream(&self, query: &Query) -> Result<(Results, impl Iterator<Item = Result<Hit>> + Send + use<>)> {
        let (results, ranked) = self.rank(query)?;
        let store = self.0.store.clone();
        let hits = (0..ranked.len()).step_by(HITS_LOADED_AT_ONCE).flat_map(move |start| {
            let part = &ranked[start..ranked.len().min(start + HITS_LOADED_AT_ONCE)];
            match store.snapshot(|db| results::load(db, part)) {
                Ok(hits) => hits.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error.into())],
            }
        });
        Ok((results, hits))
    }

    /// Whether searches see all that the store holds. It never waits for the index.
    pub fn is_current(&self) -> Result<bool> {
        let end = self.feed_end()?;
        Ok(self.current().is_some_and(|snapshot| snapshot.cursor == end))
    }

    fn rank(&self, query: &Query) -> Result<(Results, Vec<Ranked>)> {
        let snapshot = loop {
            match self.current() {
                Some(snapshot) => break snapshot,
                None => self.catch_up()?,
            }
        };
        let parts = syntax::parse(&query.words)?;
        let plan = Plan::new(query, &parts, &snapshot).map_err(|error| self.failure(error))?;
        let found = collect(&snapshot, &plan, query).map_err(|error| self.failure(error))?;
        let results = Results {
            total: found.total,
            hits: Vec::new(),
            facets: found.facets,
            corrected: plan.corrected,
            is_partial: found.is_partial,
            hidden_samples: found.hidden_samples,
            catalogue_is_empty: snapshot.layer_count() == 0,
            highlighter: plan.highlighter,
        };
        Ok((results, found.ranked))
    }

    fn current(&self) -> Option<Arc<Snapshot>> {
        self.0.current.read().clone()
    }

    /// Indexes the changes after `from`, or starts anew without it. The caller holds the lock.
    fn write(&self, loader: &mut Loader, from: Option<Cursor>, end: Cursor) -> Result<()> {
        let store = &self.0.store;
        let folder = &self.0.folder;
        if from.is_none() {
            *loader = Loader::default();
        }
        let writer = if from.is_some() { Writer::open(folder) } else { Writer::create(folder) };
        let mut writer = writer.map_err(|error| self.failure(error))?;
        let mut cursor = from.unwrap_or(Cursor { position: 0, ..end });
        while cursor.position < end.position {
            let changes = store.read(|db| db.changes(Topic::Service, cursor.position, CHANGES_AT_ONCE))?;
            if changes.is_empty() {
                break;
            }
            for (position, id) in changes {
                let (service, layers) = store.snapshot(|db| Ok((db.service(id)?, db.layers(id)?)))?;
                writer.replace(id, service.as_ref(), &layers).map_err(|error| self.failure(error))?;
                cursor.position = position;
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

    fn feed_end(&self) -> store::Result<Cursor> {
        self.0.store.read(|db| db.feed_end(Topic::Service))
    }

    fn failure(&self, reason: impl ToString) -> Error {
        Error::Index { folder: self.0.folder.clone(), reason: reason.to_string() }
    }
}
