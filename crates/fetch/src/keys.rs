//! The operator's keys: put into requests to their own host, and taken out of all that it answers.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{AUTHORIZATION, LOCATION};
use http::{HeaderName, HeaderValue};
use memchr::memmem;
use url::Url;
use url::form_urlencoded::byte_serialize;

use crate::message::Response;

/// A shorter secret could be any word, so it is looked for only behind its parameter's name.
const MIN_TELLING_BYTES: usize = 8;
const MASK: &str = "***";

#[derive(Clone)]
pub enum Key {
    Parameter { name: String, value: String },
    Header { name: String, value: String },
    Login { user: String, password: String },
}

/// Whether a key for this origin goes to the address. One for plain HTTP also follows its host to HTTPS.
pub(crate) fn is_for(origin: &Url, url: &Url) -> bool {
    let is_upgraded = url.scheme() == "https" && url.host() == origin.host() && url.port().or(origin.port()).is_none();
    url.origin() == origin.origin() || is_upgraded
}

impl Key {
    /// Takes the place of a parameter of the same name, which may be the mask of an earlier answer.
    pub(crate) fn put_in(&self, url: &mut Url) {
        let Self::Parameter { name, value } = self else { return };
        let is_other =
            |pair: &&str| !pair.is_empty() && !pair.split('=').next().unwrap_or_default().eq_ignore_ascii_case(name);
        let others = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
        url.set_query(Some(&others));
        url.query_pairs_mut().append_pair(name, value);
    }

    /// `None` for a parameter, and for a name or value that no header can have.
    pub fn header(&self) -> Option<(HeaderName, HeaderValue)> {
        let (name, value) = match self {
            Self::Parameter { .. } => return None,
            Self::Header { name, value } => (name.parse().ok()?, value.clone()),
            Self::Login { user, password } => (AUTHORIZATION, format!("Basic {}", basic(user, password))),
        };
        Some((name, value.parse().ok()?))
    }

    /// Servers repeat a request's parameters in their descriptions, messages and redirects.
    pub(crate) fn take_out_of(&self, response: &mut Response) {
        for (secret, mask) in self.spellings() {
            if response.is_text() || response.content_type().is_some_and(|media| media.contains("vnd.ogc")) {
                response.body = replaced(&response.body, &secret, &mask);
            }
            if let Some(location) = response.headers.get_mut(LOCATION)
                && let Ok(masked) = HeaderValue::from_bytes(&replaced(location.as_bytes(), &secret, &mask))
            {
                *location = masked;
            }
        }
    }

    /// Each with what takes its place.
    fn spellings(&self) -> Vec<(String, String)> {
        let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
        let secrets = match self {
            Self::Parameter { name, value } if value.len() < MIN_TELLING_BYTES => {
                return vec![(format!("{name}={}", encoded(value)), format!("{name}={MASK}"))];
            }
            Self::Parameter { value, .. } => vec![value.clone(), encoded(value), encoded(&encoded(value))],
            // The token of `Bearer TOKEN` may come back alone.
            Self::Header { value, .. } => value.rsplit(' ').take(1).map(Into::into).collect(),
            Self::Login { user, password } => vec![password.clone(), basic(user, password)],
        };
        secrets
            .into_iter()
            .filter(|secret| secret.len() >= MIN_TELLING_BYTES)
            .map(|secret| (secret, MASK.into()))
            .collect()
    }
}

fn basic(user: &str, password: &str) -> String {
    BASE64_STANDARD.encode(format!("{user}:{password}"))
}

fn replaced(text: &[u8], secret: &str, mask: &str) -> Vec<u8> {
    let mut masked = Vec::with_capacity(text.len());
    let mut done = 0;
    for at in memmem::find_iter(text, secret) {
        masked.extend_from_slice(&text[done..at]);
        masked.extend_from_slice(mask.as_bytes());
        done = at + secret.len();
    }
    masked.extend_from_slice(&text[done..]);
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_to_its_own_origin_and_never_down_to_plain_http() {
        let goes = |origin: &str, url: &str| is_for(&origin.parse().unwrap(), &url.parse().unwrap());
        assert!(
            goes("https://example.org", "https://example.org/wms")
                && goes("http://example.org", "https://example.org/")
        );
        for url in ["http://example.org/", "https://example.org:8443/", "https://maps.example.org/"] {
            assert!(!goes("https://example.org", url), "{url}");
        }
    }

    #[test]
    fn a_parameter_replaces_its_mask_and_leaves_the_rest_as_it_is() {
        let mut url: Url = "https://example.org/wms?map=/a.map&APIKEY=***".parse().unwrap();
        Key::Parameter { name: "apikey".into(), value: "a&b".into() }.put_in(&mut url);
        assert_eq!(url.query(), Some("map=/a.map&apikey=a%26b"));
    }
}
