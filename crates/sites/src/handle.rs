//! The store, with what one process keeps in memory beside it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use store::{Db, Store};

use crate::judge::Judge;
use crate::progress::Training;
use crate::{Error, Result};

const SITES_AT_ONCE: usize = 20_000;
/// Another process asks SQLite for its turn only ten times a second, so it needs a gap that long.
const GAP: Duration = Duration::from_millis(110);
const BETWEEN_GAPS: Duration = Duration::from_secs(2);

/// Clones share the loaded profiles and the state of a training, so make one for a process.
#[derive(Clone)]
pub struct Sites {
    pub(crate) store: Store,
    pub(crate) judge: Arc<Mutex<Option<Arc<Judge>>>>,
    pub(crate) training: Arc<Mutex<Training>>,
    pub(crate) list_tags: Arc<crate::export::Tags>,
    pub(crate) desks: Arc<crate::review::Desks>,
}

impl Sites {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            judge: Arc::default(),
            training: Arc::default(),
            list_tags: Arc::default(),
            desks: Arc::default(),
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Reads that all see the same moment.
    pub(crate) fn read<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        self.store.snapshot(|db| match work(db) {
            Err(Error::Store(error)) => Err(error),
            outcome => Ok(outcome),
        })?
    }

    /// Hands over many sites in parts, each with the number before it, so that other writers get their turn between.
    pub(crate) fn write_in_parts<T>(
        &self,
        mut sites: impl Iterator<Item = T>,
        mut write: impl FnMut(&[T], usize) -> Result<()>,
    ) -> Result<()> {
        let mut last_gap = Instant::now();
        for done in (0..).step_by(SITES_AT_ONCE) {
            let part: Vec<T> = sites.by_ref().take(SITES_AT_ONCE).collect();
            if part.is_empty() {
                break;
            }
            if last_gap.elapsed() > BETWEEN_GAPS {
                std::thread::sleep(GAP);
                last_gap = Instant::now();
            }
            write(&part, done)?;
        }
        Ok(())
    }

    /// One transaction, which any error rolls back.
    pub(crate) fn write<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        let mut refusal = None;
        let outcome = self.store.write(|db| {
            work(db).map_err(|error| match error {
                Error::Store(error) => error,
                other => store::Error::Refused(refusal.insert(other).to_string()),
            })
        });
        outcome.map_err(|error| refusal.unwrap_or(Error::Store(error)))
    }
}
