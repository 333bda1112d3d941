//! The way to the stored users.

use store::{Db, Store, User};

use crate::{AccountError, Result};

#[derive(Clone)]
pub struct Accounts {
    pub(crate) store: Store,
}

impl Accounts {
    pub fn new(store: Store) -> Self {
        Self { store }
    }

    /// One transaction. `work` must refuse before it writes, since only a failure of the store rolls back.
    pub(crate) fn write<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        self.store.write(|db| match work(db) {
            Err(AccountError::Store(error)) => Err(error),
            outcome => Ok(outcome),
        })?
    }
}

/// Names are the same in any letter case.
pub(crate) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

pub(crate) fn find(db: &Db, name: &str) -> Result<User> {
    let missing = || AccountError::NotFound(format!("there is no user {name:?}; `deepsonde users list` shows them"));
    db.user_named(&folded(name))?.ok_or_else(missing)
}
