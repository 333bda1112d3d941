//! The OpenStreetMap Editor Layer Index.

use serde_json::Value;
use url::Url;

use super::SourceError;
use super::reading::{Reading, address};
use crate::Seed;
use crate::harvest::service_at;

impl Reading<'_> {
    pub(super) async fn layer_index(&mut self) -> Result<(), SourceError> {
        let countries = self.settings.country_codes()?;
        let answer = self.get(address(&self.settings.layer_index_url)?).await?.successful()?;
        let index: Value = serde_json::from_str(&ogc::xml::decode(&answer.body, None))?;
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

/// Takes the first host of `{switch:a,b,c}`.
fn first_choice(template: &str) -> String {
    let split = template.split_once("{switch:").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    split.map_or_else(
        || template.into(),
        |(before, (choices, after))| format!("{before}{}{after}", choices.split(',').next().unwrap_or_default()),
    )
}
