use anyhow::Result;
use clap::Subcommand;
use sites::{FilterView, IssuedKey};

use super::editor::{EditArgs, open, user};
use crate::output::{self, Form, FormArgs, count};
use crate::settings::{Settings, StoreArgs};

/// The filter installations that may follow the site categories, and their keys
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the installations, their keys, and whether they are up to date
    List {
        #[command(flatten)]
        print: FormArgs,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Register an installation, and print its first key
    Add {
        /// How many sites one answer holds [default: 10000]
        #[arg(long, value_name = "N")]
        batch_size: Option<u32>,
        #[command(flatten)]
        filter: Named,
    },
    /// Change an installation
    Set {
        /// How many sites one answer holds
        #[arg(long, value_name = "N")]
        batch_size: u32,
        #[command(flatten)]
        filter: Named,
    },
    /// Remove an installation with its keys
    Remove(Named),
    /// Print a new key for an installation; its other keys go on working
    Key(Named),
    /// Revoke an installation's keys
    Revoke {
        /// Only this key, as `list` shows it
        #[arg(long, value_name = "ID")]
        key: Option<i64>,
        #[command(flatten)]
        filter: Named,
    },
}

#[derive(clap::Args)]
struct Named {
    /// The installation's name
    name: String,
    #[command(flatten)]
    store: EditArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.command {
            Command::List { print, store } => list(open(&store, settings)?.filters()?, print.form()),
            Command::Add { batch_size, filter } => {
                print_key(&open(&filter.store, settings)?.create_filter(&user(), &filter.name, batch_size)?)
            }
            Command::Set { batch_size, filter } => {
                open(&filter.store, settings)?.set_batch_size(&user(), &filter.name, batch_size)?;
                output::note(format_args!("{} now gets {} in a batch.", filter.name, count(batch_size, "site")));
                Ok(())
            }
            Command::Remove(filter) => {
                open(&filter.store, settings)?.remove_filter(&user(), &filter.name)?;
                output::note(format_args!("Removed {}.", filter.name));
                Ok(())
            }
            Command::Key(filter) => print_key(&open(&filter.store, settings)?.issue_key(&user(), &filter.name)?),
            Command::Revoke { key, filter } => {
                let revoked = open(&filter.store, settings)?.revoke_keys(&user(), &filter.name, key)?;
                output::note(format_args!("Revoked {}.", count(revoked, "key")));
                Ok(())
            }
        }
    }
}

fn print_key(issued: &IssuedKey) -> Result<()> {
    output::note(format_args!("Key {} of {}. Save it now: it cannot be shown again.", issued.id, issued.filter));
    Ok(output::line(&issued.key)?)
}

fn list(filters: Vec<FilterView>, form: Form) -> Result<()> {
    if filters.is_empty() {
        output::note("There are no filters yet; `deepsonde filters add NAME` registers one.");
    }
    for FilterView { name, unknown_names, .. } in filters.iter().filter(|it| !it.unknown_names.is_empty()) {
        let names = unknown_names.join(", ");
        output::note(format_args!(
            "Within the last hour the ACLs of {name} named what is no category or policy: {names}."
        ));
    }
    let row = |it: FilterView| {
        let keys: Vec<String> =
            it.keys.iter().filter(|key| key.revoked.is_none()).map(|key| key.id.to_string()).collect();
        [
            it.name,
            keys.join(", "),
            it.batch_size.to_string(),
            it.state.in_words().into(),
            it.committed.max(it.listed).unwrap_or_else(|| "never".into()),
        ]
    };
    Ok(output::list(filters, form, ["filter", "keys", "batch size", "state", "last exchange"], row)?)
}
