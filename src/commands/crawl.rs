use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use crawl::{Crawler, Errand, News, Progress, Troubles, Unread};
use outcome::Cause;
use store::{Among, Db, Store};

use crate::crawl_settings::CrawlSettings;
use crate::output::{self, count};
use crate::seeds::SeedArgs;
use crate::settings::{NetworkArgs, Settings, StoreArgs};
use crate::{discovery, process};

const FAILURES_SHOWN: usize = 10;

/// Crawl the web for map services; run again, it goes on
///
/// Given nothing, it goes on with what is queued or due, within the scope of the last crawl, or else starts from two open lists of data portals and services.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    seeds: SeedArgs,
    /// Stop after this many HTML pages
    #[arg(long, value_name = "N")]
    max_pages: Option<u64>,
    /// Read again all that was read within the scope, also what is not due, and say what has changed
    #[arg(long)]
    again: bool,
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
        let start = Instant::now();
        let runtime = process::runtime()?;
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let errand = Errand::Crawl { max_pages: self.max_pages };
        let options = self.crawl.options(&settings.crawl, &store, errand, self.seeds.start())?;
        let sources = self.seeds.sources(settings, &options.scope)?;
        let topic = options.focus.profile().cloned();
        let scope = options.scope.clone();
        let started_at = store::now();
        let crawler = Crawler::new(store.clone(), fetcher.clone(), process::scanner()?, options)?;
        let seeds = self.seeds.plant(&store)?;
        if self.again {
            crawl::read_again(&store, &seeds, &scope)?;
        }
        let stop = process::stop_signal(&runtime);

        let has_work = || store.read(|db| db.has_work(f64::MIN, store::now()));
        // A crawl that goes on within its scope is finished once nothing is left there.
        let is_open_ended = !self.seeds.are_given() && !self.again && !scope.is_remembered();
        if self.seeds.asks_for_sources() || is_open_ended && !has_work()? {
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
        discovery::watch(crawler, &runtime, &stop, discovery::describe, |news| self.print(news))?;
        runtime.shutdown_background();
        let unread = crawl::unread(&store, &seeds)?;
        report_seeds(&unread);
        let troubles = store.read(|db| Troubles::since(db, started_at))?;
        let errors = troubles.errors.iter().filter(|error| !matches!(error.cause, Cause::Robots | Cause::Trap));
        progress.errors.store(errors.map(|error| error.addresses as u64).sum(), Relaxed);
        output::note(format_args!("In {:.1} s: {}.", start.elapsed().as_secs_f64(), discovery::describe(&progress)));
        discovery::report_troubles(&troubles);
        summarise(&store, &progress, &scope.describe())?;
        if stop.is_cancelled() {
            bail!("interrupted; run the same command to go on");
        }
        ensure!(!unread.are_all, "none of the addresses given could be read");
        if progress.queued.load(Relaxed) > 0 {
            output::note(if self.again {
                "Run the same command without --again to go on."
            } else {
                "Run the same command to go on."
            });
        } else if progress.visits.load(Relaxed) == 0 && !self.again {
            output::note("Nothing is due. With --again, all that was read is read anew.");
        }
        Ok(())
    }

    fn print(&self, news: &News) -> io::Result<()> {
        match news {
            News::Service(found) if self.json => output::json(found),
            News::Changed { url, what } if self.again => {
                output::note(format_args!("changed: {url}: {what}"));
                Ok(())
            }
            _ => discovery::print_find(news),
        }
    }
}

fn report_seeds(unread: &Unread) {
    for (url, reason) in unread.addresses.iter().take(FAILURES_SHOWN) {
        output::note(format_args!("cannot read {url}: {reason}"));
    }
    if unread.addresses.len() > FAILURES_SHOWN {
        output::note(format_args!(
            "cannot read {} more of the addresses given",
            unread.addresses.len() - FAILURES_SHOWN
        ));
    }
}

fn summarise(store: &Store, progress: &Progress, scope: &str) -> Result<()> {
    let revisited = progress.revisited.load(Relaxed);
    if revisited > 0 {
        let changed = progress.changed.load(Relaxed);
        output::note(format_args!("Read again: {}, of which {changed} changed.", count(revisited, "address")));
    }
    let backlog = store.read(|db| db.backlog(Among::CrawlAlone))?;
    if backlog.deferred > 0 {
        output::note(format_args!("Deferred to a later crawl: {}.", count(backlog.deferred, "address")));
    }
    if backlog.outside_scope > 0 {
        output::note(format_args!("Waiting outside the scope {scope}: {}.", count(backlog.outside_scope, "address")));
    }
    let (services, layers) = store.read(Db::catalogue_size)?;
    output::note(format_args!("The catalogue holds {} with {}.", count(services, "service"), count(layers, "layer")));
    Ok(())
}
