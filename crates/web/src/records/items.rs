//! Searching records, and one record, as GeoJSON.

use axum::extract::{Path, State};
use axum::response::IntoResponse;
use ogc::{BBox, Kind};
use search::{Area, Facet, MAX_LIMIT, Query};
use serde_json::{Value, json};

use super::{COLLECTION, GEOJSON, JSON, Record, link, resource_type, typed};
use crate::api::refuse_unknown;
use crate::{BaseUrl, Parameters, Portal, Problem};

pub const DEFAULT_LIMIT: usize = 10;
/// Older QGIS sends `startindex`, which counts from 1.
const OWN_PARAMETERS: [&str; 9] = ["q", "bbox", "datetime", "type", "ids", "limit", "offset", "startindex", "f"];
/// What an open end of an interval stands for.
const YEARS: (u16, u16) = (1800, 2200);

pub async fn search(
    State(portal): State<Portal>,
    BaseUrl(base): BaseUrl,
    parameters: Parameters,
) -> Result<impl IntoResponse, Problem> {
    let query = query(&parameters)?;
    let body = portal.blocking(move |portal| {
        let (total, records) = match parameters.get("ids") {
            Some(ids) => by_ids(portal, ids, &query)?,
            None => {
                let results = portal.index.search(&query)?;
                (results.total, results.hits.into_iter().map(Record::from).collect())
            }
        };
        let page = |relation: &str, query: &Query| {
            let address = parameters.without(&["startindex"]).with("offset", query.offset).with("limit", query.limit);
            link(relation, GEOJSON, address.href(&format!("{base}{COLLECTION}/items")))
        };
        let mut links = vec![page("self", &query), link("collection", JSON, format!("{base}{COLLECTION}"))];
        links.extend(query.next_page(total).map(|next| page("next", &next)));
        links.extend(query.previous_page().map(|previous| page("prev", &previous)));
        let mut body = json!({"type": "FeatureCollection", "numberMatched": total, "numberReturned": records.len(), "links": links});
        body["features"] = records.iter().map(|record| feature(record, &base)).collect();
        Ok(typed(GEOJSON, &body).into_response())
    });
    body.await
}

pub async fn one(
    State(portal): State<Portal>,
    BaseUrl(base): BaseUrl,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Problem> {
    let record = portal.read(move |db| Record::load(db, &id)).await?;
    let record =
        record.ok_or_else(|| Problem::not_found("no record has this id; a search of the items gives the ids"))?;
    Ok(typed(GEOJSON, &feature(&record, &base)))
}

fn query(parameters: &Parameters) -> Result<Query, Problem> {
    refuse_unknown(parameters, &[&OWN_PARAMETERS[..], &Facet::ALL.map(Facet::as_str)].concat())?;
    if parameters.get("f").is_some_and(|format| !format.to_ascii_lowercase().contains("json")) {
        return Err(Problem::bad_request("f: records come only as json; the portal's own pages are for people"));
    }
    let is_paging = |name: &str| ["ids", "limit", "offset", "startindex", "f"].contains(&name);
    if parameters.get("ids").is_some() && !parameters.pairs().all(|(name, _)| is_paging(name)) {
        return Err(Problem::bad_request("ids: it names the records itself; leave the other conditions out"));
    }
    let terms: Vec<&str> =
        parameters.all("q").flat_map(|terms| terms.split(',')).filter(|it| !it.trim().is_empty()).collect();
    let (words, filters) = (terms.join(" OR "), parameters.pairs().filter(|(name, _)| Facet::named(name).is_some()));
    let mut query = Query::from_pairs(filters.chain([("q", words.as_str())]))?;
    query.area = parameters.get("bbox").map(area).transpose()?;
    (query.allows_partial, query.wants_counts) = (false, false);
    query.limit = parameters.number("limit")?.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
    let start = parameters.number("startindex")?.map(|start: usize| start.saturating_sub(1));
    query.offset = parameters.number("offset")?.or(start).unwrap_or(0);
    if let Some(types) = parameters.get("type") {
        let has_type = |kind: &Kind| types.split(',').any(|it| it.trim().eq_ignore_ascii_case(resource_type(*kind)));
        query.narrow(Facet::Kind, Kind::ALL.into_iter().filter(has_type).map(|kind| kind.to_string()));
    }
    if let Some(time) = parameters.get("datetime") {
        query.narrow(Facet::Year, years(time)?.map(|year| year.to_string()));
    }
    Ok(query)
}

/// Without the heights that a box may have.
fn area(text: &str) -> Result<Area, Problem> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    let area = match numbers.as_deref() {
        Ok(&[west, south, east, north] | &[west, south, _, east, north, _]) => {
            Area::of_window([west, south, east, north])
        }
        _ => text.parse(),
    };
    area.map_err(|reason| Problem::bad_request(format!("bbox: {reason}")))
}

