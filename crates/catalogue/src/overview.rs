//! The catalogue's servers in figures.

use std::collections::{BTreeMap, HashSet};
use std::net::{IpAddr, ToSocketAddrs};
use std::path::Path;

use ogc::Country;
use parking_lot::Mutex;
use serde::Serialize;
use store::Db;

type Counts = BTreeMap<String, usize>;

#[derive(Default, Serialize)]
pub struct Overview {
    pub services: usize,
    pub layers: usize,
    pub hosts: usize,
    pub kinds: Counts,
    pub versions: Counts,
    pub servers: Counts,
    pub states: Counts,
    /// Hosts by ISO code.
    pub countries: Counts,
    /// `ip_database` or `contact_and_domain`.
    pub countries_from: &'static str,
}

/// A MaxMind-format file of countries by IP address, with the hosts looked up so far.
pub struct IpDatabase {
    reader: maxminddb::Reader<Vec<u8>>,
    located: Mutex<BTreeMap<String, Option<&'static Country>>>,
}

impl IpDatabase {
    pub fn open(path: &Path) -> Result<Self, String> {
        let reader = maxminddb::Reader::open_readfile(path);
        let reader = reader
            .map_err(|error| format!("cannot read the IP database {}: {error}; give a .mmdb file", path.display()))?;
        Ok(Self { reader, located: Mutex::default() })
    }

    /// Resolves the hosts that are new since the last call. It waits on DNS, so pages do not call it.
    pub fn locate_hosts(&self, store: &store::Store) -> store::Result<()> {
        for (_, url) in store.read(|db| db.due_services(i64::MAX))? {
            let host = url.host_str().unwrap_or_default();
            if !self.located.lock().contains_key(host) {
                let address =
                    (host.trim_matches(['[', ']']), 0).to_socket_addrs().ok().and_then(|mut found| found.next());
                self.located.lock().insert(host.into(), address.and_then(|socket| self.country(socket.ip())));
            }
        }
        Ok(())
    }

    fn country(&self, address: IpAddr) -> Option<&'static Country> {
        let record: serde_json::Value = self.reader.lookup(address).ok()?.decode().ok()??;
        Country::named(record["country"]["iso_code"].as_str().or(record["country_code"].as_str())?)
    }
}

pub fn overview(db: &Db, by_address: Option<&IpDatabase>) -> store::Result<Overview> {
    let countries_from = if by_address.is_some() { "ip_database" } else { "contact_and_domain" };
    let (mut overview, mut hosts) = (Overview { countries_from, ..Overview::default() }, HashSet::new());
    let count = |counts: &mut Counts, key: &str| *counts.entry(key.into()).or_default() += 1;
    for id in db.service_ids()? {
        let Some(service) = db.service(id)? else { continue };
        let kind = service.endpoint.kind;
        overview.services += 1;
        overview.layers += service.layer_count;
        count(&mut overview.kinds, kind.as_str());
        count(
            &mut overview.versions,
            format!("{} {}", kind.label(), service.about.version.as_deref().unwrap_or_default()).trim(),
        );
        count(&mut overview.servers, service.about.server.as_deref().unwrap_or("Not recognised"));
        count(&mut overview.states, service.health.state.as_str());
        if hosts.insert(service.host().to_owned()) {
            let located = |database: &IpDatabase| database.located.lock().get(service.host()).copied().flatten();
            if let Some(country) = by_address.map_or_else(|| service.provider_country(), located) {
                count(&mut overview.countries, country.code);
            }
        }
    }
    Ok(Overview { hosts: hosts.len(), ..overview })
}
