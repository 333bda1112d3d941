//! Sites and pages by any conditions in any order.
//!
//! No index serves every combination, and neither database knows how many rows a word or a category has. So a list
//! first walks a short way along the order's index, which fills it if matches are common. If they are not, it finds
//! all matches from the conditions, and sorts them. Each status is walked apart, because sites of one status come
//! together in most orders, and would fill the walk for another.

use serde::{Deserialize, Serialize};

use super::postings::{Key, PAGE_SLOTS};
use super::{Page, Site, Status};
use crate::sql::Value;
use crate::{Db, Result};

const WALK: usize = 4000;
/// The postings of a key are counted no further than this.
const COUNTED: usize = 30_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Host,
    Address,
    Rating,
    Status,
    Created,
    Changed,
    Surveyed,
    Reported,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// All of them must occur.
    pub words: String,
    /// The start of the host, in which `*` stands for any characters.
    pub host: String,
    pub site: Option<i64>,
    /// Without one, deleted sites are left out.
    pub status: Option<Status>,
    /// Any of them.
    pub categories: Vec<i64>,
    pub least_rating: Option<i64>,
    /// One of the dates, with its first value and the first one past it.
    pub period: Option<(Sort, i64, i64)>,
    pub sort: Sort,
    pub descending: bool,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Sites,
    Pages,
}

impl Sort {
    fn is_text(self) -> bool {
        matches!(self, Self::Host | Self::Address | Self::Status)
    }

    /// The table's alias and the column.
    fn column(self, subject: Subject) -> (&'static str, &'static str) {
        let own = if subject == Subject::Pages { "p" } else { "s" };
        match self {
            Self::Host => ("s", "host"),
            Self::Rating => ("s", "rating"),
            Self::Status => ("s", "status"),
            Self::Reported => ("s", "reported_at"),
            Self::Address => (own, "address"),
            Self::Created => (own, "created_at"),
            Self::Changed => (own, "changed_at"),
            Self::Surveyed => (own, "surveyed_at"),
        }
    }
}

impl Listing {
    /// The statuses that a match can have.
    fn statuses(&self, subject: Subject) -> impl Iterator<Item = Status> {
        let needs_verdict = subject == Subject::Pages || !self.categories.is_empty();
        let is_possible = move |status: &Status| !needs_verdict || !matches!(status, Status::New | Status::Unreachable);
        let is_wanted = |status: &Status| self.status.map_or(*status != Status::Deleted, |wanted| wanted == *status);
        Status::ALL.into_iter().filter(is_wanted).filter(is_possible)
    }

    /// The conditions on columns, with their parameters.
    fn conditions(&self, subject: Subject) -> (Vec<String>, Vec<Value<'static>>) {
        let (mut conditions, mut parameters) = (Vec::new(), Vec::new());
        let mut require = |test: &str, value: Value<'static>| {
            parameters.push(value);
            conditions.push(test.replace('?', &format!("${}", parameters.len())));
        };
        let start = self.host.split('*').next().unwrap_or_default();
        if !start.is_empty() {
            require("s.host >= ?", start.to_owned().into());
            require("s.host < ?", format!("{start}~").into());
        }
        if self.host.contains('*') {
            let pattern = self.host.replace('!', "!!").replace('%', "!%").replace('_', "!_").replace('*', "%");
            require("s.host LIKE ? ESCAPE '!'", format!("{pattern}%").into());
        }
        if let Some(site) = self.site {
            require("s.id = ?", site.into());
        }
        if let Some(rating) = self.least_rating {
            require("s.rating >= ?", rating.into());
        }
        if let Some((date, since, until)) = self.period {
            let (table, column) = date.column(subject);
            require(&format!("{table}.{column} >= ?"), since.into());
            require(&format!("{table}.{column} < ?"), until.into());
        }
        if subject == Subject::Pages {
            conditions.push("p.site = s.id AND s.edition >= -1".into());
        }
        (conditions, parameters)
    }
}

