//! The outcomes of sets of scripts that many pages of a site share, so that they are not followed again for each.
//!
//! Scripts can read the page's address. So an outcome is reused only once two pages have given it, for pages with the
//! same query and, unless it is empty, in the same folder. It is never reused if it is tied to the page's path.
//! Unlike the parent, the child knows which of a page's own scripts keep to themselves, and leaves them out of the key.

use std::collections::BTreeSet;
use std::sync::Arc;

use quick_cache::unsync::Cache;
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_128;

use super::{Job, Outcome};
use crate::summary::Summary;

const REMEMBERED: usize = 2000;
const MAX_NAMES: usize = 200;
const MAX_BYTES: usize = 16 << 10;

struct Earlier {
    page: Url,
    outcome: Vec<u8>,
    is_confirmed: bool,
}

pub struct Repeats(Cache<u128, Earlier>);

impl Default for Repeats {
    fn default() -> Self {
        Self(Cache::new(REMEMBERED))
    }
}

impl Repeats {
    pub fn outcome_of(&mut self, job: &Job, summaries: &[Arc<Summary>], link: impl FnOnce() -> Outcome) -> Outcome {
        let folder = job.base.path().rsplit_once('/').map(|(folder, _)| folder);
        let (for_site, for_folder) = (key(job, None), key(job, folder));
        let recall = |key| postcard::from_bytes(&self.0.get(key).filter(|earlier| earlier.is_confirmed)?.outcome).ok();
        if let Some(outcome) = recall(&for_site) {
            return Outcome { quiet_unless: shared_names(job, summaries), ..outcome };
        }
        if let Some(outcome) = recall(&for_folder) {
            return outcome;
        }
        let outcome = link();
        if outcome.is_tied_to_path {
            return outcome;
        }
        let key = if outcome.candidates.is_empty() && outcome.wanted.is_empty() { for_site } else { for_folder };
        if let Some(bytes) = postcard::to_stdvec(&outcome).ok().filter(|bytes| bytes.len() <= MAX_BYTES) {
            let is_confirmed = self.0.get(&key).is_some_and(|it| it.page != job.page && it.outcome == bytes);
            self.0.insert(key, Earlier { page: job.page.clone(), outcome: bytes, is_confirmed });
        }
        outcome
    }
}

fn shared_names(job: &Job, summaries: &[Arc<Summary>]) -> Option<Vec<String>> {
    let mut names = BTreeSet::new();
    for entry in &job.entries {
        job.files.get(*entry).filter(|file| file.line.is_none())?;
        names.extend(summaries.get(*entry)?.shared_names()?);
    }
    (names.len() <= MAX_NAMES).then(|| names.into_iter().map(String::from).collect())
}

fn key(job: &Job, folder: Option<&str>) -> u128 {
    let content = |index: &usize| job.files.get(*index).map(|file| (file.hash, file.reading));
    let entries: Vec<_> = job.entries.iter().map(content).collect();
    let files: Vec<_> = job.addresses.iter().map(|(url, index)| (url, index.as_ref().map(content))).collect();
    let place = (&job.page[..Position::BeforePath], &job.base[..Position::BeforePath], job.page.query(), folder);
    xxh3_128(&postcard::to_stdvec(&(place, entries, files, job.signs)).unwrap_or_default())
}
