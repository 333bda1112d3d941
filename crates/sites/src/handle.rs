//! The store, with what one process keeps in memory beside it.

use std::sync::Arc;

use parking_lot::Mutex;
use store::{Db, Store};

use crate::judge::Judge;
use crate::progress::Training;
use crate::{Error, Result};

/// Clones share the loaded profiles and the state of a training, so make one for a process.
#[derive(Clone)]
pub struct Sites {
    pub(crate) store: Store,
    pub(crate) judge: Arc<Mutex<Option<Arc<Judge>>>>,
    pub(crate) training: Arc<Mutex<Training>>,
}

impl Sites {
    pub fn new(store: Store) -> Self {
        Self { store, judge: Arc::default(), training: Arc::default() }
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