/// Tests one row for any of the keys.
fn has_any(keys: &[Key], subject: Subject) -> String {
    let test = |key: &Key| {
        let first = key.posting(0);
        let place = match subject {
            Subject::Pages => format!("= {first} + p.id"),
            Subject::Sites => {
                format!("BETWEEN {first} + s.id * {PAGE_SLOTS} AND {} + s.id * {PAGE_SLOTS}", first + PAGE_SLOTS - 1)
            }
        };
        format!("EXISTS (SELECT 1 FROM postings WHERE postings.id {place})")
    };
    format!("({})", keys.iter().map(test).collect::<Vec<_>>().join(" OR "))
}

/// The ids of all rows with any of the keys.
fn all_with(keys: &[Key], subject: Subject) -> String {
    let id = if subject == Subject::Pages { "page".into() } else { format!("page / {PAGE_SLOTS}") };
    let pages: Vec<String> = keys.iter().map(|key| key.pages()).collect();
    format!("(SELECT DISTINCT {id} AS id FROM ({}) AS filed) AS found", pages.join(" UNION ALL "))
}

impl Db {
    pub fn list_sites(&self, listing: &Listing) -> Result<Vec<Site>> {
        let ids = self.matching_ids(listing, Subject::Sites)?;
        let mut sites = self.for_ids("SELECT * FROM sites WHERE id IN {ids}", &ids)?;
        let mut sites = sites.iter_mut().map(Site::read).collect::<Result<Vec<_>>>()?;
        sites.sort_by_cached_key(|site| ids.iter().position(|id| *id == site.id));
        Ok(sites)
    }

    pub fn list_pages(&self, listing: &Listing) -> Result<Vec<Page>> {
        let ids = self.matching_ids(listing, Subject::Pages)?;
        let mut pages = self.for_ids("SELECT * FROM pages WHERE id IN {ids}", &ids)?;
        let mut pages = pages.iter_mut().map(Page::read).collect::<Result<Vec<_>>>()?;
        pages.sort_by_cached_key(|page| ids.iter().position(|id| *id == page.id));
        Ok(pages)
    }

    fn matching_ids(&self, listing: &Listing, subject: Subject) -> Result<Vec<i64>> {
        let search = Search::new(self, listing, subject)?;
        let (tallies, mut matches) = (self.tallies()?, Vec::new());
        let size = |status: &Status| tallies.get(&status.tally()).copied().unwrap_or(0);
        let mut open: Vec<Status> = listing.statuses(subject).filter(|status| size(status) > 0).collect();
        if !search.is_rare() {
            let is_by_site = listing.sort.column(subject).0 == "s";
            let walks = if is_by_site { open.chunks(1) } else { open.chunks(Status::ALL.len()) };
            let mut unfinished = Vec::new();
            for statuses in walks {
                let found = search.walk(statuses)?;
                let reached_end = is_by_site && size(&statuses[0]) <= search.steps() as i64;
                match reached_end || found.len() == search.needed() {
                    true => matches.extend(found),
                    false => unfinished.extend(statuses),
                }
            }
            open = unfinished;
        }
        if !open.is_empty() {
            matches.extend(search.gather(&open, open.iter().map(size).sum())?);
        }
        matches.sort_unstable_by(|a, b| if listing.descending { b.cmp(a) } else { a.cmp(b) });
        Ok(matches.into_iter().skip(listing.offset).take(listing.limit).map(|found| found.id).collect())
    }
}

/// A row with the value that it is sorted by, which is a text or a number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    text: String,
    number: i64,
    id: i64,
}

struct Search<'a> {
    db: &'a Db,
    listing: &'a Listing,
    subject: Subject,
    /// A row needs one key of each group. The group with the fewest postings is first.
    groups: Vec<(i64, Vec<Key>)>,
}

impl<'a> Search<'a> {
    fn new(db: &'a Db, listing: &'a Listing, subject: Subject) -> Result<Self> {
        let mut wanted = db.keys_of_query(&listing.words)?;
        if !listing.categories.is_empty() {
            let key = if subject == Subject::Pages { Key::page_category } else { Key::site_category };
            wanted.push(listing.categories.iter().copied().map(key).collect());
        }
        let sized = wanted.into_iter().map(|keys| Ok((db.count_postings(&keys, COUNTED)?, keys)));
        let mut groups = sized.collect::<Result<Vec<_>>>()?;
        groups.sort();
        Ok(Self { db, listing, subject, groups })
    }

