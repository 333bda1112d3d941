//! How many addresses stand where, and why.

use outcome::Cause;
use secrets::Shown;

use super::Standing;
use crate::sql::{Row, values};
use crate::{Db, Result};

/// Which tasks are counted. Checks have figures of their own.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    CrawlAndSurveys,
    /// Surveys show what a network's users visit, so public figures leave them out.
    CrawlAlone,
}

impl Among {
    fn condition(self) -> &'static str {
        match self {
            Self::CrawlAndSurveys => "task <> 'check'",
            Self::CrawlAlone => "task <> 'check' AND task <> 'survey'",
        }
    }
}

pub struct Backlog {
    pub queued: i64,
    pub deferred: i64,
    pub outside_scope: i64,
}

pub struct CauseCount {
    pub cause: Cause,
    pub count: i64,
}

fn read_count(row: &mut Row) -> Result<CauseCount> {
    Ok(CauseCount { cause: row.get("cause")?, count: row.get("count")? })
}

/// The cause of an address that is queued again, or parked, is that of a visit that will be repeated.
const HAS_CAUSE: &str = "cause IS NOT NULL AND state NOT IN (0, 6) AND COALESCE(visited_at, 0) >= $1";

impl Db {
    pub fn queued_count(&self) -> Result<i64> {
        let all = self.number("SELECT COUNT(*) FROM addresses WHERE state = 0", &[])?;
        Ok(all - self.number("SELECT COUNT(*) FROM addresses WHERE task = 'check' AND state = 0", &[])?)
    }

    pub fn backlog(&self, among: Among) -> Result<Backlog> {
        let of_surveys = |standing: Standing| match among {
            Among::CrawlAndSurveys => Ok(0),
            Among::CrawlAlone => {
                let sql = "SELECT COUNT(*) FROM addresses WHERE site IS NOT NULL AND state = $1";
                self.number(sql, &values![standing as i64])
            }
        };
        let deferred = "SELECT COUNT(*) FROM addresses WHERE state = 1 AND due_at IS NOT NULL AND task <> 'check'";
        Ok(Backlog {
            queued: self.queued_count()? - of_surveys(Standing::Queued)?,
            deferred: self.number(deferred, &[])? - of_surveys(Standing::Deferred)?,
            outside_scope: self.number("SELECT COUNT(*) FROM addresses WHERE state = 6", &[])?,
        })
    }

    /// Of the addresses whose last visit since this time read nothing; the commonest first.
    pub fn causes(&self, among: Among, since: i64) -> Result<Vec<CauseCount>> {
        let sql = format!(
            "SELECT cause, COUNT(*) AS count FROM addresses WHERE {HAS_CAUSE} AND {} GROUP BY cause ORDER BY 2 DESC, 1",
            among.condition()
        );
        self.list(&sql, &values![since], read_count)
    }

    pub fn examples_of_cause(&self, cause: Cause, since: i64, limit: usize) -> Result<Vec<Shown>> {
        let sql = format!("SELECT url FROM addresses WHERE {HAS_CAUSE} AND cause = $2 AND task <> 'check' LIMIT $3");
        self.list(&sql, &values![since, cause.to_string(), limit], |row| Ok(row.only::<String>()?.into()))
    }

    /// Of the addresses whose last visit since this time left something out; the commonest first.
    pub fn causes_of_notes(&self, since: i64) -> Result<Vec<CauseCount>> {
        let sql = "SELECT cause, COUNT(DISTINCT address) AS count FROM notes WHERE at >= $1 GROUP BY cause ORDER BY 2 DESC, 1";
        self.list(sql, &values![since], read_count)
    }

    pub fn examples_of_notes(&self, cause: Cause, since: i64, limit: usize) -> Result<Vec<Shown>> {
        let sql = "SELECT url FROM addresses WHERE id IN
                   (SELECT DISTINCT address FROM notes WHERE cause = $2 AND at >= $1 LIMIT $3) ORDER BY url";
        self.list(sql, &values![since, cause.to_string(), limit], |row| Ok(row.only::<String>()?.into()))
    }
}
