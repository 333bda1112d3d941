//! The newest Common Crawl index, for the service addresses and map pages under a domain.

use std::time::Duration;

use fetch::{Purpose, Request};
use ogc::with_parameters;
use serde_json::Value;
use url::Url;

use super::SourceError;
use super::reading::{Reading, address, request};
use crate::{Seed, Task};

/// Each has some 15,000 captures.
const MAX_PAGES: u64 = 200;
/// After more failures, the whole index is more likely down.
const MAX_PAGES_STEPPED_OVER: usize = 1;
/// What Common Crawl asks for between two queries.
const PAUSE: Duration = Duration::from_secs(1);
/// The index is overloaded as a rule. It says 503 or drops the connection, and expects to be asked again more slowly.
const PAUSES_WHILE_OVERLOADED: [u64; 7] = [2, 4, 8, 15, 30, 60, 60];
const MAP_WORDS: [&str; 12] =
    ["map", "geo", "gis", "wms", "viewer", "atlas", "karte", "kaart", "kart", "carte", "carto", "visor"];

impl Reading<'_> {
    pub(super) async fn common_crawl(&mut self) -> Result<(), SourceError> {
        if self.settings.common_crawl_domains.is_empty() {
            return Err(SourceError::Unusable(
                "it is searched by domain; give --domain, or set common_crawl_domains".into(),
            ));
        }
        let list = address(&self.settings.common_crawl_url)?;
        let crawls: Value = serde_json::from_slice(
            &self.ask(&request(list.clone()), &PAUSES_WHILE_OVERLOADED).await?.successful()?.body,
        )?;
        let index = crawls[0]["cdx-api"].as_str().and_then(|index| Url::parse(index).ok());
        let index = index.ok_or_else(|| SourceError::Malformed("it lists no crawls".into()))?;
        // Only the address that the operator has set may be private, and not one that its answer names.
        let purpose = if index.origin() == list.origin() { Purpose::Configured } else { Purpose::Service };
        let mut first_failure = Ok(());
        for domain in &self.settings.common_crawl_domains {
            let query = with_parameters(&index, &[("url", &format!("*.{domain}")), ("output", "json")]);
            let read = self.read_domain(domain, &Request { purpose, ..request(query) }).await;
            first_failure = first_failure.and(read);
        }
        first_failure
    }

    async fn read_domain(&mut self, domain: &str, query: &Request) -> Result<(), SourceError> {
        let Some(counted) = self.look_up(query, ("showNumPages", "true")).await? else { return Ok(()) };
        let pages = serde_json::from_slice::<Value>(&counted)?["pages"].as_u64().unwrap_or(0);
        let mut failures = Vec::new();
        for page in 0..pages.min(MAX_PAGES) {
            match self.read_page(query, page).await {
                Ok(()) => {}
                Err(failure) if failures.len() == MAX_PAGES_STEPPED_OVER => return Err(failure),
                Err(failure) => failures.push(failure),
            }
        }
        if pages > MAX_PAGES {
            return Err(SourceError::Unusable(format!(
                "only {MAX_PAGES} of {domain}'s {pages} index pages were read; name its subdomains instead"
            )));
        }
        failures.pop().map_or(Ok(()), Err)
    }

    async fn read_page(&mut self, query: &Request, page: u64) -> Result<(), SourceError> {
        let lines = self.look_up(query, ("page", &page.to_string())).await?.unwrap_or_default();
        for capture in serde_json::Deserializer::from_slice(&lines).into_iter::<Value>() {
            self.seeds.extend(seeds_of(&capture?));
        }
        self.seeds.dedup();
        Ok(())
    }

    /// `None` where the index has no captures, or no more pages.
    async fn look_up(&self, query: &Request, parameter: (&str, &str)) -> Result<Option<Vec<u8>>, SourceError> {
        tokio::time::sleep(PAUSE.saturating_sub(self.fetcher.settings().delay)).await;
        let response = self
            .ask(&Request { url: with_parameters(&query.url, &[parameter]), ..query.clone() }, &PAUSES_WHILE_OVERLOADED)
            .await?;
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
