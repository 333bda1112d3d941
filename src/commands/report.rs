use std::path::PathBuf;

use anyhow::Result;
use operations::report::{self, Coverage, Line};
use store::Month;

use crate::output::{self, FormArgs, count};
use crate::settings::{Settings, StoreArgs};

/// Show each service's uptime and outages in a month, the least available first
#[derive(clap::Args)]
pub struct Args {
    /// In UTC, such as 2026-12 [default: this month]
    #[arg(long)]
    month: Option<Month>,
    /// Only the services that are watched
    #[arg(long)]
    watched: bool,
    /// Write the report to this CSV file
    #[arg(long, short, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let month = self.month.unwrap_or(Month::of(store::now()));
        let coverage = if self.watched { Coverage::Watched } else { Coverage::All };
        let lines = self.store.open(settings)?.snapshot(|db| report::of_month(db, month, coverage))?;
        if let Some(file) = &self.output {
            let services = count(lines.len(), "service");
            output::to_file_or_stdout(Some(file), |out| Ok(report::write_csv(lines, out)?))?;
            output::note(format_args!("Wrote {services}."));
            return Ok(());
        }
        let row = |it: Line| [it.percent(), it.down_minutes.to_string(), it.outages.to_string(), it.title, it.url];
        let headings = ["uptime", "minutes down", "outages", "title", "address"];
        Ok(output::list_or(lines, self.form.form(), headings, row, format_args!("No service was checked in {month}."))?)
    }
}
