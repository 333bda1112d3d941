mod accuracy;
mod arrivals;
mod edit;
mod export;
mod import;
mod list;
mod settings;
mod setup;
mod show;
mod survey;
mod undo;
mod usage;
mod words;

use anyhow::Result;
use clap::Subcommand;
use sites::Sites;

use crate::settings::Settings;
pub use words::{keyword, note_held, word};

/// Sort web sites into categories for content filters
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Setup(setup::Args),
    List(list::Args),
    Show(show::Args),
    /// Add a site, to be surveyed or with its categories
    Add(edit::Details),
    /// Decide a site's categories, or change its annotation or start address
    Set(edit::Details),
    /// Take back an editor's decision on a site, or without one take it off its imports
    Release(edit::Named),
    /// Delete a site softly: filters forget it, and no report brings it back
    Delete(edit::Named),
    /// Bring a deleted site back
    Restore(edit::Named),
    Undo(undo::Args),
    Survey(survey::Args),
    Arrivals(arrivals::Args),
    Accuracy(accuracy::Args),
    Settings(settings::Args),
    Import(import::Args),
    Export(export::Args),
    Usage(usage::Args),
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.command {
            Command::Setup(args) => args.run(settings),
            Command::List(args) => args.run(settings),
            Command::Show(args) => args.run(settings),
            Command::Add(args) => args.run(settings, Sites::create_site),
            Command::Set(args) => args.run(settings, Sites::change_site),
            Command::Release(args) => args.run(settings, Sites::release_site),
            Command::Delete(args) => args.run(settings, Sites::delete_site),
            Command::Restore(args) => args.run(settings, Sites::restore_site),
            Command::Undo(args) => args.run(settings),
            Command::Survey(args) => args.run(settings),
            Command::Arrivals(args) => args.run(settings),
            Command::Accuracy(args) => args.run(settings),
            Command::Settings(args) => args.run(settings),
            Command::Import(args) => args.run(settings),
            Command::Export(args) => args.run(settings),
            Command::Usage(args) => args.run(settings),
        }
    }
}
