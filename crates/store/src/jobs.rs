//! Recurring jobs. A running job beats; one whose beat has stopped is free to be taken again.

use ogc::stable_id;
use serde::Serialize;

use crate::sql::values;
use crate::{Db, Result, SECOND};

const SILENCE: i64 = 15 * SECOND;

#[derive(Clone, Debug, Serialize)]
pub struct Job {
    pub name: String,
    pub due_at: i64,
    pub running: bool,
    pub finished_at: Option<i64>,
    pub outcome: Option<String>,
    /// Runs in a row that failed.
    pub failures: u32,
}

impl Db {
    /// Takes a job if it is due and nobody runs it. A job not seen before is due.
    pub fn claim_job(&self, name: &str, now: i64) -> Result<bool> {
        let sql = "INSERT INTO jobs (id, name, due_at, heartbeat) VALUES ($1, $2, $3, $3) ON CONFLICT (id) DO UPDATE
                   SET heartbeat = $3 WHERE jobs.due_at <= $3 AND COALESCE(jobs.heartbeat, 0) < $4 RETURNING id";
        Ok(!self.rows(sql, &values![stable_id(name), name, now, now - SILENCE])?.is_empty())
    }

    /// Says that the job still runs, or, with `None`, gives it up unfinished.
    pub fn beat(&self, name: &str, now: Option<i64>) -> Result<()> {
        self.execute("UPDATE jobs SET heartbeat = $2 WHERE id = $1", &values![stable_id(name), now])
    }

    /// Without an outcome, the last one stays.
    pub fn finish_job(&self, name: &str, outcome: Option<&str>, failures: u32, now: i64, due_at: i64) -> Result<()> {
        let sql = "UPDATE jobs SET heartbeat = NULL, outcome = COALESCE($2, outcome), failures = $3, finished_at = $4,
                   due_at = $5 WHERE id = $1";
        self.execute(sql, &values![stable_id(name), outcome, failures, now, due_at])
    }

    pub fn job_failures(&self, name: &str) -> Result<u32> {
        Ok(self.number("SELECT failures FROM jobs WHERE id = $1", &values![stable_id(name)])? as u32)
    }

    pub fn make_failed_jobs_due(&self, now: i64) -> Result<()> {
        self.execute("UPDATE jobs SET due_at = $1 WHERE failures > 0", &values![now])
    }

    pub fn jobs(&self, now: i64) -> Result<Vec<Job>> {
        self.list("SELECT * FROM jobs ORDER BY name", &[], |row| {
            Ok(Job {
                name: row.get("name")?,
                due_at: row.get("due_at")?,
                running: row.get::<Option<i64>>("heartbeat")?.is_some_and(|beat| beat >= now - SILENCE),
                finished_at: row.get("finished_at")?,
                outcome: row.get("outcome")?,
                failures: row.get("failures")?,
            })
        })
    }
}
