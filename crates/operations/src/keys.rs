//! The operator's own keys for hosts. No function here gives a secret back.

use serde::Serialize;
use serde_json::json;
use sites::{Error, Result, audit};
use store::{Carrier, HostKey, Store};
use url::Url;

#[derive(Serialize)]
pub struct KeyView {
    pub origin: String,
    #[serde(flatten)]
    pub carrier: Carrier,
    pub public: bool,
}

fn view(key: &HostKey) -> KeyView {
    KeyView { origin: key.origin.origin().ascii_serialization(), carrier: key.carrier.clone(), public: key.is_public }
}

pub fn list(store: &Store) -> Result<Vec<KeyView>> {
    Ok(store.read(store::Db::host_keys)?.iter().map(view).collect())
}

pub fn set(store: &Store, user: &str, key: HostKey) -> Result<KeyView> {
    let invalid = |message: &str| Error::Invalid(message.into());
    let origin =
        key.origin.origin().ascii_serialization().parse().map_err(|_| invalid("give the address of a host"))?;
    // Spaces come along when a key is copied, but in a password they may be meant.
    let secret = if matches!(key.carrier, Carrier::Login(_)) { key.secret.as_str() } else { key.secret.trim() };
    let key = HostKey { origin, secret: secret.to_owned(), ..key };
    if key.secret.is_empty() {
        return Err(invalid("the key is empty; type it, or send it as one line on standard input"));
    }
    if matches!(key.carrier, Carrier::Header(_)) && crawl::as_key(&key).header().is_none() {
        return Err(invalid("no header can have this name or value; give only the name, such as X-Api-Key"));
    }
    let view = view(&key);
    store.write(|db| {
        db.save_host_key(&key)?;
        db.requeue_refused_on(key.origin.host_str().unwrap_or_default())?;
        audit::record(db, user, "host-key.change", &view.origin, (), &view)
    })?;
    Ok(view)
}

/// All of the host's.
pub fn remove(store: &Store, user: &str, origin: &Url) -> Result<()> {
    let host = origin.host_str().unwrap_or_default();
    let removed = store.write(|db| {
        let count = db.remove_host_keys(host)?;
        (count > 0).then(|| audit::record(db, user, "host-key.change", host, json!({"keys": count}), ())).transpose()
    })?;
    removed.ok_or_else(|| {
        Error::NotFound(format!("the host {host} has no key; `deepsonde keys list` shows the hosts that do"))
    })
}

/// For an address that was refused: how to give the key or login that it holds, since those are never kept.
pub fn advice_for(given: &Url) -> Option<String> {
    let flag = match given.query_pairs().find(|(name, _)| secrets::is_secret_parameter(name)) {
        Some((name, _)) => format!("--parameter {name}"),
        None if given.password().is_some() => "--login USER".into(),
        None => return None,
    };
    let origin = given.origin().ascii_serialization();
    Some(format!("A key in an address is not sent or kept. Give it once: deepsonde keys set {origin} {flag}"))
}
