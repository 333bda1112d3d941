//! One page of a site that is being surveyed.

use fetch::{Purpose, Request};
use foldhash::HashSet;
use outcome::Outcome;
use scan::Page;
use sites::Host;
use sites::survey::ReadPage;
use store::{Lead, Queued};
use url::Url;

use super::surveyed::{Link, Surveyed};
use crate::address;
use crate::context::Context;
use crate::visit::Visit;

/// The start of a page holds all the text that is kept of it.
const MAX_PAGE_BYTES: usize = 2 << 20;
const MAX_LINKS: usize = 1000;
/// Every site has such pages, whatever it is about, so they are read last.
const ROUTINE_WORDS: &str = "account agb basket cart checkout contact cookie cookies datenschutz disclaimer imprint \
    impressum kontakt legal login logout password policy privacy register signin signup sitemap terms";

pub async fn visit(context: &Context, queued: &Queued, site: i64, url: Url) -> Visit {
    let depth = queued.address.depth;
    let mut surveyed = Surveyed { site, url: url.clone(), depth, page: None, links: Vec::new() };
    let request = Request::new(url, Purpose::Crawl);
    let request =
        Request { follow_redirects: false, text_only: true, max_bytes: MAX_PAGE_BYTES, truncate: true, ..request };
    let mut visit = match Visit::answered(queued, context.fetcher.fetch(&request).await) {
        Err(failed) => *failed,
        Ok(response) => {
            if let Some(target) = response.redirect() {
                surveyed.links.extend(link(context, target, Lead::Redirect));
            } else if response.content_type().is_none_or(|media| media.to_ascii_lowercase().contains("html")) {
                let page = scan::read_page(&response.url, &response.body, response.content_type());
                surveyed.page = ReadPage::new(&queued.address.url, &page.title, &page.text, page.language.as_deref());
                surveyed.links = links(context, &page);
            }
            Visit::read(queued).with_status(response.status)
        }
    };
    // A start that fails is not waited for: the site's other doors are tried, and then it is planned again as a whole.
    if let Outcome::Deferred { failure, .. } = &visit.ending.outcome
        && depth == 0
    {
        visit.ending.outcome = Outcome::GivenUp(failure.clone());
    }
    Visit { surveyed: Some(Box::new(surveyed)), ..visit }
}

fn links(context: &Context, page: &Page) -> Vec<Link> {
    let found = page.links.iter().take(MAX_LINKS);
    let mut links: Vec<Link> = found
        .filter_map(|it| {
            link(context, page.base.join(it.href).ok()?, if it.embedded { Lead::Frame } else { Lead::Link })
        })
        .collect();
    let mut seen = HashSet::default();
    links.retain(|link| seen.insert(link.url.clone()));
    links.sort_by_cached_key(|link| (!link.embedded, is_routine(&link.url), link.url.query().is_some()));
    links
}

fn link(context: &Context, url: Url, lead: Lead) -> Option<Link> {
    let url = address::normalise(url).filter(address::may_be_page)?;
    let host = Host::parse(url.host_str()?)?;
    let is_wanted = !host.is_internal() || context.fetcher.settings().private.wants_internal(host.address());
    Some(Link { url, host, embedded: lead != Lead::Link, is_wanted })
}

fn is_routine(url: &Url) -> bool {
    let mut words = url.path().split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| ROUTINE_WORDS.split_ascii_whitespace().any(|routine| routine.eq_ignore_ascii_case(word)))
}
