//! The `[portal]` table of the settings file.

use std::path::PathBuf;

use axum::http::HeaderValue;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::Url;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where people reach the portal, when that is through a reverse proxy.
    pub public_url: Option<Url>,
    /// The networks whose `X-Forwarded-For` is believed, in place of the usual ones.
    pub proxies: Option<Vec<IpNet>>,
    /// A tile address with `{z}`, `{x}` and `{y}`, in place of the built-in map of countries.
    pub base_map: Option<String>,
    pub base_map_credit: Option<String>,
    /// A MaxMind-format file of countries by IP address.
    pub ip_database: Option<PathBuf>,
    /// Whether reading the catalogue takes a login.
    pub require_login: bool,
    /// Tiles, legends and feature info that one client may ask for.
    pub previews_per_minute: u32,
    /// The sites whose scripts may read the public routes by CORS.
    pub allowed_origins: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            public_url: None,
            proxies: None,
            base_map: None,
            base_map_credit: None,
            ip_database: None,
            require_login: false,
            // A screenful of a few layers is about a hundred tiles.
            previews_per_minute: 1200,
            allowed_origins: Vec::new(),
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), String> {
        if let Some(url) = self.public_url.as_ref().filter(|url| !is_web(url) || url.path() != "/") {
            return Err(format!(
                "public_url in [portal] is {url}; give a scheme and host without a path, such as https://maps.example.org"
            ));
        }
        self.allowed_origins.iter().try_for_each(|typed| crate::cross_origin::origin(typed).map(drop))?;
        match (&self.base_map, self.base_map_origin()) {
            (Some(template), None) => Err(format!(
                "base_map in [portal] is \"{template}\"; give tiles on one host, \
                 such as https://tiles.example.org/{{z}}/{{x}}/{{y}}.png"
            )),
            _ => Ok(()),
        }
    }

    /// No inline script or style, and nothing from another host but the base map's tiles.
    pub(crate) fn content_policy(&self) -> Result<HeaderValue, String> {
        let tiles = self.base_map_origin().map(|origin| format!(" {origin}")).unwrap_or_default();
        let policy = format!(
            "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; \
         img-src 'self' data:{tiles}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
        );
        HeaderValue::try_from(policy).map_err(|error| format!("base_map in [portal] cannot be used: {error}"))
    }

    /// The one outside place from which pages may load images.
    pub(crate) fn base_map_origin(&self) -> Option<String> {
        let has_places = |template: &&str| ["{z}", "{x}", "y}"].iter().all(|place| template.contains(place));
        let url: Url = self.base_map.as_deref().filter(has_places)?.parse().ok().filter(is_web)?;
        Some(url.origin().ascii_serialization()).filter(|origin| !origin.contains(['{', ';', ',']))
    }
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}
