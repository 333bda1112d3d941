//! Services that a page links to or prints.

use foldhash::HashSet;
use ogc::Kind;

use super::model::Page;
use crate::evidence;
use crate::findings::Candidate;
use crate::shape::{Address, Shape};
use crate::warning::MAX_CANDIDATES;

pub const LINK: &str = "link";
pub const TEXT: &str = "text";

pub struct Mention {
    pub address: String,
    pub rule: &'static str,
    pub line: u32,
}

/// One more than a page may have shows that some were cut.
pub fn candidates(page: &Page, mentions: Vec<Mention>) -> Vec<Candidate> {
    let mut seen = HashSet::default();
    let candidate = |mention: Mention| {
        let address = Address::read(&mention.address, &page.base)?;
        // A manual's `http://server/wms` is a pattern, not an address.
        let is_printed = mention.rule == TEXT && address.url.host_str().is_some_and(|host| host.contains('.'));
        let is_service = match address.shape {
            Shape::Request(_) | Shape::Path(Kind::ArcGis) => true,
            // Many an ordinary page is called `/wms`, and many a shop has `/collections`.
            Shape::Path(Kind::OgcApi) => address.is_on_server(),
            Shape::Path(_) => address.is_on_server() || is_printed || mention.address.ends_with('?'),
            _ => false,
        };
        let endpoint = address.endpoint(None).filter(|endpoint| is_service && seen.insert(endpoint.identity()))?;
        Some(Candidate {
            endpoint,
            rule: mention.rule.to_owned(),
            found_in: secrets::Shown::of(&page.url).into(),
            line: mention.line,
            code: evidence::excerpt(&mention.address, 0),
            layers: address.layers(),
        })
    };
    mentions.into_iter().filter_map(candidate).take(MAX_CANDIDATES + 1).collect()
}
