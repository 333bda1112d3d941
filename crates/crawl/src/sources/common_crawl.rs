//! The newest Common Crawl index, for the service addresses and map pages under a domain.

use std::time::Duration;

use ogc::with_parameters;
use serde_json::Value;
use url::Url;

use super::SourceError;
use super::reading::{Reading, address};
use crate::{Seed, Task};

const MAX_PAGES: u64 = 200;
const PAUSE: Duration = Duration::from_secs(1);
const MAP_WORDS: [&str; 12] =
    ["map", "geo", "gis", "wms", "viewer", "atlas", "karte", "kaart", "kart", "carte", "carto", "visor"];

impl Reading<'_> {
    pub(super) async fn common_crawl(&mut self) -> Result<(), SourceError> {
        if self.settings.common_crawl_domains.is_empty() {
            return Err(SourceError::Unusable(
                "it is searched by domain; give --domain, or set common_crawl_domains".into(),
            ));
        }
        let crawls: Value =
            serde_json::from_slice(&self.get(address(&self.settings.common_crawl_url)?).await?.successful()?.body)?;
        let index =
            address(crawls[0]["cdx-api"].as_str().ok_or_else(|| SourceError::Malformed("it lists no crawls".into()))?)?;
        for domain in &self.settings.common_crawl_domains {
            let query = with_parameters(&index, &[("url", &format!("*.{domain}")), ("output", "json")]);
            let Some(counted) = self.look_up(with_parameters(&query, &[("showNumPages", "true")])).await? else {
                continue;
            };
            let pages = serde_json::from_slice::<Value>(&counted)?["pages"].as_u64().unwrap_or(0);
            for page in 0..pages.min(MAX_PAGES) {
                let Some(lines) = self.look_up(with_parameters(&query, &[("page", &page.to_string())])).await? else {
                    break;
                };
                for capture in serde_json::Deserializer::from_slice(&lines).into_iter::<Value>() {
                    self.seeds.extend(seeds_of(&capture?));
                }
                self.seeds.dedup();
            }
            if pages > MAX_PAGES {
                return Err(SourceError::Unusable(format!(
                    "only {MAX_PAGES} of {domain}'s {pages} index pages were read; name its subdomains instead"
                )));
            }
        }
        Ok(())
    }

    /// `None` where the index has no captures, or no more pages.
    async fn look_up(&self, url: Url) -> Result<Option<Vec<u8>>, SourceError> {
        tokio::time::sleep(PAUSE.saturating_sub(self.fetcher.settings().delay)).await;
        let response = self.get(url).await?;
        match response.status {
            400 => Ok(None),
            404 if String::from_utf8_lossy(&response.body).contains("No Captures") => Ok(None),
            _ => Ok(Some(response.successful()?.body)),
        }
    }
}

fn seeds_of(capture: &Value) -> Vec<Seed> {
    let Some(url) = capture["url"].as_str().and_then(crate::parse_typed) else { return Vec::new() };
    let lower = url.as_str().to_lowercase().replace("sitemap", "");
    let is_html = capture["status"] == "200" && capture["mime"].as_str().is_some_and(|media| media.contains("html"));
    let is_map_page = is_html
        && lower
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| MAP_WORDS.iter().any(|own| word.starts_with(own) || word.ends_with(own)));
    Seed::of(&url)
        .into_iter()
        .filter(|seed| matches!(seed.task, Task::Service(_)) || seed.task == Task::Page && is_map_page)
        .collect()
}
