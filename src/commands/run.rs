use anyhow::Result;
use crawl::{Crawler, Errand, Jobs, Options};

use super::serve::{self, ListenArgs};
use crate::crawl_settings::CrawlSettings;
use crate::seeds::SeedArgs;
use crate::settings::{NetworkArgs, Settings, StoreArgs};
use crate::{discovery, process};

/// Keep going: renew seeds, crawl, revisit, monitor, and serve the portal
///
/// Given no address, it takes its seeds from two open lists of data portals and services.
#[derive(clap::Args)]
pub struct Args {
    /// Work only for content filters: survey sites, renew subscribed lists and serve; crawl and check no maps
    #[arg(long, conflicts_with_all = ["urls", "seeds", "sitemaps", "sources", "countries"])]
    sites_only: bool,
    #[command(flatten)]
    seeds: SeedArgs,
    #[command(flatten)]
    crawl: CrawlSettings,
    #[command(flatten)]
    listen: ListenArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let runtime = process::runtime()?;
        let errand = if self.sites_only { Errand::Sites } else { Errand::Run };
        let options = self.crawl.options(&settings.crawl, &store, errand, self.seeds.start())?;
        let options = Options { layers_per_service: settings.layers_per_check(), ..options };
        let mut sources = self.seeds.sources(settings, &options.scope)?;
        if self.seeds.are_given() && !self.seeds.asks_for_sources() {
            sources.chosen.get_or_insert_default();
        }
        let scope = options.scope.clone();
        let topic = options.focus.profile().cloned();
        let model = settings.model(store.folder());
        let portal = web::Portal::new(store.clone(), fetcher.clone(), settings.portal.clone(), model.clone())?;
        // With threads of its own, the portal never waits for one that the crawl holds.
        let portal_runtime = process::runtime()?;
        let listener = self.listen.bind(&portal_runtime)?;
        let crawler = Crawler::new(store.clone(), fetcher.clone(), process::scanner()?, options)?;
        let jobs = Jobs {
            store: store.clone(),
            fetcher,
            sources,
            alerts: settings.alerts.clone(),
            scope,
            topic,
            progress: crawler.progress(),
            sites_only: self.sites_only,
        };
        self.seeds.plant(&store)?;
        let stop = process::stop_signal(&runtime);

        serve::announce(&listener, &model)?;
        let portal = portal_runtime.spawn(portal.serve(listener, stop.clone()));
        let jobs = runtime.spawn(jobs.run(stop.clone()));
        let describe =
            if self.sites_only { |_: &_| "Surveying sites as they come due".into() } else { discovery::describe };
        let crawled = discovery::watch(crawler, &runtime, &stop, describe, discovery::print_find);
        stop.cancel();
        runtime.block_on(jobs)?;
        runtime.block_on(portal)??;
        portal_runtime.shutdown_background();
        runtime.shutdown_background();
        crawled
    }
}
