//! Search engines, asked for service and library words crossed with the topic's terms.

use std::time::Duration;

use fetch::{FetchError, Request};
use ogc::with_parameters;
use serde_json::Value;
use tokio::task::block_in_place;
use topics::Profile;

use super::reading::{Reading, USUAL_PAUSES, address, request};
use super::{Source, SourceError};
use crate::Seed;
use crate::harvest::items;

const SERVICE_WORDS: [&str; 7] =
    ["WMS GetCapabilities", "OpenLayers", "ArcGIS MapServer", "Leaflet", "WMS GetMap", "WMTS", "geoportal"];
const TOPIC_TERMS: usize = 100;
const FRUITFUL_TERMS: usize = 30;
/// Brave gives no more pages than this.
const MAX_PAGES: usize = 10;

/// Each reading goes on where the last one stopped, and every third query uses a term that has been fruitful.
fn queries(topic: Option<&Profile>, fruitful: &[String], first: usize, count: usize) -> Vec<String> {
    let maps = Profile::built_in("maps");
    let Some(topic) = topic.or(maps.as_ref()) else { return Vec::new() };
    let mut terms: Vec<String> = topic
        .strongest(TOPIC_TERMS)
        .into_iter()
        .filter(|(_, weight)| *weight > 0.0)
        .map(|(term, _)| term.replace('*', ""))
        .collect();
    let name = topic.name.replace(['-', '_'], " ");
    terms.retain(|term| *term != name);
    terms.insert(0, name);
    if topic.name == "land-cover" {
        let products = topics::land_cover::product_names().into_iter().map(String::from);
        products.enumerate().for_each(|(at, product)| terms.insert((2 * at + 1).min(terms.len()), product));
    }
    let query = |number: usize| {
        let (pool, at) =
            if number % 3 == 2 && !fruitful.is_empty() { (fruitful, number / 3) } else { (terms.as_slice(), number) };
        let word = SERVICE_WORDS[(at % pool.len().max(1) + at / pool.len().max(1)) % SERVICE_WORDS.len()];
        Some(format!("{word} \"{:.100}\"", pool.get(at % pool.len().max(1))?))
    };
    (first..first + count).filter_map(query).collect()
}

impl Reading<'_> {
    pub(super) async fn search(&mut self, engine: Source, topic: Option<&Profile>) -> Result<(), SourceError> {
        let fact = format!("{} queries", engine.as_str());
        let asked = block_in_place(|| self.store.read(|db| db.numeric_fact(&fact)))?;
        let fruitful = block_in_place(|| self.store.read(|db| db.fruitful_terms(FRUITFUL_TERMS)))?;
        for (number, query) in (asked + 1..).zip(queries(topic, &fruitful, asked as usize, self.settings.queries)) {
            for page in 0..self.settings.pages_per_query.min(MAX_PAGES) {
                let (results, has_more) = if engine == Source::Brave {
                    self.brave(&query, page).await?
                } else {
                    self.searxng(&query, page).await?
                };
                let addresses = items(&results).iter().filter_map(|result| crate::parse_typed(result["url"].as_str()?));
                let new: Vec<Seed> =
                    addresses.flat_map(|url| Seed::of(&url)).filter(|seed| !self.seeds.contains(seed)).collect();
                let is_last = new.is_empty() || !has_more;
                self.seeds.extend(new);
                if is_last {
                    break;
                }
            }
            block_in_place(|| self.store.write(|db| db.set_fact(&fact, &number.to_string())))?;
        }
        Ok(())
    }

    async fn searxng(&self, query: &str, page: usize) -> Result<(Value, bool), SourceError> {
        let unset = || SourceError::Unusable("set searxng_url under [sources] to the address of your SearXNG".into());
        let base =
            self.settings.searxng_url.as_ref().ok_or_else(unset)?.trim_end_matches('/').trim_end_matches("/search");
        let url = with_parameters(
            &address(&format!("{base}/search"))?,
            &[("q", query), ("format", "json"), ("pageno", &(page + 1).to_string())],
        );
        let response = self.get(url).await?;
        if response.status == 403 {
            return Err(SourceError::Unusable(
                "it refuses JSON; add json to search.formats in its settings.yml".into(),
            ));
        }
        let mut answer: Value = serde_json::from_slice(&response.successful()?.body)?;
        match answer["results"].as_array() {
            None => Err(SourceError::Malformed("it has no list of results".into())),
            Some(results) if results.is_empty() && page == 0 && !items(&answer["unresponsive_engines"]).is_empty() => {
                Err(SourceError::Unusable(format!(
                    "its engines did not answer: {:.200}",
                    answer["unresponsive_engines"].to_string()
                )))
            }
            Some(_) => Ok((answer["results"].take(), true)),
        }
    }

    async fn brave(&self, query: &str, page: usize) -> Result<(Value, bool), SourceError> {
        let key = self
            .settings
            .brave_key
            .clone()
            .ok_or_else(|| SourceError::Unusable("set DEEPSONDE_BRAVE_KEY to your API key".into()))?;
        let url = with_parameters(
            &address(&self.settings.brave_url)?,
            &[("q", query), ("count", "20"), ("offset", &page.to_string())],
        );
        let headers = vec![("x-subscription-token", key), ("accept", "application/json".into())];
        let response = self.ask(&Request { headers, ..request(url) }, &USUAL_PAUSES).await?;
        // Each header lists the window of a second, then that of the month.
        let limits = |name| {
            response
                .header(name)
                .unwrap_or_default()
                .split(',')
                .map(|n| n.trim().parse::<u64>().ok())
                .collect::<Vec<_>>()
        };
        let remaining = limits("x-ratelimit-remaining");
        let reset = limits("x-ratelimit-reset");
        match response.status {
            401 | 403 | 422 => {
                return Err(SourceError::Unusable("it refuses the key; check DEEPSONDE_BRAVE_KEY".into()));
            }
            429 if remaining.get(1) == Some(&Some(0)) => {
                return Err(SourceError::Unusable("this month's quota is used up".into()));
            }
            200 => {}
            status => return Err(FetchError::Status(status).into()),
        }
        let mut answer: Value = serde_json::from_slice(&response.body)?;
        if let (Some(Some(0)), Some(Some(seconds))) = (remaining.first(), reset.first()) {
            tokio::time::sleep(Duration::from_secs((*seconds).min(60))).await;
        }
        let results = answer.pointer_mut("/web/results").map(Value::take).unwrap_or_default();
        Ok((results, answer["query"]["more_results_available"] == true))
    }
}
