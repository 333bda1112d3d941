//! The routes that filters use. They take a filter's key, and neither a login nor a user's token.

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use axum::{Extension, Json};
use sites::{Batch, Installation, Receipt, Report};
use store::Cursor;

use crate::{Parameters, Portal, Problem};

/// Lets a request with a valid key through, and gives its handler the installation.
pub(crate) async fn guard(portal: &Portal, mut request: Request, next: Next) -> Result<Response, Problem> {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some(key) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key.to_owned())
    else {
        return Err(Problem::new(StatusCode::UNAUTHORIZED, "send a filter's key as `Authorization: Bearer KEY`"));
    };
    let installation = portal.blocking(move |portal| Ok(portal.sites.authenticate(&key)?)).await?;
    request.extensions_mut().insert(installation);
    Ok(next.run(request).await)
}

pub(crate) async fn snapshot(
    State(portal): State<Portal>,
    Extension(filter): Extension<Installation>,
) -> Result<Json<Batch>, Problem> {
    portal.blocking(move |portal| Ok(Json(portal.sites.batch(&filter, Cursor::default())?))).await
}

pub(crate) async fn changes(
    State(portal): State<Portal>,
    Extension(filter): Extension<Installation>,
    parameters: Parameters,
) -> Result<Json<Batch>, Problem> {
    let cursor = match (parameters.number("epoch")?, parameters.number("position")?) {
        (Some(epoch), Some(position)) => Cursor { epoch, position },
        (None, None) => filter.committed(),
        _ => {
            return Err(Problem::bad_request("give both epoch and position, or neither to go on from the last commit"));
        }
    };
    portal.blocking(move |portal| Ok(Json(portal.sites.batch(&filter, cursor)?))).await
}

pub(crate) async fn commit(
    State(portal): State<Portal>,
    Extension(filter): Extension<Installation>,
    Json(cursor): Json<Cursor>,
) -> Result<StatusCode, Problem> {
    portal.blocking(move |portal| Ok(portal.sites.commit(&filter, cursor)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(crate) async fn unknown(
    State(portal): State<Portal>,
    Json(report): Json<Report>,
) -> Result<Json<Receipt>, Problem> {
    let take = move |portal: &Portal| {
        let private = &portal.fetcher.settings().private;
        Ok(Json(portal.sites.report(&report.addresses, |host| private.wants_internal(host.address()))?))
    };
    portal.blocking(take).await
}
