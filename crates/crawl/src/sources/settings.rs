//! The sources, and how they are set up.

use std::str::FromStr;

use serde::Deserialize;

use super::SourceError;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Registry,
    LayerIndex,
    Searxng,
    Brave,
    CommonCrawl,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceSettings {
    /// `None` for the two open lists and all others that are set up.
    #[serde(rename = "use")]
    pub chosen: Option<Vec<Source>>,
    /// ISO codes or names; empty for the whole world.
    pub countries: Vec<String>,
    pub registry_url: String,
    pub layer_index_url: String,
    pub searxng_url: Option<String>,
    pub brave_url: String,
    pub brave_key: Option<String>,
    /// For each search engine, each time it is asked.
    pub queries: usize,
    pub pages_per_query: usize,
    pub common_crawl_url: String,
    pub common_crawl_domains: Vec<String>,
}

impl Default for SourceSettings {
    fn default() -> Self {
        Self {
            chosen: None,
            countries: Vec::new(),
            registry_url:
                "https://raw.githubusercontent.com/datenoio/dataportals-registry/main/data/datasets/catalogs.jsonl.zst"
                    .into(),
            layer_index_url: "https://osmlab.github.io/editor-layer-index/imagery.geojson".into(),
            searxng_url: None,
            brave_url: "https://api.search.brave.com/res/v1/web/search".into(),
            brave_key: None,
            queries: 20,
            pages_per_query: 3,
            common_crawl_url: "https://index.commoncrawl.org/collinfo.json".into(),
            common_crawl_domains: Vec::new(),
        }
    }
}

impl SourceSettings {
    pub fn sources(&self) -> Vec<Source> {
        let is_set_up = |source: &Source| match source {
            Source::Registry | Source::LayerIndex => true,
            Source::Searxng => self.searxng_url.is_some(),
            Source::Brave => self.brave_key.is_some(),
            Source::CommonCrawl => !self.common_crawl_domains.is_empty(),
        };
        self.chosen.clone().unwrap_or_else(|| Source::ALL.into_iter().filter(is_set_up).collect())
    }

    pub fn country_codes(&self) -> Result<Vec<&'static str>, SourceError> {
        let code = |name: &String| {
            let unknown = || SourceError::Unusable(format!("\"{name}\" is no country; give an ISO code such as BR"));
            ogc::Country::named(name).map(|country| country.code).ok_or_else(unknown)
        };
        self.countries.iter().map(code).collect()
    }
}

impl Source {
    const ALL: [Self; 5] = [Self::Registry, Self::LayerIndex, Self::Searxng, Self::Brave, Self::CommonCrawl];

    pub fn as_str(self) -> &'static str {
        ["registry", "layer-index", "searxng", "brave", "common-crawl"][self as usize]
    }

    pub fn credit(self) -> &'static str {
        match self {
            Self::Registry => "the Dateno registry of data portals (CC BY 4.0)",
            Self::LayerIndex => "the OpenStreetMap Editor Layer Index (CC BY-SA 3.0)",
            Self::Searxng => "SearXNG",
            Self::Brave => "Brave Search",
            Self::CommonCrawl => "the Common Crawl index",
        }
    }
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|source| source.as_str() == text);
        found.ok_or_else(|| format!("\"{text}\" is no source; use one of {}", Self::ALL.map(Self::as_str).join(", ")))
    }
}
