//! `/api/openapi.json`, put together from a part for each group of routes.

use axum::Json;
use search::Facet;
use serde_json::{Value, json};

use crate::{BaseUrl, Problem, console};

/// Each is an OpenAPI document, or some of one.
const PARTS: &[&str] = &[
    include_str!("openapi.json"),
    include_str!("inventory.json"),
    include_str!("offering.json"),
    include_str!("../console/api/openapi.json"),
    include_str!("../console/api/corrections.openapi.json"),
    include_str!("../console/api/policies.openapi.json"),
    include_str!("../console/api/versions.openapi.json"),
];

pub async fn description(BaseUrl(base): BaseUrl) -> Result<Json<Value>, Problem> {
    let mut document = json!({"info": {"version": env!("CARGO_PKG_VERSION")}, "servers": [{"url": base}]});
    for part in PARTS {
        merge(&mut document, serde_json::from_str(part).map_err(Problem::internal)?);
    }
    merge(&mut document, json!({"paths": {"/api/search": {"get": {"parameters": Facet::ALL.map(filter)}}}}));
    for route in console::routes().filter(console::takes_versions).filter(|route| route.path.starts_with("/api/")) {
        let operation = json!({"parameters": [{"$ref": "#/components/parameters/IfMatch"}]});
        merge(&mut document, json!({"paths": {route.path: {route.method.as_str().to_lowercase(): operation}}}));
    }
    document["paths"]["/feed"]["get"]["parameters"] = document["paths"]["/api/search"]["get"]["parameters"].clone();
    Ok(Json(document))
}

/// A facet as a query parameter.
pub(crate) fn filter(facet: Facet) -> Value {
    let values =
        facet.choices().map_or(json!({"type": "string"}), |choices| json!({"type": "string", "enum": choices}));
    let description = format!("Only results with one of these values for \"{}\".", facet.label());
    json!({"name": facet.as_str(), "in": "query", "description": description, "schema": {"type": "array", "items": values}})
}

fn merge(whole: &mut Value, part: Value) {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.into_iter().for_each(|(name, value)| merge(whole.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(whole), Value::Array(part)) => whole.extend(part),
        (whole, part) => *whole = part,
    }
}
