//! What each site's robots.txt allows, and for how long that is remembered.

mod file;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use url::{Position, Url};

use self::file::RobotsFile;
pub use self::file::normalise_escapes;
use crate::error::FetchError;
use crate::memo::BRIEFLY;
use crate::message::Response;

pub(crate) const AGENT: &str = "deepsonde";
/// A day at most, with the hour for which another worker may have had it.
const LIFETIME: Duration = Duration::from_secs(23 * 3600);
/// Spares a site whose file cannot be read a request for it before each picture.
const UNREADABLE_FOR: Duration = Duration::from_secs(3600);
/// A longer delay would leave a site unread for good.
const MAX_DELAY_SECONDS: f32 = 300.0;
const CACHE_BYTES: u64 = 64 << 20;
/// Of a rule, in a message.
const QUOTED_CHARACTERS: usize = 200;

pub(crate) struct Rules {
    file: Result<RobotsFile, FetchError>,
    since: Instant,
    /// Whether pages are read under these rules, so that a delay for all crawlers applies.
    is_crawled: AtomicBool,
    weight: u64,
    /// Until it is taken to be shared.
    pub fresh_text: Mutex<Option<String>>,
}

impl Rules {
    pub fn from_answer(answer: Result<Response, FetchError>) -> Self {
        let text = match answer {
            Ok(response) if response.status == 429 || response.status >= 500 || is_notice(&response) => {
                Err(FetchError::RobotsUnavailable(response.status))
            }
            Ok(response) if response.is_success() => Ok(String::from_utf8_lossy(&response.body).into_owned()),
            Ok(_) | Err(FetchError::Redirects) => Ok(String::new()),
            Err(error) => Err(error),
        };
        match text {
            Ok(text) => {
                let rules = Self::from_text(&text);
                Self { fresh_text: Mutex::new(Some(text)), ..rules }
            }
            Err(error) => Self { file: Err(error), ..Self::from_text("") },
        }
    }

    pub fn from_text(text: &str) -> Self {
        Self {
            file: Ok(RobotsFile::read(text, AGENT)),
            since: Instant::now(),
            is_crawled: AtomicBool::new(false),
            weight: 1000 + 8 * text.len() as u64,
            fresh_text: Mutex::default(),
        }
    }

    pub fn is_readable(&self) -> bool {
        self.file.is_ok()
    }

    pub fn names_us(&self) -> bool {
        self.file.as_ref().is_ok_and(|file| file.names_agent)
    }

    /// Gives whether this is news.
    pub fn begin_crawl(&self) -> bool {
        !self.is_crawled.swap(true, Ordering::Relaxed)
    }

    pub fn permit(&self, url: &Url) -> Result<(), FetchError> {
        let file = self.file.as_ref().map_err(Clone::clone)?;
        let Some(rule) = file.barring(&url[Position::BeforePath..Position::AfterQuery]) else { return Ok(()) };
        Err(FetchError::Disallowed {
            robots: format!("{}/robots.txt", url.origin().ascii_serialization()),
            line_number: rule.line_number,
            pattern: rule.pattern.chars().take(QUOTED_CHARACTERS).collect(),
        })
    }

    pub fn delay(&self) -> Duration {
        let applies = self.names_us() || self.is_crawled.load(Ordering::Relaxed);
        let seconds = self.file.as_ref().ok().filter(|_| applies).and_then(|file| file.delay_seconds).unwrap_or(0.0);
        Duration::try_from_secs_f32(seconds.min(MAX_DELAY_SECONDS)).unwrap_or_default()
    }

    pub fn sitemaps(&self) -> &[String] {
        self.file.as_ref().map_or(&[], |file| &file.sitemaps)
    }
}

/// A server under maintenance shows its notice at every address, which must not lift its rules.
fn is_notice(response: &Response) -> bool {
    let is_page = response.is_success() && response.body.trim_ascii_start().starts_with(b"<");
    is_page && outcome::notice::of_maintenance("", &String::from_utf8_lossy(&response.body)).is_some()
}

#[derive(Clone)]
struct BySize;

impl Weighter<String, Arc<Rules>> for BySize {
    fn weight(&self, _: &String, rules: &Arc<Rules>) -> u64 {
        rules.weight
    }
}

/// Rules by scheme, host and port.
pub(crate) struct RulesCache(Cache<String, Arc<Rules>, BySize>);

impl RulesCache {
    pub fn new() -> Self {
        Self(Cache::with_weighter(20_000, CACHE_BYTES, BySize))
    }

    pub fn get(&self, url: &Url) -> Option<Arc<Rules>> {
        let rules = self.0.get(&url[..Position::BeforePath])?;
        (rules.since.elapsed() < if rules.file.is_ok() { LIFETIME } else { BRIEFLY }).then_some(rules)
    }

    /// Also a failure of some minutes ago, for requests that go ahead without the file.
    pub fn get_lately(&self, url: &Url) -> Option<Arc<Rules>> {
        let lately = || self.0.get(&url[..Position::BeforePath]).filter(|rules| rules.since.elapsed() < UNREADABLE_FOR);
        self.get(url).or_else(lately)
    }

    pub fn insert(&self, url: &Url, rules: Arc<Rules>) {
        self.0.insert(url[..Position::BeforePath].into(), rules);
    }
}
