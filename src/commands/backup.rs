use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::output;
use crate::settings::{Settings, StoreArgs};

/// Copy all that is stored into one file, also while deepsonde runs
#[derive(clap::Args)]
pub struct Args {
    /// The backup to write; an earlier one is replaced once the new one is whole
    file: PathBuf,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let store = self.store.open(settings)?;
        ensure!(!store.is_kept_in(&self.file), "{} is the store itself; name another file", self.file.display());
        output::replace_file(&self.file, |draft| Ok(store.backup(draft)?))?;
        output::note(format_args!("Wrote {}. It holds users and keys too, so keep it private.", self.file.display()));
        Ok(())
    }
}
