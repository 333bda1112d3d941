//! What all visits share.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use catalogue::Tagger;
use fetch::Fetcher;
use parking_lot::RwLock;
use scan::Scanner;
use store::Store;
use tokio::sync::{Mutex, Semaphore, watch};
use tokio::time::Instant;
use url::{Origin, Url};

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
    /// Pages wait here for the scanner. Waiting inside it, each would take a thread, which keeps a heap of its own.
    pub scanner_places: Semaphore,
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
    greetings: parking_lot::Mutex<HashMap<Origin, Greeting>>,
    /// Those that failed when they were last asked for.
    failing: parking_lot::Mutex<HashSet<Url>>,
    pub heavy_pages: Semaphore,
}

/// The first request to a host that a page takes a script from.
#[derive(Clone)]
pub struct Greeting {
    pub began: Instant,
    /// Nothing is sent on it: it closes when the request ends.
    pub ended: watch::Receiver<()>,
}

impl Default for Files {
    fn default() -> Self {
        Self {
            under_way: Default::default(),
            greetings: Default::default(),
            failing: Default::default(),
            heavy_pages: Semaphore::new(HEAVY_PAGES),
        }
    }
}

impl Files {
    /// The greeting that is under way for a file's host, or else this request, which then runs by itself.
    pub fn greeting_of(&self, file: &Url, request: impl Future<Output = ()> + Send + 'static) -> Greeting {
        let mut greetings = self.greetings.lock();
        greetings.retain(|_, greeting| greeting.ended.has_changed().is_ok());
        let begin = || {
            let (running, ended) = watch::channel(());
            tokio::spawn(async move {
                request.await;
                drop(running);
            });
            Greeting { began: Instant::now(), ended }
        };
        greetings.entry(file.origin()).or_insert_with(begin).clone()
    }

    pub fn is_failing(&self, url: &Url) -> bool {
        self.failing.lock().contains(url)
    }

    pub fn note_answer<T, E>(&self, url: &Url, answer: &Result<T, E>) {
        let mut failing = self.failing.lock();
        if failing.len() >= REMEMBERED_FILES {
            failing.clear();
        }
        match answer {
            Ok(_) => failing.remove(url),
            Err(_) => failing.insert(url.clone()),
        };
    }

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
