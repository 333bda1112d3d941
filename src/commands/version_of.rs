use anyhow::Result;
use sites::seen::Subject;

use super::editor;
use crate::output;
use crate::settings::{Settings, StoreArgs};

/// Print the version of a site, a category, a draft or the like, for --if-version
#[derive(clap::Args)]
#[command(after_help = "Example:\n  seen=$(deepsonde version-of draft:games)\n  deepsonde profiles show games\n  \
                        deepsonde profiles publish games --if-version $seen")]
pub struct Args {
    /// Such as site:example.org, category:games, draft:games, policy:pupils or settings
    subject: Subject,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        Ok(output::line(editor::open(&self.store, settings)?.seen(self.subject)?)?)
    }
}
