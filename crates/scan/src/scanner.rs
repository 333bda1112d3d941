//! What all the scans of a crawl share: the child processes, and what is known of files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use url::Url;

use crate::child::{Failure, Job, JobFile, Outcome, Pool};
use crate::knowledge::signs::Signs;
use crate::knowledge::stock;
use crate::page_scan::IdleScripts;
use crate::shape::{self, Address, Shape};
use crate::source::{ContentHash, Source};
use crate::summary::Summaries;
use crate::{File, Page, PageScan, charset, link};

const KNOWN_ADDRESSES: usize = 50_000;
/// A file may change before its page is visited again, and a missing one may be back soon.
const FILE_LIFETIME: Duration = Duration::from_secs(12 * 3600);
pub const ABSENCE_LIFETIME: Duration = Duration::from_secs(600);
const KNOWN_HOSTILE_FILES: usize = 10_000;
const SOURCE_BYTES: u64 = 64 << 20;
pub const MAX_FILE_BYTES: usize = 24 << 20;

/// What came of asking for an address.
#[derive(Clone)]
pub(crate) enum Known {
    /// Missing, or a library that needs no reading.
    Skipped(Signs),
    Read {
        url: Arc<Url>,
        hash: ContentHash,
        signs: Signs,
    },
}

/// What the knowledge of a file rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Basis {
    Name,
    Request,
}

#[derive(Clone)]
pub(crate) struct ByLength;

impl Weighter<ContentHash, Arc<Source>> for ByLength {
    fn weight(&self, _: &ContentHash, source: &Arc<Source>) -> u64 {
        source.text.len() as u64 + 128
    }
}

enum Analyst {
    Children(Pool),
    Here(Mutex<Summaries>),
}

pub struct Scanner {
    analyst: Analyst,
    /// With the time until which each is believed.
    files: Cache<String, (Instant, Known, Basis)>,
    pub(crate) sources: Cache<ContentHash, Arc<Source>, ByLength>,
    /// Files that broke a limit of the child process.
    pub(crate) hostile: Cache<ContentHash, ()>,
    pub(crate) idle: IdleScripts,
}

impl Scanner {
    /// Started with these arguments, the program must call [`run_worker`](crate::run_worker).
    pub fn new(worker_program: PathBuf, worker_args: Vec<String>) -> Arc<Self> {
        Self::with(Analyst::Children(Pool::new(worker_program, worker_args)))
    }

    /// Analyses scripts in the calling thread, which a hostile one can abort. For fuzzing and benchmarks.
    pub fn unguarded() -> Arc<Self> {
        Self::with(Analyst::Here(Mutex::default()))
    }

    fn with(analyst: Analyst) -> Arc<Self> {
        // Few shards, since no file may be larger than one of them.
        let options = quick_cache::OptionsBuilder::new()
            .shards(2)
            .estimated_items_capacity(1000)
            .weight_capacity(SOURCE_BYTES)
            .build();
        let sources = match options {
            Ok(options) => Cache::with_options(options, ByLength, Default::default(), Default::default()),
            Err(_) => Cache::with_weighter(1000, SOURCE_BYTES, ByLength),
        };
        Arc::new(Self {
            analyst,
            files: Cache::new(KNOWN_ADDRESSES),
            sources,
            hostile: Cache::new(KNOWN_HOSTILE_FILES),
            idle: IdleScripts::default(),
        })
    }

    pub fn start(self: &Arc<Self>, page: &Page) -> PageScan {
        PageScan::new(Arc::clone(self), page)
    }

    /// `sources` are the texts of the job's files.
    pub(crate) fn run(&self, job: &Job, sources: &[Arc<Source>]) -> Result<Outcome, Failure> {
        let mut cache = match &self.analyst {
            Analyst::Children(pool) => return pool.run(job, sources),
            Analyst::Here(cache) => cache.lock(),
        };
        let summary = |(file, source): (&JobFile, &Arc<Source>)| {
            cache
                .get(file.hash, file.reading)
                .unwrap_or_else(|| cache.summarise(file.hash, file.reading, source.text.clone()))
        };
        let summaries: Vec<_> = job.files.iter().zip(sources).map(summary).collect();
        Ok(link::link(job, &summaries, &mut |_| {}))
    }

    /// What is known of an address without a request. The name of a library's namesake counts for nothing.
    pub(crate) fn look_up(&self, url: &Url, is_namesake: bool) -> Option<Known> {
        match self.files.get(url.as_str()).filter(|(until, ..)| *until > Instant::now()) {
            Some((_, known, basis)) if !is_namesake || basis == Basis::Request => Some(known),
            _ if is_namesake => None,
            _ => {
                let known = Known::Skipped(stock::by_address(url)?);
                self.files.insert(url.to_string(), (Instant::now() + FILE_LIFETIME, known.clone(), Basis::Name));
                Some(known)
            }
        }
    }

    pub(crate) fn learn(&self, wanted: &Url, file: Option<File>) -> (Known, Option<Arc<Source>>) {
        let named = Signs::of_viewers(wanted.path());
        let until = Instant::now() + if file.is_some() { FILE_LIFETIME } else { ABSENCE_LIFETIME };
        let read = file.filter(|file| !is_page(&file.bytes)).map(|file| {
            let source = Source::new(charset::decode(&file.bytes, file.content_type.as_deref()).into_owned());
            (file.url, source)
        });
        let (known, source) = match read {
            None => (Known::Skipped(named), None),
            Some((url, source)) if is_library(&source.text, &url) => {
                (Known::Skipped(source.signs.libraries_only()), None)
            }
            Some((url, source)) => {
                let (hash, mut signs, source) = (source.hash, source.signs, Arc::new(source));
                signs.add(named);
                self.sources.insert(hash, Arc::clone(&source));
                (Known::Read { url: Arc::new(url), hash, signs }, Some(source))
            }
        };
        self.files.insert(wanted.to_string(), (until, known.clone(), Basis::Request));
        (known, source)
    }
}

/// Many servers answer with their home page for any file that they lack.
pub(crate) fn is_page(bytes: &[u8]) -> bool {
    let start = bytes.trim_ascii_start();
    let opens = |tag: &[u8]| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    opens(b"<!doctype html") || opens(b"<html")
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
