use anyhow::{Context, Result};
use crawl::{Crawler, Errand, Options, Seed, Selection};

use super::serve::{self, ListenArgs};
use crate::crawl_settings::Start;
use crate::output::{self, count};
use crate::settings::{NetworkArgs, Settings};
use crate::{demo, discovery, process};

/// Crawl a small sample web on this machine, and search what was found; needs no network
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listen: ListenArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // The user's own catalogue and settings play no part.
        let settings = Settings::default();
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let store = store::Store::open(folder.path(), None)?;
        let runtime = process::runtime()?;
        let stop = process::stop_signal(&runtime);
        let listener = self.listen.bind_anywhere(&runtime)?;
        let home = runtime.block_on(demo::serve()).context("cannot serve the sample web on loopback")?;
        let loopback = "127.0.0.1".parse().map_err(anyhow::Error::msg)?;
        let network = NetworkArgs { delay: Some(0.0), allow_private: Some(loopback), ..NetworkArgs::default() };
        let fetcher = network.fetcher(&settings)?;

        output::line(format_args!("Crawling the sample web at {home}\n"))?;
        let options =
            settings.crawl.options(&settings.crawl, &store, Errand::Crawl { max_pages: None }, Start::Afresh)?;
        let crawler = Crawler::new(store.clone(), fetcher.clone(), process::scanner()?, options)?;
        crawl::plant(&store, &Seed::of(&home), "user")?;
        discovery::watch(crawler, &runtime, &stop, discovery::describe, discovery::print_find)?;

        let mark = crawl::queue_checks(&store, Selection::All)?;
        let checker =
            Crawler::new(store.clone(), fetcher.clone(), process::scanner()?, Options::unfocused(Errand::Checks))?;
        checker.run(runtime.handle(), &stop, drop)?;
        let checked = store.read(|db| catalogue::CheckSummary::since(db, mark, mark, &[]))?;
        let drawing = checked.layers.get(&store::State::Draws).unwrap_or(&0);
        output::line(format_args!("\n{drawing} of {} draw.", count(checked.layers.values().sum::<usize>(), "layer")))?;

        output::line("\nA search for \"land cover\":")?;
        let query = search::Query::from_pairs([("q", "land cover")])?;
        let results = search::Index::open(&store, search::ModelSource::Off)?.search(&query)?;
        super::search::print(&query, &results, &results.hits)?;

        let portal = web::Portal::new(store, fetcher, settings.portal, search::ModelSource::Off)?;
        output::line(format_args!(
            "\nSearch and preview them at {}?q=land+cover (Ctrl-C stops)",
            serve::home(&listener)?
        ))?;
        Ok(runtime.block_on(portal.serve(listener, stop))?)
    }
}
