//! A condition under which a change of one or more transactions is made.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Db, Result};

pub trait Proviso: Send + Sync {
    /// Runs at the start of the change's first transaction, so that no other writer can come between the two.
    fn check(&self, db: &Db) -> Result<()>;

    /// Runs at the end of each of its transactions.
    fn note(&self, db: &Db) -> Result<()>;
}

pub(crate) struct Provided {
    proviso: Arc<dyn Proviso>,
    /// A change that has begun is finished, since its own first steps may undo the condition.
    has_begun: AtomicBool,
}

impl Provided {
    pub fn new(proviso: Arc<dyn Proviso>) -> Self {
        Self { proviso, has_begun: AtomicBool::new(false) }
    }

    pub fn run<T>(&self, db: &Db, work: impl FnOnce(&Db) -> Result<T>) -> Result<T> {
        if !self.has_begun.load(Relaxed) {
            self.proviso.check(db)?;
        }
        let result = work(db)?;
        self.proviso.note(db).map(|()| result)
    }

    pub fn committed(&self) {
        self.has_begun.store(true, Relaxed);
    }
}
