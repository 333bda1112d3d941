//! The scans of an archive's pages.
//!
//! A page's scripts may stand before it in the archive, or after it. Those before are in the scanner's cache;
//! for those after, the page waits, until too many others do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use url::Url;

use crate::file::File;
use crate::findings::Findings;
use crate::page::read_page;
use crate::page_scan::{PageScan, Step};
use crate::scanner::Scanner;

/// An archiver fetches a page's scripts soon after it, so few pages wait for long and in earnest.
const MAX_WAITING_PAGES: usize = 10_000;
const MAX_WAITING_BYTES: usize = 256 << 20;

pub struct Pages {
    scanner: Arc<Scanner>,
    /// By the number of their record.
    waiting: BTreeMap<u64, Waiting>,
    waiting_bytes: usize,
    awaited: HashMap<Url, BTreeSet<u64>>,
    pub done: Vec<(String, Findings)>,
}

struct Waiting {
    url: Url,
    scan: PageScan,
    wanted: Vec<Url>,
    bytes: usize,
}

/// What a page does about a file that has not come.
#[derive(Clone, Copy, PartialEq)]
enum Patience {
    Waits,
    DoesWithout,
}

impl Pages {
    pub fn new(scanner: Arc<Scanner>) -> Self {
        Self { scanner, waiting: BTreeMap::new(), waiting_bytes: 0, awaited: HashMap::default(), done: Vec::new() }
    }

    /// `number` is that of the record.
    pub fn start(&mut self, number: u64, file: &File) {
        let page = read_page(&file.url, &file.bytes, file.content_type.as_deref());
        self.advance(number, file.url.clone(), self.scanner.start(&page), Patience::Waits);
    }

    pub fn are_too_many(&self) -> bool {
        self.waiting.len() > MAX_WAITING_PAGES || self.waiting_bytes > MAX_WAITING_BYTES
    }

    /// Has the page that has waited longest do without its files; false if none waits.
    pub fn finish_oldest(&mut self) -> bool {
        let Some(&oldest) = self.waiting.keys().next() else { return false };
        if let Some(page) = self.wake(oldest) {
            self.advance(oldest, page.url, page.scan, Patience::DoesWithout);
        }
        true
    }

    pub fn arrive(&mut self, url: &Url, file: Option<File>) {
        let (known, source) = self.scanner.learn(url, file);
        for number in self.awaited.remove(url).unwrap_or_default() {
            if let Some(mut page) = self.wake(number) {
                page.scan.receive(url, known.clone(), source.clone());
                self.advance(number, page.url, page.scan, Patience::Waits);
            }
        }
    }

    fn wake(&mut self, number: u64) -> Option<Waiting> {
        let page = self.waiting.remove(&number)?;
        self.waiting_bytes -= page.bytes;
        for url in &page.wanted {
            if self.awaited.get_mut(url).is_some_and(|pages| pages.remove(&number) && pages.is_empty()) {
                self.awaited.remove(url);
            }
        }
        Some(page)
    }

    fn advance(&mut self, number: u64, url: Url, mut scan: PageScan, patience: Patience) {
        loop {
            match scan.step() {
                Step::Analyse => scan.analyse(),
                Step::Done(findings) => return self.done.push((secrets::Shown::of(&url).into(), findings)),
                Step::Fetch(wanted) if patience == Patience::Waits => {
                    for file in &wanted {
                        self.awaited.entry(file.clone()).or_default().insert(number);
                    }
                    let bytes = scan.weight();
                    self.waiting_bytes += bytes;
                    self.waiting.insert(number, Waiting { url, scan, wanted, bytes });
                    return;
                }
                Step::Fetch(wanted) => wanted.iter().for_each(|file| scan.do_without(file)),
            }
        }
    }
}
