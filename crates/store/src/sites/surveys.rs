//! Surveys under way, and their addresses in the frontier.
//!
//! A survey's links wait there, deferred without a date, until its budget has room for them.

use serde::{Deserialize, Serialize};

use super::Site;
use crate::sql::{Row, json, name_of, values};
use crate::{Address, Db, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SurveyKind {
    First,
    /// With a larger budget, because the verdict was unsure.
    Extended,
    Recheck,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub site: i64,
    pub host: String,
    pub kind: SurveyKind,
    pub started_at: i64,
    pub max_depth: u32,
    pub max_pages: u32,
    pub pages: u32,
    /// Pages past the start that failed for a cause that may pass.
    pub outages: u32,
    /// The first failure.
    pub problem: Option<String>,
}

impl Db {
    /// First surveys, the most reported first; then extended ones; then rechecks.
    pub fn sites_due(&self, now: i64, limit: usize) -> Result<Vec<Site>> {
        let sql = "SELECT * FROM sites WHERE next_survey = 'first' ORDER BY rating DESC, id LIMIT $1";
        let mut sites = self.list(sql, &values![limit], Site::read)?;
        for kind in [SurveyKind::Extended, SurveyKind::Recheck] {
            let sql = "SELECT * FROM sites WHERE next_survey = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3";
            sites.extend(self.list(sql, &values![name_of(&kind), now, limit - sites.len()], Site::read)?);
        }
        Ok(sites)
    }

    pub fn surveys(&self) -> Result<Vec<Survey>> {
        self.list("SELECT record FROM surveys ORDER BY id", &[], Row::record)
    }

    pub fn survey(&self, site: i64) -> Result<Option<Survey>> {
        self.first("SELECT record FROM surveys WHERE id = $1", &values![site], Row::record)
    }

    pub fn save_survey(&self, survey: &Survey) -> Result<()> {
        let sql = "INSERT INTO surveys VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET record = excluded.record";
        self.execute(sql, &values![survey.site, json(survey)])
    }

    /// Forgets the survey and its addresses, and says whether any link was still waiting.
    pub fn remove_survey(&self, site: i64) -> Result<bool> {
        self.execute("DELETE FROM surveys WHERE id = $1", &values![site])?;
        let sql = "DELETE FROM addresses WHERE task = 'survey' AND source = $1 RETURNING state";
        Ok(self.list(sql, &values![site.to_string()], Row::only::<i64>)?.contains(&1))
    }

    /// How many addresses a survey has, and how many of them are queued or to be tried again.
    pub fn survey_addresses(&self, site: i64) -> Result<(usize, usize)> {
        let sql = "SELECT COUNT(*) AS known, COUNT(CASE WHEN state = 0 OR state = 1 AND due_at IS NOT NULL THEN 1 END) AS open
                   FROM addresses WHERE task = 'survey' AND source = $1";
        Ok(self
            .first(sql, &values![site.to_string()], |row| Ok((row.get("known")?, row.get("open")?)))?
            .unwrap_or_default())
    }

    /// How many addresses of all surveys are queued, and how many are to be tried again.
    pub fn survey_backlog(&self) -> Result<(i64, i64)> {
        let sql = "SELECT COUNT(CASE WHEN state = 0 THEN 1 END) AS queued, COUNT(CASE WHEN state = 1 THEN due_at END) AS deferred
                   FROM addresses WHERE task = 'survey'";
        Ok(self.first(sql, &[], |row| Ok((row.get("queued")?, row.get("deferred")?)))?.unwrap_or_default())
    }

    pub fn survey_errors(&self, cause: &str) -> Result<i64> {
        let sql = "SELECT COUNT(CASE WHEN cause = $1 THEN 1 END) FROM addresses WHERE task = 'survey'";
        self.number(sql, &values![cause])
    }

    /// The hosts from which the search for services has read a page, and those that it is fetching from.
    pub fn hosts_apart_from_surveys(&self, now: i64) -> Result<(i64, i64)> {
        let active = "SELECT COUNT(*) FROM hosts WHERE worker IS NOT NULL AND ready_at > $1 AND EXISTS
                      (SELECT 1 FROM addresses WHERE host = hosts.id AND state = 0 AND task <> 'survey')";
        Ok((self.number("SELECT COUNT(*) FROM hosts WHERE pages > 0", &[])?, self.number(active, &values![now])?))
    }

    /// Lets an address wait; false if the survey has it already.
    pub fn reserve_address(&self, address: &Address) -> Result<bool> {
        let host = ogc::stable_id(&address.host);
        let sql = "INSERT INTO addresses (id, host, url, task, source, priority, depth, detour, looped, state)
                   VALUES ($1, $2, $3, 'survey', $4, $5, $6, 0, 0, 1) ON CONFLICT (id) DO NOTHING RETURNING id";
        let row = values![address.id, host, &address.url, &address.source, address.priority, address.depth];
        let is_new = !self.rows(sql, &row)?.is_empty();
        if is_new {
            let sql = "INSERT INTO hosts (id, name) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING";
            self.execute(sql, &values![host, &address.host])?;
        }
        Ok(is_new)
    }

    /// Queues the best of a survey's waiting addresses.
    pub fn admit_addresses(&self, site: i64, count: usize) -> Result<()> {
        let sql = "SELECT id FROM addresses WHERE task = 'survey' AND source = $1 AND state = 1 AND due_at IS NULL
                   ORDER BY priority DESC, id LIMIT $2";
        self.requeue(&self.list(sql, &values![site.to_string(), count], Row::only)?)
    }
}
