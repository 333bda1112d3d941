use std::num::NonZeroUsize;

use anyhow::Result;
use search::MeaningState;

use super::model::NO_MODEL;
use super::query::current_index;
use crate::output::{self, count};
use crate::progress;
use crate::settings::{Settings, StoreArgs};

/// Bring the search index up to date, and compute the vectors that are missing for search by meaning
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let store = self.store.open(settings)?;
        let index = current_index(&store, settings.model(store.folder()))?;
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let mut lacking_at_first = None;
        progress::during("Computing vectors, which are kept if you stop", |reached| {
            index.learn(cores, |lacking| {
                lacking_at_first.get_or_insert(lacking);
                reached.set(format_args!("{} to go", count(lacking, "layer")));
                true
            })
        })?;
        output::note(match (index.meaning_state(), lacking_at_first) {
            (MeaningState::NoModel, _) => format!("The index is up to date. {NO_MODEL}"),
            (MeaningState::On, Some(learned)) => {
                format!("The index is up to date, with new vectors for {}.", count(learned, "layer"))
            }
            (MeaningState::On, None) => "The index is up to date, with all vectors.".into(),
            _ => "The index is up to date.".into(),
        });
        Ok(())
    }
}
