//! What the Records API says of itself. GDAL reads from it which comparisons it may leave to the server.

use axum::response::IntoResponse;
use records::DEFAULT_ITEMS;
use search::{Facet, MAX_LIMIT};
use serde_json::{Map, Value, json};

use super::{ABSTRACT, COLLECTION, GEOJSON, JSON, OPENAPI, SCHEMA, TITLE, typed};
use crate::BaseUrl;
use crate::api::openapi::filter;

pub async fn api(BaseUrl(base): BaseUrl) -> impl IntoResponse {
    let get = |summary: &str, media_type: &str, parameters: Vec<Value>| {
        let done = json!({"description": "Done", "content": {media_type: {"schema": {"type": "object"}}}});
        let failed = json!({"description": "Problem details (RFC 9457)"});
        json!({"get": {"summary": summary, "parameters": parameters, "responses": {"200": done, "default": failed}}})
    };
    let id = json!({"name": "recordId", "in": "path", "required": true, "schema": {"type": "string"}});
    let document = json!({
        "openapi": "3.0.3",
        "info": {"title": TITLE, "description": ABSTRACT, "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": format!("{base}/records")}],
        "paths": {
            "/": get("The landing page", JSON, Vec::new()),
            "/api": get("This description", OPENAPI, Vec::new()),
            "/conformance": get("The conformance classes", JSON, Vec::new()),
            "/collections": get("The list of catalogues", JSON, Vec::new()),
            "/collections/layers": get("The catalogue of layers", JSON, Vec::new()),
            "/collections/layers/queryables": get("The properties that select records", SCHEMA, Vec::new()),
            "/collections/layers/items": get("Search records, best first", GEOJSON, search_parameters()),
            "/collections/layers/items/{recordId}": get("One record", GEOJSON, vec![id]),
        },
    });
    typed(OPENAPI, &document)
}

pub async fn queryables(BaseUrl(base): BaseUrl) -> impl IntoResponse {
    let names = Facet::ALL.into_iter().map(|facet| (facet.as_str(), facet.label())).chain([("type", "Type")]);
    let properties: Map<_, _> =
        names.map(|(name, title)| (name.into(), json!({"title": title, "type": "string"}))).collect();
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": format!("{base}{COLLECTION}/queryables"),
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
    });
    typed(SCHEMA, &schema)
}

fn search_parameters() -> Vec<Value> {
    let parameter = |name: &str, description: &str, schema: Value| json!({"name": name, "in": "query", "description": description, "schema": schema, "style": "form", "explode": false});
    let texts = || json!({"type": "array", "items": {"type": "string"}});
    let corners = json!({"type": "array", "minItems": 4, "maxItems": 6, "items": {"type": "number"}});
    let limit = json!({"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_ITEMS});
    let standard = [
        parameter("q", "Words to search for; a comma separates alternatives.", texts()),
        parameter("bbox", "West, south, east, north.", corners),
        parameter("datetime", "An instant or interval; only its years count.", json!({"type": "string"})),
        parameter("type", "dataset or service.", texts()),
        parameter("ids", "Only these records.", texts()),
        parameter("limit", "Records on the page.", limit),
        parameter("offset", "Records to pass over.", json!({"type": "integer", "minimum": 0, "default": 0})),
    ];
    standard.into_iter().chain(Facet::ALL.map(filter)).collect()
}
