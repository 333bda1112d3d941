//! The portal's two cookies.

use accounts::SESSION_HOURS;
use axum::http::{HeaderMap, header};

use crate::Settings;

pub struct Cookie {
    name: &'static str,
    path: &'static str,
    hours: i64,
}

pub const SESSION: Cookie = Cookie { name: "deepsonde_session", path: "/", hours: SESSION_HOURS };
/// Shows that this browser has logged in before, so that a stranger's wrong passwords do not keep it out.
pub const BROWSER: Cookie = Cookie { name: "deepsonde_browser", path: "/login", hours: 365 * 24 };

impl Cookie {
    pub fn read(&self, headers: &HeaderMap) -> Option<String> {
        // Cookies of other programs on the same host may hold any bytes.
        let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let all = lines.collect::<Vec<_>>().join(";");
        all.split(';').find_map(|pair| pair.trim().strip_prefix(self.name)?.strip_prefix('=')).map(String::from)
    }

    /// The value of a `Set-Cookie` header.
    pub fn holding(&self, value: &str, settings: &Settings) -> String {
        let Self { name, path, hours } = self;
        let is_secure = settings.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
        let secure = if is_secure { "; Secure" } else { "" };
        format!("{name}={value}; Path={path}; Max-Age={}; HttpOnly; SameSite=Lax{secure}", hours * 3600)
    }

    pub fn ended(&self, settings: &Settings) -> String {
        Self { hours: 0, ..*self }.holding("", settings)
    }
}
