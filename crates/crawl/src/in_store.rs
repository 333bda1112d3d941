//! The store as the place where the fetcher finds the operator's keys, and where workers book hosts. Leases cover only
//! the frontier, not a page's scripts.

use std::sync::Arc;
use std::time::Duration;

use fetch::{FetchError, Fetcher, HostBook, HostEntries, Key};
use store::{Carrier, HostKey, Store};

struct InStore(Store);

pub fn fetcher_on(store: &Store, settings: fetch::Settings) -> Result<Fetcher, FetchError> {
    let in_store = Arc::new(InStore(store.clone()));
    // For a store that serves one machine, a booking would cost each request a write to the disk.
    let register = store.is_shared().then(|| in_store.clone() as _);
    Ok(Fetcher::new(settings, register)?.with_book(in_store))
}

pub fn as_key(key: &HostKey) -> Key {
    let secret = key.secret.clone();
    match key.carrier.clone() {
        Carrier::Parameter(name) => Key::Parameter { name, value: secret },
        Carrier::Header(name) => Key::Header { name, value: secret },
        Carrier::Login(user) => Key::Login { user, password: secret },
    }
}

impl HostBook for InStore {
    fn read(&self) -> Result<HostEntries, String> {
        let entries = self.0.read(|db| {
            let keys = db.host_keys()?.iter().map(|key| (key.origin.clone(), as_key(key))).collect();
            Ok(HostEntries { keys, opt_outs: db.opt_outs()?.into_iter().collect() })
        });
        entries.map_err(|error| error.to_string())
    }

    fn keep_opt_out(&self, origin: &str, robots: Option<&str>) {
        // If this fails, the file is kept the next time that it is read.
        let _ = self.0.write(|db| db.save_opt_out(origin, robots));
    }
}

impl fetch::Register for InStore {
    fn book(&self, host: &str, term: Duration) -> Result<Option<Duration>, String> {
        let now = store::now();
        let free_at = self.0.book_host(host, now, store::after(term)).map_err(|error| error.to_string())?;
        Ok(free_at.map(|free_at| Duration::from_millis(u64::try_from(free_at - now).unwrap_or(0))))
    }

    fn keep(&self, host: &str, term: Duration) {
        // If this fails, the booking ends with the term that it has.
        let _ = self.0.keep_host(host, store::after(term));
    }
}
