//! Each service's check is an address of the frontier. It is queued only for a worker that is there to check.

use super::{Address, Task};
use crate::sql::{Value, values};
use crate::{Db, Result};

/// Far above all other work, so that a worker can take checks alone.
pub const CHECK_PRIORITY: f64 = 10.0;

/// A watched service goes before the thousands of others that its host may have.
const WATCHED_PRIORITY: f64 = CHECK_PRIORITY + 1.0;

const QUEUE: &str = "UPDATE addresses SET state = 0, due_at = NULL WHERE task = 'check' AND state <> 0";

impl Db {
    /// Gives a new service a check that is due at this time. One that has moved to another host is due at once.
    pub(crate) fn plan_check(&self, service: i64, url: &url::Url, due_at: i64) -> Result<()> {
        let address = Address { lead: None, ..Address::seed(Task::Check { service }, url, "", CHECK_PRIORITY) };
        let sql = format!(
            "INSERT INTO addresses ({}, state, due_at) VALUES {{rows}} ON CONFLICT (id) DO UPDATE
             SET host = excluded.host, url = excluded.url, state = excluded.state, due_at = excluded.due_at
             WHERE addresses.host <> excluded.host",
            Address::COLUMNS
        );
        let row: Vec<Value<'_>> = address.values().into_iter().chain(values![2_i64, due_at]).collect();
        self.in_bulk(&sql, [row])?;
        self.note_hosts([address.host.as_str()].into_iter())
    }

    /// For a service that is newly watched at this interval, or no longer watched.
    pub(crate) fn rank_check(&self, service: i64, url: &url::Url, watch_seconds: Option<u32>) -> Result<()> {
        let id = Task::Check { service }.id(url);
        if watch_seconds.is_none() {
            self.execute("DELETE FROM alarms WHERE id = $1", &values![service])?;
            return self.execute("UPDATE addresses SET priority = $2 WHERE id = $1", &values![id, CHECK_PRIORITY]);
        }
        let sql =
            "UPDATE addresses SET priority = $2, due_at = CASE WHEN state <> 0 THEN 0 END WHERE id = $1 RETURNING host";
        self.rescore(self.rows(sql, &values![id, WATCHED_PRIORITY])?)
    }

    /// Queues the checks of these services, due or not.
    pub fn queue_checks_of(&self, services: &[(i64, url::Url)]) -> Result<()> {
        self.requeue(
            &services.iter().map(|(service, url)| Task::Check { service: *service }.id(url)).collect::<Vec<_>>(),
        )
    }

    /// Makes due the checks that were not made for this cause.
    pub fn resume_checks(&self, cause: outcome::Cause) -> Result<()> {
        let sql = "UPDATE addresses SET due_at = 0 WHERE task = 'check' AND cause = $1 AND state <> 0";
        self.execute(sql, &values![cause.to_string()])
    }

    pub fn queue_checks_due_by(&self, when: i64) -> Result<()> {
        self.rescore(self.rows(&format!("{QUEUE} AND due_at <= $1 RETURNING host"), &values![when])?)
    }

    /// Those that settings kept from being made, since these may have changed.
    pub fn queue_barred_checks(&self) -> Result<()> {
        let sql = format!("{QUEUE} AND state = 4 AND cause <> $1 RETURNING host");
        self.rescore(self.rows(&sql, &values![outcome::Cause::Removed.to_string()])?)
    }

    /// Leaves the queued checks due, for the next worker that checks.
    pub fn shelve_checks(&self, now: i64) -> Result<()> {
        let sql = "UPDATE addresses SET state = 1, due_at = $1 WHERE task = 'check' AND state = 0 RETURNING host";
        self.rescore(self.rows(sql, &values![now])?)
    }
}
