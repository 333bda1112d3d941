use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use operations::metrics;

use crate::{Portal, Problem};

pub async fn metrics(State(portal): State<Portal>) -> Result<impl IntoResponse, Problem> {
    let text = portal.blocking(|portal| {
        let crawl = portal.crawl_status()?;
        Ok(portal.store.snapshot(|db| metrics::text(db, &crawl))?)
    });
    Ok(([(CONTENT_TYPE, metrics::MEDIA_TYPE)], text.await?))
}
