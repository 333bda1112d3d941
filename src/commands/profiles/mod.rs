mod changes;
mod views;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use store::Store;
use topics::Profile;

use super::sites::user;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};
pub use views::{Summary, print_summaries};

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
        /// Print a JSON object a line
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        store: StoreArgs,
    },
    Show(views::Show),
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
        store: StoreArgs,
    },
    /// Take a profile out of use; its versions stay
    Withdraw {
        name: String,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Make an earlier version the draft
    Restore {
        name: String,
        /// A version that `show` lists
        version: u32,
        #[command(flatten)]
        store: StoreArgs,
    },
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.action {
            Action::List { json, store } => views::list(&store.open(settings)?, json),
            Action::Show(show) => show.run(settings),
            Action::Edit(edit) => edit.run(settings),
            Action::Import(import) => import.run(settings),
            Action::Export { name, version, output, store } => {
                let profile = chosen(&store.open(settings)?, &name, version)?;
                let json = serde_json::to_string(&profile)?;
                output::to_file_or_stdout(output.as_deref(), |out| Ok(writeln!(out, "{json}")?))
            }
            Action::Publish { names, store } => publish(&store.open(settings)?, &names),
            Action::Withdraw { name, store } => withdraw(&store.open(settings)?, &name),
            Action::Restore { name, version, store } => {
                let store = store.open(settings)?;
                changes::replace_draft(&store, &chosen(&store, &name, Some(version))?)
            }
        }
    }
}

fn publish(store: &Store, names: &[String]) -> Result<()> {
    store.write(|db| {
        for name in names {
            if !sites::publish_draft(db, &user(), &db.profile_name(name)?)? {
                let reason = format!("{name:?} has no draft to publish; `deepsonde profiles list` shows the drafts");
                return Err(store::Error::Refused(reason));
            }
        }
        Ok(())
    })?;
    output::note(format_args!("Published {}.", names.join(", ")));
    retag(store)
}

fn withdraw(store: &Store, name: &str) -> Result<()> {
    let name = store.read(|db| db.profile_name(name))?;
    let is_published = store.read(|db| db.published_profile(&name))?.is_some();
    ensure!(is_published, "{name:?} is not published; `deepsonde profiles list` shows what is");
    store.write(|db| sites::withdraw_profile(db, &user(), &name))?;
    output::note(format_args!("Withdrew {name}. `deepsonde profiles restore` brings a version back."));
    retag(store)
}

pub fn retag(store: &Store) -> Result<()> {
    if let changed @ 1.. = catalogue::retag(store)? {
        output::note(format_args!("Changed the tags of {}.", count(changed, "layer")));
    }
    if let classified @ 1.. = sites::Sites::new(store.clone()).reclassify()? {
        output::note(format_args!("Classified {} again.", count(classified, "site")));
    }
    Ok(())
}

/// The draft, else the published version, else a built-in profile.
pub fn working(store: &Store, name: &str) -> Result<Profile> {
    let stored = store.read(|db| db.working_profile(&db.profile_name(name)?))?;
    let advice = || format!("there is no profile {name:?} in use; `deepsonde profiles list` shows them all");
    stored.or_else(|| Profile::built_in(name)).with_context(advice)
}

fn chosen(store: &Store, name: &str, version: Option<u32>) -> Result<Profile> {
    let Some(version) = version else { return working(store, name) };
    let stored = store.read(|db| db.profile_version(&db.profile_name(name)?, version))?;
    stored.with_context(|| format!("{name:?} has no version {version}; `deepsonde profiles show` lists its versions"))
}
