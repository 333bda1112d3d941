//! The outcomes of earlier analyses, so that scripts which many pages share are not followed again for each.
//!
//! An outcome is kept under its program's files and under what it read of the page's address. An analysis depends on
//! nothing else, so a page that is answered from here gets what it would have got anyway. The parent asks by the files
//! that it would send, and the child again once parsing has shown which of them count.

use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use crate::job::Outcome;
use crate::page_address::{PageAddress, Reads};

const MEMORY_BYTES: u64 = 32 << 20;
const EXPECTED_PROGRAMS: usize = 2000;

/// A crawl stays in a few folders of a site at a time.
const OUTCOMES_FOR_A_PROGRAM: usize = 8;

#[derive(Clone)]
struct Earlier {
    reads: Reads,
    digest: u128,
    outcome: Vec<u8>,
}

struct BySize;

impl Weighter<u128, Vec<Earlier>> for BySize {
    fn weight(&self, _: &u128, all: &Vec<Earlier>) -> u64 {
        all.iter().map(|one| (size_of::<Earlier>() + one.reads.weight() + one.outcome.len()) as u64).sum()
    }
}

pub struct Memory(Cache<u128, Vec<Earlier>, BySize>);

impl Default for Memory {
    fn default() -> Self {
        Self(Cache::with_weighter(EXPECTED_PROGRAMS, MEMORY_BYTES, BySize))
    }
}

impl Memory {
    pub fn recall(&self, program: u128, page: &PageAddress) -> Option<Outcome> {
        let earlier = self.0.get(&program)?.iter().find(|earlier| page.digest(&earlier.reads) == earlier.digest)?;
        postcard::from_bytes(&earlier.outcome).ok()
    }

    pub fn keep(&mut self, program: u128, page: &PageAddress, outcome: &Outcome) {
        let Some(reads) = outcome.reads.clone() else { return };
        let Ok(outcome) = postcard::to_stdvec(outcome) else { return };
        let mut all = self.0.remove(&program).map(|(_, all)| all).unwrap_or_default();
        all.truncate(OUTCOMES_FOR_A_PROGRAM - 1);
        all.insert(0, Earlier { digest: page.digest(&reads), reads, outcome });
        self.0.insert(program, all);
    }
}

#[cfg(test)]
mod tests {
    use url::Url;

    use super::*;

    #[test]
    fn an_outcome_serves_the_pages_that_agree_on_what_was_read() {
        let [first, beside, elsewhere] =
            ["/x/1", "/x/2", "/y/1"].map(|path| Url::parse(&format!("http://a.test{path}")).unwrap());
        let page = PageAddress::new(&first, &first);
        page.folder();
        let mut memory = Memory::default();
        memory.keep(1, &page, &Outcome { reads: Some(page.reads()), ..Outcome::default() });
        assert!(memory.recall(1, &PageAddress::new(&beside, &beside)).is_some());
        assert!(memory.recall(1, &PageAddress::new(&elsewhere, &elsewhere)).is_none());
        assert!(memory.recall(2, &page).is_none());
    }
}
