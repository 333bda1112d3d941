//! What the commands for sites, profiles and users act through, and in whose name.

use anyhow::Result;
use sites::Sites;

use crate::settings::{Settings, StoreArgs};

pub fn open(store: &StoreArgs, settings: &Settings) -> Result<Sites> {
    Ok(Sites::new(store.open(settings)?))
}

/// Whom the audit log names for a change made by a command.
pub fn user() -> String {
    let login = std::env::var("USER").or_else(|_| std::env::var("USERNAME"));
    login.map_or_else(|_| "command line".into(), |login| format!("{login} (command line)"))
}
