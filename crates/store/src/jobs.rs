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
    pub fn finish_job(&self, name: &str, outcome: Option<&str>, now: i64, due_at: i64) -> Result<()> {
        let sql = "UPDATE jobs SET heartbeat = NULL, outcome = COALESCE($2, outcome), finished_at = $3, due_at = $4 WHERE id = $1";
        self.execute(sql, &values![stable_id(name), outcome, now, due_at])
    }

    pub fn jobs(&self, now: i64) -> Result<Vec<Job>> {
        self.list("SELECT name, due_at, heartbeat, finished_at, outcome FROM jobs ORDER BY name", &[], |row| {
            Ok(Job {
                name: row.get("name")?,
                due_at: row.get("due_at")?,
                running: row.get::<Option<i64>>("heartbeat")?.is_some_and(|beat| beat >= now - SILENCE),
                finished_at: row.get("finished_at")?,
                outcome: row.get("outcome")?,
            })
        })
    }
}
