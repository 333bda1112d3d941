//! What a running crawler tells its caller.

use std::sync::atomic::AtomicU64;

use ogc::Endpoint;
use parking_lot::Mutex;
use secrets::Shown;

/// The counts of this run.
#[derive(Default)]
pub struct Progress {
    /// Of any task.
    pub visits: AtomicU64,
    pub pages: AtomicU64,
    pub queued: AtomicU64,
    pub services: AtomicU64,
    /// Addresses that failed, and are not about to be tried again.
    pub errors: AtomicU64,
    /// Addresses that an earlier visit had read.
    pub revisited: AtomicU64,
    pub changed: AtomicU64,
    pub checked: AtomicU64,
    /// Pages fetched or being fetched.
    pub(crate) reserved: AtomicU64,
    /// What is wrong, while our own network is gone.
    pub(crate) outage: Mutex<Option<String>>,
}

/// Reported once it is stored.
pub enum News {
    Service(Found),
    /// What a new visit has shown to be different.
    Changed {
        url: Shown,
        what: String,
    },
}

/// A new service.
#[derive(serde::Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub endpoint: Endpoint,
    pub title: Option<String>,
    pub layer_count: usize,
}
