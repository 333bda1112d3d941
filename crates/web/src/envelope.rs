//! What happens around every handler: limits before it; error pages, the layout and security headers after it.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::ui::{self, Page};
use crate::{Portal, Problem, Visitor};

/// Anyone may send a body, and it is held whole.
pub(crate) const MAX_BODY_BYTES: usize = 1 << 20;
/// For the routes that take files.
pub(crate) const MAX_FILE_BYTES: usize = 64 << 20;
/// What common reverse proxies let through.
const MAX_ADDRESS_BYTES: usize = 8192;
/// Room for the largest import.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(120);
const RETRY_AFTER_SECONDS: u32 = 5;
/// These answer programs, some of which claim to accept HTML.
const DATA_PATHS: [&str; 3] = ["/api/", "/csw", "/records"];

const SECURITY_HEADERS: [(&str, &str); 5] = [
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // Tile hosts ask to be told the site, and are not told the search.
    ("referrer-policy", "strict-origin-when-cross-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub(crate) async fn wrap(State(portal): State<Portal>, mut request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    let is_person = is_from_person(&request);
    // Built-in files are the same for everyone, and need no store.
    let identified = if path.starts_with("/assets/") {
        Ok(Visitor::default())
    } else {
        Visitor::of(&portal, request.headers()).await
    };
    let visitor = identified.clone().unwrap_or_default();
    request.extensions_mut().insert(visitor.clone());

    let mut response = match identified {
        Ok(_) => within_limits(request, next).await.into_response(),
        Err(problem) => problem.into_response(),
    };
    let error_page = response.extensions().get::<Problem>().filter(|_| is_person).map(ui::error_page);
    if let Some(page) = response.extensions_mut().remove::<Page>().or(error_page) {
        response.headers_mut().remove(header::CONTENT_LENGTH);
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
        *response.body_mut() = Body::from(page.render(&path, &visitor, &portal.settings).into_string());
    }

    if response.status() == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().entry(header::RETRY_AFTER).or_insert(RETRY_AFTER_SECONDS.into());
    }
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-cache"));
    headers.insert(header::CONTENT_SECURITY_POLICY, portal.content_policy.clone());
    for (name, value) in SECURITY_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(crate) fn is_from_person(request: &Request) -> bool {
    let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    accept.contains("text/html") && !DATA_PATHS.iter().any(|start| request.uri().path().starts_with(start))
}

async fn within_limits(request: Request, next: Next) -> Result<Response, Problem> {
    if request.uri().path_and_query().is_some_and(|address| address.as_str().len() > MAX_ADDRESS_BYTES) {
        let detail = format!("the address is over the limit of {MAX_ADDRESS_BYTES} bytes; shorten the query");
        return Err(Problem::bad_request(detail));
    }
    let response = tokio::time::timeout(TIMEOUT, next.run(request)).await.map_err(|_| Problem::too_slow(TIMEOUT))?;

    // Extractors refuse in plain text, which becomes a problem like any other.
    let content_type = response.headers().get(header::CONTENT_TYPE);
    if response.status().is_client_error() && content_type.is_some_and(|its| its.as_bytes().starts_with(b"text/plain"))
    {
        let status = response.status();
        if status == StatusCode::PAYLOAD_TOO_LARGE {
            let usual = MAX_BODY_BYTES >> 20;
            let file = MAX_FILE_BYTES >> 20;
            let detail =
                format!("the request is over the limit of {usual} MiB, or {file} MiB for an import or a log; split it");
            return Err(Problem::new(status, detail));
        }
        let text = to_bytes(response.into_body(), MAX_BODY_BYTES).await.unwrap_or_default();
        return Err(Problem::new(status, crate::wording::plain(&String::from_utf8_lossy(&text))));
    }
    Ok(response)
}
