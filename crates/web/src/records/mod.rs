//! OGC API Records: one collection, `layers`, with a record for each result of a search.

mod description;
pub mod items;

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};

pub use description::{api, queryables};

use crate::BaseUrl;

pub(crate) const TITLE: &str = "deepsonde map catalogue";
pub(crate) const ABSTRACT: &str = "Layers of the map services that deepsonde has found and checked";
const COLLECTION: &str = "/records/collections/layers";
const JSON: &str = "application/json";
const GEOJSON: &str = "application/geo+json";
const OPENAPI: &str = "application/vnd.oai.openapi+json;version=3.0";
const SCHEMA: &str = "application/schema+json";

const CONFORMANCE: [&str; 8] = [
    "ogcapi-features-1/1.0/conf/core",
    "ogcapi-features-1/1.0/conf/geojson",
    "ogcapi-features-1/1.0/conf/oas30",
    "ogcapi-records-1/1.0/conf/record-core",
    "ogcapi-records-1/1.0/conf/record-collection",
    "ogcapi-records-1/1.0/conf/record-api",
    "ogcapi-records-1/1.0/conf/json",
    "ogcapi-records-1/1.0/conf/oas30",
];

pub async fn landing_page(BaseUrl(base): BaseUrl) -> Json<Value> {
    let links = [
        link("self", JSON, format!("{base}/records")),
        link("service-desc", OPENAPI, format!("{base}/records/api")),
        link("conformance", JSON, format!("{base}/records/conformance")),
        link("data", JSON, format!("{base}/records/collections")),
    ];
    Json(json!({"title": TITLE, "description": ABSTRACT, "links": links}))
}

pub async fn conformance() -> Json<Value> {
    Json(json!({"conformsTo": CONFORMANCE.map(|class| format!("http://www.opengis.net/spec/{class}"))}))
}

pub async fn collections(base: BaseUrl) -> Json<Value> {
    let own = link("self", JSON, format!("{}/records/collections", base.0));
    Json(json!({"collections": [collection(base).await.0], "links": [own]}))
}

pub async fn collection(BaseUrl(base): BaseUrl) -> Json<Value> {
    Json(json!({
        "id": "layers",
        "type": "Collection",
        "itemType": "record",
        "title": TITLE,
        "description": ABSTRACT,
        "extent": {"spatial": {"bbox": [ogc::BBox::WORLD], "crs": "http://www.opengis.net/def/crs/OGC/1.3/CRS84"}},
        "links": [
            link("self", JSON, format!("{base}{COLLECTION}")),
            link("items", GEOJSON, format!("{base}{COLLECTION}/items")),
            link("http://www.opengis.net/def/rel/ogc/1.0/queryables", SCHEMA, format!("{base}{COLLECTION}/queryables")),
            link("alternate", "text/html", format!("{base}/")),
        ],
    }))
}

fn link(relation: &str, media_type: &str, href: String) -> Value {
    json!({"rel": relation, "type": media_type, "href": href})
}

fn typed(media_type: &'static str, body: &Value) -> impl IntoResponse + use<> {
    ([(header::CONTENT_TYPE, media_type)], body.to_string())
}
