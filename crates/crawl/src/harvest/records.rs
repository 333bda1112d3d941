//! OGC API Records.

use serde_json::Value;
use url::Url;

use super::crop::{Crop, items, words};

/// Relations that lead within the catalogue, not to data.
const OWN_RELATIONS: [&str; 4] = ["self", "alternate", "collection", "root"];

pub fn read(url: &Url, json: &Value) -> Result<Crop, String> {
    let mut crop = Crop::default();
    for record in json["features"].as_array().ok_or("the answer lists no records")? {
        crop.records.push(record["id"].to_string());
        let lists = [&record["links"], &record["linkTemplates"], &record["properties"]["associations"]];
        let outward = |link: &&Value| link["rel"].as_str().is_none_or(|relation| !OWN_RELATIONS.contains(&relation));
        for link in lists.into_iter().flat_map(items).filter(outward) {
            let address = link["href"].as_str().or(link["uriTemplate"].as_str());
            crop.resources
                .extend(address.map(|address| (address.to_owned(), words(link, &["type", "protocol", "rel"]))));
        }
    }
    let next = items(&json["links"]).iter().find(|link| link["rel"] == "next");
    crop.next = next.and_then(|link| url.join(link["href"].as_str()?).ok());
    Ok(crop)
}
