//! Putting addresses into the queue, and putting them back.

use std::collections::BTreeMap;

use outcome::Cause;

use super::{Address, Standing};
use crate::sql::{Row, Value, values};
use crate::{Db, Result};

const REQUEUE: &str = "UPDATE addresses SET state = 0, attempts = 0, due_at = NULL";
const IS_DIVERTED: &str = "status IN (302, 303, 307)";
/// A person who starts a crawl again need not wait out the first pauses.
const ATTEMPTS_HASTENED: u32 = 2;
/// One commit wakes no more, so that a backlog of months does not hold up the writers.
const WOKEN_AT_ONCE: usize = 2000;
/// Every standing from which an address can come back at a set time.
const REVISITED: [Standing; 4] = [Standing::Read, Standing::GivenUp, Standing::Barred, Standing::PassedOver];

/// Why an address is kept without being queued.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aside {
    OffTopic,
    OutsideScope,
    /// For its survey.
    Reserved,
}

impl Db {
    /// Adds addresses, which must be distinct. One that is not yet visited takes the better way to it.
    pub fn enqueue(&self, addresses: &[&Address]) -> Result<()> {
        let sql = format!(
            "INSERT INTO addresses ({}) VALUES {{rows}}
             ON CONFLICT (id) DO UPDATE SET state = 0, cause = NULL, priority = excluded.priority,
             detour = excluded.detour, depth = excluded.depth, lead = excluded.lead, reached_from = excluded.reached_from
             WHERE addresses.state = 0 AND addresses.priority < excluded.priority
             OR addresses.state = 6 OR addresses.cause = '{}' RETURNING host, priority",
            Address::COLUMNS,
            Cause::OffTopic
        );
        let mut best: BTreeMap<i64, f64> = BTreeMap::new();
        for mut row in self.in_bulk(&sql, addresses.iter().map(|address| address.values()))? {
            let priority: f64 = row.get("priority")?;
            best.entry(row.get("host")?).and_modify(|known| *known = known.max(priority)).or_insert(priority);
        }
        let hosts = addresses.iter().filter_map(|address| {
            let id = ogc::stable_id(&address.host);
            best.remove(&id).map(|priority| values![id, &address.host, priority])
        });
        let sql = "INSERT INTO hosts (id, name, score) VALUES {rows} ON CONFLICT (id) DO UPDATE
                   SET score = excluded.score + hosts.bonus WHERE hosts.score IS NULL OR hosts.score < excluded.score + hosts.bonus";
        self.in_bulk(sql, hosts).map(drop)
    }

    /// Keeps those of these addresses that are new, and gives their number.
    pub fn set_aside(&self, addresses: &[&Address], why: Aside) -> Result<usize> {
        let (standing, cause) = match why {
            Aside::OffTopic => (Standing::PassedOver, Some(Cause::OffTopic.to_string())),
            Aside::OutsideScope => (Standing::OutsideScope, None),
            Aside::Reserved => (Standing::Reserved, None),
        };
        let sql = format!(
            "INSERT INTO addresses ({}, state, cause) VALUES {{rows}} ON CONFLICT (id) DO NOTHING RETURNING id",
            Address::COLUMNS
        );
        let rows = addresses.iter().map(|address| {
            address.values().into_iter().chain(values![standing as i64, cause.as_ref()]).collect::<Vec<Value<'_>>>()
        });
        let added = self.in_bulk(&sql, rows)?.len();
        self.note_hosts(addresses.iter().map(|address| address.host.as_str()))?;
        Ok(added)
    }

