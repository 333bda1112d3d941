//! The files of one page: those that it waits for, and what came of the others.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use url::Url;

use super::bystanders;
use crate::job::Need;
use crate::knowledge::signs::Signs;
use crate::scanner::{Known, Scanner};
use crate::source::Source;
use crate::warning::{MAX_FILES, MAX_PAGE_BYTES};

/// A script or config that the page runs itself.
pub enum Entry {
    Inline { source: Arc<Source>, line: u32 },
    External(Url),
}

pub struct Held {
    pub known: Known,
    /// The text of a file that another page has brought is taken from the cache only when it is needed.
    pub source: Option<Arc<Source>>,
}

#[derive(Default)]
pub struct Holdings {
    pub entries: Vec<Entry>,
    pub wanted: Vec<(Url, Need)>,
    pub held: BTreeMap<Url, Held>,
    /// Of all the page's code so far.
    pub signs: Signs,
    /// Of the texts in `held`.
    pub bytes: usize,
    is_own_code_mute: OnceLock<bool>,
}

impl Holdings {
    /// The addresses of the page's script elements, in order.
    pub fn scripts(&self) -> impl Iterator<Item = &Url> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::External(script) => Some(script),
            Entry::Inline { .. } => None,
        })
    }

    pub fn inline_sources(&self) -> impl Iterator<Item = &Source> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Inline { source, .. } => Some(&**source),
            Entry::External(_) => None,
        })
    }

    /// Whether the page has scripts of its own, and all may stand aside. It is asked once all are entered.
    pub fn is_own_code_mute(&self) -> bool {
        let has_own_code = self.inline_sources().next().is_some();
        *self.is_own_code_mute.get_or_init(|| has_own_code && self.inline_sources().all(bystanders::is_mute))
    }

    pub fn need_of(&self, url: &Url) -> Option<Need> {
        self.wanted.iter().find(|(wanted, _)| wanted == url).map(|(_, need)| *need)
    }

    pub fn has_asked(&self, url: &Url) -> bool {
        self.held.contains_key(url) || self.need_of(url).is_some()
    }

    pub fn count(&self) -> usize {
        self.held.len() + self.wanted.len()
    }

    pub fn is_full(&self) -> bool {
        self.count() >= MAX_FILES || self.bytes >= MAX_PAGE_BYTES
    }

    pub fn keep(&mut self, url: Url, known: Known, source: Option<Arc<Source>>) {
        self.wanted.retain(|(wanted, _)| *wanted != url);
        self.bytes += source.as_ref().map_or(0, |source| source.text.len());
        self.signs.add(known.signs());
        self.held.insert(url, Held { known, source });
    }

    /// Gets the text of files that other pages have brought, and wants those again that the cache has dropped.
    pub fn recall_sources(&mut self, scanner: &Scanner) {
        for (url, held) in &mut self.held {
            if let (Known::Read { hash, .. }, None) = (&held.known, &held.source) {
                held.source = scanner.source(*hash);
                match &held.source {
                    Some(source) => self.bytes += source.text.len(),
                    None => self.wanted.push((url.clone(), Need::Loaded)),
                }
            }
        }
    }

    /// The addresses of the files whose text was looked at.
    pub fn read(&self) -> Vec<Url> {
        let read = self.held.iter().filter(|(_, held)| matches!(held.known, Known::Read { .. }));
        read.map(|(url, _)| url.clone()).collect()
    }
}
