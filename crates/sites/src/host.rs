//! Names of hosts as filters need them, and where a site ends.

use std::net::IpAddr;

use url::Url;

use crate::{Error, Result};

/// Leaves room for `*.` and a zone's name within the 255 bytes of a DNS name.
const MAX_NAME_BYTES: usize = 200;
/// As the DNS has it.
const MAX_LABEL_BYTES: usize = 63;
pub(crate) const AUTHORITY_ENDS: [char; 4] = ['/', '?', '#', '\\'];

/// An IP address, or a valid name in lower-case punycode, without port or trailing dot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Host(String);

impl Host {
    /// Takes the host from a URL, from `host:port`, or from a list's `.host` or `*.host`.
    pub fn parse(text: &str) -> Option<Self> {
        let authority = authority(text.trim()).trim_start_matches("*.").trim_start_matches('.');
        if is_name(authority) {
            return Some(Self(authority.into()));
        }
        if let Ok(IpAddr::V6(address)) = authority.parse() {
            return Some(Self(format!("[{address}]")));
        }
        // Squid escapes the brackets of an IPv6 address.
        let url = Url::parse(&format!("http://{}", authority.replace("%5B", "[").replace("%5D", "]"))).ok()?;
        match url.host()? {
            url::Host::Domain(name) => {
                Some(name.trim_end_matches('.')).filter(|it| is_name(it)).map(|it| Self(it.into()))
            }
            // A bare number parses as an address too, but in a list it is a row number.
            url::Host::Ipv4(_) if authority.matches('.').count() < 3 => None,
            address => Some(Self(address.to_string())),
        }
    }

    /// The host that a client asked for. Leading labels that no list could hold are dropped, or they would be a way
    /// around the entry of their site.
    pub fn of_request(text: &str) -> Option<Self> {
        Self::parse(text).or_else(|| {
            let name = authority(text.trim()).trim_end_matches('.');
            let above = name.match_indices('.').filter_map(|(dot, _)| name.get(dot + 1..));
            let nearest = above.filter(|name| name.len() <= MAX_NAME_BYTES).find_map(Self::parse);
            nearest.filter(|host| host.0.contains('.') && host.address().is_none())
        })
    }

    /// As [`Host::of_typed`], for giving a category: one page of a large site must not put all of it into one.
    pub(crate) fn of_whole_site(text: &str) -> Result<Self> {
        Self::refuse_page(text)?;
        Self::of_typed(text)
    }

    /// For whatever changes what filters get of a whole site.
    pub(crate) fn refuse_page(text: &str) -> Result<()> {
        let text = text.trim();
        let rest = without_scheme(text);
        let page = rest.find(AUTHORITY_ENDS).and_then(|end| rest.get(end..)).unwrap_or_default();
        let page = page.trim_matches(AUTHORITY_ENDS);
        let is_ending = |ending: &str| ending.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if page.is_empty() || page.strip_prefix("index.").is_some_and(is_ending) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{:?} names only a part of a site; if you mean the whole site, write its host alone",
            crate::text::start_of(text, 80)
        )))
    }

    /// The site that a person means by a name or URL. A subdomain other than `www` stays a site of its own.
    pub fn of_typed(text: &str) -> Result<Self> {
        let shown = || text.trim().chars().take(80).collect::<String>();
        let no_host = || Error::Invalid(format!("{:?} is no host name; write it as example.org", shown()));
        let is_mail = |text: &str| text.contains('@') && !text.contains("://");
        let host = Self::parse(text).filter(|_| !is_mail(text)).ok_or_else(no_host)?;
        if host.address().is_some() {
            return Ok(host);
        }
        match psl::domain_str(&host.0) {
            None if psl::suffix(host.0.as_bytes()).is_some_and(|suffix| suffix.is_known()) => {
                Err(Error::Invalid(format!(
                    "the name {host} is a public suffix, which many unrelated sites share; name one of them, such as example.{host}"
                )))
            }
            None => Err(no_host()),
            Some(domain) if domain == host.0 => Ok(host),
            Some(_) => Ok(host.0.strip_prefix("www.").map_or_else(|| host.clone(), |rest| Self(rest.into()))),
        }
    }

    /// The site that it belongs to by the public suffix list; `None` for a public suffix itself.
    pub fn site(&self) -> Option<Self> {
        match psl::domain_str(&self.0).filter(|_| self.address().is_none()) {
            Some(domain) => Some(Self(domain.into())),
            None => self.is_internal().then(|| self.clone()),
        }
    }

    /// The host and each name above it, up to its site. An entry under any of them covers the host.
    pub fn lineage(&self) -> impl Iterator<Item = &str> {
        lineage(&self.0)
    }

    pub fn address(&self) -> Option<IpAddr> {
        address(&self.0)
    }

    /// Whether it is an IP address, or a name that the public DNS cannot hold.
    pub fn is_internal(&self) -> bool {
        self.0.ends_with(".arpa") || !psl::suffix(self.0.as_bytes()).is_some_and(|suffix| suffix.is_known())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// A host as people write it. One in which Greek or Cyrillic letters could pass for Latin ones has its punycode beside it.
pub fn readable_host(host: &str) -> String {
    let name = store::sites::unicode_name(host);
    let has_lookalikes = name.contains(|letter: char| ('\u{370}'..='\u{58f}').contains(&letter));
    if has_lookalikes && name != host && name.contains(|letter: char| letter.is_ascii_alphabetic()) {
        format!("{name} ({host})")
    } else {
        name
    }
}

/// A host with or without a path.
pub fn readable_address(address: &str) -> String {
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    readable_host(host) + path
}

pub(crate) fn address(host: &str) -> Option<IpAddr> {
    host.ends_with(|last: char| last == ']' || last.is_ascii_digit())
        .then(|| host.trim_matches(['[', ']']).parse().ok())?
}

pub(crate) fn lineage(host: &str) -> impl Iterator<Item = &str> {
    let shortest = psl::domain_str(host).filter(|_| address(host).is_none()).map_or(host.len(), str::len);
    std::iter::successors(Some(host), |name| Some(name.split_once('.')?.1))
        .take_while(move |name| name.len() >= shortest)
}

pub(crate) fn without_scheme(text: &str) -> &str {
    text.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])).map_or(text, |(_, rest)| rest)
}

