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
    /// The category `none` counts against all others [default: the stored examples, which are those of earlier files
    /// and the reviewed sites]
    #[arg(long, value_name = "FILE|FOLDER")]
    examples: Option<PathBuf>,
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
        let given = self.examples.as_deref().map(texts::examples).transpose()?;
        let (store, user) = (self.store.open(settings)?, super::sites::user());
        let sites = sites::Sites::new(store.clone());
        let examples = given.map_or_else(|| sites.stored_examples(), Ok)?;
        let learned = topics::train(&examples, &store.read(store::Db::working_profiles)?)?;
        if let Some(file) = &self.examples {
            sites.add_examples(&user, &file.display().to_string(), &examples)?;
        }
        let (versions, edited) = store.write(|db| {
            let mut edited = Vec::new();
            for profile in &learned {
                sites::save_draft(db, &user, "profile.train", profile)?;
                if !self.draft {
                    edited.extend(sites::has_unpublished_edits(db, profile)?.then_some(&profile.name));
                    sites::publish_draft(db, &user, &profile.name)?;
                }
            }
            Ok((db.profile_versions()?, edited))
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
        for name in edited {
            output::note(format_args!(
                "The draft of {name:?} had edits, which are now published too; `deepsonde profiles show` lists them."
            ));
        }
        profiles::retag(&store)
    }
}
