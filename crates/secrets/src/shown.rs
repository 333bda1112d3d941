//! Addresses that are safe to show.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::code::{MASK, key_in_path, mask_code};
use crate::names::may_be_secret;

/// An address without its login and its secret parameters. It can be made in no other way, not even from JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Shown(String);

impl Shown {
    pub fn of(address: impl AsRef<str>) -> Self {
        let address = address.as_ref();
        if !address.contains(['?', '#', ';', '@']) {
            return Self(mask_path(address));
        }
        let Ok(mut url) = Url::parse(address) else { return Self(mask_code(address)) };
        // Only an address without a host refuses these, and it has no login.
        let _ = url.set_username("").and_then(|()| url.set_password(None));
        if url.path().contains(';') {
            url.set_path(&mask_code(url.path()));
        }
        url.set_query(url.query().and_then(open_parameters).as_deref());
        url.set_fragment(url.fragment().map(mask_code).as_deref());
        Self(mask_path(url.as_str()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn mask_path(address: &str) -> String {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    key_in_path(path).map_or_else(|| address.into(), |key| address.replace(key, MASK))
}

/// A value that stays may be another address, with secrets of its own.
fn open_parameters(query: &str) -> Option<String> {
    let name = |pair: &str| url::form_urlencoded::parse(pair.as_bytes()).next().map(|(name, _)| name.into_owned());
    let is_open = |pair: &&str| !name(pair).is_some_and(|name| may_be_secret(name.trim_start_matches("amp;")));
    let open: Vec<String> = query.split('&').filter(is_open).map(mask_code).collect();
    (!open.is_empty()).then(|| open.join("&"))
}

/// A message or a line of the log, with each address in it as it is shown.
pub fn mask_addresses(text: &str) -> String {
    let is_edge = |c: char| c.is_whitespace() || "\"\\<>".contains(c);
    let mut masked = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_edge) {
        let Some((before, _)) = piece.split_once("://") else {
            masked.push_str(piece);
            continue;
        };
        let (opening, rest) = piece.split_at(before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len());
        let (address, closing) = rest.split_at(rest.trim_end_matches(|c| is_edge(c) || ".,:;)".contains(c)).len());
        masked.extend([opening, Shown::of(address).as_str(), closing]);
    }
    masked
}

impl From<String> for Shown {
    fn from(address: String) -> Self {
        Self::of(address)
    }
}

impl From<Shown> for String {
    fn from(shown: Shown) -> Self {
        shown.0
    }
}

impl std::ops::Deref for Shown {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_wherever_an_address_holds_it() {
        for (given, shown) in [
            ("https://ann:pw@example.org/map?token=S3&z=4", "https://example.org/map?z=4"),
            ("https://example.org/map?X-Amz-Signature=S3&%74oken=S3", "https://example.org/map"),
            ("https://example.org/#/view?access_token=S3", "https://example.org/#/view?access_token=***"),
            ("https://example.org/a;jsessionid=S3", "https://example.org/a;jsessionid=***"),
            ("https://example.org/?next=%2Fmap%3Fapikey%3DS3", "https://example.org/?next=%2Fmap%3Fapikey%3D***"),
            ("https://example.org/token/0123456789abcdef/map", "https://example.org/token/***/map"),
            ("https://example.org/wiki/User:Ann?map=a.map", "https://example.org/wiki/User:Ann?map=a.map"),
        ] {
            assert_eq!(Shown::of(given).as_str(), shown);
        }
    }

    #[test]
    fn a_message_keeps_its_words_and_loses_the_secrets_of_its_addresses() {
        assert_eq!(
            mask_addresses("it needs a login: see (url=http://example.org/a?key=S3), or \"postgres://ann:S3@db/x\"."),
            "it needs a login: see (url=http://example.org/a), or \"postgres://db/x\"."
        );
    }

    #[test]
    fn no_mixture_of_parts_shows_the_secret() {
        let parts = ["/", "?", "&", "#", ";", "=", "%", "a", "é", ":", "@", "%3D"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let middle: String = (0..random.usize(..8)).map(|_| parts[random.usize(..parts.len())]).collect();
            let given = format!("https://example.org/{middle}?a=1&token=S3");
            assert!(!Shown::of(&given).contains("S3"), "{given}");
            assert!(!mask_addresses(&format!("at {given}: gone")).contains("S3"), "{given}");
        }
    }
}
