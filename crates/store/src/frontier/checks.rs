//! Each service's check is an address of the frontier. It is queued only for a worker that is there to check.

use super::{Address, Task};
use crate::sql::{Value, values};
use crate::{Db, Result};

/// Far above all other work, so that a worker can take checks alone.
pub const CHECK_PRIORITY: f64 = 10.0;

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

    pub fn queue_checks_due_by(&self, when: i64) -> Result<()> {
        self.rescore(self.rows(&format!("{QUEUE} AND due_at <= $1 RETURNING host"), &values![when])?)
    }

    /// Those that settings kept from being made, since these may have changed.
    pub fn queue_barred_checks(&self) -> Result<()> {
        self.rescore(self.rows(&format!("{QUEUE} AND state = 4 RETURNING host"), &[])?)
    }

    /// Leaves the queued checks due, for the next worker that checks.
    pub fn shelve_checks(&self, now: i64) -> Result<()> {
        let sql = "UPDATE addresses SET state = 1, due_at = $1 WHERE task = 'check' AND state = 0 RETURNING host";
        self.rescore(self.rows(sql, &values![now])?)
    }
}
