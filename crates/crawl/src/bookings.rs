//! The store as the place where workers book hosts. Leases cover only the frontier, not a page's scripts or a check.

use std::sync::Arc;
use std::time::Duration;

use store::Store;

struct InStore(Store);

/// `None` for a store that serves one machine, where a booking would cost each request a write to the disk.
pub fn register_in(store: &Store) -> Option<Arc<dyn fetch::Register>> {
    store.is_shared().then(|| Arc::new(InStore(store.clone())) as _)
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
