//! The limits that a user sets on which pages are followed. Services are asked wherever they are.

use regex::Regex;
use url::Url;

/// No site needs more; an endless one does.
const DEEPEST: u32 = 1000;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub hosts: Vec<String>,
    /// With their subdomains.
    pub domains: Vec<String>,
    pub include: Vec<Regex>,
    pub exclude: Vec<Regex>,
    pub max_depth: Option<u32>,
}

impl Scope {
    pub(crate) fn allows_depth(&self, depth: u32) -> bool {
        depth <= self.max_depth.unwrap_or(DEEPEST)
    }

    pub(crate) fn allows(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let is_under = |domain: &String| {
            host.strip_suffix(domain.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let anywhere = self.hosts.is_empty() && self.domains.is_empty();
        let matches = |pattern: &Regex| pattern.is_match(url.as_str());
        (anywhere || self.hosts.iter().any(|own| own == host) || self.domains.iter().any(is_under))
            && (self.include.is_empty() || self.include.iter().any(matches))
            && !self.exclude.iter().any(matches)
    }
}
