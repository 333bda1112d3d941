use anyhow::Result;
use operations::removals;
use store::Place;

use super::editor::user;
use crate::output::{self, Form, FormArgs, count};
use crate::settings::{Settings, StoreArgs};

/// Take services out of the catalogue, and keep them out
///
/// They leave its search and its exports, and are not asked or found again. Site categories stay as they are.
#[derive(clap::Args)]
pub struct Args {
    /// A service, an address with all that lies below it, or a whole host
    #[arg(value_name = "URL|HOST", required_unless_present = "list", conflicts_with = "list")]
    places: Vec<Place>,
    /// Restore what was removed under these names
    #[arg(long)]
    undo: bool,
    /// Show what is removed
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let store = self.store.open(settings)?;
        if self.list {
            let row = |it: removals::RemovalView| [it.place.to_string(), it.removed];
            return Ok(output::list_or(
                removals::list(&store)?,
                self.form.form(),
                ["place", "removed"],
                row,
                "Nothing is removed.",
            )?);
        }
        for place in &self.places {
            let change = if self.undo { removals::restore } else { removals::remove };
            let services = change(&store, &user(), place)?;
            match (self.form.form(), self.undo) {
                (Form::Json, _) => output::json(&serde_json::json!({"place": place, "services": services}))?,
                (Form::Text, true) => {
                    output::line(format_args!("Restored {place}, with {}.", count(services, "service")))?
                }
                (Form::Text, false) => output::line(format_args!(
                    "Removed {place}, with {}. --undo restores it.",
                    count(services, "service")
                ))?,
            }
        }
        Ok(())
    }
}
