//! The address under which a client reaches the portal.

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use url::Url;

use crate::{Portal, Problem};

/// The portal's scheme and host as this client reaches it, with no slash at the end.
#[derive(Clone, Debug)]
pub struct BaseUrl(pub String);

impl FromRequestParts<Portal> for BaseUrl {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Problem> {
        let asked = || Url::parse(&format!("http://{}", parts.headers.get(header::HOST)?.to_str().ok()?)).ok();
        let url = portal.settings.public_url.clone().or_else(asked);
        let url = url.ok_or_else(|| Problem::bad_request("the request names no host; send a Host header"))?;
        Ok(Self(url.origin().ascii_serialization()))
    }
}
