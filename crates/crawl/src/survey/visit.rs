use fetch::{FetchError, Purpose, Request};
use foldhash::HashSet;
use scan::Page;
use sites::Host;
use sites::survey::ReadPage;
use store::{Ending, MINUTE, Queued};
use url::Url;

use crate::address;
use crate::visit::{Context, Visit};

/// The start of a page holds all the text that is kept of it.
const MAX_PAGE_BYTES: usize = 2 << 20;
const MAX_LINKS: usize = 1000;
/// Every site has such pages, whatever it is about, so they are read last.
const ROUTINE_WORDS: &str = "account agb basket cart checkout contact cookie cookies datenschutz disclaimer imprint \
    impressum kontakt legal login logout password policy privacy register signin signup sitemap terms";

/// What a visit brings for its survey.
pub struct Surveyed {
    pub site: i64,
    pub url: Url,
    pub depth: u32,
    pub page: Option<ReadPage>,
    pub links: Vec<Link>,
    /// Whether the server failed in a way that says nothing about the page.
    pub is_outage: bool,
}

pub struct Link {
    pub url: Url,
    pub host: Host,
    /// A redirect or a frame, which is part of the page rather than a step away from it.
    pub embedded: bool,
    /// Whether it may become a site of its own.
    pub is_wanted: bool,
}

pub async fn visit(context: &Context, queued: &Queued, url: Url) -> Visit {
    let (site, depth) = (queued.address.source.parse().unwrap_or_default(), queued.address.depth);
    let mut surveyed = Surveyed { site, url: url.clone(), depth, page: None, links: Vec::new(), is_outage: false };
    let request = Request::new(url, Purpose::Crawl);
    let request =
        Request { follow_redirects: false, text_only: true, max_bytes: MAX_PAGE_BYTES, truncate: true, ..request };
    let mut visit = Visit::done(queued);
    let answer = context.fetcher.fetch(&request).await;
    surveyed.is_outage = match &answer {
        Ok(response) => {
            response.status >= 500
                || FetchError::Status(response.status).cause().prospect() == outcome::Prospect::Passing
        }
        Err(error) => error.cause().prospect() == outcome::Prospect::Passing,
    };
    match Visit::answered(queued, answer) {
        Err(failed) => visit = *failed,
        Ok(response) if response.redirect().is_some() => {
            surveyed.links.extend(response.redirect().and_then(|target| link(context, target, true)));
        }
        Ok(response) if response.content_type().is_none_or(|media| media.to_ascii_lowercase().contains("html")) => {
            let page = scan::read_page(&response.url, &response.body, response.content_type());
            surveyed.page = ReadPage::new(&queued.address.url, &page.title, &page.text, page.language.as_deref());
            surveyed.links = links(context, &page);
        }
        Ok(_) => {}
    }
    if let Ending::Failed { retry_at, .. } = &mut visit.ending {
        // A survey waits for one quick retry at most. A site whose start fails is planned again as a whole.
        *retry_at = retry_at.filter(|at| depth > 0 && *at < store::now() + MINUTE);
    }
    Visit { surveyed: Some(Box::new(surveyed)), ..visit }
}

fn links(context: &Context, page: &Page) -> Vec<Link> {
    let found = page.links.iter().take(MAX_LINKS);
    let mut links: Vec<Link> =
        found.filter_map(|it| link(context, page.base.join(it.href).ok()?, it.embedded)).collect();
    let mut seen = HashSet::default();
    links.retain(|link| seen.insert(link.url.clone()));
    links.sort_by_cached_key(|link| (!link.embedded, is_routine(&link.url), link.url.query().is_some()));
    links
}

fn link(context: &Context, url: Url, embedded: bool) -> Option<Link> {
    let url = address::normalise(url).filter(address::may_be_page)?;
    let host = Host::parse(url.host_str()?)?;
    let is_wanted = !host.is_internal() || context.fetcher.settings().private.wants_internal(host.address());
    Some(Link { url, host, embedded, is_wanted })
}

fn is_routine(url: &Url) -> bool {
    let mut words = url.path().split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| ROUTINE_WORDS.split_ascii_whitespace().any(|routine| routine.eq_ignore_ascii_case(word)))
}
