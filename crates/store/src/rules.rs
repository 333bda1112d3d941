//! What an operator has decided about places: removals, watches and keys. Each service carries what follows for it.

use ogc::stable_id;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::sql::{Row, json, values};
use crate::{Db, Place, Result};

#[derive(Clone, Debug)]
pub struct Removal {
    pub place: Place,
    pub at: i64,
}

#[derive(Clone, Debug)]
pub struct Watch {
    pub place: Place,
    pub seconds: u32,
}

/// Where a key goes in a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "as", content = "name")]
pub enum Carrier {
    Parameter(String),
    Header(String),
    /// The user's name, for basic authentication.
    Login(String),
}

#[derive(Clone)]
pub struct HostKey {
    /// Scheme, host and port.
    pub origin: Url,
    pub carrier: Carrier,
    pub secret: String,
    /// Whether the portal shows the host's services.
    pub is_public: bool,
}

impl Db {
    pub fn removals(&self) -> Result<Vec<Removal>> {
        self.list("SELECT * FROM removals ORDER BY place", &[], |row| {
            Ok(Removal { place: row.get("place")?, at: row.get("at")? })
        })
    }

    /// The removal that keeps this address out.
    pub fn removal_of(&self, url: &Url) -> Result<Option<Place>> {
        let places: Vec<Place> =
            self.list("SELECT place FROM removals WHERE host = $1", &values![url.host_str()], Row::only)?;
        Ok(places.into_iter().find(|place| place.covers(url)))
    }

    pub fn add_removal(&self, place: &Place, now: i64) -> Result<()> {
        let sql = "INSERT INTO removals VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING";
        self.execute(sql, &values![stable_id(&place.to_string()), place.host(), place.to_string(), now])?;
        self.apply_rules_on(place.host())
    }

    /// False if there was none.
    pub fn end_removal(&self, place: &Place) -> Result<bool> {
        self.end_rule("removals", place)
    }

    pub fn watches(&self) -> Result<Vec<Watch>> {
        self.list("SELECT * FROM watches ORDER BY place", &[], read_watch)
    }

    pub fn save_watch(&self, Watch { place, seconds }: &Watch) -> Result<()> {
        let sql = "INSERT INTO watches VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET seconds = $4";
        self.execute(sql, &values![stable_id(&place.to_string()), place.host(), place.to_string(), *seconds])?;
        self.apply_rules_on(place.host())
    }

    /// False if there was none.
    pub fn end_watch(&self, place: &Place) -> Result<bool> {
        self.end_rule("watches", place)
    }

    fn end_rule(&self, table: &str, place: &Place) -> Result<bool> {
        let ended = self.rows(
            &format!("DELETE FROM {table} WHERE id = $1 RETURNING id"),
            &values![stable_id(&place.to_string())],
        )?;
        self.apply_rules_on(place.host()).map(|()| !ended.is_empty())
    }

    pub fn host_keys(&self) -> Result<Vec<HostKey>> {
        self.list("SELECT * FROM host_keys ORDER BY origin, carrier", &[], |row| {
            Ok(HostKey {
                origin: row.get("origin")?,
                carrier: row.json("carrier")?,
                secret: row.get("secret")?,
                is_public: row.get("is_public")?,
            })
        })
    }

    /// It replaces the host's key of the same name, or its login. Whether it is public holds for the whole host.
    pub fn save_host_key(&self, key: &HostKey) -> Result<()> {
        let name = match &key.carrier {
            Carrier::Parameter(name) => format!("parameter {name}"),
            Carrier::Header(name) => format!("header {name}"),
            Carrier::Login(_) => "login".into(),
        };
        let host = key.origin.host_str().unwrap_or_default();
        let sql = "INSERT INTO host_keys VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id) DO UPDATE SET carrier = $4, secret = $5";
        let id = stable_id(&format!("{} {}", key.origin, name.to_lowercase()));
        self.execute(sql, &values![id, host, key.origin.as_str(), json(&key.carrier), &key.secret, key.is_public])?;
        self.execute("UPDATE host_keys SET is_public = $2 WHERE host = $1", &values![host, key.is_public])?;
        self.apply_rules_on(host)
    }

    /// Gives their number. The services that they have opened stay private until they answer without a key.
    pub fn remove_host_keys(&self, host: &str) -> Result<usize> {
        Ok(self.rows("DELETE FROM host_keys WHERE host = $1 RETURNING id", &values![host])?.len())
    }

    fn apply_rules_on(&self, host: &str) -> Result<()> {
        let services = self.list("SELECT id, url FROM services WHERE host = $1", &values![host], |row| {
            Ok((row.get("id")?, row.get("url")?))
        })?;
        services.into_iter().try_for_each(|(id, url)| self.apply_rules(id, &url, Secrecy::Stays))
    }

    pub(crate) fn apply_rules(&self, service: i64, url: &Url, secrecy: Secrecy) -> Result<()> {
        let host = values![url.host_str()];
        let is_removed = self.removal_of(url)?.is_some();
        let is_public: Option<bool> =
            self.first("SELECT is_public FROM host_keys WHERE host = $1", &host, Row::only)?;
        // A key in the path cannot be left out of the address, so it is kept from the public with its service.
        let is_public = is_public.or(secrets::key_in_path(url.path()).map(|_| false));
        let is_private =
            is_public.map(|is_public| !is_public).or((secrecy == Secrecy::EndsWithoutKey).then_some(false));
        let sql = "UPDATE services SET is_removed = $2, is_private = COALESCE($3, is_private)
                   WHERE id = $1 AND (is_removed <> $2 OR is_private <> COALESCE($3, is_private)) RETURNING id";
        if !self.rows(sql, &values![service, is_removed, is_private])?.is_empty() {
            self.announce_service(service)?;
        }
        let watches = self.list("SELECT * FROM watches WHERE host = $1", &host, read_watch)?;
        let seconds = watches.iter().filter(|watch| watch.place.covers(url)).map(|watch| watch.seconds).min();
        let sql = "UPDATE services SET watch_seconds = $2 WHERE id = $1 AND watch_seconds <> $2 RETURNING id";
        if !self.rows(sql, &values![service, seconds.unwrap_or(0)])?.is_empty() {
            self.rank_check(service, url, seconds)?;
        }
        Ok(())
    }
}

/// What becomes of a private service whose host has no key any more.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Secrecy {
    Stays,
    EndsWithoutKey,
}

fn read_watch(row: &mut Row) -> Result<Watch> {
    Ok(Watch { place: row.get("place")?, seconds: row.get("seconds")? })
}
