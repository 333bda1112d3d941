//! What all the scans of a crawl share: the child processes, and what is known of files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use outcome::{Cause, Failure};
use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use url::Url;

use crate::analysis::Analyst;
use crate::charset;
use crate::child::{Breakdown, Pool};
use crate::file::File;
use crate::job::{Job, JobFile, Need, Outcome};
use crate::knowledge::signs::Signs;
use crate::knowledge::stock;
use crate::memory::Memory;
use crate::page_address::PageAddress;
use crate::shape::{self, Address, Shape};
use crate::source::{ContentHash, Source};
use crate::summary::SharedNames;
use crate::warning::may_pass;

const KNOWN_ADDRESSES: usize = 50_000;
/// A file may change before its page is visited again, and a missing one may be back soon.
const FILE_LIFETIME: Duration = Duration::from_secs(12 * 3600);
const ABSENCE_LIFETIME: Duration = Duration::from_secs(600);
const KNOWN_HOSTILE_FILES: usize = 10_000;
const KNOWN_SETS_OF_FILES: usize = 2000;
const SOURCE_BYTES: u64 = 64 << 20;
const EXPECTED_SOURCES: usize = 1000;
pub const MAX_FILE_BYTES: usize = 24 << 20;

/// What came of asking for an address. The signs of a file that was not had are those of its name.
#[derive(Clone)]
pub(crate) enum Known {
    Read {
        url: Arc<Url>,
        hash: ContentHash,
        signs: Signs,
    },
    /// It needs no reading, as a library does not.
    Skipped(Signs),
    Failed {
        failure: Failure,
        signs: Signs,
    },
    /// A web page came instead: the one that the server gives for any file that it lacks, or a notice of maintenance.
    WebPage(Signs),
}

impl Known {
    pub fn failed(wanted: &Url, failure: Failure) -> Self {
        Self::Failed { failure, signs: Signs::of_viewers(wanted.path()) }
    }

    pub fn signs(&self) -> Signs {
        let (Self::Read { signs, .. } | Self::Skipped(signs) | Self::Failed { signs, .. } | Self::WebPage(signs)) =
            self;
        *signs
    }

    pub fn failure(&self) -> Option<Failure> {
        match self {
            Self::Read { .. } | Self::Skipped(_) => None,
            Self::Failed { failure, .. } => Some(failure.clone()),
            Self::WebPage(_) => Some(Failure::new(Cause::NoScript, "the server sent a web page in its place")),
        }
    }

    /// How long it is believed. A failure that may pass is not remembered at all.
    fn lifetime(&self) -> Option<Duration> {
        match self {
            Self::Read { .. } | Self::Skipped(_) => Some(FILE_LIFETIME),
            Self::Failed { failure, .. } if may_pass(failure) => None,
            Self::Failed { .. } | Self::WebPage(_) => Some(ABSENCE_LIFETIME),
        }
    }
}

#[derive(Clone)]
struct ByLength;

impl Weighter<ContentHash, Arc<Source>> for ByLength {
    fn weight(&self, _: &ContentHash, source: &Arc<Source>) -> u64 {
        (source.text.len() + 2 * size_of::<Source>()) as u64
    }
}

enum Workplace {
    Children(Pool),
    Here(Box<Mutex<Analyst>>),
}

pub struct Scanner {
    workplace: Workplace,
    /// With the time until which each is believed.
    files: Cache<String, (Instant, Known)>,
    sources: Cache<ContentHash, Arc<Source>, ByLength>,
    /// Files that broke a limit of the child process.
    hostile: Cache<ContentHash, ()>,
    outcomes: Mutex<Memory>,
    /// By the key of the job that lists them.
    names: Cache<u128, Option<Arc<SharedNames>>>,
}

impl Scanner {
    /// Started with these arguments, the program must call [`run_worker`](crate::run_worker).
    pub fn new(worker_program: PathBuf, worker_args: Vec<String>) -> Arc<Self> {
        Self::with(Workplace::Children(Pool::new(worker_program, worker_args)))
    }

    /// Analyses scripts in the calling thread, which a hostile one can abort. For fuzzing and benchmarks.
    pub fn unguarded() -> Arc<Self> {
        Self::with(Workplace::Here(Box::default()))
    }

    fn with(workplace: Workplace) -> Arc<Self> {
        // Few shards, since no file may be larger than one of them.
        let options = quick_cache::OptionsBuilder::new()
            .shards(2)
            .estimated_items_capacity(EXPECTED_SOURCES)
            .weight_capacity(SOURCE_BYTES)
            .build();
        let sources = match options {
            Ok(options) => Cache::with_options(options, ByLength, Default::default(), Default::default()),
            Err(_) => Cache::with_weighter(EXPECTED_SOURCES, SOURCE_BYTES, ByLength),
        };
        let files = Cache::new(KNOWN_ADDRESSES);
        Arc::new(Self {
            workplace,
            files,
            sources,
            hostile: Cache::new(KNOWN_HOSTILE_FILES),
            outcomes: Mutex::default(),
            names: Cache::new(KNOWN_SETS_OF_FILES),
        })
    }

    /// How many pages it analyses at once. Further callers wait, and block their threads.
    pub fn places(&self) -> usize {
        match &self.workplace {
            Workplace::Children(pool) => pool.places,
            Workplace::Here(_) => 1,
        }
    }

