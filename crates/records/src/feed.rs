//! A search as an Atom feed (RFC 4287) of its newest results.

use maud::{Markup, html};
use search::{Group, Hit, Index, Query, Sort};
use store::{date_time, public_id};

use crate::ProductRow;

pub const FEED_MEDIA_TYPE: &str = "application/atom+xml";
/// A reader sees only these, so they must last from one visit to the next.
const USUAL_ENTRIES: usize = 100;
const MAX_SUMMARY_CHARACTERS: usize = 1000;

pub struct Feed(Query);

/// What one result is announced as.
struct Entry {
    /// The same for as long as the result is.
    key: String,
    title: String,
    summary: Option<String>,
    /// In the portal.
    path: String,
    first_seen: i64,
}

impl Feed {
    /// Without a `limit`, it has more entries than a page has results. Feeds get published, so none shows a private service.
    pub fn of(query: Query, limit: Option<usize>) -> Self {
        Self(Query {
            sort: Sort::Newest,
            wants_counts: false,
            with_private: false,
            limit: limit.unwrap_or(USUAL_ENTRIES),
            ..query
        })
    }

    pub fn is_expensive(&self) -> bool {
        self.0.is_expensive()
    }

    /// `portal` has no slash at its end. Without it, entries lead to their services.
    pub fn document(&self, index: &Index, portal: Option<&str>) -> search::Result<String> {
        let query = &self.0;
        let results = index.search(query)?;
        let entries: Vec<Entry> = results.hits.iter().map(|hit| Entry::new(query.group, hit)).collect();
        let search = Query { sort: Sort::Best, limit: search::DEFAULT_LIMIT, ..query.at_offset(0) };
        let address = |page: &Query| {
            let limit = (page.limit != USUAL_ENTRIES).then(|| ("limit", page.limit.to_string()));
            let pairs = search.at_offset(page.offset).to_pairs().into_iter().chain(limit);
            let parameters = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
            Some(format!("{}/feed?{parameters}", portal?).trim_end_matches('?').to_owned())
        };
        let page = Query { sort: Sort::Newest, ..search.clone() }.to_query_string();
        let feed = html! {
            feed xmlns="http://www.w3.org/2005/Atom" xmlns:georss="http://www.georss.org/georss" {
                id { (urn(&format!("feed {}", search.to_query_string()))) }
                title { (title(&search)) }
                updated { (date_time(entries.iter().map(|entry| entry.first_seen).max().unwrap_or_else(store::now))) }
                author { name { "deepsonde" } }
                generator version=(env!("CARGO_PKG_VERSION")) { "deepsonde" }
                @if let Some(own) = address(query) { link rel="self" type=(FEED_MEDIA_TYPE) href=(own) {} }
                @if let Some(next) = query.next_page(results.total).as_ref().and_then(address) {
                    link rel="next" type=(FEED_MEDIA_TYPE) href=(next) {}
                }
                @if let Some(portal) = portal { link rel="alternate" type="text/html" href={ (portal) "/?" (page) } {} }
                @for (entry, hit) in entries.iter().zip(&results.hits) { (entry.markup(query.group, hit, portal)) }
            }
        };
        let is_xml = |c: &char| !c.is_control() && !['\u{FFFE}', '\u{FFFF}'].contains(c);
        let text: String = feed.into_string().chars().map(|c| Some(c).filter(is_xml).unwrap_or(' ')).collect();
        Ok(format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n{text}\n"))
    }
}

impl Entry {
    fn new(group: Group, hit: &Hit) -> Self {
        let Hit { service, layer, .. } = hit;
        let of_layer = Self {
            key: format!("layer {}", layer.id),
            title: layer.layer.label().into(),
            summary: layer.layer.description.clone(),
            path: format!("/layers/{}", public_id(layer.id)),
            first_seen: service.first_seen_of(layer),
        };
        match group {
            Group::Layer => of_layer,
            Group::Service => Self {
                key: format!("service {}", service.id),
                title: service.label().into(),
                summary: service.about.description.clone(),
                path: format!("/services/{}", public_id(service.id)),
                first_seen: service.first_seen,
            },
            Group::Product => {
                let row = ProductRow::new(hit);
                let parts = [Some(row.title()), row.edition, row.year.map(|year| year.to_string())];
                let title = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
                let first_seen = hit.members().map(|(service, layer)| service.first_seen_of(layer)).min();
                Self { key: format!("product {title}"), title, first_seen: first_seen.unwrap_or_default(), ..of_layer }
            }
        }
    }

    fn markup(&self, group: Group, Hit { service, layer, by_meaning, .. }: &Hit, portal: Option<&str>) -> Markup {
        let layer = Some(layer).filter(|_| group != Group::Service);
        let bbox = layer.map_or(service.about.bbox, |stored| stored.layer.bbox);
        let source = service.endpoint.description_url();
        let origin = || format!("{} at {}", service.endpoint.kind.label(), service.host());
        let summary = self.summary.as_ref().map_or_else(origin, |it| it.chars().take(MAX_SUMMARY_CHARACTERS).collect());
        html! {
            entry {
                id { (urn(&self.key)) }
                title { (self.title) }
                published { (date_time(self.first_seen)) }
                updated { (date_time(self.first_seen)) }
                author { name { (service.provider().unwrap_or(service.host())) } }
                @if let Some(portal) = portal { link rel="alternate" type="text/html" href={ (portal) (self.path) } {} }
                link rel=(if portal.is_some() { "via" } else { "alternate" }) href=(source) {}
                @for data in layer.iter().flat_map(|stored| &stored.layer.data_links) { link rel="related" href=(data.url) {} }
                category term=(service.endpoint.kind.as_str()) label=(service.endpoint.kind.label()) {}
                @if *by_meaning { category term="by_meaning" label="Close in meaning" {} }
                @if let Some(licence) = store::licence_of(service, layer) { rights { (licence.text) } }
                summary { (summary) }
                @if let Some(it) = bbox { georss:box { (it.south) " " (it.west) " " (it.north) " " (it.east) } }
            }
        }
    }
}

/// Such as "New layers: soil, kind wms".
fn title(search: &Query) -> String {
    let condition = |(name, value): (&str, String)| match name {
        "q" => Some(value),
        "group" => None,
        _ => Some(format!("{} {value}", name.replace('_', " "))),
    };
    let conditions: Vec<String> = search.to_pairs().into_iter().filter_map(condition).collect();
    format!("New {}s: {}", search.group.noun(), conditions.join(", ")).trim_end_matches([':', ' ']).into()
}

/// A UUID of version 8, which does not depend on the address under which the portal is reached.
fn urn(key: &str) -> String {
    let [high, low] = ["high", "low"].map(|half| ogc::stable_id(&format!("{half} {key}")) as u64);
    let (first, second, third) = (high >> 32, high >> 16 & 0xFFFF, high & 0xFFF);
    format!("urn:uuid:{first:08x}-{second:04x}-8{third:03x}-8{:03x}-{:012x}", low >> 48 & 0xFFF, low & 0xFFFF_FFFF_FFFF)
}
