//! The version that a change names in `If-Match`, and the one that it leaves in `ETag`.

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::{ETAG, IF_MATCH};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use serde::Serialize;
use sites::seen::{Subject, Unchanged};

use super::caller::{Answer, Asked, Caller};
use crate::{Access, Problem, Role, Route};

#[derive(Serialize)]
pub struct Current {
    version: String,
}

pub async fn current(caller: Caller, asked: Asked) -> Answer<Current> {
    let subject: Subject = asked.taking(&["of"])?.text("of").parse().map_err(Problem::bad_request)?;
    caller.answer(move |it| it.seen(subject).map(|seen| Current { version: seen.to_string() })).await
}

/// A viewer changes nothing that others share.
pub(crate) fn takes_versions(route: &Route) -> bool {
    matches!(route.access, Access::Role(Role::Editor | Role::Administrator)) && !route.method.is_safe()
}

pub fn heeded_by(route: Route) -> Route {
    if takes_versions(&route) { Route { handler: route.handler.route_layer(from_fn(heed)), ..route } } else { route }
}

/// [`Caller`] takes the condition up.
async fn heed(mut request: Request, next: Next) -> Result<Response, Problem> {
    let Some(named) = request.headers().get(IF_MATCH).filter(|named| *named != "*") else {
        return Ok(next.run(request).await);
    };
    let seen = String::from_utf8_lossy(named.as_bytes()).parse();
    let unchanged = Unchanged::since(seen.map_err(|why| Problem::bad_request(format!("in If-Match, {why}")))?);
    request.extensions_mut().insert(unchanged.clone());
    let mut response = next.run(request).await;
    if let Some(version) = unchanged.afterwards().filter(|_| response.status().is_success()) {
        response
            .headers_mut()
            .insert(ETAG, HeaderValue::try_from(format!("\"{version}\"")).map_err(Problem::internal)?);
    }
    Ok(response)
}
