//! The two open lists that need no key: the registry of data portals and the editor layer index.

use std::io::{BufRead, BufReader, Read};

use serde_json::Value;
use url::Url;

use super::SourceError;
use super::reading::{Reading, address};
use crate::Seed;
use crate::harvest::{items, recognise, service_at};

const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// Software that serves maps although its portals are filed under other types.
const MAP_SOFTWARE: [&str; 5] = ["thredds", "erddap", "geoserver", "geonetwork", "geonode"];

impl Reading<'_> {
    pub(super) async fn registry(&mut self) -> Result<(), SourceError> {
        let countries = self.settings.country_codes()?;
        let body = self.get(address(&self.settings.registry_url)?).await?.successful()?.body;
        let malformed = |error: &dyn std::fmt::Display| SourceError::Malformed(error.to_string());
        let text: Box<dyn Read + Send> = match body.starts_with(&ZSTD_MAGIC) {
            true => {
                Box::new(ruzstd::decoding::StreamingDecoder::new(body.as_slice()).map_err(|error| malformed(&error))?)
            }
            false => Box::new(body.as_slice()),
        };
        let mut portals = 0;
        for line in BufReader::new(text.take(MAX_UNPACKED_BYTES)).split(b'\n') {
            let parsed = serde_json::from_slice::<Value>(&line.map_err(|error| malformed(&error))?);
            let Some(portal) = parsed.ok().filter(|portal| portal["link"].is_string()) else { continue };
            portals += 1;
            let mut places =
                items(&portal["coverage"]).iter().filter_map(|place| place["location"]["country"]["id"].as_str());
            let has_maps = portal["catalog_type"] == "Geoportal"
                || MAP_SOFTWARE.iter().any(|name| portal["software"]["id"] == *name);
            let is_alive = portal["status"].as_str().is_none_or(|status| !["inactive", "deprecated"].contains(&status));
            if has_maps && is_alive && (countries.is_empty() || places.any(|code| countries.contains(&code))) {
                self.seeds.extend(portal_seeds(&portal));
            }
        }
        if portals == 0 { Err(SourceError::Malformed("it lists no portals".into())) } else { Ok(()) }
    }

    pub(super) async fn layer_index(&mut self) -> Result<(), SourceError> {
        let countries = self.settings.country_codes()?;
        let index: Value =
            serde_json::from_slice(&self.get(address(&self.settings.layer_index_url)?).await?.successful()?.body)?;
        for feature in
            index["features"].as_array().ok_or_else(|| SourceError::Malformed("it lists no features".into()))?
        {
            let source = &feature["properties"];
            let (Some(template), Some(protocol)) = (source["url"].as_str(), source["type"].as_str()) else { continue };
            if countries.is_empty() || countries.iter().any(|code| source["country_code"] == *code) {
                self.seeds.extend(
                    Url::parse(&first_choice(template))
                        .ok()
                        .and_then(|url| service_at(&url, protocol))
                        .map(Seed::service),
                );
            }
        }
        Ok(())
    }
}

fn portal_seeds(portal: &Value) -> Vec<Seed> {
    let url = |json: &Value| crate::parse_typed(json.as_str()?);
    let mut seeds = url(&portal["link"]).map(|home| Seed::of(&home)).unwrap_or_default();
    for endpoint in items(&portal["endpoints"]) {
        let (Some(address), protocol) = (url(&endpoint["url"]), endpoint["type"].as_str().unwrap_or_default()) else {
            continue;
        };
        seeds.extend(service_at(&address, protocol).map(Seed::service).or_else(|| recognise(&address)));
    }
    seeds
}

/// Takes the first host of `{switch:a,b,c}`.
fn first_choice(template: &str) -> String {
    let split = template.split_once("{switch:").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    split.map_or_else(
        || template.into(),
        |(before, (choices, after))| format!("{before}{}{after}", choices.split(',').next().unwrap_or_default()),
    )
}
