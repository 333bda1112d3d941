//! Lists of sites and pages.

use serde::{Deserialize, Serialize};
use store::Db;
use store::sites::{Listing, Sort, Status, unicode_name};

use crate::lists::register;
use crate::paging::{paging, period};
use crate::tree::{Tree, folded};
use crate::{Error, Host, PageView, Result, Results, SiteView, Sites, lookup, sources};

/// An empty text means no condition.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Query {
    /// Words of the pages, the annotation or the host. One word with a dot or `*` in it is taken as `host`.
    pub q: String,
    /// The start of the host; `*` stands for any characters.
    pub host: String,
    /// One site, for a list of its pages.
    pub site: String,
    /// Without one, deleted sites are left out.
    pub status: Option<Status>,
    /// With the categories below it.
    pub category: String,
    /// The name of a subscription or an import.
    pub list: String,
    pub min_rating: Option<i64>,
    /// Which date `since` and `until` are about; by default `created`.
    pub date: Option<Sort>,
    /// A day or a time; a day counts in full at both ends.
    pub since: String,
    pub until: String,
    pub sort: Sort,
    pub descending: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StatusCounts {
    pub new: i64,
    pub classified: i64,
    pub approved: i64,
    pub unreachable: i64,
    pub deleted: i64,
    /// Surveys under way.
    pub surveying: usize,
}

impl Query {
    fn words_and_host(&self) -> (&str, &str) {
        let q = self.q.trim();
        let is_host = self.host.trim().is_empty() && q.contains(['.', '*']) && !q.contains(' ');
        if is_host { ("", q) } else { (q, self.host.trim()) }
    }

    fn listing(&self, db: &Db, tree: &Tree) -> Result<Listing> {
        let (words, host) = self.words_and_host();
        let date = self.date.unwrap_or(Sort::Created);
        if !matches!(date, Sort::Created | Sort::Changed | Sort::Surveyed | Sort::Reported) {
            return Err(Error::Invalid("the date must be created, changed, surveyed or reported".into()));
        }
        Ok(Listing {
            words: words.into(),
            host: host_pattern(host),
            among: None,
            site: if self.site.trim().is_empty() { None } else { Some(lookup::site(db, &self.site)?.id) },
            status: self.status,
            source: if self.list.trim().is_empty() { None } else { Some(register::named(db, &self.list)?.origin()) },
            categories: if self.category.trim().is_empty() {
                Vec::new()
            } else {
                tree.branch(tree.named(&self.category)?.id)
            },
            least_rating: self.min_rating,
            period: period(&self.since, &self.until)?.map(|(since, until)| (date, since, until)),
            sort: self.sort,
            descending: self.descending,
            offset: self.offset,
            limit: paging(self.offset, self.limit)? + 1,
        })
    }
}

/// A pasted address finds its site. What is typed in other letters than ASCII stays in them, as it may be only a start.
fn host_pattern(typed: &str) -> String {
    match Host::of_typed(typed).ok().filter(|_| !typed.contains('*') && !typed.ends_with('.')) {
        Some(host) if typed.is_ascii() => host.to_string(),
        Some(host) => unicode_name(host.as_str()),
        None => folded(typed),
    }
}

impl Sites {
    pub fn search_sites(&self, query: &Query) -> Result<Results<SiteView>> {
        self.read(|db| {
            let tree = Tree::load(db)?;
            let listing = query.listing(db, &tree)?;
            let mut sites = db.list_sites(&listing)?;
            let (_, host) = query.words_and_host();
            if sites.is_empty() && listing.offset == 0 && !host.contains('*') {
                // A subdomain that is no site of its own finds those that cover it, if they meet the other conditions.
                for site in sources::covering(db, host)? {
                    sites.extend(db.list_sites(&Listing {
                        host: String::new(),
                        site: Some(site.id),
                        ..listing.clone()
                    })?);
                }
            }
            let sites = sites.into_iter().map(|site| sources::explained(db, &tree, site));
            Ok(Results::of(sites.collect::<Result<_>>()?, listing.limit - 1))
        })
    }

    /// Words, category, address and dates are the page's own; host, status, rating and `reported` are its site's.
    pub fn search_pages(&self, query: &Query) -> Result<Results<PageView>> {
        self.read(|db| {
            let tree = Tree::load(db)?;
            let mut pages = Vec::new();
            let listing = query.listing(db, &tree)?;
            for page in db.list_pages(&listing)? {
                let host = db.site(page.site)?.map(|site| site.host).unwrap_or_default();
                pages.push(PageView::of(page, &host, &tree));
            }
            Ok(Results::of(pages, listing.limit - 1))
        })
    }

    pub fn counts(&self) -> Result<StatusCounts> {
        self.read(|db| {
            let tallies = db.tallies()?;
            let [new, classified, approved, unreachable, deleted, _] =
                Status::ALL.map(|status| tallies.get(&status.tally()).copied().unwrap_or(0));
            Ok(StatusCounts { new, classified, approved, unreachable, deleted, surveying: db.surveys()?.len() })
        })
    }
}
