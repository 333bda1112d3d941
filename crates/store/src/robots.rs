//! The robots.txt files that workers have lately fetched, so that a host that changes hands is not asked again.

use ogc::stable_id;

use crate::sql::{Row, values};
use crate::{Db, HOUR, Result};

const LIFETIME: i64 = HOUR;

impl Db {
    pub fn share_robots(&self, origin: &str, text: &str, now: i64) -> Result<()> {
        let sql = "INSERT INTO robots VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET text = $2, fetched_at = $3";
        self.execute(sql, &values![stable_id(origin), text, now])
    }

    pub fn shared_robots(&self, origin: &str, now: i64) -> Result<Option<String>> {
        let sql = "SELECT text FROM robots WHERE id = $1 AND fetched_at > $2";
        self.first(sql, &values![stable_id(origin), now - LIFETIME], Row::only)
    }

    pub fn forget_old_robots(&self, now: i64) -> Result<()> {
        self.execute("DELETE FROM robots WHERE fetched_at <= $1", &values![now - LIFETIME])
    }
}

/// The last robots.txt of each site that names this crawler, which holds while the site's own cannot be read.
impl Db {
    pub fn opt_outs(&self) -> Result<Vec<(String, String)>> {
        self.list("SELECT origin, text FROM opt_outs", &[], |row| Ok((row.get("origin")?, row.get("text")?)))
    }

    /// `None` where the site no longer names this crawler.
    pub fn save_opt_out(&self, origin: &str, text: Option<&str>) -> Result<()> {
        self.execute("DELETE FROM opt_outs WHERE id = $1", &values![stable_id(origin)])?;
        text.map_or(Ok(()), |text| {
            self.execute("INSERT INTO opt_outs VALUES ($1, $2, $3)", &values![stable_id(origin), origin, text])
        })
    }
}