    fn is_rare(&self) -> bool {
        self.listing.site.is_some() || self.groups.first().is_some_and(|(size, _)| *size < WALK as i64)
    }

    fn needed(&self) -> usize {
        self.listing.offset + self.listing.limit
    }

    fn steps(&self) -> usize {
        WALK + 2 * self.needed()
    }

    /// The first matches among the first rows of the order.
    fn walk(&self, statuses: &[Status]) -> Result<Vec<Match>> {
        let ((table, column), way, steps) = (self.listing.sort.column(self.subject), self.way(), self.steps());
        let order = if column == "host" { format!("host {way}") } else { format!("{column} {way}, id {way}") };
        let rows = if table == "p" { "pages".into() } else { format!("sites s WHERE {}", has_status(statuses)) };
        let walk = format!("(SELECT * FROM {rows} ORDER BY {order} LIMIT {steps}) AS {table}");
        let from = match (self.subject, table) {
            (Subject::Sites, _) => walk,
            (Subject::Pages, "p") => format!("{walk} CROSS JOIN sites s"),
            (Subject::Pages, _) => format!("{walk} CROSS JOIN pages p"),
        };
        self.select(&from, has_status(statuses), &self.groups, "")
    }

    /// The first of all matches, found from the rarest group or else from the `sites` sites of these statuses.
    fn gather(&self, statuses: &[Status], sites: i64) -> Result<Vec<Match>> {
        let Listing { site, host, sort, .. } = self.listing;
        // An expression keeps the database from walking the order's index to its end.
        let unindexed = if sort.is_text() { "|| ''" } else { "+ 0" };
        let names_sites = site.is_some() || !host.is_empty() && !host.starts_with('*');
        match (self.groups.split_first(), self.subject) {
            (Some(((0, _), _)), _) => Ok(Vec::new()),
            (Some(((size, rarest), others)), subject) if !names_sites && (*size < sites || self.is_rare()) => {
                let tables = if subject == Subject::Pages { "pages p CROSS JOIN sites s" } else { "sites s" };
                let from = format!("{} CROSS JOIN {tables}", all_with(rarest, subject));
                self.select(
                    &from,
                    format!("{} AND {}.id = found.id", has_status(statuses), self.own()),
                    others,
                    unindexed,
                )
            }
            (_, Subject::Sites) => self.select("sites s", has_status(statuses), &self.groups, unindexed),
            (_, Subject::Pages) => {
                self.select("sites s CROSS JOIN pages p", has_status(statuses), &self.groups, unindexed)
            }
        }
    }

    fn select(&self, from: &str, condition: String, groups: &[(i64, Vec<Key>)], suffix: &str) -> Result<Vec<Match>> {
        let (mut conditions, parameters) = self.listing.conditions(self.subject);
        conditions.push(condition);
        conditions.extend(groups.iter().map(|(_, keys)| has_any(keys, self.subject)));
        let ((table, column), own, way) = (self.listing.sort.column(self.subject), self.own(), self.way());
        let sql = format!(
            "SELECT {own}.id, {table}.{column} FROM {from} WHERE {}
             ORDER BY {table}.{column} {suffix} {way}, {own}.id {way} LIMIT {}",
            conditions.join(" AND "),
            self.needed()
        );
        self.db.list(&sql, &parameters, |row| match self.listing.sort.is_text() {
            true => Ok(Match { id: row.next()?, text: row.next()?, number: 0 }),
            false => Ok(Match { id: row.next()?, text: String::new(), number: row.next()? }),
        })
    }

    fn own(&self) -> &'static str {
        if self.subject == Subject::Pages { "p" } else { "s" }
    }

    fn way(&self) -> &'static str {
        if self.listing.descending { "DESC" } else { "ASC" }
    }
}

fn has_status(statuses: &[Status]) -> String {
    let names: Vec<String> = statuses.iter().map(|status| format!("'{status:?}'").to_lowercase()).collect();
    format!("s.status IN ({})", names.join(", "))
}
