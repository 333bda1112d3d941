//! The frontier: addresses by host and priority, and the leases that give a host to one worker at a time.

use std::collections::{BTreeMap, BTreeSet};

use crate::sql::{Row, values};
use crate::{Db, Result};

/// An address on its way into the frontier.
#[derive(Clone, Debug)]
pub struct Address {
    pub id: i64,
    pub host: String,
    pub url: String,
    pub task: String,
    /// The seed source that it descends from.
    pub source: String,
    pub priority: f64,
    pub depth: u32,
    /// Off-topic pages in a row on the way here.
    pub detour: u32,
    /// Whether a page of the same address pattern led here.
    pub looped: bool,
    /// Redirects in a row on the way here.
    pub hops: u32,
}

/// An address taken from the frontier, with what earlier visits left.
#[derive(Clone, Debug)]
pub struct Queued {
    pub address: Address,
    pub attempts: u32,
    pub checksum: Option<i64>,
    pub revisit_days: u32,
}

#[derive(Clone, Debug)]
pub struct Host {
    pub id: i64,
    pub name: String,
    pub score: f64,
    pub pages: u32,
    pub relevant: u32,
    pub finds: u32,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Done {
        /// Of a page's content. For a redirect, it is the identifier of its target.
        checksum: Option<i64>,
        revisit_days: u32,
    },
    /// Without `retry_at` the failure is final.
    Failed { cause: String, reason: String, retry_at: Option<i64> },
}

const REQUEUE: &str = "UPDATE addresses SET state = 0, attempts = 0, due_at = NULL WHERE";

impl Db {
    /// Adds addresses, which must be distinct. One that is still queued takes the better priority.
    pub fn enqueue(&self, addresses: &[&Address]) -> Result<()> {
        let sql = "INSERT INTO addresses (id, host, url, task, source, priority, depth, detour, looped, hops) VALUES {rows}
                   ON CONFLICT (id) DO UPDATE SET priority = excluded.priority, detour = excluded.detour, depth = excluded.depth
                   WHERE addresses.state = 0 AND addresses.priority < excluded.priority RETURNING host, priority";
        let rows = addresses.iter().map(|a| {
            values![
                a.id,
                ogc::stable_id(&a.host),
                &a.url,
                &a.task,
                &a.source,
                a.priority,
                a.depth,
                a.detour,
                a.looped,
                a.hops
            ]
        });
        let mut best: BTreeMap<i64, f64> = BTreeMap::new();
        for mut row in self.in_bulk(sql, rows)? {
            let (host, priority): (i64, f64) = (row.get("host")?, row.get("priority")?);
            best.entry(host).and_modify(|known| *known = known.max(priority)).or_insert(priority);
        }
        let hosts = addresses.iter().filter_map(|address| {
            let id = ogc::stable_id(&address.host);
            best.remove(&id).map(|priority| values![id, &address.host, priority])
        });
        let sql = "INSERT INTO hosts (id, name, score) VALUES {rows} ON CONFLICT (id) DO UPDATE
                   SET score = excluded.score + hosts.bonus WHERE hosts.score IS NULL OR hosts.score < excluded.score + hosts.bonus";
        self.in_bulk(sql, hosts).map(drop)
    }

    /// Queues again those of these addresses that failed.
    pub fn requeue(&self, ids: &[i64]) -> Result<()> {
        let sql = format!("{REQUEUE} id IN {{ids}} AND state IN (1, 3) RETURNING host");
        self.rescore(self.for_ids(&sql, ids)?)
    }

    /// Queues again what failed for this cause.
    pub fn requeue_failed_by(&self, cause: &str) -> Result<()> {
        self.rescore(self.rows(&format!("{REQUEUE} cause = $1 AND state = 3 RETURNING host"), &values![cause])?)
    }

    /// Queues again the failed addresses to which this source's seeds redirect.
    pub fn requeue_redirected_seeds(&self, source: &str) -> Result<()> {
        let condition = "cause IS NOT NULL AND state <> 0 AND source = $1 AND depth = 0 AND hops > 0";
        self.rescore(self.rows(&format!("{REQUEUE} {condition} RETURNING host"), &values![source])?)
    }

