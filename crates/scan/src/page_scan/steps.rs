//! The state of a page's scan, and what is to be done next.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use outcome::{Cause, Failure};
use url::Url;

use super::holdings::{Entry, Holdings};
use super::round::Round;
use crate::child::Breakdown;
use crate::file::File;
use crate::findings::{Candidate, Findings};
use crate::job::{Need, Outcome};
use crate::knowledge::signs::Signs;
use crate::knowledge::stock;
use crate::page::{Code, Page};
use crate::scanner::{Known, Scanner};
use crate::source::Source;
use crate::warning::{
    self, Limit, MAX_BLIND_FILES, MAX_INLINE_SCRIPTS, MAX_PAGE_BYTES, MAX_ROUNDS, PAGE_TIME, Warning,
};

/// What a script that takes its child process with it is charged.
const FAILURE_TIME: Duration = Duration::from_secs(2);

/// Roughly what a candidate occupies, with its evidence.
const CANDIDATE_BYTES: usize = 1000;

pub enum Step {
    /// Each of these is to be given to [`PageScan::supply`].
    Fetch(Vec<Url>),
    /// [`PageScan::analyse`] is to be called.
    Analyse,
    Done(Findings),
}

struct Progress {
    rounds: u32,
    time_left: Duration,
    /// Whether another analysis could find more.
    has_news: bool,
    /// Whether the last analysis has other places to try for a file that turns out missing.
    has_fallbacks: bool,
}

pub struct PageScan {
    scanner: Arc<Scanner>,
    url: Url,
    base: Url,
    holdings: Holdings,
    progress: Progress,
    /// Files that are worth a request only once the page shows a sign of a map.
    put_off: Vec<(Url, Need)>,
    /// Files that the code loads, and for which the last analysis had no other place.
    expected: Vec<Url>,
    in_markup: Vec<Candidate>,
    in_code: Vec<Candidate>,
    warnings: Vec<Warning>,
}

impl Scanner {
    pub fn start(self: &Arc<Self>, page: &Page) -> PageScan {
        let mut scan = PageScan {
            scanner: Arc::clone(self),
            url: page.url.clone(),
            base: page.base.clone(),
            holdings: Holdings::default(),
            progress: Progress { rounds: 0, time_left: PAGE_TIME, has_news: true, has_fallbacks: false },
            put_off: Vec::new(),
            expected: Vec::new(),
            in_markup: page.surface.clone(),
            in_code: Vec::new(),
            warnings: Vec::from_iter(page.limit.map(Warning::Limit)),
        };
        page.code.iter().for_each(|code| scan.enter(code));
        scan
    }
}

impl PageScan {
    fn enter(&mut self, code: &Code) {
        match code {
            Code::Inline { source, line } => {
                let limit = if source.signs.may_be_map() { 2 * MAX_INLINE_SCRIPTS } else { MAX_INLINE_SCRIPTS };
                if self.holdings.entries.len() >= limit {
                    return self.warn(Warning::Limit(Limit::InlineScripts));
                }
                self.holdings.signs.add(source.signs);
                self.holdings.entries.push(Entry::Inline { source: Arc::clone(source), line: *line });
            }
            Code::External { src } => {
                if let Some(mut url) = self.base.join(src).ok().filter(|url| url.scheme().starts_with("http")) {
                    url.set_fragment(None);
                    self.want(url.clone(), Need::Loaded);
                    self.holdings.entries.push(Entry::External(url));
                }
            }
        }
    }

    /// What is to be done next. It never blocks.
    pub fn step(&mut self) -> Step {
        let signs = self.holdings.signs;
        if signs.may_be_map() {
            for (url, need) in std::mem::take(&mut self.put_off) {
                self.holdings.held.remove(&url);
                self.want(url, need);
            }
        }
        let is_promising = self.progress.rounds > 0 || signs.may_be_map() || signs.loader;
        let needs_analysis = self.holdings.wanted.is_empty() && self.progress.has_news && is_promising;
        if needs_analysis {
            self.holdings.recall_sources(&self.scanner);
        }
        if !self.holdings.wanted.is_empty() {
            Step::Fetch(self.holdings.wanted.iter().map(|(url, _)| url.clone()).collect())
        } else if needs_analysis {
            Step::Analyse
        } else {
            Step::Done(self.findings())
        }
    }

    /// Hands over a wanted file, or says why it could not be had.
    pub fn supply(&mut self, wanted: &Url, answer: Result<File, Failure>) {
        if self.holdings.need_of(wanted).is_some() {
            let (known, source) = self.scanner.learn_from(wanted, answer);
            self.receive(wanted, known, source);
        }
    }

    /// Takes a wanted file that another page has brought meanwhile; false if none has.
    pub fn supply_from_cache(&mut self, wanted: &Url) -> bool {
        let Some(known) = self.holdings.need_of(wanted).and_then(|need| self.look_up(wanted, need)) else {
            return false;
        };
        let source = match known {
            Known::Read { hash, .. } => match self.scanner.source(hash) {
                None => return false,
                source => source,
            },
            _ => None,
        };
        self.receive(wanted, known, source);
        true
    }

    pub(crate) fn receive(&mut self, wanted: &Url, known: Known, source: Option<Arc<Source>>) {
        self.keep(wanted.clone(), known, source);
        if self.holdings.bytes >= MAX_PAGE_BYTES {
            for (url, _) in std::mem::take(&mut self.holdings.wanted) {
                self.warn(Warning::Limit(Limit::Files));
                self.holdings.keep(url, Known::Skipped(Signs::default()), None);
            }
        }
    }

