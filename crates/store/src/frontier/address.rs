//! An address, the way to it, and where it stands.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Task;
use crate::Result;
use crate::sql::{Row, Value, json, name_of, values};

/// Where an address stands. The numbers are stored, and the queries and partial indexes name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Queued = 0,
    /// It has failed, and is tried again at its time.
    Deferred = 1,
    Read = 2,
    GivenUp = 3,
    Barred = 4,
    PassedOver = 5,
    /// It waits for a crawl whose scope holds it.
    OutsideScope = 6,
    /// It waits for room in its survey's budget.
    Reserved = 7,
}

impl Standing {
    const ALL: [Self; 8] = [
        Self::Queued,
        Self::Deferred,
        Self::Read,
        Self::GivenUp,
        Self::Barred,
        Self::PassedOver,
        Self::OutsideScope,
        Self::Reserved,
    ];

    pub(crate) fn read(row: &mut Row) -> Result<Self> {
        let number: usize = row.get("state")?;
        Self::ALL.get(number).copied().ok_or_else(|| crate::Error::Damaged(format!("an address has state {number}")))
    }

    pub fn as_words(self) -> &'static str {
        ["queued", "deferred", "read", "given up", "barred", "passed over", "outside the scope", "queued"]
            [self as usize]
    }
}

/// What led to an address.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lead {
    Seed,
    Link,
    Frame,
    Redirect,
    /// A page, or one of its scripts, names it as a service.
    Find,
    /// A catalogue or a sitemap lists it.
    Record,
    /// It was expected beside another address: the rest of a server, or a site's catalogue.
    Neighbour,
    /// It is the next page of a catalogue.
    Paging,
}

#[derive(Clone, Debug)]
pub struct Address {
    pub id: i64,
    pub host: String,
    /// As it is fetched, with any token in it. Show it only as a [`secrets::Shown`].
    pub url: String,
    pub task: Task,
    /// The seed source that it descends from.
    pub source: String,
    /// `None` where that is not known.
    pub lead: Option<Lead>,
    pub reached_from: Option<i64>,
    /// When a person last gave it, or the seed that it stands for.
    pub typed_at: Option<i64>,
    pub priority: f64,
    /// Links on the way from a seed.
    pub depth: u32,
    /// Off-topic pages in a row on the way here.
    pub detour: u32,
    /// Whether a page of the same address pattern led here.
    pub looped: bool,
    /// Redirects in a row on the way here.
    pub hops: u32,
}

impl Address {
    pub(crate) const COLUMNS: &str = "id, host, url, task, details, site, source, lead, reached_from, typed_at, \
        priority, depth, detour, looped, hops";

    pub fn seed(task: Task, url: &Url, source: &str, priority: f64) -> Self {
        Self {
            id: task.id(url),
            host: url.host_str().unwrap_or_default().into(),
            url: url.as_str().into(),
            task,
            source: source.into(),
            lead: Some(Lead::Seed),
            reached_from: None,
            typed_at: None,
            priority,
            depth: 0,
            detour: 0,
            looped: false,
            hops: 0,
        }
    }

    /// An address that a visit to this one has turned up.
    pub fn leads_to(&self, lead: Lead, task: Task, url: &Url, priority: f64) -> Self {
        // Whoever gives an address also means where it redirects to, and the rest of its catalogue.
        let is_meant_too = match task {
            Task::Page => lead == Lead::Redirect,
            Task::Harvest(..) => !matches!(lead, Lead::Link | Lead::Frame),
            _ => false,
        };
        Self {
            lead: Some(lead),
            reached_from: Some(self.id),
            typed_at: self.typed_at.filter(|_| is_meant_too),
            ..Self::seed(task, url, &self.source, priority)
        }
    }

    /// In the order of [`Self::COLUMNS`].
    pub(crate) fn values(&self) -> [Value<'_>; 15] {
        let details = if self.task == Task::Page { Value::Null } else { json(&self.task) };
        let site = if let Task::Survey { site } = self.task { Some(site) } else { None };
        values![
            self.id,
            ogc::stable_id(&self.host),
            &self.url,
            self.task.name(),
            details,
            site,
            &self.source,
            name_of(&self.lead),
            self.reached_from,
            self.typed_at,
            self.priority,
            self.depth,
            self.detour,
            self.looped,
            self.hops,
        ]
    }

    pub(crate) fn read(row: &mut Row, host: String) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            host,
            url: row.get("url")?,
            task: row.json::<Option<Task>>("details")?.unwrap_or(Task::Page),
            source: row.get("source")?,
            lead: row.named("lead")?,
            reached_from: row.get("reached_from")?,
            typed_at: row.get("typed_at")?,
            priority: row.get("priority")?,
            depth: row.get("depth")?,
            detour: row.get("detour")?,
            looped: row.get("looped")?,
            hops: row.get("hops")?,
        })
    }

    /// For a row whose host is not known beforehand.
    pub(crate) fn read_anywhere(row: &mut Row) -> Result<Self> {
        let mut address = Self::read(row, String::new())?;
        address.host = Url::parse(&address.url).ok().and_then(|url| url.host_str().map(Into::into)).unwrap_or_default();
        Ok(address)
    }
}

/// An address taken from the frontier, with what earlier visits left.
#[derive(Clone, Debug)]
pub struct Queued {
    pub address: Address,
    /// Failures in a row.
    pub attempts: u32,
    /// Whether it was ever visited, with whatever outcome.
    pub was_visited: bool,
    /// Of the page's content when it was last read.
    pub checksum: Option<i64>,
    /// Where it redirected to at its last visit.
    pub redirect: Option<i64>,
    pub revisit_days: u32,
}

impl Queued {
    pub(super) fn read(row: &mut Row, host: &str) -> Result<Self> {
        Ok(Self {
            address: Address::read(row, host.into())?,
            attempts: row.get("attempts")?,
            was_visited: row.get::<Option<i64>>("visited_at")?.is_some(),
            checksum: row.get("checksum")?,
            redirect: row.get("redirect")?,
            revisit_days: row.get("revisit_days")?,
        })
    }
}
