use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use crawl::{Crawler, Unread};
use store::{Db, Store};

use crate::discovery::{self, CrawlSettings};
use crate::output::{self, count};
use crate::process;
use crate::seeds::SeedArgs;
use crate::settings::{NetworkArgs, Settings, StoreArgs};

const FAILURES_SHOWN: usize = 10;

/// Crawl the web for map services; run again, it goes on
///
/// Given nothing, it goes on with what is queued, or else starts from two open lists of data portals and services.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    seeds: SeedArgs,
    /// Stop after this many HTML pages
    #[arg(long, value_name = "N")]
    max_pages: Option<u64>,
    /// Print each new service as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    crawl: CrawlSettings,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (start, runtime) = (Instant::now(), process::runtime()?);
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let options = crawl::Options { max_pages: self.max_pages, ..self.crawl.options(settings, &store)? };
        let (sources, topic) = (self.seeds.sources(settings, &options.scope)?, options.focus.profile().cloned());
        let scope = options.scope.clone();
        let crawler = Crawler::new(store.clone(), fetcher.clone(), process::scanner()?, options)?;
        let seeds = self.seeds.plant(&store)?;
        let stop = process::stop_signal(&runtime);

        let has_work = || store.read(|db| db.has_work(f64::MIN, store::now()));
        if self.seeds.asks_for_sources() || !self.seeds.are_given() && !has_work()? {
            let mut any_answered = false;
            for source in sources.sources() {
                let renewal = source.renew(&store, &fetcher, &sources, &scope, topic.as_ref());
                match runtime.block_on(stop.run_until_cancelled(renewal)) {
                    Some(Ok(planted)) => {
                        output::note(format_args!("{} from {}", count(planted, "seed"), source.credit()));
                        any_answered = true;
                    }
                    Some(Err(error)) => output::note(format_args!("warning: {} failed: {error}", source.credit())),
                    None => break,
                }
            }
            ensure!(any_answered || has_work()?, "no source gave seeds; check the network, or give an address");
        }

        let progress = crawler.progress();
        discovery::watch(crawler, &runtime, &stop, self.json)?;
        runtime.shutdown_background();
        let unread = crawl::unread(&store, &seeds)?;
        report(&unread);
        output::note(format_args!("In {:.1} s: {}.", start.elapsed().as_secs_f64(), discovery::describe(&progress)));
        summarise(&store, progress.errors.load(Relaxed) > 0)?;
        if stop.is_cancelled() {
            bail!("interrupted; run the same command to go on");
        }
        ensure!(!unread.are_all, "none of the addresses given could be read");
        if progress.queued.load(Relaxed) > 0 {
            output::note("Run the same command to go on.");
        }
        Ok(())
    }
}

fn report(unread: &Unread<'_>) {
    for (url, reason) in unread.addresses.iter().take(FAILURES_SHOWN) {
        output::note(format_args!("cannot read {url}: {reason}"));
    }
    if unread.addresses.len() > FAILURES_SHOWN {
        output::note("`deepsonde status` counts all errors by cause.");
    }
}

fn summarise(store: &Store, had_errors: bool) -> Result<()> {
    if had_errors {
        let causes = store.read(Db::errors_by_cause)?;
        let commonest: Vec<_> = causes.iter().take(6).map(|(cause, number)| format!("{cause} ({number})")).collect();
        output::note(format_args!("Not read: {}.", commonest.join(", ")));
        if causes.iter().any(|(cause, _)| cause.parse() == Ok(outcome::Cause::PrivateAddress)) {
            output::note("Private addresses are read only with --allow-private.");
        }
    }
    let (services, layers) = store.read(Db::catalogue_size)?;
    output::note(format_args!("The catalogue holds {} with {}.", count(services, "service"), count(layers, "layer")));
    Ok(())
}
