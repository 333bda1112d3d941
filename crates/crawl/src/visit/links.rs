//! Which links of a page enter the frontier, and how they rank.

use ogc::Kind;
use scan::Page;
use store::Address;
use url::Position;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Context;
use crate::focus::Way;
use crate::harvest::Harvest;
use crate::task::{self, CANDIDATE_PRIORITY, CATALOGUE_PRIORITY};
use crate::{Task, address};

const MAX_LINKS: usize = 5000;

pub fn follow_links(context: &Context, here: &Address, page: &Page, detour: u32, links: &mut Vec<Address>) {
    let (focus, scope) = (&context.options.focus, &context.options.scope);
    let pattern = address::pattern(&page.url);
    let keys = keys_of_links(page);
    context.seen.warm(&keys);
    for (link, key) in page.links.iter().zip(keys) {
        // A frame or a redirect is part of the page, not a step away from it.
        let (depth, detour) =
            if link.embedded { (here.depth, detour.min(here.detour)) } else { (here.depth + 1, detour) };
        if !scope.allows_depth(depth) {
            continue;
        }
        // Every site of one software credits it by the same link, so this comes before known links are dropped.
        let credited = is_absolute(link.href).then(|| Harvest::credited_by(&page.url, link.href)).flatten();
        links.extend(credited.map(|seed| seed.task.at(&seed.url, &here.source, CATALOGUE_PRIORITY)));
        let rank = focus.rank(depth, detour);
        if !context.seen.is_news(key, rank) {
            continue;
        }
        let Some(url) = page.base.join(link.href).ok().and_then(address::normalise) else { continue };
        if !context.seen.is_news(Task::Page.id(&url) as u64, rank) {
            continue;
        }
        let catalogue = Harvest::recognise(&url);
        links.extend(
            catalogue
                .filter(|seed| scope.allows(&seed.url))
                .map(|seed| seed.task.at(&seed.url, &here.source, CATALOGUE_PRIORITY)),
        );
        if !scope.allows(&url) || !address::may_be_page(&url) {
            continue;
        }
        if task::is_request(&url) {
            let service = task::service_named_by(&url).filter(|endpoint| endpoint.kind == Kind::ArcGis);
            links.extend(
                service.map(|folder| Task::Service(folder.kind).at(&folder.url, &here.source, CANDIDATE_PRIORITY)),
            );
            continue;
        }
        if !focus.follows(detour, &url, link.anchor) {
            continue;
        }
        let way = Way { depth, detour, leaves_host: url.host() != page.url.host(), is_embedded: link.embedded };
        let priority = focus.priority(&url, link.anchor, way);
        links.push(Address {
            depth,
            detour,
            looped: address::pattern(&url) == pattern,
            ..Task::Page.at(&url, &here.source, priority)
        });
    }
}

/// Most links are menus met on every page; by these keys they are known without being parsed.
fn keys_of_links(page: &Page) -> Vec<u64> {
    let hash = |text: &str| xxh3_64(text.as_bytes());
    let (origin, whole) = (hash(&page.base[..Position::BeforePath]), hash(page.base.as_str()));
    let folder = hash(page.base[..Position::AfterPath].rsplit_once('/').unwrap_or_default().0);
    let key = |href: &str| {
        let base = match href.as_bytes() {
            [b'/', ..] => origin,
            _ if is_absolute(href) => 0,
            [first, ..] if first.is_ascii_alphanumeric() || *first == b'.' => folder,
            _ => whole,
        };
        xxh3_64_with_seed(href.as_bytes(), base)
    };
    page.links.iter().take(MAX_LINKS).map(|link| key(link.href)).collect()
}

fn is_absolute(href: &str) -> bool {
    href.starts_with("http://") || href.starts_with("https://")
}
