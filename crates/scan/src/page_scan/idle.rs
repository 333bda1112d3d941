//! Sets of scripts that are known to give nothing, so that most pages of a site need no child process.
//!
//! Scripts without a sign of a map are *barren* if the files that they load have none either. A page's own code can
//! then do no more than name another file, and the names in it are part of the key. Scripts with such a sign are
//! *quiet* if pages that add nothing to them got nothing. There a page's own code may hand them an address, so it
//! must not mention any of their names. The other pages go to the child, which has a memory of its own.

use std::sync::Arc;
use std::time::Instant;

use foldhash::HashSet;
use quick_cache::sync::Cache;
use url::Position;
use xxhash_rust::xxh3::xxh3_128;

use super::{Entry, PageScan};
use crate::child::Reach;
use crate::knowledge::signs::Signs;
use crate::scanner::{ABSENCE_LIFETIME, Known};
use crate::shape::LOADED_EXTENSIONS;
use crate::source::{ContentHash, Source};

const BARREN_SETS: usize = 10_000;
const QUIET_SETS: usize = 1000;
const MAX_NAME_BYTES: usize = 200;

/// Pieces of code that names an address, or may hide one.
const ADDRESS_SIGNS: [&str; 2] = ["http", "eval"];

pub struct IdleScripts {
    /// With the time until which each is believed: a file that they load may have been missing.
    barren: Cache<ContentHash, Instant>,
    /// With the names by which a page could set each going.
    quiet: Cache<ContentHash, Arc<HashSet<String>>>,
}

impl Default for IdleScripts {
    fn default() -> Self {
        Self { barren: Cache::new(BARREN_SETS), quiet: Cache::new(QUIET_SETS) }
    }
}

impl PageScan {
    pub(super) fn is_worth_analysing(&self) -> bool {
        if self.rounds > 0 {
            true
        } else if self.signs.may_be_map() {
            !self.is_quiet()
        } else {
            self.signs.loader && !self.is_barren()
        }
    }

    fn is_barren(&self) -> bool {
        let is_known = |key| self.scanner.idle.barren.get(&key).is_some_and(|until| until > Instant::now());
        let key = self.barren_key();
        is_known(key) || is_known(self.within_folder(key))
    }

    pub(super) fn remember_if_barren(&self) {
        if self.rounds == 0 || self.signs.may_be_map() || !self.found.is_empty() || !self.problems.is_empty() {
            return;
        }
        let key = match self.reach {
            Reach::Site => self.barren_key(),
            Reach::Folder => self.within_folder(self.barren_key()),
            Reach::Page => return,
        };
        self.scanner.idle.barren.insert(key, Instant::now() + ABSENCE_LIFETIME);
    }

    fn barren_key(&self) -> ContentHash {
        let part = |entry: &Entry| match entry {
            Entry::Inline { source, .. } if source.signs.loader => source.hash,
            Entry::Inline { source, .. } => file_names_in(&source.text),
            Entry::External(url) => self.files.get(url).map_or(0, |(known, _)| content_of(known)),
        };
        self.entries.iter().map(part).fold(xxh3_128(self.base.authority().as_bytes()), u128::wrapping_add)
    }

    fn within_folder(&self, key: ContentHash) -> ContentHash {
        let (folder, _) = self.base.path().rsplit_once('/').unwrap_or_default();
        key ^ xxh3_128(folder.as_bytes())
    }

    fn is_quiet(&self) -> bool {
        let Some(names) = self.scanner.idle.quiet.get(&self.quiet_key()) else { return false };
        self.entries.iter().all(|entry| match entry {
            Entry::Inline { source, .. } => keeps_away_from(&names, source),
            Entry::External(_) => true,
        })
    }

    pub(super) fn remember_as_quiet(&self, names: Vec<String>) {
        // Later rounds have files that a page does not know of when it asks.
        if self.rounds == 1 {
            self.scanner.idle.quiet.insert(self.quiet_key(), Arc::new(names.into_iter().collect()));
        }
    }

    fn quiet_key(&self) -> ContentHash {
        let place = (self.base.authority(), &self.url[Position::AfterPath..Position::AfterQuery], self.signs);
        let place = xxh3_128(&postcard::to_stdvec(&place).unwrap_or_default());
        self.files.values().map(|(known, _)| content_of(known)).fold(place, u128::wrapping_add)
    }
}

fn content_of(known: &Known) -> ContentHash {
    match known {
        Known::Read { hash, .. } => *hash,
        Known::Skipped(_) => 0,
    }
}

/// Stands for the names of scripts and configs in a piece of code.
fn file_names_in(code: &str) -> ContentHash {
    let code = code.as_bytes();
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-%~@".contains(byte) || !byte.is_ascii();
    let name_before = |end: usize| {
        let before = code[..end].iter().rev().take(MAX_NAME_BYTES);
        &code[end - before.take_while(|byte| is_name(byte)).count()..end]
    };
    file_name_ends(code).map(|end| xxh3_128(name_before(end))).fold(0, u128::wrapping_add)
}

/// The places of the dots before the extensions of scripts and configs.
fn file_name_ends(code: &[u8]) -> impl Iterator<Item = usize> {
    let starts_extension = |dot: &usize| LOADED_EXTENSIONS.iter().any(|it| code[dot + 1..].starts_with(it.as_bytes()));
    memchr::memchr_iter(b'.', code).filter(starts_extension)
}

/// Whether a page's own code neither uses one of the shared scripts' names nor resembles a map.
fn keeps_away_from(names: &HashSet<String>, source: &Source) -> bool {
    let mut words = source.text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'));
    source.signs == Signs::default()
        && !source.text.trim_start().starts_with(['{', '['])
        && !ADDRESS_SIGNS.iter().any(|sign| source.text.contains(sign))
        && file_name_ends(source.text.as_bytes()).next().is_none()
        && !words.any(|word| matches!(word, "url" | "layers") || !word.is_empty() && names.contains(word))
}
