//! Single values that describe the store itself: its format, and counters and versions of what it holds.

use crate::sql::{Row, values};
use crate::{Db, Result};

impl Db {
    pub fn fact(&self, name: &str) -> Result<Option<String>> {
        self.first("SELECT value FROM facts WHERE id = $1", &values![ogc::stable_id(name)], Row::only)
    }

    pub fn numeric_fact(&self, name: &str) -> Result<i64> {
        Ok(self.fact(name)?.and_then(|value| value.parse().ok()).unwrap_or(0))
    }

    pub fn set_fact(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO facts VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET value = excluded.value";
        self.execute(sql, &values![ogc::stable_id(name), name, value])
    }

    /// Removes a fact that holds JSON, and gives its value.
    pub(crate) fn take_fact<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let sql = "DELETE FROM facts WHERE id = $1 RETURNING value";
        self.first(sql, &values![ogc::stable_id(name)], |row| row.json("value"))
    }
}
