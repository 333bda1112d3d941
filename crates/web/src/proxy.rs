//! Tiles, features, legends and feature info for the map. A request names a catalogued layer, never an address.

use axum::Json;
use axum::extract::{FromRequestParts, Path, RawPathParams};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use catalogue::{FilePart, PreviewError, Previewer};
use governor::clock::Clock;
use store::{StoredLayer, StoredService};

use crate::client::Sender;
use crate::pages::find_layer;
use crate::{Parameters, Portal, Problem};

/// The layer that the path names, for a client within its rate.
pub struct Subject {
    portal: Portal,
    service: StoredService,
    layer: StoredLayer,
    parameters: Parameters,
}

impl FromRequestParts<Portal> for Subject {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Response> {
        let Sender(client) = Sender::from_request_parts(parts, portal).await.map_err(IntoResponse::into_response)?;
        let Some(rate) = &portal.preview_rate else {
            return Err(
                Problem::new(StatusCode::TOO_MANY_REQUESTS, "this portal's settings allow no previews").into_response()
            );
        };
        if let Err(refusal) = rate.check_key(&client) {
            let limit = portal.settings.previews_per_minute;
            let seconds = refusal.wait_time_from(rate.clock().now()).as_secs() + 1;
            let detail = format!("previews are limited to {limit} requests a minute; try again in {seconds} seconds");
            let problem = Problem::new(StatusCode::TOO_MANY_REQUESTS, detail);
            return Err(([(header::RETRY_AFTER, seconds)], problem).into_response());
        }
        let path = RawPathParams::from_request_parts(parts, portal).await.map_err(IntoResponse::into_response)?;
        let id = path.iter().next().map(|(_, id)| id.to_owned()).unwrap_or_default();
        let found = portal.blocking(move |portal| find_layer(portal, &id)).await;
        let (service, layer) = found.map_err(IntoResponse::into_response)?;
        let Ok(parameters) = Parameters::from_request_parts(parts, portal).await;
        Ok(Self { portal: portal.clone(), service, layer, parameters })
    }
}

impl Subject {
    fn previewer(&self) -> Previewer<'_> {
        let Self { portal, service, layer, parameters } = self;
        Previewer { fetcher: &portal.fetcher, service, layer, time: parameters.get("time") }
    }
}

impl From<PreviewError> for Problem {
    fn from(error: PreviewError) -> Self {
        match error {
            PreviewError::NotOffered(_) | PreviewError::NoSuchTile => Self::not_found(error),
            PreviewError::NoSuchRange => Self::new(StatusCode::RANGE_NOT_SATISFIABLE, error),
            PreviewError::NoSuchTime(_) | PreviewError::NoSuchPlace => Self::bad_request(error),
            PreviewError::Service(_) | PreviewError::NoLegend(_) => Self::new(StatusCode::BAD_GATEWAY, error),
        }
    }
}

const KEPT_FOR_A_WHILE: (header::HeaderName, &str) = (header::CACHE_CONTROL, "private, max-age=600");

pub async fn tile(
    Path((_, zoom, x, y)): Path<(String, u8, u32, u32)>,
    subject: Subject,
) -> Result<impl IntoResponse, Problem> {
    Ok(([(header::CONTENT_TYPE, "image/png"), KEPT_FOR_A_WHILE], subject.previewer().tile(zoom, x, y).await?))
}

/// A browser must never take a stranger's bytes for a page or a script of the portal.
const BARE_BYTES: (header::HeaderName, &str) = (header::CONTENT_TYPE, "application/octet-stream");

pub async fn vector_tile(
    Path((_, zoom, x, y)): Path<(String, u8, u32, u32)>,
    subject: Subject,
) -> Result<impl IntoResponse, Problem> {
    Ok(([BARE_BYTES, KEPT_FOR_A_WHILE], subject.previewer().vector_tile(zoom, x, y).await?))
}

pub async fn file(headers: HeaderMap, subject: Subject) -> Result<impl IntoResponse, Problem> {
    let range = |value: &header::HeaderValue| {
        let (first, last) = value.to_str().ok()?.strip_prefix("bytes=")?.split_once('-')?;
        Some(first.parse().ok()?..if last.is_empty() { u64::MAX } else { last.parse::<u64>().ok()?.saturating_add(1) })
    };
    let FilePart { bytes, place } = subject.previewer().file(headers.get(header::RANGE).and_then(range)).await?;
    let status = if place.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let place = AppendHeaders(place.map(|place| (header::CONTENT_RANGE, place)));
    Ok((status, [BARE_BYTES, KEPT_FOR_A_WHILE], place, bytes))
}

pub async fn style(subject: Subject) -> Result<impl IntoResponse, Problem> {
    Ok(([KEPT_FOR_A_WHILE], Json(subject.previewer().style().await?)))
}

pub async fn legend(subject: Subject) -> Result<impl IntoResponse, Problem> {
    Ok(([KEPT_FOR_A_WHILE], Json(subject.previewer().legend().await?)))
}

pub async fn info(subject: Subject) -> Result<impl IntoResponse, Problem> {
    let degrees = |name| {
        let missing = || Problem::bad_request(format!("{name} is missing; give lon, lat and span in degrees"));
        subject.parameters.number(name)?.ok_or_else(missing)
    };
    Ok(Json(subject.previewer().info((degrees("lon")?, degrees("lat")?), degrees("span")?).await?))
}
