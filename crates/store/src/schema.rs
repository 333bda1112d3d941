//! Migrations, and the named values that describe the store itself.

use crate::sql::{Row, values};
use crate::{Db, Error, Result};

/// A released migration never changes; add another.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("../migrations/1/catalogue.sql"),
    include_str!("../migrations/1/sites.sql"),
    include_str!("../migrations/1/console.sql"),
)];

impl Db {
    pub(crate) fn migrate(&self) -> Result<()> {
        let known = MIGRATIONS.len() as i64;
        if self.format()? == known {
            return Ok(());
        }
        self.begin_write()?;
        let found = self.format()?;
        if found > known {
            return Err(Error::TooNew { found, known });
        }
        if found == 0 {
            self.script("CREATE TABLE facts (id BIGINT PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL)")?;
            self.renew_epoch()?;
        }
        MIGRATIONS.iter().skip(found as usize).try_for_each(|migration| self.script(migration))?;
        self.set_fact("format", &known.to_string())?;
        self.script("COMMIT")
    }

    pub(crate) fn format(&self) -> Result<i64> {
        if self.tables()?.iter().any(|table| table == "facts") { self.numeric_fact("format") } else { Ok(0) }
    }

    pub fn fact(&self, name: &str) -> Result<Option<String>> {
        self.first("SELECT value FROM facts WHERE id = $1", &values![ogc::stable_id(name)], Row::next)
    }

    pub fn numeric_fact(&self, name: &str) -> Result<i64> {
        Ok(self.fact(name)?.and_then(|value| value.parse().ok()).unwrap_or(0))
    }

    pub fn set_fact(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO facts VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET value = excluded.value";
        self.execute(sql, &values![ogc::stable_id(name), name, value])
    }
}
