//! Hosts, and the leases that give each to one worker at a time.

use std::collections::BTreeSet;
use std::ops::Range;

use url::Url;

use super::{Address, Queued};
use crate::sql::{Row, values};
use crate::{Db, Result};

#[derive(Clone, Debug)]
pub struct Host {
    pub id: i64,
    pub name: String,
    /// Its best queued priority plus its bonus.
    pub score: f64,
    /// What its yield adds to the priority of its addresses.
    pub bonus: f64,
    pub given: HostYield,
}

/// What a host's pages have brought.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostYield {
    pub pages: u32,
    /// Pages on topic.
    pub relevant: u32,
    /// Pages that named a service.
    pub finds: u32,
}

impl std::ops::AddAssign for HostYield {
    fn add_assign(&mut self, more: Self) {
        self.pages += more.pages;
        self.relevant += more.relevant;
        self.finds += more.finds;
    }
}

#[derive(Default)]
pub struct HostCounts {
    /// Hosts that have given a page.
    pub read: i64,
    /// Hosts that a worker holds right now.
    pub active: i64,
    pub pages: i64,
}

fn read(row: &mut Row) -> Result<Host> {
    Ok(Host {
        id: row.get("id")?,
        name: row.get("name")?,
        score: row.get::<Option<f64>>("score")?.unwrap_or(f64::MIN),
        bonus: row.get("bonus")?,
        given: HostYield { pages: row.get("pages")?, relevant: row.get("relevant")?, finds: row.get("finds")? },
    })
}

impl Db {
    pub fn host(&self, name: &str) -> Result<Option<Host>> {
        self.first("SELECT * FROM hosts WHERE id = $1", &values![ogc::stable_id(name)], read)
    }

    /// Of the hosts in a domain, the one that has given most pages.
    pub fn busiest_host_in(&self, domain: &str) -> Result<Option<Host>> {
        let sql = "SELECT * FROM hosts WHERE name = $1 OR name LIKE $2 ORDER BY pages DESC, name LIMIT 1";
        self.first(sql, &values![domain, format!("%.{domain}")], read)
    }

    pub(crate) fn note_hosts<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let rows = names.collect::<BTreeSet<_>>().into_iter().map(|name| values![ogc::stable_id(name), name]);
        self.in_bulk("INSERT INTO hosts (id, name) VALUES {rows} ON CONFLICT (id) DO NOTHING", rows).map(drop)
    }

    /// Sets the scores of the hosts in these rows by what is now queued for them.
    pub(crate) fn rescore(&self, mut rows: Vec<Row>) -> Result<()> {
        let sql = "UPDATE hosts SET score = bonus + (SELECT MAX(priority) FROM addresses WHERE host = $1 AND state = 0)
                   WHERE id = $1";
        let hosts: BTreeSet<i64> = rows.iter_mut().map(|row| row.get("host")).collect::<Result<_>>()?;
        hosts.into_iter().try_for_each(|host| self.execute(sql, &values![host]))
    }

    /// The most promising hosts that nobody holds and whose delay is over.
    pub fn ready_hosts(&self, now: i64, limit: usize) -> Result<Vec<Host>> {
        let sql = "SELECT id, name, score, bonus, pages, relevant, finds FROM hosts
                   WHERE score IS NOT NULL AND ready_at <= $1 ORDER BY score DESC LIMIT $2";
        self.list(sql, &values![now, limit], read)
    }

    /// The score of the best host that nobody holds and that is ready by `when`.
    pub fn best_score(&self, when: i64) -> Result<Option<f64>> {
        let sql = "SELECT score FROM hosts WHERE score IS NOT NULL AND ready_at <= $1 ORDER BY score DESC LIMIT 1";
        self.first(sql, &values![when], Row::only)
    }

    pub fn lease(&self, host: &Host, worker: i64, until: i64) -> Result<()> {
        self.execute("UPDATE hosts SET worker = $2, ready_at = $3 WHERE id = $1", &values![host.id, worker, until])
    }

    /// The best of a host's queued addresses within these priorities.
    pub fn queued_at(&self, host: &Host, priorities: Range<f64>, limit: usize) -> Result<Vec<Queued>> {
        let sql = format!(
            "SELECT {}, attempts, visited_at, checksum, redirect, revisit_days FROM addresses
             WHERE host = $1 AND state = 0 AND priority >= $2 AND priority < $3 ORDER BY priority DESC LIMIT $4",
            Address::COLUMNS
        );
        self.list(&sql, &values![host.id, priorities.start, priorities.end, limit], |row| Queued::read(row, &host.name))
    }

    pub fn renew_leases(&self, worker: i64, until: i64) -> Result<()> {
        self.execute("UPDATE hosts SET ready_at = $2 WHERE worker = $1", &values![worker, until])
    }

    /// Ends the leases of one worker, or of all.
    pub fn end_leases(&self, worker: Option<i64>, ready_at: i64) -> Result<()> {
        let sql = "UPDATE hosts SET worker = NULL, ready_at = $2,
                   score = bonus + (SELECT MAX(priority) FROM addresses WHERE host = hosts.id AND state = 0)
                   WHERE worker IS NOT NULL AND worker = COALESCE($1, worker)";
        self.execute(sql, &values![worker, ready_at])
    }

    pub fn release(&self, host: &Host, worker: i64, ready_at: i64) -> Result<()> {
        let sql = "UPDATE hosts SET worker = NULL, ready_at = $3, bonus = $4,
                   score = $4 + (SELECT MAX(priority) FROM addresses WHERE host = $1 AND state = 0) WHERE id = $1 AND worker = $2";
        self.execute(sql, &values![host.id, worker, ready_at, host.bonus])
    }

    /// Notes that the host of this address has answered there, and adds to what it has given.
    pub fn credit_host(&self, answered: &Url, given: HostYield, now: i64) -> Result<()> {
        let sql = "UPDATE hosts SET origin = $2, answered_at = $3,
                   pages = pages + $4, relevant = relevant + $5, finds = finds + $6 WHERE id = $1";
        let host = ogc::stable_id(answered.host_str().unwrap_or_default());
        let origin = answered.origin().ascii_serialization();
        self.execute(sql, &values![host, origin, now, given.pages, given.relevant, given.finds])
    }

    /// Where hosts have answered, the latest first.
    pub fn answering_origins(&self, limit: usize) -> Result<Vec<Url>> {
        let sql = "SELECT origin FROM hosts WHERE answered_at IS NOT NULL ORDER BY answered_at DESC LIMIT $1";
        self.list(sql, &values![limit], Row::only)
    }

    pub fn host_counts(&self, now: i64) -> Result<HostCounts> {
        let sql = "SELECT COUNT(CASE WHEN pages > 0 THEN 1 END) AS fruitful, CAST(COALESCE(SUM(pages), 0) AS BIGINT) AS pages,
                   COUNT(CASE WHEN ready_at > $1 THEN worker END) AS active FROM hosts";
        let read = |row: &mut Row| {
            Ok(HostCounts { read: row.get("fruitful")?, active: row.get("active")?, pages: row.get("pages")? })
        };
        Ok(self.first(sql, &values![now], read)?.unwrap_or_default())
    }

    /// The hosts that the search for services is fetching from.
    pub fn active_hosts_apart_from_surveys(&self, now: i64) -> Result<i64> {
        let sql = "SELECT COUNT(*) FROM hosts WHERE worker IS NOT NULL AND ready_at > $1 AND EXISTS
                   (SELECT 1 FROM addresses WHERE host = hosts.id AND state = 0 AND task <> 'survey')";
        self.number(sql, &values![now])
    }
}
