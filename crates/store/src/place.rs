//! A host, or an address with all that lies below it, as an operator names services.

use std::fmt;
use std::str::FromStr;

use ogc::{Endpoint, Kind};
use url::Url;

/// It holds no scheme, and no key or request parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Place(Url);

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let given = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") }).ok();
        let endpoint = given.and_then(|url| Endpoint::recognise(&url).or_else(|| Endpoint::new(Kind::Wms, &url)));
        let mistake =
            || "it is no address or host; write it as https://maps.example.org/wms or maps.example.org".into();
        endpoint.map(|endpoint| Self(endpoint.url)).ok_or_else(mistake)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = self.0.query().map(|query| format!("?{query}")).unwrap_or_default();
        write!(f, "{}{}{query}", self.0.authority(), self.0.path().trim_end_matches('/'))
    }
}

impl serde::Serialize for Place {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Place {
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    pub fn covers(&self, url: &Url) -> bool {
        let below = url.path().strip_prefix(self.0.path().trim_end_matches('/'));
        let has =
            |name: &str, value: &str| url.query_pairs().any(|own| own.0.eq_ignore_ascii_case(name) && own.1 == value);
        url.host() == self.0.host()
            && self.0.port().is_none_or(|port| url.port_or_known_default() == Some(port))
            && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
            && self.0.query_pairs().all(|(name, value)| has(&name, &value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(place: &str, url: &str) -> bool {
        place.parse::<Place>().unwrap().covers(&url.parse().unwrap())
    }

    #[test]
    fn a_place_covers_what_lies_below_it_in_any_scheme() {
        assert!(covers("Maps.Example.org", "https://maps.example.org:8443/wms"));
        assert!(covers("https://example.org/geo/", "http://example.org/geo/wms"));
        assert!(covers("https://example.org/cgi?map=a&request=GetMap&key=K", "https://example.org/cgi?MAP=a"));
        assert!(!covers("example.org", "https://maps.example.org/wms"));
        assert!(!covers("example.org:8080", "https://example.org/wms"));
        assert!(!covers("example.org/geo", "https://example.org/geoserver/wms"));
        assert!(!covers("example.org/cgi?map=a", "https://example.org/cgi?map=b"));
    }
}