/// What stands between the scheme and the path, without login and port.
fn authority(text: &str) -> &str {
    let authority = without_scheme(text).split(AUTHORITY_ENDS).next().unwrap_or_default();
    let authority = authority.rsplit('@').next().unwrap_or_default();
    match authority.split_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => authority,
    }
}

fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-' || byte == b'_';
    let is_label = |label: &str| (1..=MAX_LABEL_BYTES).contains(&label.len()) && label.bytes().all(is_allowed);
    // In a response policy zone, a last label such as `rpz-ip` makes a rule about addresses.
    let is_last =
        |label: &str| label.starts_with(|first: char| first.is_ascii_lowercase()) && !label.starts_with("rpz-");
    name.len() <= MAX_NAME_BYTES && name.split('.').all(is_label) && name.rsplit('.').next().is_some_and(is_last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(text: &str) -> Option<String> {
        Some(Host::parse(text)?.site()?.0)
    }

    #[test]
    fn a_site_ends_where_the_public_suffix_list_says() {
        assert_eq!(site("HTTPS://me:secret@A.B.Example.CO.UK.:8443/x?y=http://z.org").unwrap(), "example.co.uk");
        assert_eq!(site("cdn.ann.github.io:443").unwrap(), "ann.github.io");
        assert_eq!(site("www.игры.рф").unwrap(), "xn--c1ajz8b.xn--p1ai");
        assert_eq!(site("%5B::1%5D:443").unwrap(), "[::1]");
        assert_eq!(site("10.1.2.3:80").unwrap(), "10.1.2.3");
        for text in ["github.io", "co.uk", "com", "", "12", "a b.org", "8.0.0.0.10.rpz-ip", "a..org"] {
            assert_eq!(site(text), None, "{text}");
        }
    }

    #[test]
    fn a_typed_subdomain_stays_and_www_goes() {
        let typed = |text| Host::of_typed(text).ok().map(|host| host.0);
        assert_eq!(typed("*.Games.Example.org").unwrap(), "games.example.org");
        assert_eq!(typed("http://www.example.org/a").unwrap(), "example.org");
        assert_eq!(typed("www.gov.uk").unwrap(), "www.gov.uk");
        assert_eq!([typed("blogspot.com"), typed("site"), typed("ann@example.org")], [None, None, None]);
    }

    #[test]
    fn whatever_parses_is_safe_in_a_list_and_parses_to_itself() {
        let pieces =
            ["a", "B", ".", "-", "1", ":", "/", "@", "%5B", "]", "[", "é", " ", "\n", "*", ";", "%0a", "org", "://"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Some(host) = Host::parse(&text) else { continue };
            assert!(is_name(&host.0) || host.address().is_some(), "{text:?}");
            assert_eq!(Host::parse(&host.0).as_ref(), Some(&host), "{text:?}");
            assert_eq!(host.lineage().next(), Some(host.as_str()));
        }
    }
}