fn years(time: &str) -> Result<std::ops::RangeInclusive<u16>, Problem> {
    let year = |text: &str, open: u16| match text {
        "" | ".." => Some(open),
        _ => text.split('-').next().filter(|year| year.len() == 4)?.parse().ok(),
    };
    let (start, end) = time.split_once('/').unwrap_or((time, time));
    let years = year(start, YEARS.0).zip(year(end, YEARS.1)).filter(|(start, end)| start <= end);
    years.map(|(start, end)| start.max(YEARS.0)..=end.min(YEARS.1)).ok_or_else(|| {
        Problem::bad_request(format!("datetime: \"{time}\" is no time; give one such as 2010-01-01 or 2000-01-01/.."))
    })
}

fn by_ids(portal: &Portal, ids: &str, page: &Query) -> Result<(usize, Vec<Record>), Problem> {
    let load = |db: &store::Db| ids.split(',').filter_map(|id| Record::load(db, id.trim()).transpose()).collect();
    let records: Vec<Record> = portal.store.read(load)?;
    Ok((records.len(), records.into_iter().skip(page.offset).take(page.limit).collect()))
}

fn feature(record: &Record, base: &str) -> Value {
    let (service, stored) = (&record.service, &record.stored);
    let services: Vec<Value> = record.links.iter().map(service_link).collect();
    let own = [
        link("self", GEOJSON, format!("{base}{COLLECTION}/items/{}", record.id)),
        link("collection", JSON, format!("{base}{COLLECTION}")),
        link("alternate", "text/html", record.page(base)),
    ];
    let years = stored.tags.cover.years.iter().min().zip(stored.tags.cover.years.iter().max());
    let mut feature = json!({
        "id": record.id,
        "type": "Feature",
        "time": years.map(|(first, last)| json!({"interval": [format!("{first}-01-01"), format!("{last}-12-31")]})),
        "geometry": record.bbox().map(polygon),
        "properties": {
            "type": record.resource_type(),
            "title": record.title(),
            "description": record.description().unwrap_or_default(),
            "keywords": stored.layer.keywords,
            "created": record.created(),
            "contacts": Vec::from_iter(record.publisher().map(|name| json!({"organization": name, "roles": ["publisher"]}))),
            "rights": record.rights().unwrap_or_default(),
            // GDAL drops the links, and older QGIS looks for them here.
            "url": record.links[0].url,
            "name": stored.layer.name,
            "associations": services,
            "kind": service.endpoint.kind,
            "service_title": service.about.title,
            "state": service.state_of(stored),
            "land_cover": stored.tags.cover.land_cover,
            "product": stored.tags.cover.product,
            "host": service.host(),
        },
    });
    feature["links"] = services.into_iter().chain(own).collect();
    if let Some(bbox) = record.bbox() {
        feature["bbox"] = json!(bbox);
    }
    feature
}

/// QGIS reads the protocol from `type`.
fn service_link(link: &super::record::Link) -> Value {
    json!({"rel": "service", "type": link.protocol, "protocol": link.protocol, "href": link.url, "name": link.layer_name})
}

/// QGIS reads only a polygon, by its first and third points. So a box across the antimeridian becomes a band around the
/// globe, and the record's `bbox` has the exact edges.
fn polygon(bbox: BBox) -> Value {
    let BBox { west, south, east, north } =
        if bbox.west > bbox.east { BBox { west: -180.0, east: 180.0, ..bbox } } else { bbox };
    json!({"type": "Polygon", "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]]})
}
