//! Searching records, and one record, as GeoJSON.

use axum::extract::{Path, State};
use axum::response::IntoResponse;
use ogc::BBox;
use records::{Items, Link, Record, Selection};
use search::Query;
use serde_json::{Value, json};

use super::{COLLECTION, GEOJSON, JSON, link, typed};
use crate::api::refuse_unknown;
use crate::{BaseUrl, Parameters, Portal, Problem};

pub async fn search(
    State(portal): State<Portal>,
    BaseUrl(base): BaseUrl,
    parameters: Parameters,
) -> Result<impl IntoResponse, Problem> {
    refuse_unknown(&parameters, &Items::parameters().chain(["f"]).collect::<Vec<_>>())?;
    if parameters.get("f").is_some_and(|format| !format.to_ascii_lowercase().contains("json")) {
        return Err(Problem::bad_request("f: records come only as json; the portal's own pages are for people"));
    }
    let items = Items::from_pairs(&parameters.without(&["f"]).pairs().collect::<Vec<_>>())?;
    let body = portal.searching(items.is_expensive(), move |portal| {
        let Selection { total, records } = items.select(&portal.store, &portal.index)?;
        let query = &items.query;
        let page = |relation: &str, query: &Query| {
            let address = parameters.without(&["startindex"]).with("offset", query.offset).with("limit", query.limit);
            link(relation, GEOJSON, address.href(&format!("{base}{COLLECTION}/items")))
        };
        let mut links = vec![page("self", query), link("collection", JSON, format!("{base}{COLLECTION}"))];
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

fn feature(record: &Record, base: &str) -> Value {
    let service = &record.service;
    let stored = &record.stored;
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
            "updated": record.modified(),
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
fn service_link(link: &Link) -> Value {
    json!({"rel": "service", "type": link.protocol, "protocol": link.protocol, "href": link.url, "name": link.layer_name})
}

/// QGIS reads only a polygon, by its first and third points. So a box across the antimeridian becomes a band around the
/// globe, a point gets the least area that makes a valid polygon, and the record's `bbox` has the exact edges.
fn polygon(bbox: BBox) -> Value {
    const HAIR_DEGREES: f64 = 1e-6;
    let apart = |low: f64, high: f64, end: f64| match low < high {
        true => (low, high),
        false => ((low - HAIR_DEGREES).max(-end), (high + HAIR_DEGREES).min(end)),
    };
    let BBox { west, south, east, north } =
        if bbox.west > bbox.east { BBox { west: -180.0, east: 180.0, ..bbox } } else { bbox };
    let ((west, east), (south, north)) = (apart(west, east, 180.0), apart(south, north, 90.0));
    json!({"type": "Polygon", "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]]})
}
