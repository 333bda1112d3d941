//! What all visits share.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use catalogue::Tagger;
use fetch::Fetcher;
use parking_lot::RwLock;
use scan::Scanner;
use store::Store;
use tokio::sync::{Mutex, Semaphore};
use url::Url;

use crate::network::Network;
use crate::seen::Seen;
use crate::{Options, Progress};

/// How many pages at once may hold large scripts.
const HEAVY_PAGES: usize = 16;
/// At this many, the turns of files that nobody waits for are cleared away.
const REMEMBERED_FILES: usize = 4096;

pub struct Context {
    pub store: Store,
    pub fetcher: Arc<Fetcher>,
    pub scanner: Arc<Scanner>,
    pub tagger: RwLock<Arc<Tagger>>,
    pub options: Options,
    pub progress: Arc<Progress>,
    pub seen: Seen,
    pub files: Files,
    pub network: Network,
}

impl Context {
    pub fn least_priority(&self) -> f64 {
        self.options.errand.least_priority(self.progress.reserved.load(Relaxed))
    }
}

/// The scripts and configs that are being fetched.
pub struct Files {
    under_way: parking_lot::Mutex<HashMap<Url, Weak<Mutex<()>>>>,
    pub heavy_pages: Semaphore,
}

impl Default for Files {
    fn default() -> Self {
        Self { under_way: Default::default(), heavy_pages: Semaphore::new(HEAVY_PAGES) }
    }
}

impl Files {
    /// Pages that want the same file wait for the first, and then find it in the scanner's cache.
    pub fn turn_for(&self, url: &Url) -> Arc<Mutex<()>> {
        let mut under_way = self.under_way.lock();
        if under_way.len() >= REMEMBERED_FILES {
            under_way.retain(|_, turn| turn.strong_count() > 0);
        }
        let turn = under_way.get(url).and_then(Weak::upgrade).unwrap_or_default();
        under_way.insert(url.clone(), Arc::downgrade(&turn));
        turn
    }
}
