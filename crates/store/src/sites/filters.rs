//! The register of filter installations and the hashes of their keys.

use crate::sql::{Row, json, values};
use crate::{Cursor, Db, Result};

#[derive(Clone, Debug)]
pub struct Filter {
    pub id: i64,
    pub name: String,
    pub batch_size: usize,
    pub committed: Cursor,
    pub committed_at: Option<i64>,
    pub listed_at: Option<i64>,
    pub unknown_names: Option<Vec<String>>,
    pub unknown_names_at: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct FilterKey {
    pub id: i64,
    pub created_at: i64,
    pub revoked_at: Option<i64>,
}

fn read(row: &mut Row) -> Result<Filter> {
    Ok(Filter {
        id: row.get("id")?,
        name: row.get("name")?,
        batch_size: row.get("batch_size")?,
        committed: Cursor { epoch: row.get("epoch")?, position: row.get("position")? },
        committed_at: row.get("committed_at")?,
        listed_at: row.get("listed_at")?,
        unknown_names: row.json("unknown_names")?,
        unknown_names_at: row.get("unknown_names_at")?,
    })
}

impl Db {
    pub fn filters(&self) -> Result<Vec<Filter>> {
        self.list("SELECT * FROM filters ORDER BY name", &[], read)
    }

    /// The installation that a key belongs to, unless the key is revoked.
    pub fn filter_with_key(&self, hash: &str) -> Result<Option<Filter>> {
        let sql = "SELECT * FROM filters WHERE id IN (SELECT filter_id FROM filter_keys WHERE hash = $1 AND revoked_at IS NULL)";
        self.first(sql, &values![hash], read)
    }

    pub fn add_filter(&self, name: &str, batch_size: usize) -> Result<()> {
        let id = self.next_id("filters")?;
        let sql = "INSERT INTO filters (id, name, batch_size, epoch, position) VALUES ($1, $2, $3, 0, 0)";
        self.execute(sql, &values![id, name, batch_size])
    }

    pub fn remove_filter(&self, filter: i64) -> Result<()> {
        self.execute("DELETE FROM filter_keys WHERE filter_id = $1", &values![filter])?;
        self.execute("DELETE FROM filters WHERE id = $1", &values![filter])
    }

    pub fn set_batch_size(&self, filter: i64, batch_size: usize) -> Result<()> {
        self.execute("UPDATE filters SET batch_size = $2 WHERE id = $1", &values![filter, batch_size])
    }

    pub fn commit_filter(&self, filter: i64, cursor: Cursor, now: i64) -> Result<()> {
        let sql = "UPDATE filters SET epoch = $2, position = $3, committed_at = $4 WHERE id = $1";
        self.execute(sql, &values![filter, cursor.epoch, cursor.position, now])
    }

    pub fn note_list_asked(&self, filter: i64, now: i64) -> Result<()> {
        self.execute("UPDATE filters SET listed_at = $2 WHERE id = $1", &values![filter, now])
    }

    pub fn set_unknown_names(&self, filter: i64, names: &[String], now: i64) -> Result<()> {
        let sql = "UPDATE filters SET unknown_names = $2, unknown_names_at = $3 WHERE id = $1";
        self.execute(sql, &values![filter, json(&names), now])
    }

    pub fn filter_keys(&self, filter: i64) -> Result<Vec<FilterKey>> {
        let sql = "SELECT id, created_at, revoked_at FROM filter_keys WHERE filter_id = $1 ORDER BY id";
        self.list(sql, &values![filter], |row| {
            Ok(FilterKey { id: row.get("id")?, created_at: row.get("created_at")?, revoked_at: row.get("revoked_at")? })
        })
    }

    pub fn add_filter_key(&self, filter: i64, hash: &str, now: i64) -> Result<i64> {
        let id = self.take_numbers("filter_keys", 1)?;
        self.execute("INSERT INTO filter_keys VALUES ($1, $2, $3, $4, NULL)", &values![id, filter, hash, now])?;
        Ok(id)
    }

    pub fn revoke_filter_key(&self, key: i64, now: i64) -> Result<()> {
        self.execute("UPDATE filter_keys SET revoked_at = $2 WHERE id = $1", &values![key, now])
    }
}
