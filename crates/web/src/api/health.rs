//! `/api/health`, for load balancers and monitors. It needs no login, so it says nothing of what the catalogue holds.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::{Portal, Problem};

/// Other requests wait out a restart of the database; a monitor wants to hear of it.
const PATIENCE: Duration = Duration::from_secs(5);

pub async fn health(State(portal): State<Portal>) -> Result<Json<Value>, Problem> {
    // Not in the queue of other requests, which may all be waiting for the index to be rebuilt.
    let asked = tokio::task::spawn_blocking(move || portal.index.is_current());
    let Ok(Ok(Ok(is_current))) = tokio::time::timeout(PATIENCE, asked).await else {
        return Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the store does not answer; check that its database runs",
        ));
    };
    let index = if is_current { "current" } else { "catching_up" };
    Ok(Json(json!({"status": "ok", "version": env!("CARGO_PKG_VERSION"), "index": index})))
}
