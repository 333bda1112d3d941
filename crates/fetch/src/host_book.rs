//! What is kept about hosts beyond this process: the operator's keys, and the robots.txt files that name us.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use url::Url;

use crate::error::FetchError;
use crate::keys::{self, Key};

/// A key that is set or removed holds for a running process after this long.
const FRESH_FOR: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct HostEntries {
    /// Each with the origin that it is for.
    pub keys: Vec<(Url, Key)>,
    /// By origin, the last robots.txt that named this crawler.
    pub opt_outs: HashMap<String, String>,
}

/// Its calls may block.
pub trait HostBook: Send + Sync {
    fn read(&self) -> Result<HostEntries, String>;

    /// `None` where the site no longer names this crawler.
    fn keep_opt_out(&self, origin: &str, robots: Option<&str>);
}

impl HostEntries {
    pub(crate) fn keys_for(&self, url: &Url) -> Vec<&Key> {
        self.keys.iter().filter(|(origin, _)| keys::is_for(origin, url)).map(|(_, key)| key).collect()
    }
}

pub(crate) struct Hosts {
    book: Option<Arc<dyn HostBook>>,
    last: Mutex<Option<(Instant, Arc<HostEntries>)>>,
}

impl Hosts {
    pub fn new(book: Option<Arc<dyn HostBook>>) -> Self {
        Self { book, last: Mutex::default() }
    }

    pub async fn entries(&self) -> Result<Arc<HostEntries>, FetchError> {
        let mut last = self.last.lock().await;
        if let Some((_, entries)) = last.as_ref().filter(|(at, _)| at.elapsed() < FRESH_FOR) {
            return Ok(entries.clone());
        }
        let book = self.book.clone();
        let read = spawn_blocking(move || book.map_or_else(|| Ok(HostEntries::default()), |book| book.read())).await;
        let entries = Arc::new(read.unwrap_or_else(|error| Err(error.to_string())).map_err(FetchError::Unbooked)?);
        *last = Some((Instant::now(), entries.clone()));
        Ok(entries)
    }

    pub async fn keep_opt_out(&self, origin: String, robots: Option<String>) {
        let Some(book) = self.book.clone() else { return };
        let _ = spawn_blocking(move || book.keep_opt_out(&origin, robots.as_deref())).await;
        *self.last.lock().await = None;
    }
}
