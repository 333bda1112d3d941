//! The pages of a web archive, scanned in one pass.
//!
//! A page's scripts may stand before it in the archive, or after it. Those before are in the scanner's cache;
//! for those after, the page waits, until too many others do.

mod records;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead};
use std::sync::Arc;

use foldhash::HashMap;
use quick_cache::unsync::Cache;
use url::Url;

use crate::{File, Findings, PageScan, Scanner, Step, evidence, read_page};
pub use records::is_archive;
use records::{Answer, Records};

const MAX_WAITING_PAGES: usize = 10_000;
const MAX_WAITING_BYTES: usize = 256 << 20;
const KNOWN_REDIRECTS: usize = 10_000;

/// An iterator over an archive's pages and what each holds. A damaged archive ends with an error, after all
/// the pages before the damage.
pub struct ArchiveScan<'a> {
    scanner: Arc<Scanner>,
    records: Records<'a>,
    is_read: bool,
    damage: Option<io::Error>,
    /// By the number of their record.
    waiting: BTreeMap<u64, Waiting>,
    waiting_bytes: usize,
    awaited: HashMap<Url, BTreeSet<u64>>,
    /// From the target of a redirect to the address that was asked for.
    redirects: Cache<Url, Url>,
    done: Vec<(String, Findings)>,
}

struct Waiting {
    url: Url,
    scan: PageScan,
    wanted: Vec<Url>,
    bytes: usize,
}

impl<'a> ArchiveScan<'a> {
    /// The input is a WARC file, plain or gzipped.
    pub fn new(scanner: &Arc<Scanner>, input: impl BufRead + 'a) -> io::Result<Self> {
        Ok(Self {
            scanner: Arc::clone(scanner),
            records: Records::new(input)?,
            is_read: false,
            damage: None,
            waiting: BTreeMap::new(),
            waiting_bytes: 0,
            awaited: HashMap::default(),
            redirects: Cache::new(KNOWN_REDIRECTS),
            done: Vec::new(),
        })
    }

    fn read_answer(&mut self) {
        match self.records.next_answer() {
            Ok(Some(Answer::File(file))) if is_page(&file) => {
                let page = read_page(&file.url, &file.bytes, file.content_type.as_deref());
                self.advance(self.records.count, file.url, self.scanner.start(&page), true);
            }
            Ok(Some(Answer::File(file))) => {
                let url = file.url.clone();
                if let Some((_, asked)) = self.redirects.remove(&url) {
                    self.arrive(&asked, Some(file.clone()));
                }
                self.arrive(&url, Some(file));
            }
            Ok(Some(Answer::Missing(url))) => self.arrive(&url, None),
            Ok(Some(Answer::Redirect { from, to })) => {
                let asked = self.redirects.remove(&from).map_or(from, |(_, asked)| asked);
                self.redirects.insert(to, asked);
            }
            Ok(None) => self.is_read = true,
            Err(error) => {
                let message = match self.records.count {
                    0 => format!("it is no WARC file: {error}"),
                    count => format!("it is damaged after {count} records: {error}"),
                };
                (self.is_read, self.damage) = (true, Some(io::Error::new(error.kind(), message)));
            }
        }
    }

    fn arrive(&mut self, url: &Url, file: Option<File>) {
        let (known, source) = self.scanner.learn(url, file);
        for number in self.awaited.remove(url).unwrap_or_default() {
            if let Some(mut page) = self.wake(number) {
                page.scan.receive(url, known.clone(), source.clone());
                self.advance(number, page.url, page.scan, true);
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

    fn advance(&mut self, number: u64, url: Url, mut scan: PageScan, may_wait: bool) {
        loop {
            match scan.step() {
                Step::Analyse => scan.analyse(),
                Step::Done(findings) => return self.done.push((evidence::without_secrets(url.as_str()), findings)),
                Step::Fetch(wanted) if may_wait => {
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

impl Iterator for ArchiveScan<'_> {
    type Item = io::Result<(String, Findings)>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.done.is_empty() {
            if self.is_read || self.waiting.len() > MAX_WAITING_PAGES || self.waiting_bytes > MAX_WAITING_BYTES {
                let Some(&oldest) = self.waiting.keys().next() else { return self.damage.take().map(Err) };
                let page = self.wake(oldest)?;
                self.advance(oldest, page.url, page.scan, false);
            } else {
                self.read_answer();
            }
        }
        self.done.pop().map(Ok)
    }
}

fn is_page(file: &File) -> bool {
    let is_html = file.content_type.as_ref().map(|media| media.contains("html"));
    is_html.unwrap_or_else(|| crate::scanner::is_page(&file.bytes)) && !file.is_code()
}
