//! Whether a host may be reached, and by which way. Names are judged by what they resolve to.

use std::net::IpAddr;
use std::sync::Arc;

use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};

use super::names::{Addresses, Names};
use crate::error::FetchError;
use crate::private::PrivateAccess;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    /// Anyone may have named the host.
    Stranger,
    /// The operator has set the host, so it may be private.
    Configured,
}

pub(crate) enum Way {
    /// The connection goes to these very addresses, so a name cannot change between the check and its use.
    Direct(Addresses),
    Proxy {
        proxy: Intercept,
        host_address: Option<IpAddr>,
    },
}

impl Way {
    /// One of the host's addresses; `None` where only the proxy can resolve it.
    pub fn host_address(&self) -> Option<IpAddr> {
        match self {
            Self::Direct(addresses) => addresses.first().copied(),
            Self::Proxy { host_address, .. } => *host_address,
        }
    }
}

pub(crate) struct Guard {
    access: PrivateAccess,
    proxies: Matcher,
    names: Names,
}

/// The name or the bare IP address.
pub(super) fn host_of(target: &Uri) -> &str {
    target.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn literal(host: &str) -> Option<Addresses> {
    Some(Arc::new([host.parse().ok()?]))
}

fn has_public_suffix(name: &str) -> bool {
    let domain = psl::domain(name.as_bytes());
    // `home.arpa` is for home networks, and nothing else there is a web site.
    domain.is_some_and(|domain| domain.suffix().is_known()) && !name.trim_end_matches('.').ends_with(".arpa")
}

impl Guard {
    pub fn new(access: PrivateAccess, proxies: Matcher) -> Self {
        Self { access, proxies, names: Names::new() }
    }

    pub fn proxy_for(&self, target: &Uri) -> Option<Intercept> {
        self.proxies.intercept(target)
    }

    pub async fn admit(&self, target: &Uri, trust: Trust) -> Result<Way, FetchError> {
        let host = host_of(target);
        match (self.proxy_for(target), trust) {
            (Some(proxy), Trust::Configured) => Ok(Way::Proxy { proxy, host_address: None }),
            (Some(proxy), Trust::Stranger) => Ok(Way::Proxy { proxy, host_address: self.admit_proxied(host).await? }),
            (None, Trust::Configured) => Ok(Way::Direct(self.addresses_of_configured(host).await?)),
            (None, Trust::Stranger) => Ok(Way::Direct(self.checked(match literal(host) {
                Some(address) => address,
                None => self.names.look_up(host).await?,
            })?)),
        }
    }

    /// As [`admit`](Self::admit) for a stranger, without trusting in earlier look-ups.
    pub async fn admit_afresh(&self, target: &Uri) -> Result<Way, FetchError> {
        let host = host_of(target);
        if self.proxy_for(target).is_some() || literal(host).is_some() {
            return self.admit(target, Trust::Stranger).await;
        }
        Ok(Way::Direct(self.checked(self.names.look_up_afresh(host).await?)?))
    }

    pub(super) async fn addresses_of_configured(&self, host: &str) -> Result<Addresses, FetchError> {
        match literal(host) {
            Some(address) => Ok(address),
            None => self.names.look_up_at_once(host).await,
        }
    }

    /// Behind a proxy public names often do not resolve, while the intranet's do, or show by their ending.
    async fn admit_proxied(&self, host: &str) -> Result<Option<IpAddr>, FetchError> {
        let is_internal = literal(host).is_none() && !has_public_suffix(host);
        let addresses = match literal(host) {
            Some(address) => Some(address),
            None if is_internal && self.access == PrivateAccess::None => None,
            None => self.names.glance_at(host).await,
        };
        match addresses {
            Some(addresses) => Ok(self.checked(addresses)?.first().copied()),
            None if is_internal && self.access != PrivateAccess::All => Err(FetchError::PrivateName(host.into())),
            None => Ok(None),
        }
    }

    fn checked(&self, addresses: Addresses) -> Result<Addresses, FetchError> {
        addresses.iter().try_for_each(|address| self.access.check(*address))?;
        Ok(addresses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn behind_a_proxy(access: &str, host: &str) -> Result<Option<IpAddr>, FetchError> {
        let names = Names::resolved_by(|name| match name {
            "intranet.example.org" | "known.corp" => Ok(Arc::new([IpAddr::from([10, 1, 2, 3])])),
            _ => Err(FetchError::UnknownHost(name.into())),
        });
        let proxies = Matcher::builder().all("http://proxy.example.org").build();
        let guard = Guard { access: access.parse().unwrap(), proxies, names };
        let way = guard.admit(&format!("http://{host}/").parse().unwrap(), Trust::Stranger).await?;
        Ok(way.host_address())
    }

    #[tokio::test]
    async fn behind_a_proxy_a_name_is_private_by_its_address_or_its_ending() {
        for host in ["maps.example.org", "maps.example.org.", "example.gov.uk"] {
            assert!(matches!(behind_a_proxy("none", host).await, Ok(None)), "{host}");
        }
        for host in ["intranet.example.org", "[::1]"] {
            assert!(matches!(behind_a_proxy("none", host).await, Err(FetchError::Private(_))), "{host}");
        }
        for host in ["wiki", "maps", "wiki.corp", "db.internal.", "nas.home.arpa"] {
            assert!(matches!(behind_a_proxy("none", host).await, Err(FetchError::PrivateName(_))), "{host}");
            assert!(matches!(behind_a_proxy("all", host).await, Ok(None)), "{host}");
        }
    }

    #[tokio::test]
    async fn an_allowed_network_admits_only_the_internal_names_that_resolve_into_it() {
        assert!(matches!(behind_a_proxy("10.1.0.0/16", "known.corp").await, Ok(Some(_))));
        assert!(matches!(behind_a_proxy("10.1.0.0/16", "wiki.corp").await, Err(FetchError::PrivateName(_))));
    }
}
