use std::path::PathBuf;

use anyhow::Result;
use sites::Format;

use super::words::keyword;
use crate::Usage;
use crate::commands::editor::open;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Write a list that a filter loads as it is
#[derive(clap::Args)]
pub struct Args {
    /// squid (dstdomain), rpz, hosts, or ut1 (folders for e2guardian and squidGuard)
    #[arg(long, value_parser = keyword::<Format>)]
    format: Format,
    /// The category, with those below it; may be repeated. Without it, ut1 takes all
    #[arg(long = "category", value_name = "NAME")]
    categories: Vec<String>,
    /// Replace this file in one step; for ut1, the folder [default: standard output]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        if self.format == Format::Ut1 {
            let folder = self.output.ok_or_else(|| Usage("ut1 writes folders; name where with --output".into()))?;
            for (name, entries) in open(&self.store, settings)?.export_ut1(&self.categories, &folder)? {
                output::note(format_args!("{}: {}", folder.join(name).display(), count(entries, "name")));
            }
            return Ok(());
        }
        if self.categories.is_empty() {
            return Err(
                Usage("name what to list with --category; `deepsonde categories list` shows them".into()).into()
            );
        }
        let list = open(&self.store, settings)?.export(self.format, &self.categories)?;
        output::to_file_or_stdout(self.output.as_deref(), |out| Ok(list.write_to(out)?))?;
        if let Some(file) = &self.output {
            output::note(format_args!("{}: {}", file.display(), count(list.entries(), "name")));
        }
        Ok(())
    }
}
