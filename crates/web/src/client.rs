//! Where a request comes from, also through a reverse proxy.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use accounts::Client;
use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::HeaderMap;
use axum::http::request::Parts;

use crate::{Portal, Problem, Settings};

/// Whom the limits on logins and previews count a request for.
pub struct Sender(pub Client);

impl FromRequestParts<Portal> for Sender {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Problem> {
        let peer = ConnectInfo::<SocketAddr>::from_request_parts(parts, portal).await.map_err(Problem::internal)?;
        Ok(Self(client(peer.ip().to_canonical(), &parts.headers, &portal.settings)))
    }
}

fn client(peer: IpAddr, headers: &HeaderMap, settings: &Settings) -> Client {
    if !may_be_proxy(peer, settings) {
        return Client::At(subscriber(peer));
    }
    // Each proxy appends whom it heard from. What stands before the nearest stranger is that stranger's own claim.
    let lines = headers.get_all("x-forwarded-for").into_iter().rev();
    let hops = lines.flat_map(|line| line.to_str().unwrap_or_default().rsplit(','));
    let mut nearest = Client::Unknown;
    for hop in hops.map_while(address) {
        nearest = Client::At(subscriber(hop));
        if !is_named_proxy(hop, settings) {
            break;
        }
    }
    nearest
}

fn is_named_proxy(address: IpAddr, settings: &Settings) -> bool {
    settings.proxies.iter().flatten().any(|network| network.contains(&address))
}

/// A `public_url` says that there is a proxy, which in a container or on another machine has a private address.
fn may_be_proxy(peer: IpAddr, settings: &Settings) -> bool {
    let is_private = match peer {
        IpAddr::V4(peer) => peer.is_private(),
        IpAddr::V6(peer) => peer.is_unique_local(),
    };
    match settings.proxies {
        Some(_) => is_named_proxy(peer, settings),
        None => peer.is_loopback() || is_private && settings.public_url.is_some(),
    }
}

/// Some proxies add the port.
fn address(hop: &str) -> Option<IpAddr> {
    let with_port = || hop.trim().parse::<SocketAddr>().map(|socket| socket.ip());
    hop.trim().parse::<IpAddr>().or_else(|_| with_port()).ok().map(|address| address.to_canonical())
}

/// One connection to the internet has a whole /64.
fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn counted(peer: &str, forwarded: &str, settings: Value) -> String {
        let mut headers = HeaderMap::new();
        headers.insert("x-forwarded-for", forwarded.parse().unwrap());
        match client(peer.parse().unwrap(), &headers, &serde_json::from_value(settings).unwrap()) {
            Client::At(address) => address.to_string(),
            Client::Unknown => "unknown".into(),
        }
    }

    #[test]
    fn only_a_proxy_is_believed_and_only_for_its_own_entry() {
        assert_eq!(counted("127.0.0.1", "192.0.2.1, 192.0.2.2:4711", json!({})), "192.0.2.2");
        assert_eq!(counted("127.0.0.1", "192.0.2.1, hidden", json!({})), "unknown");
        assert_eq!(counted("198.51.100.1", "192.0.2.1", json!({})), "198.51.100.1");
        assert_eq!(counted("10.0.0.1", "192.0.2.1", json!({})), "10.0.0.1");
        assert_eq!(counted("10.0.0.1", "192.0.2.1", json!({"public_url": "https://maps.example"})), "192.0.2.1");
    }

    #[test]
    fn named_proxies_are_passed_and_no_other_is_believed() {
        let settings = json!({"proxies": ["198.51.100.0/24"]});
        assert_eq!(counted("198.51.100.1", "192.0.2.1, 2001:db8::7, 198.51.100.2", settings.clone()), "2001:db8::");
        assert_eq!(counted("127.0.0.1", "192.0.2.1", settings), "127.0.0.1");
    }
}