    /// Queues the retries that are due and, with `revisits`, the pages whose time has come.
    pub fn wake(&self, now: i64, revisits: bool) -> Result<()> {
        let sql = "UPDATE addresses SET state = 0, due_at = NULL WHERE id IN
                   (SELECT id FROM addresses WHERE state = $1 AND due_at <= $2 LIMIT 2000) RETURNING host";
        (1..=1 + i64::from(revisits)).try_for_each(|state| self.rescore(self.rows(sql, &values![state, now])?))
    }

    /// Sets the scores of the hosts in these rows by what is now queued for them.
    pub(crate) fn rescore(&self, mut hosts: Vec<Row>) -> Result<()> {
        let sql = "UPDATE hosts SET score = bonus + (SELECT MAX(priority) FROM addresses WHERE host = $1 AND state = 0)
                   WHERE id = $1";
        let distinct: BTreeSet<i64> = hosts.iter_mut().map(Row::only).collect::<Result<_>>()?;
        distinct.into_iter().try_for_each(|host| self.execute(sql, &values![host]))
    }

    /// The most promising hosts that nobody holds and whose delay is over.
    pub fn ready_hosts(&self, now: i64, limit: usize) -> Result<Vec<Host>> {
        let sql = "SELECT id, name, score, pages, relevant, finds FROM hosts
                   WHERE score IS NOT NULL AND ready_at <= $1 ORDER BY score DESC LIMIT $2";
        self.list(sql, &values![now, limit], |row| {
            Ok(Host {
                id: row.get("id")?,
                name: row.get("name")?,
                score: row.get("score")?,
                pages: row.get("pages")?,
                relevant: row.get("relevant")?,
                finds: row.get("finds")?,
            })
        })
    }

    /// The score of the best host that nobody holds and that is ready by `when`.
    pub fn best_score(&self, when: i64) -> Result<Option<f64>> {
        let sql = "SELECT score FROM hosts WHERE score IS NOT NULL AND ready_at <= $1 ORDER BY score DESC LIMIT 1";
        self.first(sql, &values![when], Row::only)
    }

    /// Leases a host and gives its best addresses.
    pub fn lease(&self, host: &Host, worker: i64, until: i64, limit: usize) -> Result<Vec<Queued>> {
        self.execute("UPDATE hosts SET worker = $2, ready_at = $3 WHERE id = $1", &values![host.id, worker, until])?;
        let sql =
            "SELECT id, url, task, source, priority, depth, detour, looped, hops, attempts, checksum, revisit_days
                   FROM addresses WHERE host = $1 AND state = 0 ORDER BY priority DESC LIMIT $2";
        self.list(sql, &values![host.id, limit], |row| {
            let address = Address {
                host: host.name.clone(),
                id: row.get("id")?,
                url: row.get("url")?,
                task: row.get("task")?,
                source: row.get("source")?,
                priority: row.get("priority")?,
                depth: row.get("depth")?,
                detour: row.get("detour")?,
                looped: row.get("looped")?,
                hops: row.get("hops")?,
            };
            Ok(Queued {
                address,
                attempts: row.get("attempts")?,
                checksum: row.get("checksum")?,
                revisit_days: row.get("revisit_days")?,
            })
        })
    }

    pub fn renew_leases(&self, worker: i64, until: i64) -> Result<()> {
        self.execute("UPDATE hosts SET ready_at = $2 WHERE worker = $1", &values![worker, until])
    }

    /// Ends the leases of one worker, or of all.
    pub fn end_leases(&self, worker: Option<i64>, ready_at: i64) -> Result<()> {
        let sql =
            "UPDATE hosts SET worker = NULL, ready_at = $2 WHERE worker IS NOT NULL AND worker = COALESCE($1, worker)";
        self.execute(sql, &values![worker, ready_at])
    }

    pub fn release(&self, host: &Host, worker: i64, bonus: f64, ready_at: i64) -> Result<()> {
        let sql = "UPDATE hosts SET worker = NULL, ready_at = $3, pages = $4, relevant = $5, finds = $6, bonus = $7,
                   score = $7 + (SELECT MAX(priority) FROM addresses WHERE host = $1 AND state = 0) WHERE id = $1 AND worker = $2";
        self.execute(sql, &values![host.id, worker, ready_at, host.pages, host.relevant, host.finds, bonus])
    }

