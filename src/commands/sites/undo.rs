use anyhow::Result;
use sites::StepView;

use super::words::print_site;
use crate::commands::editor::{EditArgs, open, user};
use crate::output::{self, FormArgs};
use crate::settings::Settings;

/// Undo your latest change to a site; repeat it to go further back
///
/// It is refused if a colleague or a list has decided on the site since.
#[derive(clap::Args)]
pub struct Args {
    /// Undo your latest change to this site [default: to any]
    site: Option<String>,
    /// Only list the changes that you can undo, the newest first
    #[arg(long, conflicts_with = "site")]
    list: bool,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: EditArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (sites, form) = (open(&self.store, settings)?, self.print.form());
        if self.list {
            let row = |it: StepView| [it.made, sites::readable_host(&it.host), it.change];
            let if_empty = "You have made no change to a site that could be undone.";
            return Ok(output::list_or(sites.undo_steps(&user())?, form, ["time", "site", "change"], row, if_empty)?);
        }
        let undone = sites.undo(&user(), self.site.as_deref(), None)?;
        output::note(format_args!("Undone for {}: {}.", sites::readable_host(&undone.site.host), undone.undone));
        Ok(print_site(&undone.site, form)?)
    }
}
