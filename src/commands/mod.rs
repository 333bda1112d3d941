mod add;
mod audit;
mod backup;
mod categories;
mod changes;
mod check;
mod classify;
mod compare;
mod completions;
mod correct;
mod crawl;
mod demo;
mod editor;
mod examples;
mod export;
mod filters;
mod index;
mod inspect;
mod keys;
mod lists;
mod merge;
mod model;
mod places;
mod policies;
mod profiles;
mod query;
mod remove;
mod report;
mod restore;
mod run;
mod scan;
mod search;
mod serve;
mod services;
mod sheet;
mod sites;
mod squid_helper;
mod status;
mod tags;
mod terms;
mod train;
mod users;
mod version_of;
mod watch;
mod why;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::log::LogArgs;
use crate::settings::Settings;

/// Finds the map services that web maps hide, and sorts web sites into categories
#[derive(Parser)]
#[command(name = "deepsonde", version, after_help = "Start with `deepsonde demo`, which needs no network.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The settings file [default: deepsonde/settings.toml in your user's configuration folder]
    #[arg(long, global = true, env = "DEEPSONDE_SETTINGS", value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Scan(scan::Args),
    Inspect(inspect::Args),
    Add(add::Args),
    Crawl(crawl::Args),
    Services(services::Args),
    Search(search::Args),
    Places(places::Args),
    Index(index::Args),
    Model(model::Args),
    Compare(compare::Args),
    Check(check::Args),
    Watch(watch::Args),
    Report(report::Args),
    Remove(remove::Args),
    Correct(correct::Args),
    Keys(keys::Args),
    Merge(merge::Args),
    Export(export::Args),
    Tags(tags::Args),
    Train(train::Args),
    Classify(classify::Args),
    Profiles(profiles::Args),
    Examples(examples::Args),
    Terms(terms::Args),
    Sites(sites::Args),
    Lists(lists::Args),
    Categories(categories::Args),
    Policies(policies::Args),
    Filters(filters::Args),
    SquidHelper(squid_helper::Args),
    Audit(audit::Args),
    VersionOf(version_of::Args),
    Users(users::Args),
    Serve(serve::Args),
    Run(run::Args),
    Status(status::Args),
    Why(why::Args),
    Backup(backup::Args),
    Restore(restore::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        let is_unattended = matches!(self.command, Command::Run(_) | Command::Serve(_));
        self.log.start(if is_unattended { tracing::Level::INFO } else { tracing::Level::WARN });
        let settings = Settings::load(self.settings.as_deref())?;
        match self.command {
            Command::Demo(args) => args.run(),
            Command::Scan(args) => args.run(&settings),
            Command::Inspect(args) => args.run(&settings),
            Command::Add(args) => args.run(&settings),
            Command::Crawl(args) => args.run(&settings),
            Command::Services(args) => args.run(&settings),
            Command::Search(args) => args.run(&settings),
            Command::Places(args) => args.run(),
            Command::Index(args) => args.run(&settings),
            Command::Model(args) => args.run(&settings),
            Command::Compare(args) => args.run(&settings),
            Command::Check(args) => args.run(&settings),
            Command::Watch(args) => args.run(&settings),
            Command::Report(args) => args.run(&settings),
            Command::Remove(args) => args.run(&settings),
            Command::Correct(args) => args.run(&settings),
            Command::Keys(args) => args.run(&settings),
            Command::Merge(args) => args.run(&settings),
            Command::Export(args) => args.run(&settings),
            Command::Tags(args) => args.run(&settings),
            Command::Train(args) => args.run(&settings),
            Command::Classify(args) => args.run(&settings),
            Command::Profiles(args) => args.run(&settings),
            Command::Examples(args) => args.run(&settings),
            Command::Terms(args) => args.run(),
            Command::Sites(args) => args.run(&settings),
            Command::Lists(args) => args.run(&settings),
            Command::Categories(args) => args.run(&settings),
            Command::Policies(args) => args.run(&settings),
            Command::Filters(args) => args.run(&settings),
            Command::SquidHelper(args) => args.run(&settings),
            Command::Audit(args) => args.run(&settings),
            Command::VersionOf(args) => args.run(&settings),
            Command::Users(args) => args.run(&settings),
            Command::Serve(args) => args.run(&settings),
            Command::Run(args) => args.run(&settings),
            Command::Status(args) => args.run(&settings),
            Command::Why(args) => args.run(&settings),
            Command::Backup(args) => args.run(&settings),
            Command::Restore(args) => args.run(&settings),
            Command::Completions(args) => args.run(),
        }
    }
}
