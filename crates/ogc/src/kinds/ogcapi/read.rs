//! OGC API: a landing page, the list of collections, or one collection.

use serde_json::Value;

use crate::read::fields::{self, json_list, json_text, json_texts};
use crate::read::{ReadError, check_layer_count};
use crate::{BBox, Dimension, Kind, Layer, Service};

/// Link relations, by their last word, and what they show a collection to offer.
const OFFERS: [(&str, &str); 5] = [
    ("items", "features"),
    ("map", "map"),
    ("coverage", "coverage"),
    ("tilesets-vector", "tiles"),
    ("tilesets-map", "tiles"),
];

pub fn read(json: &Value) -> Result<Option<Service>, ReadError> {
    let has = |relation| link(json, relation).is_some();
    let is_collection = json["id"].is_string() && (has("items") || json["extent"].is_object() && has("self"));
    let is_landing_page = ["data", "conformance", "service-desc"].into_iter().any(has) && json["features"].is_null();
    let collections = match &json["collections"] {
        Value::Array(listed) if listed.iter().all(Value::is_object) => listed.as_slice(),
        _ if is_collection && !has("conformance") => std::slice::from_ref(json),
        _ if is_landing_page => &[],
        _ => return Ok(None),
    };
    check_layer_count(collections.len())?;
    let further = if json["collections"].is_array() { link(json, "next") } else { link(json, "data") };
    let own_address = link(json, "self").and_then(fields::web_address);
    Ok(Some(Service {
        kind: Kind::OgcApi,
        title: json_text(json, &["title"]),
        description: json_text(json, &["description"]),
        keywords: json_texts(&json["keywords"]),
        licence: licence(json),
        advertised_url: own_address,
        leads: further.into_iter().map(|address| (Kind::OgcApi, address)).collect(),
        layers: collections.iter().map(collection).filter(|layer| layer.name.is_some()).collect(),
        ..Service::default()
    }))
}

pub fn links<'a>(json: &'a Value, relation: &'a str) -> impl Iterator<Item = &'a Value> {
    let last_word = |link: &'a Value| link["rel"].as_str()?.trim_end_matches(']').rsplit(['/', ':']).next();
    json_list(&json["links"]).iter().filter(move |link| last_word(link) == Some(relation))
}

/// The address of a relation, in JSON where there is a choice.
pub fn link(json: &Value, relation: &str) -> Option<String> {
    let is_other = |link: &&Value| link["type"].as_str().is_some_and(|media| !media.contains("json"));
    json_text(links(json, relation).min_by_key(is_other)?, &["href"])
}

pub fn licence(json: &Value) -> Option<String> {
    json_text(json, &["license"]).or_else(|| json_text(links(json, "license").next()?, &["title", "href"]))
}

pub fn collection(json: &Value) -> Layer {
    let is_records = json["itemType"] == "record";
    let mut offers: Vec<String> = (OFFERS.iter().filter(|(relation, _)| link(json, relation).is_some()))
        .map(|&(_, offer)| if is_records && offer == "features" { "records" } else { offer }.to_owned())
        .collect();
    offers.dedup();
    let addresses = links(json, "describedby").filter_map(|link| fields::web_address(json_text(link, &["href"])?));
    let data = |link| fields::data_link(&json_text(link, &["href"])?, json_text(link, &["type"]));
    Layer {
        name: json_text(json, &["id", "name"]),
        title: json_text(json, &["title"]),
        description: json_text(json, &["description"]),
        keywords: json_texts(&json["keywords"]),
        bbox: extent(&json["extent"]),
        crs: json_texts(&json["crs"]).into_iter().take(12).collect(),
        dimensions: time(&json["extent"]["temporal"]["interval"][0]).into_iter().collect(),
        min_scale: json["minScaleDenominator"].as_f64(),
        max_scale: json["maxScaleDenominator"].as_f64(),
        attribution: json_text(json, &["attribution"]).and_then(|html| crate::xml::without_markup(&html)),
        licence: licence(json),
        metadata_urls: addresses.take(fields::MAX_LISTED).collect(),
        data_links: links(json, "enclosure").filter_map(data).take(fields::MAX_LISTED).collect(),
        image_url: link(json, "map").and_then(fields::web_address),
        offers,
        ..Layer::default()
    }
}

fn extent(extent: &Value) -> Option<BBox> {
    let spatial = &extent["spatial"];
    let boxes = spatial.get("bbox").or_else(|| extent.get("bbox")).unwrap_or(spatial);
    let first = if boxes[0].is_array() { &boxes[0] } else { boxes };
    let numbers = fields::json_numbers(first);
    let (&[west, south, east, north] | &[west, south, _, east, north, _]) = numbers.as_deref()? else { return None };
    let bounds = [west, south, east, north];
    BBox::repaired(bounds).or_else(|| fields::projected_box(bounds, spatial["crs"].as_str()?, true))
}

fn time(interval: &Value) -> Option<Dimension> {
    Some(fields::time(interval[0].as_str()?, interval[1].as_str().or(Some(".."))))
}
