//! Summaries by content, so that a script which many pages share is parsed once.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use super::reading::{Reading, summarise};
use super::tree::Summary;
use crate::source::ContentHash;

const CACHE_BYTES: u64 = 128 << 20;

type Key = (ContentHash, Reading);

struct ByWeight;

impl Weighter<Key, Arc<Summary>> for ByWeight {
    fn weight(&self, _: &Key, summary: &Arc<Summary>) -> u64 {
        summary.weight() as u64
    }
}

pub struct Summaries(Cache<Key, Arc<Summary>, ByWeight>);

impl Default for Summaries {
    fn default() -> Self {
        Self(Cache::with_weighter(1000, CACHE_BYTES, ByWeight))
    }
}

impl Summaries {
    pub fn get(&self, hash: ContentHash, reading: Reading) -> Option<Arc<Summary>> {
        self.0.get(&(hash, reading)).cloned()
    }

    pub fn summarise(&mut self, hash: ContentHash, reading: Reading, text: String) -> Arc<Summary> {
        let summary = Arc::new(summarise(text, reading));
        self.0.insert((hash, reading), Arc::clone(&summary));
        summary
    }
}
