//! The scan of one page, as steps that its caller carries out: bring these files, run the analysis, done.

mod analysis;
mod idle;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use url::Url;

use crate::child::Reach;
use crate::knowledge::signs::Signs;
use crate::knowledge::stock;
use crate::page::Code;
use crate::scanner::{Known, MAX_FILE_BYTES};
use crate::source::Source;
use crate::{Candidate, File, Findings, Page, Scanner, evidence};
pub(crate) use idle::IdleScripts;

const MAX_FILES: usize = 400;

/// While nothing shows a sign of a map, lazy code is followed only this far.
const MAX_BLIND_FILES: usize = 80;
const MAX_INLINE_SCRIPTS: usize = 2000;
const MAX_BYTES: usize = 64 << 20;
const MAX_PROBLEMS: usize = 20;

/// Processor time for all of a page's scripts. Past it, a last round reads only their plain addresses.
const PAGE_TIME: Duration = Duration::from_secs(20);

pub enum Step {
    /// Each of these is to be given to [`PageScan::supply`].
    Fetch(Vec<Url>),
    /// [`PageScan::analyse`] is to be called.
    Analyse,
    Done(Findings),
}

enum Entry {
    Inline { source: Arc<Source>, line: u32 },
    External(Url),
}

pub struct PageScan {
    scanner: Arc<Scanner>,
    url: Url,
    base: Url,
    entries: Vec<Entry>,
    wanted: Vec<Url>,
    /// Files that are worth a request only once the page shows a sign of a map.
    put_off: Vec<Url>,
    files: BTreeMap<Url, (Known, Option<Arc<Source>>)>,
    signs: Signs,
    /// The pages whose scripts, if they are the same, want the same files as this one's.
    reach: Reach,
    bytes: usize,
    rounds: u32,
    time_left: Duration,
    /// Whether another analysis could find more.
    has_news: bool,
    /// Whether the last analysis has other places to try for a file that turns out missing.
    has_fallbacks: bool,
    surface: Vec<Candidate>,
    found: Vec<Candidate>,
    problems: Vec<String>,
}

impl PageScan {
    pub(crate) fn new(scanner: Arc<Scanner>, page: &Page) -> Self {
        let mut scan = Self {
            scanner,
            url: page.url.clone(),
            base: page.base.clone(),
            entries: Vec::new(),
            wanted: Vec::new(),
            put_off: Vec::new(),
            files: BTreeMap::new(),
            signs: Signs::default(),
            reach: Reach::Site,
            bytes: 0,
            rounds: 0,
            time_left: PAGE_TIME,
            has_news: true,
            has_fallbacks: false,
            surface: page.surface.clone(),
            found: Vec::new(),
            problems: Vec::new(),
        };
        let mut inline_scripts = 0;
        for code in &page.code {
            match code {
                Code::Inline { source, line } => {
                    inline_scripts += 1;
                    if inline_scripts <= MAX_INLINE_SCRIPTS
                        || source.signs.may_be_map() && scan.entries.len() < 2 * MAX_INLINE_SCRIPTS
                    {
                        scan.signs.add(source.signs);
                        scan.entries.push(Entry::Inline { source: Arc::clone(source), line: *line });
                    }
                }
                Code::External { src } => {
                    if let Some(mut url) = page.base.join(src).ok().filter(|url| url.scheme().starts_with("http")) {
                        url.set_fragment(None);
                        scan.want(url.clone());
                        scan.entries.push(Entry::External(url));
                    }
                }
            }
        }
        scan
    }

    /// What is to be done next. It never blocks.
    pub fn step(&mut self) -> Step {
        if self.signs.may_be_map() {
            for url in std::mem::take(&mut self.put_off) {
                self.files.remove(&url);
                self.want(url);
            }
        }
        let needs_analysis = self.wanted.is_empty() && self.has_news && self.is_worth_analysing();
        if needs_analysis {
            self.recall_sources();
        }
        if !self.wanted.is_empty() {
            Step::Fetch(self.wanted.clone())
        } else if needs_analysis {
            Step::Analyse
        } else {
            Step::Done(self.findings())
        }
    }

    /// Hands over a wanted file, or `None` if it could not be had.
    pub fn supply(&mut self, wanted: &Url, file: Option<File>) {
        if !self.wanted.contains(wanted) {
            return;
        }
        let length = file.as_ref().map_or(0, |file| file.bytes.len());
        if length > MAX_FILE_BYTES {
            self.report(format!("{wanted} is larger than {} MB and was not read", MAX_FILE_BYTES >> 20));
        }
        let (known, source) = self.scanner.learn(wanted, file.filter(|_| length <= MAX_FILE_BYTES));
        self.receive(wanted, known, source);
    }

