//! Where a crawl starts.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use crawl::{Scope, Seed, Source, SourceSettings, Task};
use store::Store;
use url::Url;

use crate::crawl_settings::Start;
use crate::settings::Settings;
use crate::{Usage, input, seed_list};

const SEEDS_AT_ONCE: usize = 100_000;
const LONG_LIST_FACT: &str = "long seed list";

#[derive(Args)]
pub struct SeedArgs {
    /// Pages, services or catalogues to start from
    #[arg(value_name = "URL", value_parser = input::address)]
    urls: Vec<Url>,
    /// A list of addresses: typed, saved from a spreadsheet, or printed by `scan --json`
    #[arg(long, value_name = "FILE")]
    seeds: Option<PathBuf>,
    /// Also read the sitemaps of the sites given
    #[arg(long)]
    sitemaps: bool,
    /// Take seeds from registry, layer-index, searxng, brave or common-crawl; may be repeated
    #[arg(long = "source", value_name = "SOURCE", value_delimiter = ',')]
    sources: Vec<Source>,
    /// Take from the registry and the layer index only this country, by name or ISO code; may be repeated
    #[arg(long = "country", value_name = "COUNTRY")]
    countries: Vec<String>,
}

impl SeedArgs {
    /// Whether the user gives any address.
    pub fn are_given(&self) -> bool {
        !self.urls.is_empty() || self.seeds.is_some()
    }

    pub fn start(&self) -> Start {
        if self.are_given() || self.asks_for_sources() { Start::Afresh } else { Start::GoingOn }
    }

    /// Puts the user's seeds in the frontier, and gives them unless they are very many.
    pub fn plant(&self, store: &Store) -> Result<Vec<Seed>> {
        let mut seeds = Vec::new();
        let mut is_long = false;
        let mut take = |seed: Seed| {
            let sitemap = (self.sitemaps && seed.task == Task::Page).then(|| Seed::sitemap(&seed.url)).flatten();
            seeds.extend([seed].into_iter().chain(sitemap));
            if seeds.len() >= SEEDS_AT_ONCE {
                crawl::plant(store, &std::mem::take(&mut seeds), crawl::TYPED)?;
                is_long = true;
            }
            Ok(())
        };
        self.urls.iter().flat_map(Seed::of).try_for_each(&mut take)?;
        // Reading a long list again would make every restart as slow as the first start.
        let version = self.seeds.as_deref().and_then(version_of).map(|file| format!("{file} {}", self.sitemaps));
        let is_planted = version.is_some() && store.read(|db| db.fact(LONG_LIST_FACT))? == version;
        if let Some(list) = self.seeds.as_deref().filter(|_| !is_planted) {
            seed_list::read(list, &mut take)?;
        }
        match is_long {
            true => crawl::plant(store, &seeds, crawl::TYPED)?,
            false => crawl::steering::plant_listed(store, &seeds)?,
        }
        if let Some(version) = version.filter(|_| is_long) {
            store.write(|db| db.set_fact(LONG_LIST_FACT, &version))?;
        }
        Ok(if is_long || is_planted { Vec::new() } else { seeds })
    }

    pub fn asks_for_sources(&self) -> bool {
        !self.sources.is_empty() || !self.countries.is_empty()
    }

    pub fn sources(&self, settings: &Settings, scope: &Scope) -> Result<SourceSettings> {
        let mut sources = settings.sources.clone();
        if !self.sources.is_empty() {
            sources.chosen = Some(self.sources.clone());
        }
        if !self.countries.is_empty() {
            sources.countries = self.countries.clone();
        }
        if sources.common_crawl_domains.is_empty() && sources.sources().contains(&Source::CommonCrawl) {
            sources.common_crawl_domains = scope.domains().to_vec();
        }
        sources.country_codes().map_err(|error| Usage(error.to_string()))?;
        Ok(sources)
    }
}

/// Changes when the file does.
fn version_of(list: &Path) -> Option<String> {
    let path = list.canonicalize().ok()?;
    let about = list.metadata().ok().filter(|about| about.is_file())?;
    let changed = about.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {} {}", path.display(), about.len(), changed.as_nanos()))
}
