//! What each site's robots.txt allows, and for how long that is remembered.

mod file;

use std::sync::Arc;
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
/// A longer delay would leave a site unread for good.
const MAX_DELAY_SECONDS: f32 = 300.0;
const CACHE_BYTES: u64 = 64 << 20;
/// Of a rule, in a message.
const QUOTED_CHARACTERS: usize = 200;

pub(crate) struct Rules {
    file: Result<RobotsFile, FetchError>,
    since: Instant,
    weight: u64,
    /// Until it is taken to be shared.
    pub fresh_text: Mutex<Option<String>>,
}

impl Rules {
    pub fn from_answer(answer: Result<Response, FetchError>) -> Self {
        let text = match answer {
            Ok(response) if response.status == 429 || response.status >= 500 => {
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
            weight: 1000 + 8 * text.len() as u64,
            fresh_text: Mutex::default(),
        }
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
        let seconds = self.file.as_ref().ok().and_then(|file| file.delay_seconds).unwrap_or(0.0);
        Duration::try_from_secs_f32(seconds.min(MAX_DELAY_SECONDS)).unwrap_or_default()
    }

    pub fn sitemaps(&self) -> &[String] {
        self.file.as_ref().map_or(&[], |file| &file.sitemaps)
    }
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

    pub fn insert(&self, url: &Url, rules: Arc<Rules>) {
        self.0.insert(url[..Position::BeforePath].into(), rules);
    }
}
