use anyhow::Result;
use sites::SettingsChange;

use crate::commands::editor::{EditArgs, open, user};
use crate::output;
use crate::settings::Settings;

/// Show or change how sites are surveyed
#[derive(clap::Args)]
pub struct Args {
    /// How many links away from the start page a survey goes
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// How many pages a survey reads
    #[arg(long, value_name = "N")]
    pages: Option<u32>,
    /// How many pages are read where the verdict is unsure
    #[arg(long, value_name = "N")]
    extended_pages: Option<u32>,
    /// After how many days a site is surveyed again
    #[arg(long, value_name = "N")]
    recheck_days: Option<u32>,
    /// How many sites a day may be added because surveyed pages link to them
    #[arg(long, value_name = "N")]
    linked_sites_per_day: Option<u32>,
    /// The measured precision from which a profile's verdicts go to filters without review; 0 holds none back
    #[arg(long, value_name = "PERCENT")]
    least_precision: Option<u32>,
    /// Print the settings as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: EditArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let Self { depth, pages, extended_pages, recheck_days, linked_sites_per_day, least_precision, .. } = self;
        let change =
            SettingsChange { depth, pages, extended_pages, recheck_days, linked_sites_per_day, least_precision };
        let sites = open(&self.store, settings)?;
        let current = sites.change_settings(&user(), &change)?;
        if least_precision.is_some() {
            crate::commands::profiles::reclassify(&sites)?;
        }
        if self.json {
            return Ok(output::json(&current)?);
        }
        let rows = [
            ("--depth", current.depth),
            ("--pages", current.pages),
            ("--extended-pages", current.extended_pages),
            ("--recheck-days", current.recheck_days),
            ("--linked-sites-per-day", current.linked_sites_per_day),
            ("--least-precision", current.least_precision),
        ];
        Ok(output::table(["setting", "value"], rows.map(|(name, value)| [name.into(), value.to_string()]))?)
    }
}