    pub fn end_visit(&self, id: i64, ending: &Ending, now: i64) -> Result<()> {
        match ending {
            Ending::Done { checksum, revisit_days } => {
                let due_at = (*revisit_days > 0).then(|| now + i64::from(*revisit_days) * crate::DAY);
                let sql = "UPDATE addresses SET state = 2, attempts = 0, cause = NULL, reason = NULL,
                           checksum = $2, revisit_days = $3, due_at = $4 WHERE id = $1";
                self.execute(sql, &values![id, *checksum, *revisit_days, due_at])
            }
            Ending::Failed { cause, reason, retry_at } => {
                let sql = "UPDATE addresses SET state = $2, attempts = attempts + 1, cause = $3, reason = $4, due_at = $5 WHERE id = $1";
                self.execute(sql, &values![id, if retry_at.is_some() { 1_i64 } else { 3 }, cause, reason, *retry_at])
            }
        }
    }

    /// Whether anything of at least this priority is queued, or will be by `horizon`.
    pub fn has_work(&self, least: f64, horizon: i64) -> Result<bool> {
        let queued =
            self.rows("SELECT id FROM hosts WHERE score IS NOT NULL AND score >= $1 LIMIT 1", &values![least])?;
        let due = "SELECT id FROM addresses WHERE state = 1 AND due_at <= $1 AND priority >= $2 LIMIT 1";
        Ok(!queued.is_empty() || !self.rows(due, &values![horizon, least])?.is_empty())
    }

    pub fn queued_count(&self) -> Result<i64> {
        self.number("SELECT COUNT(*) FROM addresses WHERE state = 0", &[])
    }

    pub fn deferred_count(&self) -> Result<i64> {
        self.number("SELECT COUNT(*) FROM addresses WHERE state = 1 AND due_at IS NOT NULL", &[])
    }

    /// Hosts known, hosts being fetched from, and pages fetched.
    pub fn host_counts(&self, now: i64) -> Result<(i64, i64, i64)> {
        let sql = "SELECT COUNT(*) AS known, COUNT(CASE WHEN ready_at > $1 THEN worker END) AS active, CAST(COALESCE(SUM(pages), 0) AS BIGINT) AS pages FROM hosts";
        Ok(self
            .first(sql, &values![now], |row| Ok((row.get("known")?, row.get("active")?, row.get("pages")?)))?
            .unwrap_or_default())
    }

    pub fn errors_by_cause(&self) -> Result<Vec<(String, i64)>> {
        let sql =
            "SELECT cause, COUNT(*) AS count FROM addresses WHERE cause IS NOT NULL GROUP BY cause ORDER BY 2 DESC, 1";
        self.list(sql, &[], |row| Ok((row.get("cause")?, row.get("count")?)))
    }

    /// The address and the reason, if the last visit failed, there or within so many redirects.
    pub fn failure(&self, id: i64, redirects: u32) -> Result<Option<(String, String)>> {
        let sql = "SELECT url, reason, checksum FROM addresses WHERE id = $1";
        match self.first(sql, &values![id], |row| Ok((row.get("url")?, row.get("reason")?, row.get("checksum")?)))? {
            Some((url, Some(reason), _)) => Ok(Some((url, reason))),
            Some((_, None, Some(target))) if redirects > 0 => self.failure(target, redirects - 1),
            _ => Ok(None),
        }
    }

    /// Charges a budget, or refunds it down to nothing, and gives what it has now spent.
    pub fn spend(&self, budget: i64, amount: i64) -> Result<i64> {
        let sql = match amount > 0 {
            true => {
                "INSERT INTO budgets VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET spent = budgets.spent + $2 RETURNING spent"
            }
            false => {
                "UPDATE budgets SET spent = CASE WHEN spent + $2 > 0 THEN spent + $2 ELSE 0 END WHERE id = $1 RETURNING spent"
            }
        };
        self.number(sql, &values![budget, amount])
    }
}
