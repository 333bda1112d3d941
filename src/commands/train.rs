use std::path::PathBuf;

use anyhow::Result;

use super::profiles::{self, Summary};
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};
use crate::texts;

/// Learn a profile for each category of some examples, and publish them
#[derive(clap::Args)]
pub struct Args {
    /// JSON lines or CSV with `text` and `category`, or a folder with a folder of texts for each category.
    /// The category `none` counts against all others
    #[arg(long, value_name = "FILE|FOLDER")]
    examples: PathBuf,
    /// Keep the profiles as drafts, to publish later
    #[arg(long)]
    draft: bool,
    /// Print a JSON object for each profile
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let examples = texts::examples(&self.examples)?;
        let store = self.store.open(settings)?;
        let learned = topics::train(&examples, &store.read(store::Db::working_profiles)?)?;
        let versions = store.write(|db| {
            for profile in &learned {
                db.save_draft(profile)?;
                if !self.draft {
                    db.publish_draft(&profile.name)?;
                }
            }
            db.profile_versions()
        })?;
        let summary = |profile: &topics::Profile| {
            Some(Summary::new(profile, Some(versions.iter().find(|it| it.name == profile.name)?)))
        };
        profiles::print_summaries(learned.iter().filter_map(summary).collect(), self.json)?;
        let done = format!("Learned {} from {}", count(learned.len(), "profile"), count(examples.len(), "example"));
        output::note(format_args!("{done}. Precision and recall are cross-validated."));
        if self.draft {
            output::note("They are drafts until `deepsonde profiles publish NAME`.");
            return Ok(());
        }
        profiles::retag(&store)
    }
}
