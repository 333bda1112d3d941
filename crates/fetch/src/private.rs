//! Which IP addresses are private, and which of those the user has allowed.

use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;
use std::sync::LazyLock;

use ipnet::IpNet;

use crate::error::FetchError;

static PRIVATE: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    networks(
        "10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 ::1/128 fc00::/7 fec0::/10 64:ff9b:1::/48",
    )
});
/// Link-local ranges hold the metadata services of clouds, as do the two single addresses.
static RESERVED: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    networks("0.0.0.0/8 169.254.0.0/16 224.0.0.0/3 100.100.100.200/32 ::/128 fe80::/10 ff00::/8 fd00:ec2::254/128")
});

fn networks(list: &str) -> Vec<IpNet> {
    list.split(' ').filter_map(|network| network.parse().ok()).collect()
}

/// The private addresses that the user has allowed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum PrivateAccess {
    #[default]
    None,
    All,
    Only(Vec<IpNet>),
}

impl FromStr for PrivateAccess {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let network = |part: &str| part.parse().or_else(|_| part.parse::<IpAddr>().map(IpNet::from));
        match text {
            "all" | "true" | "1" => Ok(Self::All),
            "none" | "false" | "0" => Ok(Self::None),
            _ => (text.split(',').map(str::trim).map(network).collect::<Result<_, _>>().map(Self::Only))
                .map_err(|_| format!("\"{text}\" is no list of networks; write them as 10.0.0.0/8,192.168.1.0/24")),
        }
    }
}

impl PrivateAccess {
    /// Whether a bare IP address, or with `None` an internal name, is wanted as a site.
    pub fn wants_internal(&self, address: Option<IpAddr>) -> bool {
        *self != Self::None && address.is_none_or(|address| self.check(address).is_ok())
    }

    pub fn check(&self, address: IpAddr) -> Result<(), FetchError> {
        let plain = embedded_v4(address).map_or(address, IpAddr::V4);
        let within = |networks: &[IpNet]| networks.iter().any(|network| network.contains(&plain));
        match self {
            _ if within(&RESERVED) => Err(FetchError::Reserved(address)),
            Self::All => Ok(()),
            Self::Only(allowed) if within(allowed) => Ok(()),
            _ if within(&PRIVATE) => Err(FetchError::Private(address)),
            _ => Ok(()),
        }
    }
}

/// The IPv4 address inside a mapped, NAT64 or 6to4 address.
fn embedded_v4(address: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(v6) = address else { return None };
    let join = |high: u16, low: u16| Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)));
    match v6.segments() {
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => join(high, low),
        _ if v6.is_loopback() => None,
        _ => v6.to_ipv4(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(access: &str, address: &str) -> &'static str {
        match access.parse::<PrivateAccess>().unwrap().check(address.parse().unwrap()) {
            Ok(()) => "allowed",
            Err(FetchError::Private(_)) => "private",
            Err(_) => "reserved",
        }
    }

    #[test]
    fn private_addresses_are_refused_in_every_spelling() {
        for address in
            ["127.0.0.1", "10.1.2.3", "::1", "::ffff:192.168.0.1", "64:ff9b::a00:1", "2002:7f00:1::", "fd12::1"]
        {
            assert_eq!(verdict("none", address), "private", "{address}");
            assert_eq!(verdict("all", address), "allowed", "{address}");
        }
        assert_eq!(verdict("none", "203.0.113.7"), "allowed");
    }

    #[test]
    fn a_network_allows_only_itself_and_nothing_allows_link_local() {
        assert_eq!(verdict("10.1.0.0/16", "10.1.2.3"), "allowed");
        assert_eq!(verdict("10.1.0.0/16", "10.2.2.3"), "private");
        for address in ["169.254.1.1", "fe80::1", "::ffff:169.254.1.1", "0.0.0.0"] {
            assert_eq!(verdict("all", address), "reserved", "{address}");
            assert_eq!(verdict("169.254.0.0/16", address), "reserved", "{address}");
        }
    }
}
