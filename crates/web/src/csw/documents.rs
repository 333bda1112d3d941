//! Records, results and exceptions as XML. GDAL needs the prefixes as they stand here.

use maud::{Markup, html};
use records::{Record, Selection, Wanted};

use super::protocol::{CSW, Exception, VERSION};
use super::request::{DETAILS, Detail};

pub const OWS: &str = "http://www.opengis.net/ows";
const DC: &str = "http://purl.org/dc/elements/1.1/";
const DCT: &str = "http://purl.org/dc/terms/";

pub fn search_results(asked: &Wanted, Selection { total, records }: &Selection, detail: Detail, base: &str) -> Markup {
    let end = asked.offset.saturating_add(asked.limit);
    html! {
        csw:GetRecordsResponse xmlns:csw=(CSW) xmlns:dc=(DC) xmlns:dct=(DCT) xmlns:ows=(OWS) version=(VERSION) {
            csw:SearchStatus timestamp=(store::date_time(store::now())) {}
            csw:SearchResults
                numberOfRecordsMatched=(total)
                numberOfRecordsReturned=(records.len())
                nextRecord=(if end < *total { end + 1 } else { 0 })
                recordSchema=(CSW)
                elementSet=(DETAILS[detail as usize])
            {
                @for one in records { (record(one, detail, base)) }
            }
        }
    }
}

pub fn records_by_id(records: Vec<Record>, detail: Detail, base: &str) -> Markup {
    html! {
        csw:GetRecordByIdResponse xmlns:csw=(CSW) xmlns:dc=(DC) xmlns:dct=(DCT) xmlns:ows=(OWS) {
            @for one in &records { (record(one, detail, base)) }
        }
    }
}

pub fn exception(Exception { code, locator, text, .. }: &Exception) -> Markup {
    html! {
        ows:ExceptionReport xmlns:ows=(OWS) version="1.2.0" language="en" {
            ows:Exception exceptionCode=(code) locator=[Some(locator).filter(|it| !it.is_empty())] {
                ows:ExceptionText { (text) }
            }
        }
    }
}

fn record(record: &Record, detail: Detail, base: &str) -> Markup {
    let elements = html! {
        dc:identifier { (record.id) }
        dc:title { (record.title()) }
        dc:type { (record.resource_type()) }
        @if detail >= Detail::Summary {
            @for keyword in &record.stored.layer.keywords { dc:subject { (keyword) } }
            dc:format { (record.links[0].protocol) }
            dct:modified { (record.modified()) }
            @if let Some(text) = record.description() { dct:abstract { (text) } }
            // The schema leaves these out of a summary, but a summary is what OWSLib asks for.
            @for link in &record.links { dct:references scheme=(link.protocol) { (link.url) } }
        }
        @if detail == Detail::Full {
            dct:references scheme="WWW:LINK" { (record.page(base)) }
            // Not in the schema either, but where GeoNetwork and pycsw put the layer's name, and so where clients look.
            @for link in &record.links { dc:URI protocol=(link.protocol) name=[&link.layer_name] { (link.url) } }
            dc:source { (record.service.label()) }
            dc:date { (record.created()) }
            @if let Some(name) = record.publisher() { dc:publisher { (name) } dc:creator { (name) } }
            @if let Some(tag) = &record.service.about.language { dc:language { (tag) } }
            @if let Some(text) = record.rights() { dc:rights { (text) } }
        }
        @if let Some(bbox) = record.bbox() {
            ows:BoundingBox crs="urn:ogc:def:crs:EPSG::4326" dimensions="2" {
                ows:LowerCorner { (bbox.south) " " (bbox.west) }
                ows:UpperCorner { (bbox.north) " " (bbox.east) }
            }
        }
    };
    match detail {
        Detail::Brief => html! { csw:BriefRecord { (elements) } },
        Detail::Summary => html! { csw:SummaryRecord { (elements) } },
        Detail::Full => html! { csw:Record { (elements) } },
    }
}
