//! Values that every kind of description writes in much the same way.

use serde_json::Value;

use crate::crs::swap_axes;
use crate::xml::{Element, tidy};
use crate::{BBox, Bounds, Crs, DataLink, Dimension, Layer, Style};

const MAX_TITLE_BYTES: usize = 2000;
const MAX_ABSTRACT_BYTES: usize = 8000;
/// Of keywords, styles, formats and the like, for one layer.
pub const MAX_LISTED: usize = 64;
/// Of a longer dimension that is not one of times, this many values are kept at each end.
const DIMENSION_ENDS: usize = 250;

pub fn clip(mut text: String, bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(bytes));
    text
}

pub fn title(element: Element<'_>, names: &[&str]) -> Option<String> {
    prose_of(element, names, MAX_TITLE_BYTES)
}

pub fn description(element: Element<'_>) -> Option<String> {
    prose_of(element, &["Abstract", "description"], MAX_ABSTRACT_BYTES)
}

/// That of the first child, among these names in order, that has any.
fn prose_of(element: Element<'_>, names: &[&str], bytes: usize) -> Option<String> {
    let prose = |name: &&str| element.children().filter(|child| child.is(name)).find_map(|child| child.prose(bytes));
    names.iter().find_map(prose).map(|text| clip(text, bytes))
}

pub fn texts<'d>(elements: impl Iterator<Item = Element<'d>>) -> Vec<String> {
    let texts = elements.filter_map(|element| element.prose(MAX_TITLE_BYTES));
    texts.map(|text| clip(text, MAX_TITLE_BYTES)).take(MAX_LISTED).collect()
}

/// Keywords as elements, or, in the 1.0 standards, as one list in text.
pub fn keywords(element: Element<'_>) -> Vec<String> {
    let lists = || element.children().filter(|child| child.is("KeywordList") || child.is("Keywords"));
    let listed = texts(lists().flat_map(|list| list.all("Keyword")));
    if !listed.is_empty() {
        return listed;
    }
    lists().flat_map(|list| list.raw_text().split([',', '\n'])).filter_map(tidy).take(MAX_LISTED).collect()
}

/// The web address that an element gives: on itself, on its `OnlineResource`, or as text.
pub fn link(element: Element<'_>) -> Option<String> {
    web_address(address(element)?)
}

fn address(element: Element<'_>) -> Option<String> {
    let own = |e: Element<'_>| e.attribute("href").or_else(|| e.attribute("onlineResource")).or_else(|| e.text());
    Some(element.child("OnlineResource").and_then(own).or_else(|| own(element))?.replace("&amp;", "&"))
}

/// Data also lie on FTP servers.
pub fn data_link(address: &str, format: Option<String>) -> Option<DataLink> {
    let url = url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ftp"))?;
    (address.len() <= MAX_TITLE_BYTES).then(|| DataLink { url: secrets::Shown::of(url), format })
}

pub fn web_address(address: String) -> Option<String> {
    let is_web = address.starts_with("http://") || address.starts_with("https://");
    (is_web && address.len() <= MAX_TITLE_BYTES).then_some(address)
}

/// The address advertised for an operation.
pub fn operation_link(operation: Element<'_>) -> Option<String> {
    operation.find("Get").and_then(link)
}

/// One number, with a decimal point or comma.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().ok().or_else(|| text.replace(',', ".").parse().ok()).filter(|value: &f64| value.is_finite())
}

pub fn number_of(element: Element<'_>, name: &str) -> Option<f64> {
    number(element.child(name)?.raw_text())
}

pub fn position(element: Element<'_>) -> Option<[f64; 2]> {
    let text = element.raw_text().trim();
    let separator = if text.contains(char::is_whitespace) { ' ' } else { ',' };
    let mut numbers = text.split([separator, '\n', '\t', '\r']).filter(|part| !part.is_empty());
    let mut next = || number(numbers.next()?.trim_end_matches(','));
    Some([next()?, next()?])
}

/// Bounds from `minx`… attributes or from two corner elements, in the order written.
pub fn bounds(element: Element<'_>) -> Option<Bounds> {
    let mut corners = element.children().filter_map(position);
    if let (Some([a, b]), Some([c, d])) = (corners.next(), corners.next()) {
        return Some([a, b, c, d]);
    }
    let edge = |name| number(&element.attribute(name)?);
    Some([edge("minx")?, edge("miny")?, edge("maxx")?, edge("maxy")?])
}

