mod edit;
mod export;
mod import;
mod list;
mod show;
mod survey;
mod usage;

use std::io;

use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;
use sites::{Results, SiteView, Sites};

use crate::output;
use crate::settings::{Settings, StoreArgs};

/// Sort web sites into categories for content filters
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(list::Args),
    Show(show::Args),
    /// Add a site, to be surveyed or with its categories
    Add(edit::Details),
    /// Decide a site's categories, or change its annotation or start address
    Set(edit::Details),
    /// Take back the decision on a site, and leave its categories to the profiles
    Release(edit::Named),
    /// Delete a site softly: filters forget it, and no report brings it back
    Delete(edit::Named),
    /// Bring a deleted site back
    Restore(edit::Named),
    Survey(survey::Args),
    Settings(survey::SettingsArgs),
    Import(import::Args),
    Export(export::Args),
    Usage(usage::Args),
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.command {
            Command::List(args) => args.run(settings),
            Command::Show(args) => args.run(settings),
            Command::Add(args) => args.run(settings, Sites::create_site),
            Command::Set(args) => args.run(settings, Sites::change_site),
            Command::Release(args) => args.run(settings, Sites::release_site),
            Command::Delete(args) => args.run(settings, Sites::delete_site),
            Command::Restore(args) => args.run(settings, Sites::restore_site),
            Command::Survey(args) => args.run(settings),
            Command::Settings(args) => args.run(settings),
            Command::Import(args) => args.run(settings),
            Command::Export(args) => args.run(settings),
            Command::Usage(args) => args.run(settings),
        }
    }
}

pub fn open(store: &StoreArgs, settings: &Settings) -> Result<Sites> {
    Ok(Sites::new(store.open(settings)?))
}

/// Whom the audit log names for a change made by a command.
pub fn user() -> String {
    let login = std::env::var("USER").or_else(|_| std::env::var("USERNAME"));
    login.map_or_else(|_| "command line".into(), |login| format!("{login} (command line)"))
}

/// Reads a flag's value as the API reads the same word.
fn keyword<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|error| error.to_string().replace("variant", "word"))
}

fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(Into::into)).unwrap_or_default()
}

fn summary(site: &SiteView) -> String {
    let categories = if site.categories.is_empty() { "no category".into() } else { site.categories.join(", ") };
    let problem = site.problem.as_ref().map(|problem| format!("; {problem}")).unwrap_or_default();
    let pages = if site.pages > 0 { format!(", {}", output::count(site.pages, "page")) } else { String::new() };
    format!("{}: {categories} ({}{pages}{problem})", site.host, word(&site.status))
}

fn print_site(site: &SiteView, json: bool) -> io::Result<()> {
    if json { output::json(site) } else { output::line(summary(site)) }
}

/// The part of a long list that starts at `offset`.
pub fn print_part<T: Serialize, const N: usize>(
    found: Results<T>,
    offset: usize,
    json: bool,
    headings: [&str; N],
    row: impl Fn(T) -> [String; N],
) -> io::Result<()> {
    let next = offset + found.items.len();
    if found.items.is_empty() {
        output::note("Nothing matches.");
    } else if json {
        found.items.iter().try_for_each(output::json)?;
    } else {
        output::table(headings, found.items.into_iter().map(row))?;
    }
    if found.more {
        output::note(format_args!("There is more: add --offset {next}."));
    }
    Ok(())
}