    /// Goes on without a file of an archive, which other pages may still get.
    pub(crate) fn do_without(&mut self, wanted: &Url) {
        self.receive(
            wanted,
            Known::failed(wanted, Failure::new(Cause::NotThere, "the archive does not hold it")),
            None,
        );
    }

    /// Roughly the bytes that it keeps alive.
    pub fn weight(&self) -> usize {
        let length = |entry: &Entry| match entry {
            Entry::Inline { source, .. } => source.text.len(),
            // As an entry, as a wanted file, and with its caller.
            Entry::External(url) => 3 * url.as_str().len(),
        };
        let entries: usize = self.holdings.entries.iter().map(length).sum();
        self.holdings.bytes + entries + self.in_markup.len() * CANDIDATE_BYTES
    }

    /// Has a child process analyse the files so far, and waits for it.
    pub fn analyse(&mut self) {
        self.progress.has_news = false;
        self.progress.rounds += 1;
        while !self.progress.time_left.is_zero() {
            let round = self.round();
            let cost = match self.scanner.run(&round.job, &round.sources) {
                Ok(outcome) => return self.take(&round, outcome),
                Err(Breakdown::File(file)) => {
                    round.job.files.get(file).inspect(|file| self.scanner.blame(file.hash));
                    FAILURE_TIME
                }
                Err(Breakdown::Time) => PAGE_TIME,
                Err(Breakdown::Worker(error)) => return self.warn(Warning::NotAnalysed { reason: error.to_string() }),
            };
            self.progress.time_left = self.progress.time_left.saturating_sub(cost);
        }
        let round = self.round();
        let outcome = self.scanner.run(&round.job, &round.sources).unwrap_or_default();
        self.in_code.extend(round.candidates(outcome.found));
        self.warn(Warning::Limit(Limit::Time));
    }

    fn round(&self) -> Round {
        Round::new(&self.scanner, &self.url, &self.base, &self.holdings, self.progress.time_left)
    }

    fn take(&mut self, round: &Round, outcome: Outcome) {
        let Outcome { found, wishes, is_partial, limits, unparsed, time_taken } = outcome;
        self.progress.time_left = self.progress.time_left.saturating_sub(time_taken);
        self.progress.has_fallbacks = wishes.has_fallbacks;
        if !is_partial {
            self.in_code = round.candidates(found);
        }
        let unparsed = unparsed.into_iter().filter_map(|file| round.warning_for(file));
        unparsed.chain(limits.into_iter().map(Warning::Limit)).for_each(|warning| self.warn(warning));
        self.expected = wishes.missing;
        if self.progress.rounds >= MAX_ROUNDS && !wishes.wanted.is_empty() {
            return self.warn(Warning::Limit(Limit::Rounds));
        }
        for (url, need) in wishes.wanted {
            self.want(url, need);
        }
    }

    fn look_up(&self, url: &Url, need: Need) -> Option<Known> {
        let earlier = self.holdings.scripts().take_while(|script| *script != url);
        let by_name = || stock::by_address(url).filter(|_| !stock::is_namesake(url, earlier)).map(Known::Skipped);
        self.scanner.look_up(url, need).or_else(by_name)
    }

    fn want(&mut self, url: Url, need: Need) {
        if self.holdings.has_asked(&url) {
            return;
        }
        let is_named_by_code = self.progress.rounds > 0;
        let is_blind = is_named_by_code && !self.holdings.signs.may_be_map();
        if self.holdings.is_full() {
            self.warn(Warning::Limit(Limit::Files));
        } else if is_blind && self.holdings.count() >= MAX_BLIND_FILES {
            self.put_off.push((url.clone(), need));
        } else {
            return match self.look_up(&url, need) {
                Some(known) => self.keep(url, known, None),
                None => self.holdings.wanted.push((url, need)),
            };
        }
        // The analysis must not wait for it.
        if is_named_by_code {
            self.keep(url, Known::Skipped(Signs::default()), None);
        }
    }

    fn keep(&mut self, url: Url, known: Known, source: Option<Arc<Source>>) {
        self.progress.has_news |= self.progress.has_fallbacks || matches!(known, Known::Read { .. });
        self.holdings.keep(url, known, source);
    }

    fn warn(&mut self, warning: Warning) {
        warning::add(&mut self.warnings, warning);
    }

    /// Most guessed files do not exist, which is no news.
    fn failures(&self) -> impl Iterator<Item = Warning> {
        self.holdings.held.iter().filter_map(|(url, held)| {
            let failure = held.known.failure()?;
            let is_loaded = self.expected.contains(url) || self.holdings.scripts().any(|script| script == url);
            let may_exist = matches!(held.known, Known::Failed { .. }) && warning::may_pass(&failure);
            (is_loaded || may_exist).then(|| Warning::Unavailable { file: url.clone(), failure })
        })
    }

    fn findings(&self) -> Findings {
        let mut seen = HashSet::default();
        let all = self.in_code.iter().chain(&self.in_markup);
        let mut warnings = self.warnings.clone();
        let blindness = (!self.put_off.is_empty()).then_some(Warning::Limit(Limit::BlindFiles));
        self.failures().chain(blindness).for_each(|warning| warning::add(&mut warnings, warning));
        Findings {
            candidates: all.filter(|found| seen.insert(found.endpoint.identity())).cloned().collect(),
            is_map: self.holdings.signs.has_library() || !self.in_code.is_empty(),
            libraries: self.holdings.signs.library_names(),
            warnings,
            files_read: self.holdings.read(),
        }
    }
}
