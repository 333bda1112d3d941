//! One way to run SQL on either database. Queries are written once, with `$1` parameters.

mod postgres;
mod postgres_connect;
mod sqlite;
mod value;

use std::path::Path;

pub(crate) use value::{Row, Value, json, values};

use crate::Result;

enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(postgres::Connection),
}

/// A connection, lent by the [`Store`](crate::Store).
pub struct Db(Connection);

/// SQLite is slower with long statements; PostgreSQL pays for each round trip.
const ROWS_PER_STATEMENT: [usize; 2] = [16, 256];

impl Db {
    pub(crate) fn sqlite(path: &Path) -> Result<Self> {
        Ok(Self(Connection::Sqlite(sqlite::open(path)?)))
    }

    pub(crate) fn postgres(url: &str) -> Result<Self> {
        Ok(Self(Connection::Postgres(postgres::Connection::open(url)?)))
    }

    fn is_postgres(&self) -> bool {
        matches!(self.0, Connection::Postgres(_))
    }

    /// Writers take turns in both databases, so the feed is numbered in commit order and nothing deadlocks.
    pub(crate) fn begin_write(&self) -> Result<()> {
        self.script(if self.is_postgres() {
            "BEGIN; SELECT pg_advisory_xact_lock(hashtext(current_schema()))"
        } else {
            "BEGIN IMMEDIATE"
        })
    }

    pub(crate) fn begin_snapshot(&self) -> Result<()> {
        self.script(if self.is_postgres() { "BEGIN ISOLATION LEVEL REPEATABLE READ" } else { "BEGIN" })
    }

    pub(crate) fn script(&self, sql: &str) -> Result<()> {
        match &self.0 {
            Connection::Sqlite(connection) => sqlite::script(connection, sql),
            Connection::Postgres(connection) => connection.script(sql),
        }
    }

    pub(crate) fn rows(&self, sql: &str, parameters: &[Value<'_>]) -> Result<Vec<Row>> {
        match &self.0 {
            Connection::Sqlite(connection) => sqlite::rows(connection, sql, parameters),
            Connection::Postgres(connection) => connection.rows(sql, parameters),
        }
    }

    pub(crate) fn execute(&self, sql: &str, parameters: &[Value<'_>]) -> Result<()> {
        self.rows(sql, parameters).map(drop)
    }

    pub(crate) fn list<T>(
        &self,
        sql: &str,
        parameters: &[Value<'_>],
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.rows(sql, parameters)?.iter_mut().map(read).collect()
    }

    pub(crate) fn first<T>(
        &self,
        sql: &str,
        parameters: &[Value<'_>],
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.rows(sql, parameters)?.first_mut().map(read).transpose()
    }

    /// The one number that a query gives; 0 for none.
    pub(crate) fn number(&self, sql: &str, parameters: &[Value<'_>]) -> Result<i64> {
        Ok(self.first(sql, parameters, |row| row.next::<Option<i64>>())?.flatten().unwrap_or(0))
    }

    pub(crate) fn next_id(&self, table: &str) -> Result<i64> {
        Ok(self.number(&format!("SELECT MAX(id) FROM {table}"), &[])? + 1)
    }

    pub(crate) fn tables(&self) -> Result<Vec<String>> {
        let sql = match self.is_postgres() {
            true => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
            false => "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
        };
        self.list(sql, &[], Row::next)
    }

    /// Runs `sql`, in which `{ids}` stands for a list in brackets, for all of `ids`.
    pub(crate) fn for_ids(&self, sql: &str, ids: &[i64]) -> Result<Vec<Row>> {
        let mut results = Vec::new();
        for chunk in ids.chunks(256) {
            // Repeating identifiers up to a power of two keeps the number of prepared statements small.
            let padded: Vec<Value<'_>> =
                chunk.iter().cycle().take(chunk.len().next_power_of_two()).map(|id| (*id).into()).collect();
            results.extend(self.rows(&sql.replace("{ids}", &placeholders(1, padded.len())), &padded)?);
        }
        Ok(results)
    }

    /// Runs `sql`, in which `{rows}` stands for a list of rows, for all of `rows`.
    pub(crate) fn in_bulk<'a, R: AsRef<[Value<'a>]>>(
        &self,
        sql: &str,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<Vec<Row>> {
        let most = ROWS_PER_STATEMENT[usize::from(self.is_postgres())];
        let (mut rows, mut results) = (rows.into_iter(), Vec::new());
        loop {
            let chunk: Vec<R> = rows.by_ref().take(most).collect();
            let Some(width) = chunk.first().map(|row| row.as_ref().len()) else { return Ok(results) };
            let mut rest = chunk.as_slice();
            while !rest.is_empty() {
                // Powers of four keep the number of prepared statements small.
                let (part, later) = rest.split_at(4_usize.pow(rest.len().ilog(4)));
                let parameters: Vec<Value<'_>> =
                    part.iter().flat_map(|row| row.as_ref().iter().map(Value::borrowed)).collect();
                results.extend(self.rows(&sql.replace("{rows}", &placeholders(part.len(), width)), &parameters)?);
                rest = later;
            }
        }
    }
}

/// `($1,$2),($3,$4)`
fn placeholders(rows: usize, width: usize) -> String {
    use std::fmt::Write;
    let mut text = String::new();
    for at in 0..rows * width {
        let before = match at {
            0 => "(",
            _ if at % width == 0 => "),(",
            _ => ",",
        };
        let _ = write!(text, "{before}${}", at + 1);
    }
    text + ")"
}
