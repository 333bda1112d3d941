//! Counts the sites that have several categories; see `sites/overlaps.rs`.

use crate::{Db, Result};

const TABLE: &str = "CREATE TABLE category_overlaps (
    id BIGINT PRIMARY KEY, -- a hash of the categories
    categories TEXT NOT NULL,
    sites BIGINT NOT NULL
)";

pub fn count(db: &Db) -> Result<()> {
    db.script(TABLE)?;
    let sql = "SELECT categories, COUNT(*) AS sites FROM sites
               WHERE status IN ('classified', 'approved') AND categories LIKE '%,%' GROUP BY categories";
    let counted: Vec<(Vec<i64>, i64)> = db.list(sql, &[], |row| Ok((row.json("categories")?, row.get("sites")?)))?;
    db.change_overlaps(counted.iter().map(|(categories, sites)| (categories.as_slice(), *sites)))
}
