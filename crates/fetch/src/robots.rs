//! robots.txt as RFC 9309 has it, with `Crawl-delay`.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use texting_robots::Robot;
use url::{Position, Url};

use crate::{FetchError, Response};

pub(crate) const AGENT: &str = "deepsonde";
pub(crate) const MAX_BYTES: usize = 512 << 10;
/// A day at most, with the hour for which another worker may have had it.
const LIFETIME: Duration = Duration::from_secs(23 * 3600);
/// Long enough to fail the addresses queued behind a dead host at once, and over before their retry.
const FAILURE_LIFETIME: Duration = Duration::from_secs(1);
const MAX_DELAY_SECONDS: f32 = 300.0;
const CACHE_BYTES: u64 = 64 << 20;

pub(crate) struct Rules {
    robot: Result<Option<Robot>, FetchError>,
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
            Err(error) => Self { robot: Err(error), ..Self::from_text("") },
        }
    }

    pub fn from_text(text: &str) -> Self {
        let robot = (!text.is_empty()).then(|| Robot::new(AGENT, normalise_escapes(text).as_bytes()).ok()).flatten();
        Self {
            robot: Ok(robot),
            since: Instant::now(),
            weight: 1000 + 8 * text.len() as u64,
            fresh_text: Mutex::default(),
        }
    }

    fn robot(&self) -> Option<&Robot> {
        self.robot.as_ref().ok()?.as_ref()
    }

    pub fn permit(&self, url: &Url) -> Result<(), FetchError> {
        let target = normalise_escapes(&url[Position::BeforePath..Position::AfterQuery]);
        match &self.robot {
            Ok(Some(robot)) if !robot.allowed(&target) => Err(FetchError::Disallowed),
            Ok(_) => Ok(()),
            Err(error) => Err(error.clone()),
        }
    }

    pub fn delay(&self) -> Duration {
        let seconds = self.robot().and_then(|robot| robot.delay).unwrap_or(0.0);
        Duration::try_from_secs_f32(seconds.min(MAX_DELAY_SECONDS)).unwrap_or_default()
    }

    pub fn sitemaps(&self) -> &[String] {
        self.robot().map_or(&[], |robot| &robot.sitemaps)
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
        (rules.since.elapsed() < if rules.robot.is_ok() { LIFETIME } else { FAILURE_LIFETIME }).then_some(rules)
    }

    pub fn insert(&self, url: &Url, rules: Arc<Rules>) {
        self.0.insert(url[..Position::BeforePath].into(), rules);
    }
}

/// Decodes the percent-escapes that need none (`%7E`), and writes the others in capitals.
pub fn normalise_escapes(text: &str) -> Cow<'_, str> {
    let Some((start, escapes)) = text.split_once('%') else { return Cow::Borrowed(text) };
    let mut normal = start.to_owned();
    for piece in escapes.split('%') {
        let digits =
            piece.split_at_checked(2).filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match digits.and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest))) {
            Some((byte, rest)) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
                normal += &format!("{}{rest}", char::from(byte));
            }
            Some((byte, rest)) => normal += &format!("%{byte:02X}{rest}"),
            None => normal += &format!("%25{piece}"),
        }
    }
    Cow::Owned(normal)
}
