//! Sums by day and category, in memory that does not grow with the log.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use jiff::civil::Date;

use super::chart::OTHERS;
use super::lines::Request;
use super::{Share, UsageRow};
use crate::tree::Tree;
use crate::{Error, Host, Result, Sites};

/// Hosts are looked up, and then forgotten, once they take this much memory. Till then a repeated one costs nothing.
const WAITING_BYTES: usize = 6 << 20;
const NAMES_AT_ONCE: usize = 2500;
/// A year of eighty categories.
const MAX_ROWS: usize = 30_000;
/// Of more, the most requested are kept.
const MAX_UNKNOWN_SITES: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Heading {
    Unknown,
    Uncategorised,
    Category(i64),
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    requests: u64,
    bytes: u64,
}

impl Traffic {
    fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

pub struct Tally<'a> {
    sites: &'a Sites,
    tree: Tree,
    waiting: HashMap<(Host, Date), Traffic>,
    waiting_bytes: usize,
    totals: HashMap<(Date, Heading), Traffic>,
    /// By all the headings of a site together. None stand for the sets that came after there were too many.
    shares: HashMap<(Date, Vec<Heading>), Traffic>,
    unknown: HashMap<Host, u64>,
    has_dropped_sites: bool,
}

pub struct Sums {
    pub rows: Vec<UsageRow>,
    pub shares: Vec<Share>,
    /// The most requested first.
    pub unknown_sites: Vec<String>,
    pub has_dropped_sites: bool,
}

impl<'a> Tally<'a> {
    pub fn new(sites: &'a Sites) -> Result<Self> {
        Ok(Self {
            sites,
            tree: sites.store.read(Tree::load)?,
            waiting: HashMap::default(),
            waiting_bytes: 0,
            totals: HashMap::default(),
            shares: HashMap::default(),
            unknown: HashMap::default(),
            has_dropped_sites: false,
        })
    }

    pub fn add(&mut self, Request { day, host, bytes }: Request) -> Result<()> {
        let names_above = host.as_str().bytes().filter(|byte| *byte == b'.').count();
        let size = host.as_str().len() + size_of::<((Host, Date), Traffic)>() + names_above * size_of::<&str>();
        let traffic = self.waiting.entry((host, day)).or_default();
        self.waiting_bytes += if traffic.requests == 0 { size } else { 0 };
        traffic.add(Traffic { requests: 1, bytes });
        if self.waiting_bytes < WAITING_BYTES { Ok(()) } else { self.categorise() }
    }

    fn categorise(&mut self) -> Result<()> {
        let verdicts = self.verdicts()?;
        self.waiting_bytes = 0;
        for ((host, day), traffic) in self.waiting.drain() {
            let found: Vec<&Vec<i64>> = host.lineage().filter_map(|name| verdicts.get(name)).collect();
            let live = found.iter().copied().flatten().filter_map(|id| self.tree.get(*id));
            let mut headings: BTreeSet<Heading> = live.map(|category| Heading::Category(category.id)).collect();
            if headings.is_empty() {
                headings.insert(if found.is_empty() { Heading::Unknown } else { Heading::Uncategorised });
            }
            if let Some(site) = host.site().filter(|_| found.is_empty()) {
                *self.unknown.entry(site).or_default() += traffic.requests;
            }
            headings.iter().for_each(|heading| self.totals.entry((day, *heading)).or_default().add(traffic));
            let mut share = (day, Vec::from_iter(headings));
            if share.1.len() > 1 && self.shares.len() >= MAX_ROWS && !self.shares.contains_key(&share) {
                share.1.clear();
            }
            self.shares.entry(share).or_default().add(traffic);
            if self.totals.len() > MAX_ROWS {
                return Err(Error::Invalid(format!(
                    "the report would have more than {MAX_ROWS} rows of a day and a category; take a shorter period"
                )));
            }
        }
        if self.unknown.len() > 2 * MAX_UNKNOWN_SITES {
            self.unknown = self.most_requested().into_iter().collect();
        }
        Ok(())
    }

    /// Of all entries that cover a waiting host. Names and then ids are asked for in their order: a large store does
    /// not fit its cache, and would be read again for nearly each of them.
    fn verdicts(&self) -> Result<HashMap<String, Vec<i64>>> {
        let mut names: Vec<&str> = self.waiting.keys().flat_map(|(host, _)| host.lineage()).collect();
        names.sort_unstable();
        names.dedup();
        let mut ids = Vec::new();
        for part in names.chunks(NAMES_AT_ONCE) {
            ids.extend(self.sites.store.snapshot(|db| db.site_ids(part))?);
        }
        ids.sort_unstable();
        let mut verdicts = HashMap::default();
        for part in ids.chunks(NAMES_AT_ONCE) {
            let found = self.sites.store.snapshot(|db| db.verdicts(part))?;
            verdicts.extend(found.into_iter().filter_map(|(host, verdict)| Some((host, verdict?))));
        }
        Ok(verdicts)
    }

    fn most_requested(&mut self) -> Vec<(Host, u64)> {
        let mut sites: Vec<(Host, u64)> = std::mem::take(&mut self.unknown).into_iter().collect();
        sites.sort_unstable_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
        self.has_dropped_sites |= sites.len() > MAX_UNKNOWN_SITES;
        sites.truncate(MAX_UNKNOWN_SITES);
        sites
    }

    pub fn finish(mut self) -> Result<Sums> {
        self.categorise()?;
        let name = |heading| match heading {
            Heading::Unknown => "(unknown)",
            Heading::Uncategorised => "(no category)",
            Heading::Category(id) => self.tree.get(id).map_or("", |category| category.name.as_str()),
        };
        let sorted: BTreeMap<_, _> = self.totals.iter().map(|((day, it), sum)| ((*day, name(*it)), *sum)).collect();
        let row = |((day, category), Traffic { requests, bytes }): ((Date, &str), Traffic)| UsageRow {
            day: day.to_string(),
            category: category.into(),
            requests,
            bytes,
        };
        let rows = sorted.into_iter().map(row).collect();
        let share = |((day, headings), Traffic { requests, bytes }): (&(Date, Vec<Heading>), &Traffic)| {
            let names = Vec::from_iter(BTreeSet::from_iter(headings.iter().copied().map(name)));
            let categories = if names.is_empty() { OTHERS.into() } else { names.join(" + ") };
            Share { day: *day, categories, requests: *requests, bytes: *bytes }
        };
        let shares = self.shares.iter().map(share).collect();
        let unknown_sites = self.most_requested().into_iter().map(|(site, _)| site.to_string()).collect();
        Ok(Sums { rows, shares, unknown_sites, has_dropped_sites: self.has_dropped_sites })
    }
}
