//! Sites and pages by any conditions in any order.
//!
//! No index serves every combination, and neither database knows how many rows a word or a category has. So a list
//! first walks a short way along the order's index, which fills it if matches are common. If they are not, it finds
//! all matches from the conditions, and sorts them. Each status is walked apart, because sites of one status come
//! together in most orders, and would fill the walk for another.

use super::listing::{Listing, Subject};
use super::postings::{Key, PAGE_SLOTS};
use super::{Page, Site, Status};
use crate::{Db, Result};

const WALK: usize = 4000;
/// The postings of a key are counted no further than this.
const COUNTED: usize = 30_000;
/// A step along an index costs about this many times less than a row that has a page of the table to itself.
const STEPS_PER_ROW: usize = 8;
const IDS_AT_ONCE: usize = 256;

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
        let mut sites = self.sites_with_ids(&ids)?;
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
        let Listing { host, .. } = listing;
        let mut matches = if host.is_ascii() { self.first_matches(listing, subject)? } else { Vec::new() };
        // Punycode moves a name's letters about, so even a part in ASCII must be sought in the name itself.
        if !host.is_ascii() || host.contains('*') {
            let among = Some(self.international_sites_like(host)?);
            matches.extend(self.first_matches(&Listing { host: String::new(), among, ..listing.clone() }, subject)?);
        }
        matches.sort_unstable_by(|a, b| if listing.descending { b.cmp(a) } else { a.cmp(b) });
        matches.dedup();
        Ok(matches.into_iter().skip(listing.offset).take(listing.limit).map(|found| found.id).collect())
    }

    /// At least those up to the end of the listing's page, in no order.
    fn first_matches(&self, listing: &Listing, subject: Subject) -> Result<Vec<Match>> {
        let tallies = self.tallies()?;
        let mut matches = Vec::new();
        let size = |status: &Status| tallies.get(&status.tally()).copied().unwrap_or(0);
        let mut open: Vec<Status> = listing.statuses(subject).filter(|status| size(status) > 0).collect();
        let search = Search::new(self, listing, subject, open.iter().map(size).sum())?;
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
        Ok(matches)
    }
}

/// A row with the value that it is sorted by, which is a text or a number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    text: String,
    number: i64,
    id: i64,
}

/// A row needs one of these keys.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    postings: i64,
    keys: Vec<Key>,
}

/// The rows that one query reads, and what it tests them for besides the listing's conditions.
#[derive(Clone, Copy)]
struct Scan<'a> {
    from: &'a str,
    join: Option<&'a str>,
    /// Whether the rows come in the listing's order.
    is_ordered: bool,
    /// Only these, if any are given.
    sites: &'a [i64],
    statuses: &'a [Status],
    groups: &'a [Group],
}

impl<'a> Scan<'a> {
    fn of(from: &'a str, statuses: &'a [Status], groups: &'a [Group]) -> Self {
        Self { from, join: None, is_ordered: false, sites: &[], statuses, groups }
    }
}

struct Search<'a> {
    db: &'a Db,
    listing: &'a Listing,
    subject: Subject,
    /// The one with the fewest postings is first.
    groups: Vec<Group>,
    /// Of the statuses that a match can have.
    sites: i64,
}

impl<'a> Search<'a> {
    fn new(db: &'a Db, listing: &'a Listing, subject: Subject, sites: i64) -> Result<Self> {
        let mut wanted = db.keys_of_query(&listing.words)?;
        if !listing.categories.is_empty() {
            let key = if subject == Subject::Pages { Key::page_category } else { Key::site_category };
            wanted.push(listing.categories.iter().copied().map(key).collect());
        }
        let sized = wanted.into_iter().map(|keys| Ok(Group { postings: db.count_postings(&keys, COUNTED)?, keys }));
        let mut groups = sized.collect::<Result<Vec<_>>>()?;
        groups.sort();
        Ok(Self { db, listing, subject, groups, sites })
    }

    fn is_rare(&self) -> bool {
        let has_few = self.groups.first().is_some_and(|group| group.postings < WALK as i64);
        self.listing.site.is_some() || self.listing.among.is_some() || has_few && self.long_walk().is_none()
    }

    fn needed(&self) -> usize {
        self.listing.offset + self.listing.limit
    }

    fn steps(&self) -> usize {
        self.long_walk().unwrap_or(WALK + 2 * self.needed())
    }

    /// Twice the steps in which one uncommon word or category should fill the list, if that is cheaper than reading
    /// all its sites. With no other condition, a walk reads no rows.
    fn long_walk(&self) -> Option<usize> {
        let [only] = &self.groups[..] else { return None };
        let postings = usize::try_from(only.postings).ok().filter(|postings| (1..COUNTED).contains(postings))?;
        let steps = 2 * self.needed() * self.sites as usize / postings;
        let is_cheaper = (WALK + 2 * self.needed()..STEPS_PER_ROW * postings).contains(&steps);
        (is_cheaper && self.listing.conditions(self.subject).0.is_empty()).then_some(steps)
    }

