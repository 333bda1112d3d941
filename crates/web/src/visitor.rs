//! Who sent a request, by its token or its cookie, and whether they meant to.

use accounts::{SESSION_PREFIX, TOKEN_PREFIX};
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sites::secrets;
use store::Role;
use url::Url;

use crate::{Portal, Problem, Settings, cookies};

const CSRF_HEADER: &str = "x-csrf-token";

/// Who sent a request. Handlers get it as an `Extension`.
#[derive(Clone, Default)]
pub struct Visitor {
    /// `None` without a login.
    pub role: Option<Role>,
    /// Empty without a login.
    pub name: String,
    /// The cookie's secret; `None` for a token.
    pub(crate) session: Option<String>,
}

impl Visitor {
    /// A secret that is unknown or has run out counts as none.
    pub(crate) async fn of(portal: &Portal, headers: &HeaderMap) -> Result<Self, Problem> {
        let session = cookies::SESSION.read(headers).filter(|secret| secret.starts_with(SESSION_PREFIX));
        let (secret, session) = match (token(headers), session) {
            (Some(token), _) => (token, None),
            (None, Some(session)) => (session.clone(), Some(session)),
            (None, None) => return Ok(Self::default()),
        };
        let user = portal.blocking(move |portal| Ok(portal.accounts.holder_of(&secret)?)).await?;
        Ok(user.map(|user| Self { role: Some(user.role), name: user.name, session }).unwrap_or_default())
    }

    pub(crate) fn is_at_least(&self, role: Role) -> bool {
        self.role >= Some(role)
    }

    /// What a session's pages send with each change. Neither the stored hash nor another site can give it.
    pub(crate) fn csrf_token(&self) -> Option<String> {
        self.session.as_deref().map(|session| secrets::hash(&format!("csrf {session}")))
    }

    /// A browser sends its cookie with requests that other sites make it send, so a change needs more.
    pub(crate) fn check_intent(&self, headers: &HeaderMap, settings: &Settings) -> Result<(), Problem> {
        check_origin(headers, settings)?;
        // Comparing hashes tells nothing by its time.
        let sent = text(headers, CSRF_HEADER).map(secrets::hash);
        match self.csrf_token() {
            Some(expected) if sent != Some(secrets::hash(&expected)) => Err(Problem::new(
                StatusCode::FORBIDDEN,
                "the request lacks this session's CSRF token; reload the page, or in a program use an API token",
            )),
            _ => Ok(()),
        }
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// As a bearer token or, for clients such as QGIS that ask for a name and a password, as the password.
fn token(headers: &HeaderMap) -> Option<String> {
    let (scheme, value) = text(headers, "authorization")?.split_once(' ')?;
    let token = match scheme.to_ascii_lowercase().as_str() {
        "bearer" => value.trim().into(),
        "basic" => String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?.split_once(':')?.1.into(),
        _ => String::new(),
    };
    Some(token).filter(|token: &String| token.starts_with(TOKEN_PREFIX))
}

/// Refuses what a browser sends for a page of another site. Programs send neither header.
pub(crate) fn check_origin(headers: &HeaderMap, settings: &Settings) -> Result<(), Problem> {
    let is_own = |origin: Url| {
        let is_public = settings.public_url.as_ref().is_some_and(|url| url.origin() == origin.origin());
        is_public || text(headers, "host").is_some_and(|host| host.eq_ignore_ascii_case(origin.authority()))
    };
    let is_meant = match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.parse().is_ok_and(is_own),
        (None, None) => true,
    };
    let detail = "the request comes from another site; if the portal stands behind a proxy, set public_url in [portal]";
    if is_meant { Ok(()) } else { Err(Problem::new(StatusCode::FORBIDDEN, detail)) }
}
