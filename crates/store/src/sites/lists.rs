//! Sites and pages by any conditions in any order.
//!
//! No index serves every combination, and neither database knows how many rows a word or a category has. So a list
//! first walks a short way along the order's index, which fills it if matches are common. If they are not, it finds
//! all matches from the conditions, and sorts them.

use serde::{Deserialize, Serialize};

use super::postings::{Key, PAGE_SLOTS};
use super::{Page, Site, Status, name_of};
use crate::sql::{Row, Value};
use crate::{Db, Result};

const WALK: usize = 4000;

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
    /// The conditions on columns, with their parameters.
    fn conditions(&self, subject: Subject) -> (Vec<String>, Vec<Value<'static>>) {
        let (mut conditions, mut parameters) = (Vec::new(), Vec::new());
        let mut require = |test: &str, value: Value<'static>| {
            parameters.push(value);
            conditions.push(test.replace('?', &format!("${}", parameters.len())));
        };
        match self.status {
            Some(status) => require("s.status = ?", name_of(&status)),
            None => require("s.status <> ?", name_of(&Status::Deleted)),
        }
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
            conditions.push("p.site = s.id".into());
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
        let mut groups = self.keys_of_query(&listing.words)?;
        if !listing.categories.is_empty() {
            let key = if subject == Subject::Pages { Key::page_category } else { Key::site_category };
            groups.push(listing.categories.iter().copied().map(key).collect());
        }
        let mut sized = Vec::new();
        for keys in groups {
            sized.push((self.count_postings(&keys, 4 * WALK)?, keys));
        }
        sized.sort();
        if sized.first().is_some_and(|(size, _)| *size == 0) {
            return Ok(Vec::new());
        }

        let own = if subject == Subject::Pages { "p" } else { "s" };
        let (table, column) = listing.sort.column(subject);
        let way = if listing.descending { "DESC" } else { "ASC" };
        let select = |from: &str, tests: Vec<String>, order: &str| {
            let (mut conditions, parameters) = listing.conditions(subject);
            conditions.extend(tests);
            let sql = format!(
                "SELECT {own}.id FROM {from} WHERE {} ORDER BY {order} {way}, {own}.id {way} LIMIT {} OFFSET {}",
                conditions.join(" AND "),
                listing.limit,
                listing.offset
            );
            self.list(&sql, &parameters, Row::next::<i64>)
        };
        let tests = |skipped: usize| sized.iter().skip(skipped).map(move |(_, keys)| has_any(keys, subject));

        let is_rare = listing.site.is_some() || sized.first().is_some_and(|(size, _)| *size < WALK as i64);
        if !is_rare {
            let steps = WALK + 2 * (listing.offset + listing.limit);
            let name = if table == "p" { "pages" } else { "sites" };
            let ties = if column == "host" { String::new() } else { format!(", id {way}") };
            let walk = format!("(SELECT * FROM {name} ORDER BY {column} {way}{ties} LIMIT {steps}) AS {table}");
            let from = match (subject, table) {
                (Subject::Sites, _) => walk,
                (Subject::Pages, "p") => format!("{walk} CROSS JOIN sites s"),
                (Subject::Pages, _) => format!("{walk} CROSS JOIN pages p"),
            };
            let ids = select(&from, tests(0).collect(), &format!("{table}.{column}"))?;
            if ids.len() == listing.limit {
                return Ok(ids);
            }
        }

        // An expression keeps the database from walking the order's index to its end.
        let is_text = matches!(listing.sort, Sort::Host | Sort::Address | Sort::Status);
        let order = format!("{table}.{column} {}", if is_text { "|| ''" } else { "+ 0" });
        let narrows_sites = listing.site.is_some() || !listing.host.is_empty() && !listing.host.starts_with('*');
        let tables = match subject {
            Subject::Sites => "sites s",
            Subject::Pages if narrows_sites => "sites s CROSS JOIN pages p",
            Subject::Pages => "pages p CROSS JOIN sites s",
        };
        match sized.first().filter(|_| !narrows_sites) {
            Some((_, rarest)) => {
                let from = format!("{} CROSS JOIN {tables}", all_with(rarest, subject));
                select(&from, tests(1).chain([format!("{own}.id = found.id")]).collect(), &order)
            }
            None => select(tables, tests(0).collect(), &order),
        }
    }
}