    /// The outcome of an earlier job that holds for this one too.
    pub(crate) fn recall(&self, job: &Job) -> Option<Outcome> {
        let outcome = self.outcomes.lock().recall(job.key(), &PageAddress::new(&job.page, &job.base))?;
        Some(Outcome { time_taken: Duration::ZERO, ..outcome })
    }

    /// What an earlier job for these names has given.
    pub(crate) fn recall_names(&self, job: &Job) -> Option<Option<Arc<SharedNames>>> {
        self.names.get(&job.key())
    }

    pub(crate) fn list_names(&self, job: &Job, sources: &[Arc<Source>]) -> Result<Option<Arc<SharedNames>>, Breakdown> {
        if let Some(names) = self.recall_names(job) {
            return Ok(names);
        }
        let names = self.work_on(job, sources)?.names.map(|names| Arc::new(SharedNames::from_iter(names)));
        self.names.insert(job.key(), names.clone());
        Ok(names)
    }

    /// `sources` are the texts of the job's files.
    pub(crate) fn run(&self, job: &Job, sources: &[Arc<Source>]) -> Result<Outcome, Breakdown> {
        let outcome = self.work_on(job, sources)?;
        self.outcomes.lock().keep(job.key(), &PageAddress::new(&job.page, &job.base), &outcome);
        Ok(outcome)
    }

    fn work_on(&self, job: &Job, sources: &[Arc<Source>]) -> Result<Outcome, Breakdown> {
        let mut analyst = match &self.workplace {
            Workplace::Children(pool) => return pool.run(job, sources),
            Workplace::Here(analyst) => analyst.lock(),
        };
        let cache = &mut analyst.summaries;
        let summary = |(file, source): (&JobFile, &Arc<Source>)| {
            cache
                .get(file.hash, file.reading)
                .unwrap_or_else(|| cache.summarise(file.hash, file.reading, source.text.clone()))
        };
        let summaries: Vec<_> = job.files.iter().zip(sources).map(summary).collect();
        Ok(analyst.analyse(job, &summaries, &mut |_| {}))
    }

    pub(crate) fn source(&self, hash: ContentHash) -> Option<Arc<Source>> {
        self.sources.get(&hash)
    }

    pub(crate) fn blame(&self, hash: ContentHash) {
        self.hostile.insert(hash, ());
    }

    pub(crate) fn is_hostile(&self, hash: ContentHash) -> bool {
        self.hostile.get(&hash).is_some()
    }

    /// What an earlier request has shown. A web page refutes a guess, but a file that is loaded is asked for again.
    pub(crate) fn look_up(&self, url: &Url, need: Need) -> Option<Known> {
        let (until, known) = self.files.get(url.as_str())?;
        let may_have_passed = need == Need::Loaded && matches!(known, Known::WebPage(_));
        (until > Instant::now() && !may_have_passed).then_some(known)
    }

    /// Takes in a record of an archive: a file, or a failure.
    pub(crate) fn learn(&self, wanted: &Url, file: Option<File>) -> (Known, Option<Arc<Source>>) {
        self.learn_from(
            wanted,
            file.ok_or_else(|| Failure::new(Cause::NotThere, "the archive holds a failed request for it")),
        )
    }

    pub(crate) fn learn_from(&self, wanted: &Url, answer: Result<File, Failure>) -> (Known, Option<Arc<Source>>) {
        let (known, source) = match answer {
            Err(failure) => (Known::failed(wanted, failure), None),
            Ok(file) if file.bytes.len() > MAX_FILE_BYTES => {
                let failure =
                    Failure::new(Cause::TooLarge, format_args!("it is larger than {} MB", MAX_FILE_BYTES >> 20));
                (Known::failed(wanted, failure), None)
            }
            Ok(file) if is_page(&file.bytes) => (Known::WebPage(Signs::of_viewers(wanted.path())), None),
            Ok(file) => self.read(wanted, file),
        };
        if let Some(lifetime) = known.lifetime() {
            self.files.insert(wanted.to_string(), (Instant::now() + lifetime, known.clone()));
        }
        (known, source)
    }

    fn read(&self, wanted: &Url, file: File) -> (Known, Option<Arc<Source>>) {
        let source =
            Arc::new(Source::new(charset::decode(&file.bytes, file.content_type.as_deref(), &file.url).into_owned()));
        if is_library(&source.text, &file.url) {
            return (Known::Skipped(source.signs.libraries_only()), None);
        }
        let mut signs = source.signs;
        signs.add(Signs::of_viewers(wanted.path()));
        self.sources.insert(source.hash, Arc::clone(&source));
        (Known::Read { url: Arc::new(file.url), hash: source.hash, signs }, Some(source))
    }
}

/// Many servers answer with their home page for any file that they lack.
pub(crate) fn is_page(bytes: &[u8]) -> bool {
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let opens = |tag: &str| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
    ["<!doctype html", "<html", "<head>", "<body", "<h1"].into_iter().any(opens)
}

/// A library under another name. With a service's address in quotes, it is a bundle that only starts with one.
fn is_library(text: &str, url: &Url) -> bool {
    let is_own = |(at, address): (usize, &str)| {
        at > 0
            && b"\"'`".contains(&text.as_bytes()[at - 1])
            && Address::read(address, url).is_some_and(|address| {
                !stock::is_built_in(&address.url)
                    && (address.is_on_server() || !matches!(address.shape, Shape::Silent | Shape::File))
            })
    };
    stock::has_banner(text) && !stock::is_bundle_name(url) && !shape::addresses_in(text).any(is_own)
}
