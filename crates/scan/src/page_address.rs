//! The address of the page under analysis, which notes each part of itself that is read.
//!
//! The analysis has no other way to the address. So its result holds for every page that agrees on those parts.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_128;

use crate::knowledge::{lists, viewers};
use crate::shape::{self, Base};

/// The names that `location` has for the parts of an address.
pub const URL_PARTS: [&str; 9] =
    ["href", "origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"];

/// The parts that were read. The origin, and parameters that name a config, always count as read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reads {
    folder: bool,
    path: bool,
    /// With the fragment.
    query: bool,
    /// Paths of which it was only asked whether they are the page's.
    compared: BTreeSet<String>,
}

impl Reads {
    /// Roughly the bytes that it occupies.
    pub fn weight(&self) -> usize {
        self.compared.iter().map(|path| path.len() + size_of::<String>()).sum()
    }
}

pub struct PageAddress<'a> {
    page: &'a Url,
    base: &'a Url,
    reads: RefCell<Reads>,
}

impl<'a> PageAddress<'a> {
    pub fn new(page: &'a Url, base: &'a Url) -> Self {
        Self { page, base, reads: RefCell::default() }
    }

    pub fn reads(&self) -> Reads {
        self.reads.borrow().clone()
    }

    /// Equal for two pages if they agree on all that was read.
    pub fn digest(&self, reads: &Reads) -> u128 {
        let both = [self.page, self.base];
        let values = (
            both.map(|url| &url[..Position::BeforePath]),
            self.named_configs(),
            reads.folder.then(|| folder_of(self.base)),
            reads.path.then(|| both.map(Url::path)),
            reads.query.then(|| both.map(|url| &url[Position::AfterPath..])),
            reads.compared.get(self.page.path()),
        );
        xxh3_128(&postcard::to_stdvec(&values).unwrap_or_default())
    }

    /// The scheme, host and port of the page's base.
    pub fn origin(&self) -> &'a str {
        &self.base[..Position::BeforePath]
    }

    pub fn authority(&self) -> &'a str {
        self.base.authority()
    }

    pub fn shares_host(&self, url: &Url) -> bool {
        url.host() == self.base.host()
    }

    /// The values of the parameters by which a viewer is told its config.
    pub fn named_configs(&self) -> Vec<String> {
        let named = self.page.query_pairs().filter(|(name, _)| lists(viewers::CONFIG_PARAMETERS, name));
        named.map(|(_, value)| value.into_owned()).collect()
    }

    pub fn folder(&self) -> &'a str {
        self.reads.borrow_mut().folder = true;
        folder_of(self.base)
    }

    pub fn whole(&self) -> &'a Url {
        let mut reads = self.reads.borrow_mut();
        reads.path = true;
        reads.query = true;
        self.page
    }

    pub fn whole_base(&self) -> &'a Url {
        self.whole();
        self.base
    }

    /// A part by the name that `location` has for it.
    pub fn part(&self, name: &str) -> Option<&'a str> {
        let mut reads = self.reads.borrow_mut();
        reads.path |= matches!(name, "href" | "pathname");
        reads.query |= matches!(name, "href" | "search" | "hash");
        url_part(self.page, name)
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.reads.borrow_mut().compared.insert(path.to_owned());
        self.page.path() == path
    }

    pub fn is(&self, url: &Url) -> bool {
        url[..Position::BeforePath] == self.page[..Position::BeforePath]
            && self.has_path(url.path())
            && url == self.whole()
    }
}

impl Base for PageAddress<'_> {
    fn resolve(&self, reference: &str) -> Option<Url> {
        let path = reference.split(['?', '#']).next().unwrap_or_default();
        let is_rooted = reference.starts_with('/') || shape::is_absolute(reference);
        let names_file = path.starts_with(|c: char| c.is_alphanumeric() || c == '.') && !path.contains(':');
        if names_file {
            self.folder();
        } else if !is_rooted {
            self.whole();
        }
        self.base.join(reference).ok()
    }
}

/// With its last slash.
pub fn folder_of(url: &Url) -> &str {
    url.path().trim_end_matches(|c| c != '/')
}

/// A part of an address by the name that `location` has for it.
pub fn url_part<'u>(url: &'u Url, name: &str) -> Option<&'u str> {
    Some(match name {
        "href" => url.as_str(),
        "origin" => &url[..Position::AfterPort],
        "protocol" => url.as_str().get(..=url.scheme().len())?,
        "host" => &url[Position::BeforeHost..Position::AfterPort],
        "hostname" => url.host_str()?,
        "port" => &url[Position::BeforePort..Position::AfterPort],
        "pathname" => url.path(),
        "search" => &url[Position::AfterPath..Position::AfterQuery],
        "hash" => &url[Position::AfterQuery..],
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGES: [&str; 5] =
        ["http://a.test/x/1", "http://a.test/x/1?q", "http://a.test/x/2", "http://a.test/y/1", "http://b.test/x/1"];

    /// For how many of the pages a result holds that was got on the first.
    fn pages_alike(read: impl Fn(&PageAddress)) -> usize {
        let urls = PAGES.map(|page| Url::parse(page).unwrap());
        let first = PageAddress::new(&urls[0], &urls[0]);
        read(&first);
        let reads = first.reads();
        urls.iter().filter(|url| PageAddress::new(url, url).digest(&reads) == first.digest(&reads)).count()
    }

    #[test]
    fn each_read_narrows_the_pages_that_are_alike() {
        assert_eq!(pages_alike(|page| drop(page.resolve("/wms"))), 4);
        assert_eq!(pages_alike(|page| drop(page.resolve("layers.json"))), 3);
        assert_eq!(pages_alike(|page| assert!(!page.has_path("/x/2"))), 3);
        assert_eq!(pages_alike(|page| assert!(page.part("pathname").is_some())), 2);
        assert_eq!(pages_alike(|page| drop(page.resolve("?service=WMS"))), 1);
    }
}