    pub(crate) fn receive(&mut self, wanted: &Url, known: Known, source: Option<Arc<Source>>) {
        self.wanted.retain(|url| url != wanted);
        self.keep(wanted.clone(), known, source);
        if self.bytes >= MAX_BYTES && !self.wanted.is_empty() {
            self.report_excess();
            self.files.extend(self.wanted.drain(..).map(|url| (url, (Known::Skipped(Signs::default()), None))));
        }
    }

    /// Takes a wanted file that another page has brought meanwhile; false if none has.
    pub fn supply_from_cache(&mut self, wanted: &Url) -> bool {
        let with_source = |known: Known| match &known {
            Known::Read { hash, .. } => self.scanner.sources.get(hash).map(|source| (known.clone(), Some(source))),
            Known::Skipped(_) => Some((known, None)),
        };
        let Some((known, source)) = self.look_up(wanted).and_then(with_source) else { return false };
        self.receive(wanted, known, source);
        true
    }

    fn look_up(&self, url: &Url) -> Option<Known> {
        let scripts = self.entries.iter().filter_map(|entry| match entry {
            Entry::External(script) => Some(script),
            Entry::Inline { .. } => None,
        });
        self.scanner.look_up(url, stock::is_namesake(url, scripts.take_while(|script| *script != url)))
    }

    fn report_excess(&mut self) {
        self.report(format!(
            "the page loads more than {MAX_FILES} files or {} MB; the rest was not read",
            MAX_BYTES >> 20
        ));
    }

    /// Goes on without a file, which other pages may still get.
    pub(crate) fn do_without(&mut self, wanted: &Url) {
        self.receive(wanted, Known::Skipped(Signs::of_viewers(wanted.path())), None);
    }

    /// Roughly the bytes that it keeps alive.
    pub fn weight(&self) -> usize {
        let length = |entry: &Entry| match entry {
            Entry::Inline { source, .. } => source.text.len(),
            Entry::External(url) => 3 * url.as_str().len(),
        };
        self.bytes + self.entries.iter().map(length).sum::<usize>() + self.surface.len() * 1000
    }

    fn want(&mut self, url: Url) {
        if self.files.contains_key(&url) || self.wanted.contains(&url) {
            return;
        }
        let count = self.files.len() + self.wanted.len();
        if count >= MAX_FILES || self.bytes >= MAX_BYTES {
            self.report_excess();
        } else if count < MAX_BLIND_FILES || self.rounds == 0 || self.signs.may_be_map() {
            return match self.look_up(&url) {
                Some(known) => self.keep(url, known, None),
                None => self.wanted.push(url),
            };
        } else {
            self.put_off.push(url.clone());
        }
        // The analysis must not wait for it.
        if self.rounds > 0 {
            self.has_news |= self.has_fallbacks;
            self.files.insert(url, (Known::Skipped(Signs::default()), None));
        }
    }

    fn keep(&mut self, url: Url, known: Known, source: Option<Arc<Source>>) {
        self.bytes += source.as_ref().map_or(0, |source| source.text.len());
        match known {
            Known::Skipped(signs) => {
                self.has_news |= self.has_fallbacks;
                self.signs.add(signs);
            }
            Known::Read { signs, .. } => {
                self.has_news = true;
                self.signs.add(signs);
            }
        }
        self.files.insert(url, (known, source));
    }

    /// Gets the text of files that other pages have brought, and wants those again that the cache has dropped.
    fn recall_sources(&mut self) {
        for (url, (known, source)) in &mut self.files {
            if let (Known::Read { hash, .. }, None) = (known, &source) {
                *source = self.scanner.sources.get(hash);
                match source {
                    Some(source) => self.bytes += source.text.len(),
                    None => self.wanted.push(url.clone()),
                }
            }
        }
    }

    fn report(&mut self, problem: String) {
        let problem = evidence::without_secrets(&problem);
        if self.problems.len() < MAX_PROBLEMS && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn findings(&self) -> Findings {
        self.remember_if_barren();
        let mut seen = HashSet::default();
        let candidates = self.found.iter().chain(&self.surface).filter(|found| seen.insert(found.endpoint.identity()));
        Findings {
            candidates: candidates.cloned().collect(),
            is_map: self.signs.has_library() || !self.found.is_empty(),
            libraries: self.signs.library_names(),
            problems: self.problems.clone(),
        }
    }
}
