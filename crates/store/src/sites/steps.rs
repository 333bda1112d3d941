//! The latest changes of each editor to single sites, with what it takes to undo them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::sql::{Row, json, values};
use crate::{Db, Result};

#[derive(Clone, Debug)]
pub struct Step {
    pub id: i64,
    pub site: i64,
    pub host: String,
    pub user: String,
    pub at: i64,
    /// What was done, in words.
    pub summary: String,
}

const STEPS: &str = "SELECT id, site, (SELECT host FROM sites WHERE sites.id = site) AS host, actor, at, summary
                     FROM site_steps";

fn read(row: &mut Row) -> Result<Step> {
    Ok(Step {
        id: row.get("id")?,
        site: row.get("site")?,
        host: row.get("host")?,
        user: row.get("actor")?,
        at: row.get("at")?,
        summary: row.get("summary")?,
    })
}

impl Db {
    pub fn add_step(&self, site: i64, user: &str, summary: &str, record: &impl Serialize) -> Result<()> {
        let row = values![self.take_numbers("site_steps", 1)?, site, user, crate::now(), summary, json(record)];
        self.execute("INSERT INTO site_steps VALUES ($1, $2, $3, $4, $5, $6)", &row)
    }

    /// The newest first.
    pub fn steps_by(&self, user: &str, offset: usize, limit: usize) -> Result<Vec<Step>> {
        let sql = format!("{STEPS} WHERE actor = $1 ORDER BY id DESC LIMIT $2 OFFSET $3");
        self.list(&sql, &values![user, limit, offset], read)
    }

    /// Those of all users, the newest first.
    pub fn steps_on(&self, site: i64) -> Result<Vec<Step>> {
        self.list(&format!("{STEPS} WHERE site = $1 ORDER BY id DESC"), &values![site], read)
    }

    /// Removes a step, and gives its record.
    pub fn take_step<T: DeserializeOwned>(&self, id: i64) -> Result<Option<T>> {
        self.first("DELETE FROM site_steps WHERE id = $1 RETURNING record", &values![id], Row::record)
    }

    /// Removes a step that is not going to be undone, and the earlier ones on its site, to which it bars the way.
    pub fn settle_step(&self, step: &Step) -> Result<()> {
        self.execute("DELETE FROM site_steps WHERE site = $1 AND id <= $2", &values![step.site, step.id])
    }
}
