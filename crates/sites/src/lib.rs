//! Site categories: decisions, review, filter exchange, lists.
//!
//! [`Sites`] is the one way in for commands, pages and routes; its methods stand in a file for each subject. They
//! block. Each one that changes something takes the acting user's name, and writes its [`audit`] entry in the same
//! transaction. What they take can be deserialised and what they give serialised, with categories by name.
//!
//! The crawler carries out what [`survey`] plans. [`filter`] is the far end of the exchange, and needs no store.

pub mod audit;
mod categories;
mod classify;
mod drafts;
mod editing;
mod error;
mod examples;
mod exchange;
mod explain;
pub mod filter;
mod host;
mod installations;
mod judge;
mod lists;
mod profiles;
mod search;
pub mod secrets;
mod settings;
pub mod survey;
mod text;
mod training;
mod uploads;
mod usage;
mod views;

use std::sync::Arc;

use parking_lot::Mutex;
use store::{Db, Store};

pub use categories::{CategoryChange, CategoryView};
pub use drafts::ProfileView;
pub use editing::SiteChange;
pub use error::{Error, Result};
pub use examples::{ExampleCounts, ExampleView};
pub use exchange::{Batch, BatchCategory, Installation, Receipt, Report};
pub use explain::{CategoryEvidence, Mark, PageExplanation, SiteExplanation, TermWeight};
pub use host::Host;
pub use installations::{FilterView, IssuedKey, KeyView};
pub use lists::{Format, Import, Imported, List, ListedSite, read_list};
pub use profiles::{
    Preview, PreviewedSite, ProfileEdit, has_unpublished_edits, publish_draft, save_draft, withdraw_profile,
};
pub use search::{Query, Results, StatusCounts, paging};
pub use settings::{Settings, SettingsChange};
pub use store::sites::{Decider, Sort, Status};
pub use training::{Trained, Training};
pub use usage::{Usage, UsageRow};
pub use views::{PageView, SiteView};

/// The user that the audit log names for what the profiles decide.
pub const SYSTEM_USER: &str = "deepsonde";

/// Clones share the loaded profiles and the state of a training, so make one for a process.
#[derive(Clone)]
pub struct Sites {
    store: Store,
    judge: Arc<Mutex<Option<Arc<judge::Judge>>>>,
    training: Arc<Mutex<Training>>,
}

impl Sites {
    pub fn new(store: Store) -> Self {
        Self { store, judge: Arc::default(), training: Arc::default() }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Reads that all see the same moment.
    fn read<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        self.store.snapshot(|db| match work(db) {
            Err(Error::Store(error)) => Err(error),
            outcome => Ok(outcome),
        })?
    }

    /// One transaction, which any error rolls back.
    fn write<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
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
