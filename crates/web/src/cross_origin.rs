//! CORS: which other sites' scripts may read the public routes. No answer ever allows credentials.

use std::time::Duration;

use axum::extract::MatchedPath;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, header};
use tower_http::cors::{AllowOrigin, CorsLayer};
use url::Url;

/// Stands for every origin.
const ANY: &str = "*";
/// For which a browser may keep the answer to its preflight request.
const MAX_AGE: Duration = Duration::from_secs(600);

/// An entry of `allowed_origins`, as browsers write it.
pub fn origin(typed: &str) -> Result<String, String> {
    let is_bare = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    match Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_bare(url)) {
        Some(url) if !typed.contains(ANY) => Ok(url.origin().ascii_serialization()),
        _ if typed == ANY => Ok(ANY.into()),
        _ => Err(format!(
            "allowed_origins in [portal] holds \"{typed}\"; give a scheme and one host without a path, \
             such as https://viewer.example.org, or \"*\" for all"
        )),
    }
}

/// `paths` are those of the public routes, as the table has them.
pub fn layer(typed: &[String], paths: Vec<&'static str>) -> CorsLayer {
    let allowed: Vec<String> = typed.iter().filter_map(|typed| origin(typed).ok()).collect();
    let may_read = move |origin: &HeaderValue, request: &Parts| {
        request.extensions.get::<MatchedPath>().is_some_and(|path| paths.contains(&path.as_str()))
            && allowed.iter().any(|own| own == ANY || own.as_bytes() == origin.as_bytes())
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(may_read))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE, header::RANGE])
        .expose_headers([header::CONTENT_DISPOSITION, header::CONTENT_RANGE, header::RETRY_AFTER])
        .max_age(MAX_AGE)
}
