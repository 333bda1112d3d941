use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use crawl::{Crawler, Errand, Options, Surveyor};
use sites::Sites;

use super::words::print_site;
use crate::commands::editor::user;
use crate::output::{self, FormArgs, count};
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
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let sites = Sites::new(store);
        let only = self
            .sites
            .iter()
            .map(|name| Ok(sites.survey_or_add(&user(), name)?.host))
            .collect::<sites::Result<BTreeSet<_>>>()?;
        let options = Options { connections: CONNECTIONS, ..Options::unfocused(Errand::Surveys) };
        let crawler = Crawler::new(sites.store().clone(), fetcher, process::scanner()?, options);
        let crawler =
            crawler.context("the sites are queued, and a `deepsonde run` will survey them, but this command cannot")?;

        let runtime = process::runtime()?;
        let interrupted = process::stop_signal(&runtime);
        let stop = interrupted.child_token();
        let surveyor = Surveyor { sites: sites.clone(), only: only.into_iter().collect() };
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
            print_site(&site, self.print.form())?;
        }
        let counts = sites.counts()?;
        let surveyed = count(finished.len(), "site");
        let review = counts.classified;
        output::note(format_args!("Surveyed {surveyed}. To review: {review}. Not surveyed yet: {}.", counts.new));
        if read > 0 && !sites.categories()?.iter().any(|category| category.published) {
            output::note("No category has a published profile yet; see `deepsonde train --help`.");
        }
        Ok(read)
    }
}
