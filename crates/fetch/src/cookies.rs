//! The cookies of the sites that are being visited. Nothing of them is stored.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cookie_store::{Cookie, CookieStore};
use http::header::{HeaderMap, HeaderValue, SET_COOKIE};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use url::Url;

use crate::memo::cache_for_hosts;

/// Four times the hosts that are crawled at once.
const JARS: usize = 4096;
/// A site that was not asked for this long is visited anew. It is the longest `Crawl-delay` twice over.
const VISIT: Duration = Duration::from_secs(600);
/// As in browsers.
const MAX_COOKIE_BYTES: usize = 4096;
/// Servers commonly refuse a longer header.
const MAX_JAR_BYTES: usize = 8192;
const MAX_JAR_COOKIES: usize = 50;

struct Jar {
    cookies: CookieStore,
    used_at: Instant,
}

/// One jar for each registered domain, so that no site can set a cookie for a public suffix, or crowd out another's.
pub(crate) struct Jars(Cache<String, Arc<Mutex<Jar>>>);

impl Jars {
    pub fn new() -> Self {
        Self(cache_for_hosts(JARS))
    }

    /// The `Cookie` header for a request.
    pub fn header_for(&self, url: &Url) -> Option<HeaderValue> {
        let jar = self.0.get(site_of(url))?;
        let mut jar = jar.lock();
        if std::mem::replace(&mut jar.used_at, Instant::now()).elapsed() > VISIT {
            jar.cookies.clear();
        }
        let pairs: Vec<_> =
            jar.cookies.get_request_values(url).map(|(name, value)| format!("{name}={value}")).collect();
        HeaderValue::try_from(pairs.join("; ")).ok().filter(|header| !header.is_empty())
    }

    pub fn keep(&self, url: &Url, answer: &HeaderMap) {
        let lines = answer.get_all(SET_COOKIE).into_iter().filter(|line| line.len() <= MAX_COOKIE_BYTES);
        for line in lines.filter_map(|line| std::str::from_utf8(line.as_bytes()).ok()) {
            let Ok(cookie) = Cookie::parse(line, url) else { continue };
            let empty = || Arc::new(Mutex::new(Jar { cookies: CookieStore::default(), used_at: Instant::now() }));
            let Ok(jar) = self.0.get_or_insert_with(site_of(url), || Ok::<_, std::convert::Infallible>(empty()));
            jar.lock().put(cookie.into_owned(), url);
        }
    }
}

impl Jar {
    /// A jar that overflows starts again with the newest cookie, which the next request is likeliest to need.
    fn put(&mut self, cookie: Cookie<'static>, url: &Url) {
        // A cookie for another domain is refused, and that is all there is to do about it.
        let _ = self.cookies.insert(cookie.clone(), url);
        let size = |cookie: &Cookie<'_>| cookie.name().len() + cookie.value().len() + cookie.path.len();
        let bytes: usize = self.cookies.iter_any().map(size).sum();
        if bytes > MAX_JAR_BYTES || self.cookies.iter_any().count() > MAX_JAR_COOKIES {
            self.cookies.clear();
            let _ = self.cookies.insert(cookie, url);
        }
    }
}

fn site_of(url: &Url) -> &str {
    url.domain().and_then(psl::domain_str).or(url.host_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(jars: &Jars, url: &str, line: &str) {
        jars.keep(&url.parse().unwrap(), &HeaderMap::from_iter([(SET_COOKIE, line.parse().unwrap())]));
    }

    fn sent(jars: &Jars, url: &str) -> String {
        jars.header_for(&url.parse().unwrap()).map(|header| header.to_str().unwrap().into()).unwrap_or_default()
    }

    #[test]
    fn a_cookie_goes_to_its_own_site_only() {
        let jars = Jars::new();
        set(&jars, "http://login.example.org/", "shared=1; Domain=example.org");
        set(&jars, "http://login.example.org/", "own=1");
        set(&jars, "http://example.co.uk/", "wide=1; Domain=co.uk");
        assert_eq!(sent(&jars, "http://maps.example.org/a"), "shared=1");
        assert_eq!(sent(&jars, "http://other.co.uk/"), "");
        set(&jars, "http://login.example.org/", "shared=; Domain=example.org; Max-Age=0");
        assert_eq!(sent(&jars, "http://login.example.org/"), "own=1");
    }

    #[test]
    fn a_flood_of_cookies_leaves_a_small_jar_with_the_newest() {
        let jars = Jars::new();
        for number in 0..1000 {
            set(&jars, "http://example.org/", &format!("c{number}={}", "x".repeat(number)));
        }
        let header = sent(&jars, "http://example.org/");
        assert!(header.contains("c999=") && header.len() < MAX_JAR_BYTES + 100, "{}", header.len());
    }
}
