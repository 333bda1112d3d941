//! Format 1 kept the addresses of pages with their tokens, in rows that the portal shows.

use secrets::{is_secret_parameter, mask_addresses};

use crate::sql::{Row, values};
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
    rewrite(db, "examples", "origin", "origin LIKE '%://%'", mask_addresses)?;
    for column in ["subject", "old_value", "new_value"] {
        rewrite(db, "audit", column, &format!("{column} LIKE '%://%'"), mask_addresses)?;
    }
    rewrite(db, "services", "url", "url LIKE '%?%'", without_keys)?;
    rewrite(db, "addresses", "url", "task IN ('service', 'sibling', 'check') AND url LIKE '%?%'", without_keys)?;
    db.walk("endpoints", "url LIKE '%?%'", |rows| rows.into_iter().try_for_each(|mut row| clean_endpoint(db, &mut row)))
}

/// Format 1 knew fewer names for keys, and took the others for part of a service's address.
fn without_keys(address: &str) -> String {
    let Some((place, query)) = address.split_once('?') else { return address.into() };
    let is_open = |pair: &&str| !is_secret_parameter(pair.split('=').next().unwrap_or_default());
    let open: Vec<&str> = query.split('&').filter(is_open).collect();
    if open.is_empty() { place.into() } else { format!("{place}?{}", open.join("&")) }
}

fn clean_endpoint(db: &Db, row: &mut Row) -> Result<()> {
    let Ok(url) = without_keys(&row.get::<String>("url")?).parse() else { return Ok(()) };
    let endpoint = ogc::Endpoint { kind: row.get("kind")?, url };
    let sql = "UPDATE endpoints SET url = $2, identity = $3 WHERE id = $1 AND url <> $2";
    db.execute(sql, &values![row.get::<i64>("id")?, endpoint.url.as_str(), ogc::stable_id(&endpoint.identity())])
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
