//! The key terms of pages that named services, which go into the queries to search engines.

use crate::sql::{Row, values};
use crate::{Db, Result};

/// Ten times as many as the queries draw on, so that a rising term is not forgotten on its way up.
const MAX_TERMS: i64 = 300;

impl Db {
    /// The most frequent first.
    pub fn fruitful_terms(&self, limit: usize) -> Result<Vec<String>> {
        self.list("SELECT term FROM fruitful_terms ORDER BY pages DESC, term LIMIT $1", &values![limit], Row::only)
    }

    pub fn count_fruitful_terms(&self, terms: &[&str]) -> Result<()> {
        if !terms.is_empty() && self.number("SELECT COUNT(*) FROM fruitful_terms", &[])? > MAX_TERMS {
            // Ageing makes room for newcomers.
            self.script("UPDATE fruitful_terms SET pages = pages - 1; DELETE FROM fruitful_terms WHERE pages = 0")?;
        }
        let sql = "INSERT INTO fruitful_terms VALUES ($1, $2, 1)
                   ON CONFLICT (id) DO UPDATE SET pages = fruitful_terms.pages + 1";
        terms.iter().try_for_each(|term| self.execute(sql, &values![ogc::stable_id(term), *term]))
    }
}
