mod changes;
mod views;

use std::path::PathBuf;

use anyhow::Result;
use sites::Sites;

use super::editor::{EditArgs, open, user};
use crate::output::{self, FormArgs, count};
use crate::settings::{Settings, StoreArgs};
pub use views::{print_preview, print_summaries};

/// List, show, edit, import, export and publish profiles
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the published profiles and the drafts
    List {
        #[command(flatten)]
        print: FormArgs,
        #[command(flatten)]
        store: StoreArgs,
    },
    Show(views::Show),
    Terms(views::Terms),
    Edit(changes::Edit),
    Import(changes::Import),
    /// Write a whole profile as JSON, for `import`
    Export {
        name: String,
        /// [default: the draft, else the published version]
        #[arg(long, value_name = "N")]
        version: Option<u32>,
        /// The file to write [default: standard output]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Put drafts to use, and tag the stored layers again
    Publish {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        store: EditArgs,
    },
    /// Take a profile out of use; its versions stay
    Withdraw {
        name: String,
        #[command(flatten)]
        store: EditArgs,
    },
    /// Make an earlier version the draft
    Restore {
        name: String,
        /// A version that `show` lists
        version: u32,
        #[command(flatten)]
        store: EditArgs,
    },
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.action {
            Action::List { print, store } => views::list(&open(&store, settings)?, print.form()),
            Action::Show(show) => show.run(settings),
            Action::Terms(terms) => terms.run(settings),
            Action::Edit(edit) => edit.run(settings),
            Action::Import(import) => import.run(settings),
            Action::Export { name, version, output, store } => {
                let json = serde_json::to_string(&open(&store, settings)?.profile(&name, version)?)?;
                output::to_file_or_stdout(output.as_deref(), |out| Ok(writeln!(out, "{json}")?))
            }
            Action::Publish { names, store } => {
                let sites = open(&store, settings)?;
                sites.publish_profiles(&user(), &names)?;
                output::note(format_args!("Published {}.", names.join(", ")));
                retag(&sites)
            }
            Action::Withdraw { name, store } => {
                let sites = open(&store, settings)?;
                let name = sites.withdraw_profile(&user(), &name)?;
                output::note(format_args!("Withdrew {name}. `deepsonde profiles restore` brings a version back."));
                retag(&sites)
            }
            Action::Restore { name, version, store } => {
                let sites = open(&store, settings)?;
                changes::report_draft(&sites.replace_draft(&user(), &sites.profile(&name, Some(version))?)?);
                Ok(())
            }
        }
    }
}

pub fn retag(sites: &Sites) -> Result<()> {
    if let changed @ 1.. = catalogue::retag(sites.store())? {
        output::note(format_args!("Changed the tags of {}.", count(changed, "layer")));
    }
    reclassify(sites)
}

pub fn reclassify(sites: &Sites) -> Result<()> {
    if let classified @ 1.. = crate::progress::during("Classifying sites", |_| sites.reclassify())? {
        output::note(format_args!("Classified {} again.", count(classified, "site")));
        super::sites::note_held(sites)?;
    }
    Ok(())
}
