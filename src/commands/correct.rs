use anyhow::Result;
use ogc::BBox;
use operations::corrections::{self, Change};

use super::editor::{EditArgs, NamesStore, user};
use crate::output;
use crate::settings::Settings;

/// Correct the title or box of a layer or service; the correction outlasts every new reading
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Args {
    /// The `id` that search and services print with --json
    id: String,
    /// The title to show and search by
    #[arg(long, group = "change")]
    title: Option<String>,
    /// In degrees
    #[arg(long, group = "change", value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<BBox>,
    /// Go back to what the service says
    #[arg(long, group = "change", conflicts_with_all = ["title", "bbox"])]
    reset: bool,
    #[command(flatten)]
    store: EditArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let change = (!self.reset).then(|| Change { title: self.title, bbox: self.bbox.map(Into::into) });
        corrections::correct(&self.store.open(settings)?, &user(), &self.id, change.as_ref())?;
        output::note(if self.reset { "It is shown as its service describes it." } else { "Corrected." });
        Ok(())
    }
}
