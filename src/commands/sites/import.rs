use std::path::PathBuf;

use anyhow::{Result, ensure};
use sites::Import;

use crate::commands::editor::{open, user};
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Take sites with their categories from a CSV file or from UT1 folders
#[derive(clap::Args)]
pub struct Args {
    /// A CSV file with the columns site and category, or a folder with CATEGORY/domains files
    #[arg(value_name = "FILE|DIR")]
    list: PathBuf,
    /// Have the sites surveyed and their texts kept as training examples, instead of approving them
    #[arg(long)]
    examples: bool,
    /// Print the counts as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let list = sites::read_list(&self.list)?;
        let name = self.list.display().to_string();
        let total = list.len();
        ensure!(total > 0, "{name} lists no sites");
        let mode = if self.examples { Import::Examples } else { Import::Approved };
        let done = open(&self.store, settings)?.import(&user(), &name, list, mode)?;
        done.reasons.iter().for_each(|reason| output::note(format_args!("skipped: {reason}")));
        ensure!(done.skipped < total, "nothing in {name} could be imported");
        if self.json {
            return Ok(output::json(&done)?);
        }
        let others = [
            (done.changed, "changed"),
            (done.unchanged, "unchanged"),
            (done.kept, "kept as an editor left them"),
            (done.skipped, "skipped"),
        ];
        let others: String =
            others.iter().filter(|(number, _)| *number > 0).map(|(n, what)| format!(", {n} {what}")).collect();
        output::line(format_args!("{} added{others}.", count(done.added, "site")))?;
        if self.examples {
            output::note("`deepsonde sites survey` fetches their texts; `deepsonde train` then learns from them.");
        }
        Ok(())
    }
}