    /// The first matches among the first rows of the order.
    fn walk(&self, statuses: &[Status]) -> Result<Vec<Match>> {
        let (table, column) = self.listing.sort.column(self.subject);
        let way = self.way();
        let steps = self.steps();
        let order = if column == "host" { format!("host {way}") } else { format!("{column} {way}, id {way}") };
        let rows = if table == "p" { "pages".into() } else { format!("sites WHERE status IN ({})", quoted(statuses)) };
        let walk = format!("(SELECT * FROM {rows} ORDER BY {order} LIMIT {steps}) AS {table}");
        let from = match (self.subject, table) {
            (Subject::Sites, _) => walk,
            (Subject::Pages, "p") => format!("{walk} CROSS JOIN sites s"),
            (Subject::Pages, _) => format!("{walk} CROSS JOIN pages p"),
        };
        self.select(&Scan { is_ordered: true, ..Scan::of(&from, statuses, &self.groups) })
    }

    /// The first of all matches, found from the fewest rows: those whose hosts hold a pattern, those of the rarest
    /// group, or all `sites` sites of these statuses.
    fn gather(&self, statuses: &[Status], sites: i64) -> Result<Vec<Match>> {
        let Listing { site, host, .. } = self.listing;
        let is_of_pages = self.subject == Subject::Pages;
        let rarest = self.groups.first();
        if rarest.is_some_and(|group| group.postings == 0) {
            return Ok(Vec::new());
        }
        let from_sites = if is_of_pages { "sites s CROSS JOIN pages p" } else { "sites s" };
        let by_site = Scan::of(from_sites, statuses, &self.groups);
        if site.is_some() || self.listing.among.is_some() || !host.is_empty() && !host.starts_with('*') {
            return self.select(&by_site);
        }
        let rarest = rarest.filter(|group| group.postings < sites || self.is_rare());
        let fewest = rarest.map_or(sites, |group| group.postings) as usize;
        if fewest >= WALK
            && let Some(ids) = self.db.sites_holding(host, fewest)?
        {
            let parts = ids.chunks(IDS_AT_ONCE).map(|sites| self.select(&Scan { sites, ..by_site }));
            return Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
        }
        let Some(rarest) = rarest else { return self.select(&by_site) };
        let tables = if is_of_pages { "pages p CROSS JOIN sites s" } else { "sites s" };
        let from = format!("{} CROSS JOIN {tables}", all_with(&rarest.keys, self.subject));
        let join = format!("{}.id = found.id", self.own());
        self.select(&Scan { join: Some(&join), ..Scan::of(&from, statuses, &self.groups[1..]) })
    }

    fn select(&self, scan: &Scan<'_>) -> Result<Vec<Match>> {
        let (mut conditions, mut parameters) = self.listing.conditions(self.subject);
        if scan.sites.is_empty() {
            conditions.push(format!("s.status IN ({})", quoted(scan.statuses)));
        } else {
            let places: Vec<String> = (1..=scan.sites.len()).map(|at| format!("${}", parameters.len() + at)).collect();
            // An expression keeps the database from going by the status instead.
            conditions.push(format!(
                "s.id IN ({}) AND s.status || '' IN ({})",
                places.join(","),
                quoted(scan.statuses)
            ));
            parameters.extend(scan.sites.iter().map(|id| (*id).into()));
        }
        conditions.extend(scan.join.map(String::from));
        conditions.extend(scan.groups.iter().map(|group| has_any(&group.keys, self.subject)));
        let (table, column) = self.listing.sort.column(self.subject);
        let own = self.own();
        let way = self.way();
        // An expression keeps the database from walking the order's index to its end.
        let unindexed = match (scan.is_ordered, self.listing.sort.is_text()) {
            (true, _) => "",
            (false, true) => "|| ''",
            (false, false) => "+ 0",
        };
        let sql = format!(
            "SELECT {own}.id AS id, {table}.{column} AS sorted_by FROM {} WHERE {}
             ORDER BY {table}.{column} {unindexed} {way}, {own}.id {way} LIMIT {}",
            scan.from,
            conditions.join(" AND "),
            self.needed()
        );
        self.db.list(&sql, &parameters, |row| match self.listing.sort.is_text() {
            true => Ok(Match { id: row.get("id")?, text: row.get("sorted_by")?, number: 0 }),
            false => Ok(Match { id: row.get("id")?, text: String::new(), number: row.get("sorted_by")? }),
        })
    }

    fn own(&self) -> &'static str {
        if self.subject == Subject::Pages { "p" } else { "s" }
    }

    fn way(&self) -> &'static str {
        if self.listing.descending { "DESC" } else { "ASC" }
    }
}

fn quoted(statuses: &[Status]) -> String {
    let names: Vec<String> = statuses.iter().map(|status| format!("'{status:?}'").to_lowercase()).collect();
    names.join(", ")
}
