//! `/feed`: the newest results of a search, for a feed reader.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use records::{FEED_MEDIA_TYPE, Feed};
use search::Query;

use crate::api::refuse_unknown;
use crate::{BaseUrl, Parameters, Portal, Problem};

pub async fn feed(
    State(portal): State<Portal>,
    BaseUrl(base): BaseUrl,
    parameters: Parameters,
) -> Result<impl IntoResponse, Problem> {
    refuse_unknown(&parameters, &Query::names().collect::<Vec<_>>())?;
    let query = Query::from_pairs(parameters.pairs())?;
    let limit = parameters.get("limit").map(|_| query.limit);
    let feed = Feed::of(query, limit);
    let document = portal.searching(feed.is_expensive(), move |portal| Ok(feed.document(&portal.index, Some(&base))?));
    Ok(([(header::CONTENT_TYPE, format!("{FEED_MEDIA_TYPE}; charset=utf-8"))], document.await?))
}
