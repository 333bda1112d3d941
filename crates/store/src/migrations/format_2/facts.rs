//! The lists that format 1 kept as JSON among its facts.

use crate::sql::values;
use crate::{Db, Result};

const TABLES: &str = "
    -- The key terms of pages that named services, which go into the queries to search engines.
    CREATE TABLE fruitful_terms (id BIGINT PRIMARY KEY, term TEXT NOT NULL, pages BIGINT NOT NULL);
    -- In lower case, the profiles that were published to sort web sites.
    CREATE TABLE site_profiles (id BIGINT PRIMARY KEY, name TEXT NOT NULL)";

pub fn move_to_tables(db: &Db) -> Result<()> {
    db.script(TABLES)?;
    let terms: Vec<(String, u32)> = db.take_fact("fruitful terms")?.unwrap_or_default();
    let rows = terms.iter().map(|(term, pages)| values![ogc::stable_id(term), term, *pages]);
    db.in_bulk("INSERT INTO fruitful_terms VALUES {rows}", rows)?;
    let names: Vec<String> = db.take_fact("site profiles")?.unwrap_or_default();
    let rows = names.iter().map(|name| values![ogc::stable_id(name), name]);
    db.in_bulk("INSERT INTO site_profiles VALUES {rows}", rows).map(drop)
}
