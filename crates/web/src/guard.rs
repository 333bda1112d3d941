//! Keeps out of a route whoever its access does not admit.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use crate::{Access, Parameters, Portal, Problem, Visitor, envelope, exchange};

/// Stands before every handler.
pub(crate) async fn guard(
    State((portal, access)): State<(Portal, Access)>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if access == Access::FilterKey {
        return exchange::guard(&portal, request, next).await;
    }
    let visitor = request.extensions().get::<Visitor>().cloned().unwrap_or_default();
    if !access.admits(&visitor, &portal.settings) {
        return Ok(refusal(&visitor, &request));
    }
    let Access::Role(_) = access else { return Ok(next.run(request).await) };
    if !request.method().is_safe() {
        visitor.check_intent(request.headers(), &portal.settings)?;
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

fn refusal(visitor: &Visitor, request: &Request) -> Response {
    if visitor.role.is_some() {
        return Problem::new(StatusCode::FORBIDDEN, "your role does not allow this; ask an administrator")
            .into_response();
    }
    if request.method().is_safe() && envelope::is_from_person(request) {
        let wanted = request.uri().path_and_query().map_or("/", |address| address.as_str());
        return Redirect::to(&Parameters::default().with("next", wanted).href("/login")).into_response();
    }
    let detail = match request.headers().contains_key(header::AUTHORIZATION) {
        true => "the API token is unknown or revoked; make one with `deepsonde users token`",
        false => "this needs a login; send an API token as `Authorization: Bearer TOKEN`",
    };
    ([(header::WWW_AUTHENTICATE, "Bearer")], Problem::new(StatusCode::UNAUTHORIZED, detail)).into_response()
}
