use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::{Client, ClientBuilder, Proxy, RequestBuilder, redirect};
use tokio::sync::Semaphore;
use url::Url;

use crate::booking::Bookings;
use crate::guard::Guard;
use crate::outage::Outages;
use crate::pace::Pace;
use crate::robots::{self, Rules, RulesCache};
use crate::{FetchError, PrivateAccess, Purpose, Register, Request, Response};

const MAX_REDIRECTS: usize = 8;
/// A longer `Retry-After` concerns the one address, and is left to the caller.
const MAX_HOST_PAUSE: Duration = Duration::from_secs(60);
/// How many bodies past each size may be in memory at once.
const ROOMS: [(usize, usize); 2] = [(1 << 20, 48), (16 << 20, 2)];
/// Room for a lost packet to be sent again twice.
const REACH_TIMEOUT: Duration = Duration::from_secs(5);
const PROXY_VARIABLES: [&str; 6] = ["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];

#[derive(Clone, Debug)]
pub struct Settings {
    pub delay: Duration,
    pub timeout: Duration,
    /// An address or e-mail that tells a site's owner who is crawling.
    pub contact: Option<String>,
    /// Without one, the usual environment variables apply.
    pub proxy: Option<Url>,
    pub private: PrivateAccess,
    pub robots_for_services: bool,
}

pub struct Fetcher {
    settings: Settings,
    guard: Guard,
    guarded: Client,
    trusting: Client,
    pace: Pace,
    bookings: Option<Bookings>,
    outages: Outages,
    rules: RulesCache,
    rooms: [Arc<Semaphore>; 2],
    last_answer: parking_lot::Mutex<Option<Instant>>,
}

impl Fetcher {
    /// With a `register`, hosts are paced across all processes that use it.
    pub fn new(settings: Settings, register: Option<Arc<dyn Register>>) -> Result<Self, FetchError> {
        let from_environment = PROXY_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).filter_map(|value| {
            Url::parse(&if value.contains("://") { value } else { format!("http://{value}") }).ok()
        });
        let proxies = settings.proxy.iter().cloned().chain(from_environment);
        let guard =
            Guard::new(settings.private.clone(), proxies.filter_map(|url| Some(url.host_str()?.into())).collect());
        let failed = |error| FetchError::from_transport(&error, settings.timeout);
        let build =
            |builder: ClientBuilder| configure(builder, &settings).and_then(ClientBuilder::build).map_err(failed);
        Ok(Self {
            guarded: build(Client::builder().dns_resolver(guard.clone()))?,
            trusting: build(Client::builder())?,
            guard,
            pace: Pace::new(),
            bookings: register.map(Bookings::new),
            outages: Outages::new(),
            rules: RulesCache::new(),
            rooms: ROOMS.map(|(_, places)| Arc::new(Semaphore::new(places))),
            last_answer: parking_lot::Mutex::default(),
            settings,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Asks again the sites that gave no answer, for when the fault turns out to have been our own.
    pub fn forget_outages(&self) {
        self.outages.clear();
    }

    /// When any host last answered.
    pub fn last_answer(&self) -> Option<Instant> {
        *self.last_answer.lock()
    }

    /// The cheapest sign that the host is alive, without robots.txt, pace or memory of outages.
    pub async fn reach(&self, url: &Url) -> Result<(), FetchError> {
        let address = self.guard.admit(url.host().ok_or(FetchError::Scheme)?).await?;
        let limit = self.settings.timeout.min(REACH_TIMEOUT);
        let attempt = async {
            match address.filter(|_| !self.guard.has_proxy()).zip(url.port_or_known_default()) {
                Some(socket) => tokio::net::TcpStream::connect(socket).await.map(drop).map_err(|error| {
                    let is_refused = error.kind() == std::io::ErrorKind::ConnectionRefused;
                    FetchError::Unreachable { cause: error.to_string(), is_refused }
                }),
                None => self.guarded.head(robots_request(url).url).send().await.map(drop).map_err(|e| self.failed(&e)),
            }
        };
        tokio::time::timeout(limit, attempt).await.unwrap_or(Err(FetchError::ConnectTimeout(limit)))?;
        *self.last_answer.lock() = Some(Instant::now());
        Ok(())
    }

    fn failed(&self, error: &reqwest::Error) -> FetchError {
        match FetchError::from_transport(error, self.settings.timeout) {
            error @ FetchError::Unreachable { .. } if self.guard.has_proxy() => {
                FetchError::ProxyUnreachable(error.into())
            }
            error => error,
        }
    }

    /// How long until the host may be asked again.
    pub fn ready_in(&self, host: &str) -> Duration {
        self.pace.ready_in(host)
    }

    /// Any answer, whatever its status.
    pub async fn fetch(&self, request: &Request) -> Result<Response, FetchError> {
        self.follow(request, true).await
    }

    /// For a caller that waits: as [`fetch`](Self::fetch), with the brief retries of the retry policy.
    pub async fn fetch_patiently(&self, request: &Request) -> Result<Response, FetchError> {
        let failure_of = |answer: &Result<Response, FetchError>| match answer {
            Ok(response) => response.failure(),
            Err(error) => Some(error.failure()),
        };
        outcome::retry::briefly(|| self.fetch(request), failure_of).await
    }

    /// The sitemaps that the site's robots.txt names.
    pub async fn sitemaps(&self, site: &Url) -> Vec<Url> {
        self.rules_for(site).await.sitemaps().iter().filter_map(|address| site.join(address).ok()).collect()
    }

    pub fn knows_robots(&self, site: &Url) -> bool {
        self.rules.get(site).is_some()
    }

    /// The site's robots.txt for other workers, once after this process has fetched it.
    pub fn take_fresh_robots(&self, site: &Url) -> Option<String> {
        self.rules.get(site)?.fresh_text.lock().take()
    }

    /// Uses the robots.txt that another worker has fetched.
    pub fn adopt_robots(&self, site: &Url, text: &str) {
        self.rules.insert(site, Arc::new(Rules::from_text(text)));
    }

    async fn follow(&self, request: &Request, ask_robots: bool) -> Result<Response, FetchError> {
        let is_service = request.purpose == Purpose::Service;
        let obeys =
            ask_robots && (request.purpose == Purpose::Crawl || is_service && self.settings.robots_for_services);
        let (mut url, mut permanent) = (request.url.clone(), true);
        for hop in 0..=MAX_REDIRECTS {
            if obeys {
                self.rules_for(&url).await.permit(&url)?;
            }
            let mut answer = self.exchange_unless_down(request, &url).await;
            if is_service && matches!(answer, Err(FetchError::Broken(_))) {
                // Some servers give the length of a compressed answer wrongly.
                answer = Box::pin(self.exchange(request, &url, true)).await;
            }
            let response = answer?;
            match response.redirect().filter(|_| request.follow_redirects) {
                Some(next) => (url, permanent) = (next, permanent && matches!(response.status, 301 | 308)),
                None => return Ok(Response { moved: hop > 0 && permanent, ..response }),
            }
        }
        Err(FetchError::Redirects)
    }

    // The explicit box ends the recursion in the type of `follow`.
    fn rules_for<'a>(&'a self, url: &'a Url) -> std::pin::Pin<Box<dyn Future<Output = Arc<Rules>> + Send + 'a>> {
        Box::pin(async move {
            if let Some(rules) = self.rules.get(url) {
                return rules;
            }
            let rules = Arc::new(Rules::from_answer(self.follow(&robots_request(url), false).await));
            self.rules.insert(url, rules.clone());
            if rules.delay() > self.settings.delay {
                let host = url.host_str().unwrap_or_default();
                if let Some(bookings) = &self.bookings {
                    bookings.keep(host, rules.delay()).await;
                }
                self.pace.host(host).await.pause(rules.delay());
            }
            rules
        })
    }

    async fn exchange_unless_down(&self, request: &Request, url: &Url) -> Result<Response, FetchError> {
        let is_watched = matches!(request.purpose, Purpose::Crawl | Purpose::Service);
        if is_watched {
            self.outages.permit(url)?;
        }
        let answer = self.exchange(request, url, false).await;
        if is_watched && self.outages.is_in_doubt(url, answer.as_ref().err()) {
            let probe = robots_request(url);
            self.outages.note_probe(url, Box::pin(self.exchange(&probe, &probe.url, false)).await.err());
        }
        answer
    }

    /// One request, in its host's turn.
    async fn exchange(&self, request: &Request, url: &Url, uncompressed: bool) -> Result<Response, FetchError> {
        let (Some(host), Some(name), "http" | "https") = (url.host(), url.host_str(), url.scheme()) else {
            return Err(FetchError::Scheme);
        };
        let is_trusted = request.purpose == Purpose::Configured && url.host() == request.url.host();
        let address = if is_trusted { None } else { self.guard.admit(host).await? };
        let client = if is_trusted { &self.trusting } else { &self.guarded };
        let send = || async {
            let _share = match address {
                Some(address) => Some(self.pace.address(address).await),
                None => None,
            };
            let limit = self.settings.timeout * request.patience;
            let download = self.download(request, url, outgoing(client, request, url, uncompressed));
            tokio::time::timeout(limit, download).await.unwrap_or(Err(FetchError::Timeout(limit)))
        };
        if request.purpose == Purpose::Preview {
            let _turn = self.pace.preview(name).await;
            return send().await;
        }
        let turn = self.pace.host(name).await;
        let paced = || async {
            let answer = send().await;
            let pause = self.pause_after(url, answer.as_ref().ok());
            (answer, pause)
        };
        let (answer, pause) = match &self.bookings {
            Some(bookings) => Box::pin(bookings.around(name, self.settings.delay, paced())).await?,
            None => paced().await,
        };
        turn.pause(pause);
        answer
    }

    fn pause_after(&self, url: &Url, response: Option<&Response>) -> Duration {
        let asked = response.and_then(Response::retry_after).filter(|wait| *wait <= MAX_HOST_PAUSE);
        let crawl_delay = self.rules.get(url).map(|rules| rules.delay());
        self.settings.delay.max(asked.max(crawl_delay).unwrap_or_default())
    }

    async fn download(&self, request: &Request, url: &Url, outgoing: RequestBuilder) -> Result<Response, FetchError> {
        let failed = |error| self.failed(&error);
        let start = Instant::now();
        let mut incoming = outgoing.send().await.map_err(failed)?;
        *self.last_answer.lock() = Some(Instant::now());
        let announced = incoming.content_length().unwrap_or(0);
        let mut response = Response {
            url: url.clone(),
            status: incoming.status().as_u16(),
            headers: std::mem::take(incoming.headers_mut()),
            body: Vec::with_capacity(announced.min(ROOMS[0].0 as u64) as usize),
            elapsed: Duration::ZERO,
            moved: false,
            room: Vec::new(),
        };
        if request.text_only && !response.is_text() {
            return Ok(response);
        }
        if announced > request.max_bytes as u64 && !request.truncate {
            return Err(FetchError::TooLarge(request.max_bytes));
        }
        while let Some(chunk) = incoming.chunk().await.map_err(failed)? {
            let left = request.max_bytes - response.body.len();
            response.body.extend_from_slice(&chunk[..chunk.len().min(left)]);
            match chunk.len() > left {
                true if request.truncate => break,
                true => return Err(FetchError::TooLarge(request.max_bytes)),
                false => {}
            }
            let held = response.room.len();
            if ROOMS.get(held).is_some_and(|(size, _)| response.body.len() > *size) {
                response.room.extend(self.rooms[held].clone().acquire_owned().await);
            }
        }
        response.elapsed = start.elapsed();
        Ok(response)
    }
}

fn outgoing(client: &Client, request: &Request, url: &Url, uncompressed: bool) -> RequestBuilder {
    // A key in a header or a body is not for the host that a redirect leads to.
    let is_own_host = url.host() == request.url.host();
    let mut outgoing = match request.json.clone().filter(|_| is_own_host) {
        Some(json) => client.post(url.clone()).header("content-type", "application/json").body(json),
        None => client.get(url.clone()),
    };
    for (name, value) in request.headers.iter().filter(|_| is_own_host) {
        outgoing = outgoing.header(*name, value);
    }
    if uncompressed { outgoing.header("accept-encoding", "identity") } else { outgoing }
}

fn robots_request(site: &Url) -> Request {
    let address = site.join("/robots.txt").unwrap_or_else(|_| site.clone());
    Request { max_bytes: robots::MAX_BYTES, truncate: true, ..Request::new(address, Purpose::Crawl) }
}

fn configure(builder: ClientBuilder, settings: &Settings) -> reqwest::Result<ClientBuilder> {
    let contact = settings.contact.as_ref().map(|contact| format!("; {contact}")).unwrap_or_default();
    let builder = builder
        .user_agent(format!("{}/{} (crawler for map services{contact})", robots::AGENT, env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(settings.timeout.mul_f32(0.75))
        .read_timeout(settings.timeout)
        .pool_max_idle_per_host(2)
        // Longer than the usual delay, and short enough that idle connections to many hosts do not pile up.
        .pool_idle_timeout(Duration::from_secs(4))
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true);
    Ok(match &settings.proxy {
        Some(proxy) => builder.proxy(Proxy::all(proxy.as_str())?),
        None => builder,
    })
}
