//! What the commands for sites, profiles and users act through, and in whose name.

use anyhow::Result;
use sites::Sites;
use sites::seen::{Seen, Unchanged};
use store::Store;

use crate::settings::{Settings, StoreArgs};

/// The store of a command that changes what others may be changing too.
#[derive(clap::Args)]
pub struct EditArgs {
    /// Change nothing unless this version, from `deepsonde version-of`, still holds
    #[arg(long, value_name = "VERSION")]
    if_version: Option<Seen>,
    #[command(flatten)]
    store: StoreArgs,
}

pub trait NamesStore {
    fn open(&self, settings: &Settings) -> Result<Store>;
}

impl NamesStore for StoreArgs {
    fn open(&self, settings: &Settings) -> Result<Store> {
        StoreArgs::open(self, settings)
    }
}

impl NamesStore for EditArgs {
    fn open(&self, settings: &Settings) -> Result<Store> {
        let store = self.store.open(settings)?;
        Ok(match self.if_version.clone() {
            Some(seen) => store.provided(Unchanged::since(seen)),
            None => store,
        })
    }
}

pub fn open(store: &impl NamesStore, settings: &Settings) -> Result<Sites> {
    Ok(Sites::new(store.open(settings)?))
}

/// Whom the audit log names for a change made by a command.
pub fn user() -> String {
    let login = std::env::var("USER").or_else(|_| std::env::var("USERNAME"));
    login.map_or_else(|_| "command line".into(), |login| format!("{login} (command line)"))
}
