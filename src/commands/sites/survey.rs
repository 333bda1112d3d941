use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use crawl::{Crawler, Focus, Options, Scope, Surveyor};
use sites::{SettingsChange, SiteChange, Sites};

use super::{open, print_site, user};
use crate::output::{self, count};
use crate::process;
use crate::settings::{NetworkArgs, Settings, StoreArgs};

const CONNECTIONS: usize = 128;

/// Survey and classify these sites, or all that are due
///
/// `deepsonde run` does the same by itself, whenever a site is due.
#[derive(clap::Args)]
pub struct Args {
    /// Host names, or addresses to start from; unknown sites are added
    #[arg(value_name = "SITE")]
    sites: Vec<String>,
    /// Print each site as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let sites = Sites::new(store);
        let only = self.sites.iter().map(|name| request(&sites, name)).collect::<sites::Result<BTreeSet<_>>>()?;
        let focus = Focus::named(sites.store(), "none")?.context("the crawler has no topic \"none\"")?;
        // With no budget for other pages, the crawler fetches only for the surveys.
        let options =
            Options { focus, scope: Scope::default(), max_pages: Some(0), connections: CONNECTIONS, continuous: true };
        let crawler = Crawler::new(sites.store().clone(), fetcher, process::scanner()?, options);
        let crawler =
            crawler.context("the sites are queued, and a `deepsonde run` will survey them, but this command cannot")?;

        let runtime = process::runtime()?;
        let interrupted = process::stop_signal(&runtime);
        let (stop, surveyor) =
            (interrupted.child_token(), Surveyor { sites: sites.clone(), only: only.into_iter().collect() });
        let mut finished = BTreeSet::new();
        let (crawled, surveyed) = std::thread::scope(|scope| {
            let surveys = scope.spawn(|| {
                let _ends_the_crawl = stop.drop_guard_ref();
                let spinner = indicatif::ProgressBar::new_spinner();
                let outcome = surveyor.run_once(&stop, |round| {
                    finished.extend(round.finished);
                    spinner.set_message(format!(
                        "{} surveyed, {} under way",
                        count(finished.len(), "site"),
                        round.under_way
                    ));
                });
                spinner.finish_and_clear();
                outcome
            });
            let crawled = crawler.run(runtime.handle(), &stop, drop);
            stop.cancel();
            (crawled, surveys.join())
        });
        runtime.shutdown_background();
        crawled?;
        surveyed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;

        let read = self.report(&sites, &finished)?;
        ensure!(!interrupted.is_cancelled(), "interrupted; run `deepsonde sites survey` to go on");
        ensure!(self.sites.is_empty() || read > 0, "none of the sites given could be read");
        Ok(())
    }

    /// Gives the number of sites that were read.
    fn report(&self, sites: &Sites, finished: &BTreeSet<String>) -> Result<usize> {
        let mut read = 0;
        for host in finished {
            let site = sites.site(host)?;
            read += usize::from(site.problem.is_none());
            print_site(&site, self.json)?;
        }
        let counts = sites.counts()?;
        let (surveyed, review) = (count(finished.len(), "site"), counts.classified);
        output::note(format_args!("Surveyed {surveyed}. To review: {review}. Not surveyed yet: {}.", counts.new));
        if read > 0 && !sites.categories()?.iter().any(|category| category.published) {
            output::note("No category has a published profile yet; see `deepsonde train --help`.");
        }
        Ok(read)
    }
}

fn request(sites: &Sites, name: &str) -> sites::Result<String> {
    let site = match sites.request_survey(&user(), name) {
        Err(sites::Error::NotFound(_)) => sites.create_site(&user(), name, &SiteChange::default()),
        requested => requested,
    };
    Ok(site?.host)
}

/// Show or change how sites are surveyed
#[derive(clap::Args)]
pub struct SettingsArgs {
    /// How many links away from the start page a survey goes
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// How many pages a survey reads
    #[arg(long, value_name = "N")]
    pages: Option<u32>,
    /// How many pages are read where the verdict is unsure
    #[arg(long, value_name = "N")]
    extended_pages: Option<u32>,
    /// After how many days a site is surveyed again
    #[arg(long, value_name = "N")]
    recheck_days: Option<u32>,
    /// How many sites a day may be added because surveyed pages link to them
    #[arg(long, value_name = "N")]
    linked_sites_per_day: Option<u32>,
    /// Print the settings as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl SettingsArgs {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let Self { depth, pages, extended_pages, recheck_days, linked_sites_per_day, .. } = self;
        let change = SettingsChange { depth, pages, extended_pages, recheck_days, linked_sites_per_day };
        let current = open(&self.store, settings)?.change_settings(&user(), &change)?;
        if self.json {
            return Ok(output::json(&current)?);
        }
        let rows = [
            ("--depth", current.depth),
            ("--pages", current.pages),
            ("--extended-pages", current.extended_pages),
            ("--recheck-days", current.recheck_days),
            ("--linked-sites-per-day", current.linked_sites_per_day),
        ];
        Ok(output::table(["setting", "value"], rows.map(|(name, value)| [name.into(), value.to_string()]))?)
    }
}
