//! Format 1 kept the addresses of pages with their tokens, in rows that the portal shows.

use secrets::{Shown, mask_addresses};

use crate::sql::values;
use crate::{Db, Evidence, Result};

const NEW_TABLE: &str = "
    DROP INDEX evidence_by_endpoint;
    CREATE TABLE old_evidence (id BIGINT PRIMARY KEY, endpoint BIGINT NOT NULL, record TEXT NOT NULL);
    INSERT INTO old_evidence SELECT id, endpoint, record FROM evidence;
    DROP TABLE evidence;
    CREATE TABLE evidence (
        id BIGINT PRIMARY KEY,
        endpoint BIGINT NOT NULL,
        source TEXT NOT NULL,
        rule TEXT NOT NULL,
        record TEXT NOT NULL,
        page BIGINT NOT NULL -- the hash of the page's address
    );
    CREATE INDEX evidence_by_endpoint ON evidence (endpoint);
    CREATE INDEX evidence_by_page ON evidence (page)";

pub fn hide_secrets(db: &Db) -> Result<()> {
    db.script(NEW_TABLE)?;
    // Reading a record cleans its addresses, and pages that differed only in a token become one.
    db.walk("old_evidence", "TRUE", |rows| {
        rows.into_iter().try_for_each(|mut row| db.keep_evidence(row.get("endpoint")?, &row.record::<Evidence>()?))
    })?;
    db.script("DROP TABLE old_evidence")?;
    rewrite(db, "addresses", "reason", "reason LIKE '%://%'", mask_addresses)?;
    rewrite(db, "endpoints", "reason", "reason LIKE '%://%'", mask_addresses)?;
    rewrite(db, "audit", "subject", "action LIKE 'seed.%'", |seed| Shown::of(seed).into())
}

fn rewrite(db: &Db, table: &str, column: &str, condition: &str, clean: impl Fn(&str) -> String) -> Result<()> {
    let sql = format!("UPDATE {table} SET {column} = $2 WHERE id = $1");
    db.walk(table, condition, |rows| {
        for mut row in rows {
            let text: String = row.get(column)?;
            db.execute(&sql, &values![row.get::<i64>("id")?, clean(&text)])?;
        }
        Ok(())
    })
}