    /// Marks addresses as given by a person, with all that they redirect to, and queues those that were not read.
    pub fn insist_on(&self, ids: &[i64], redirects: u32, now: i64) -> Result<()> {
        // The links of a page that was read deep down are nearer now, and a redirect for the time being may have ended.
        let stale =
            format!("{REQUEUE} WHERE id IN {{ids}} AND state = 2 AND (depth > 0 OR {IS_DIVERTED}) RETURNING host");
        self.rescore(self.for_ids(&stale, ids)?)?;
        let mut ids = ids.to_vec();
        for hops in 0..=redirects {
            // Addresses that were queued a moment ago are marked already, and may be millions.
            let mark = format!(
                "UPDATE addresses SET typed_at = {now}, depth = 0, detour = 0, hops = {hops}
                 WHERE id IN {{ids}} AND COALESCE(typed_at, 0) <> {now} RETURNING id, redirect"
            );
            let mut marked = self.for_ids(&mark, &ids)?;
            let known = marked.iter_mut().map(|row| row.get("id")).collect::<Result<Vec<i64>>>()?;
            let unread = format!("{REQUEUE} WHERE id IN {{ids}} AND state NOT IN (0, 2) RETURNING host");
            self.rescore(self.for_ids(&unread, &known)?)?;
            ids = marked.iter_mut().filter_map(|row| row.get("redirect").transpose()).collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// Queues these addresses, wherever they stand.
    pub fn requeue(&self, ids: &[i64]) -> Result<()> {
        self.rescore(self.for_ids(&format!("{REQUEUE} WHERE id IN {{ids}} AND state <> 0 RETURNING host"), ids)?)
    }

    /// Queues again an address to which its own redirects have led back. That counts as a failed attempt.
    pub fn requeue_returned(&self, id: i64, hops: u32) -> Result<()> {
        self.rescore(self.rows(
            "UPDATE addresses SET state = 0, due_at = NULL, attempts = 1, hops = $2 WHERE id = $1 RETURNING host",
            &values![id, hops],
        )?)
    }

    /// Queues again all but checks that were barred for this cause.
    pub fn requeue_barred_by(&self, cause: Cause) -> Result<()> {
        let sql = format!("{REQUEUE} WHERE cause = $1 AND state = 4 AND task <> 'check' RETURNING host");
        self.rescore(self.rows(&sql, &values![cause.to_string()])?)
    }

    /// Queues again what a host has refused for want of a login.
    pub fn requeue_refused_on(&self, host: &str) -> Result<()> {
        let sql = format!(
            "{REQUEUE} WHERE cause IN ($1, $2, $3) AND host = $4 AND state <> 0 AND task NOT IN ('check', 'survey') RETURNING host"
        );
        let [login, unauthorised, forbidden] =
            [Cause::NeedsLogin, Cause::Status(401), Cause::Status(403)].map(|cause| cause.to_string());
        self.rescore(self.rows(&sql, &values![login, unauthorised, forbidden, ogc::stable_id(host)])?)
    }

    /// Queues again the services that a queued address has led to, and gives their number.
    pub fn requeue_finds_of_queued(&self) -> Result<usize> {
        let sql = format!(
            "{REQUEUE} WHERE task IN ('service', 'sibling') AND state NOT IN (0, 6) AND EXISTS
             (SELECT 1 FROM addresses AS origin WHERE origin.id = addresses.reached_from AND origin.state = 0)
             RETURNING host"
        );
        let hosts = self.rows(&sql, &[])?;
        let count = hosts.len();
        self.rescore(hosts).map(|()| count)
    }

    /// A server in trouble may send every visitor to one notice. So what redirects to this address for the time being is
    /// due no later than the address itself.
    pub fn tie_redirects_to(&self, target: i64) -> Result<()> {
        let due = "(SELECT due_at FROM addresses AS target WHERE target.id = $1)";
        let sql = format!(
            "UPDATE addresses SET due_at = {due} WHERE redirect = $1 AND state = 2 AND {IS_DIVERTED} AND due_at > {due}"
        );
        self.execute(&sql, &values![target])
    }

    /// Makes due what has only begun to fail, unless its server has asked for a pause.
    pub fn hasten_retries(&self, now: i64) -> Result<()> {
        let sql = "UPDATE addresses SET due_at = $1 WHERE state = 1 AND due_at > $1 AND task <> 'check'
                   AND attempts <= $2 AND COALESCE(not_before, 0) <= $1 RETURNING id";
        self.list(sql, &values![now, ATTEMPTS_HASTENED], Row::only)?
            .into_iter()
            .try_for_each(|id| self.tie_redirects_to(id))
    }

    /// Queues some of the retries that are due, and gives their number.
    pub fn wake_retries(&self, now: i64) -> Result<usize> {
        self.wake(Standing::Deferred, now)
    }

    /// Queues some of the addresses whose next visit is due, and gives their number.
    pub fn wake_revisits(&self, now: i64) -> Result<usize> {
        REVISITED.into_iter().map(|standing| self.wake(standing, now)).sum()
    }

    fn wake(&self, standing: Standing, now: i64) -> Result<usize> {
        let sql = "UPDATE addresses SET state = 0, due_at = NULL WHERE id IN
                   (SELECT id FROM addresses WHERE state = $1 AND due_at <= $2 AND task <> 'check' LIMIT $3) RETURNING host";
        let hosts = self.rows(sql, &values![standing as i64, now, WOKEN_AT_ONCE])?;
        let count = hosts.len();
        self.rescore(hosts).map(|()| count)
    }

    /// Whether anything of at least this priority is queued, or will be tried again by `horizon`.
    pub fn has_work(&self, least: f64, horizon: i64) -> Result<bool> {
        let queued = "SELECT id FROM hosts WHERE score IS NOT NULL AND score >= $1 LIMIT 1";
        let due =
            "SELECT id FROM addresses WHERE state = 1 AND due_at <= $1 AND task <> 'check' AND priority >= $2 LIMIT 1";
        Ok(!self.rows(queued, &values![least])?.is_empty() || !self.rows(due, &values![horizon, least])?.is_empty())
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

    pub fn spent(&self, budget: i64) -> Result<i64> {
        Ok(self.first("SELECT spent FROM budgets WHERE id = $1", &values![budget], Row::only)?.unwrap_or(0))
    }
}
