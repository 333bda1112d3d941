//! OGC API Records, CKAN and DCAT.

use ogc::with_parameters;
use ogc::xml::{Document, Element};
use serde_json::Value;
use url::Url;

use super::crop::{Crop, items, numeric_parameter, short_of, words};

/// Relations that lead within the catalogue, not to data.
const OWN_RELATIONS: [&str; 4] = ["self", "alternate", "collection", "root"];
const DCAT_LINKS: [&str; 3] = ["accessURL", "downloadURL", "endpointURL"];

pub fn records(url: &Url, json: &Value) -> Result<Crop, String> {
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

pub fn ckan(url: &Url, json: &Value) -> Result<Crop, String> {
    if json["success"] != true {
        return Err(format!("the catalogue reports: {:.300}", json["error"].to_string()));
    }
    let mut crop = Crop::default();
    for package in items(&json["result"]["results"]) {
        crop.records.push(words(package, &["id", "name"]));
        let resources = items(&package["resources"]).iter();
        crop.resources.extend(resources.map(|resource| {
            (words(resource, &["url"]), words(resource, &["format", "protocol", "resource_locator_protocol"]))
        }));
    }
    let (received, total) =
        (numeric_parameter(url, "start") + crop.records.len(), json["result"]["count"].as_u64().unwrap_or(0) as usize);
    crop.next = (received < total).then(|| with_parameters(url, &[("start", &received.to_string())]));
    crop.truncated = short_of(received, total).filter(|_| crop.records.is_empty());
    Ok(crop)
}

/// Project Open Data's `data.json`, or the same terms in JSON-LD.
pub fn dcat_json(url: &Url, json: &Value) -> Result<Crop, String> {
    let mut crop = Crop::default();
    let mut pending = vec![json];
    while let Some(node) = pending.pop() {
        pending.extend(node.as_array().into_iter().flatten());
        let Some(members) = node.as_object() else { continue };
        for (name, value) in members {
            let addresses =
                || items(value).iter().filter_map(|v| v.as_str().or(v["@id"].as_str()).or(v["@value"].as_str()));
            match name.rsplit([':', '#', '/']).next().unwrap_or_default() {
                term if DCAT_LINKS.contains(&term) => {
                    let protocol = words(node, &["format", "dct:format", "mediaType", "conformsTo"]);
                    crop.resources.extend(addresses().map(|address| (address.to_owned(), protocol.clone())));
                }
                "next" | "nextPage" => crop.next = addresses().next().and_then(|address| url.join(address).ok()),
                _ => pending.push(value),
            }
        }
    }
    crop.records = crop.resources.iter().map(|(address, _)| address.clone()).collect();
    Ok(crop)
}

pub fn dcat_rdf(url: &Url, text: &str) -> Result<Crop, String> {
    let document = Document::parse(text).map_err(|error| error.to_string())?;
    let value = |element: Element<'_>| element.attribute("resource").or_else(|| element.text());
    let mut crop = Crop::default();
    for element in document.root().descendants() {
        if element.is("Dataset") {
            crop.records.push(element.attribute("about").unwrap_or_default());
        } else if element.is("next") || element.is("nextPage") {
            crop.next = value(element).and_then(|address| url.join(&address).ok());
        } else if element.is("Distribution") || element.is("DataService") {
            let format = element.child("format").or_else(|| element.child("conformsTo"));
            let protocol = format
                .and_then(|format| value(format).or_else(|| format.descendants().find_map(value)))
                .unwrap_or_default();
            let links = element.children().filter(|child| DCAT_LINKS.contains(&child.name())).filter_map(value);
            crop.resources.extend(links.map(|address| (address, protocol.chars().take(200).collect())));
        }
    }
    Ok(crop)
}