/// A box in a named system. `epsg_order` says whether the standard follows the system's own axis order.
pub fn projected_box(bounds: Bounds, system: &str, epsg_order: bool) -> Option<BBox> {
    let crs = Crs::named(system)?;
    crs.box_of(if epsg_order && crs.north_first { swap_axes(bounds) } else { bounds })
}

pub fn dimension(name: String, units: Option<String>, default: Option<String>, values: &[&str]) -> Dimension {
    let values: Vec<&str> = values.iter().map(|value| value.trim()).filter(|value| !value.is_empty()).collect();
    let (first, rest) = values.split_at(values.len().min(DIMENSION_ENDS));
    let ends = || [first, &rest[rest.len().saturating_sub(DIMENSION_ENDS)..]].concat().join(",");
    let is_long_series = rest.len() > DIMENSION_ENDS && name.eq_ignore_ascii_case("time");
    let kept =
        is_long_series.then(|| crate::time::folded(&values)).flatten().map_or_else(ends, |times| times.join(","));
    Dimension { name, units, default, values: tidy(&kept).unwrap_or_default() }
}

pub fn is_true(value: &str) -> bool {
    value == "1" || value == "true"
}

/// A number of pixels; servers write 0 for none.
pub fn side(pixels: f64) -> Option<u32> {
    (pixels >= 1.0).then_some(pixels as u32)
}

/// The default first.
pub fn styles(layer: Element<'_>) -> Vec<Style> {
    let style = |element| Style {
        name: title(element, &["Name", "Identifier"]).unwrap_or_default(),
        title: title(element, &["Title"]),
        legend_url: Element::child(element, "LegendURL").and_then(link),
    };
    let mut listed: Vec<Element<'_>> = layer.all("Style").take(MAX_LISTED).collect();
    listed.sort_by_key(|element| !element.attribute("isDefault").is_some_and(|value| is_true(&value)));
    listed.into_iter().map(style).collect()
}

/// The fields that the layers of all XML kinds share.
pub fn layer(element: Element<'_>, names: &[&str], titles: &[&str]) -> Layer {
    let metadata =
        element.children().filter(|child| ["MetadataURL", "Metadata", "metadataLink"].contains(&child.name()));
    let data = |url| data_link(&address(url)?, title(url, &["Format"]));
    Layer {
        name: title(element, names),
        title: title(element, titles),
        description: description(element),
        keywords: keywords(element),
        metadata_urls: metadata.filter_map(link).take(MAX_LISTED).collect(),
        data_links: element.all("DataURL").filter_map(data).take(MAX_LISTED).collect(),
        ..Layer::default()
    }
}

/// The first of these members that is a number or has text.
pub fn json_text(json: &Value, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| match &json[name] {
        Value::String(text) => tidy(text).map(|text| clip(text, MAX_ABSTRACT_BYTES)),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

pub fn json_list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// Strings from an array or from one comma-separated string.
pub fn json_texts(json: &Value) -> Vec<String> {
    let joined = json.as_str().into_iter().flat_map(|text| text.split(','));
    joined.chain(json_list(json).iter().filter_map(Value::as_str)).filter_map(tidy).take(MAX_LISTED).collect()
}

/// Numbers from an array, or from one string with commas between them.
pub fn json_numbers(json: &Value) -> Option<Vec<f64>> {
    let number_in = |value: &Value| value.as_f64().or_else(|| number(value.as_str()?));
    match json {
        Value::String(text) => text.split(',').take(MAX_LISTED).map(number).collect(),
        _ => json.as_array()?.iter().take(MAX_LISTED).map(number_in).collect(),
    }
}

/// A box in degrees, with or without heights.
pub fn json_box(json: &Value) -> Option<BBox> {
    let numbers = json_numbers(json)?;
    let (&[west, south, east, north] | &[west, south, _, east, north, _]) = &numbers[..] else { return None };
    BBox::repaired([west, south, east, north])
}

/// The text of a member that may hold HTML.
pub fn json_prose(json: &Value, names: &[&str]) -> Option<String> {
    crate::xml::without_markup(&json_text(json, names)?)
}

/// A moment or a span, as a layer's time.
pub fn time(start: &str, end: Option<&str>) -> Dimension {
    let values = end.filter(|end| *end != start).map_or_else(|| start.into(), |end| format!("{start}/{end}"));
    Dimension { name: "time".into(), values: clip(values, 100), ..Dimension::default() }
}
