//! One way to run SQL on either database. Queries are written once, with `$1` parameters.

mod postgres;
mod postgres_connect;
mod row;
mod sqlite;
mod value;

use std::ops::RangeInclusive;
use std::path::Path;

pub(crate) use row::Row;
pub(crate) use value::{Value, json, name_of, values};

use crate::Result;

enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(postgres::Connection),
}

/// A connection, lent by the [`Store`](crate::Store).
pub struct Db(Connection);

/// SQLite is slower with long statements.
const SQLITE_ROWS_AT_ONCE: usize = 16;
/// PostgreSQL pays for each round trip.
const POSTGRES_ROWS_AT_ONCE: usize = 256;
const ROWS_PER_STEP: usize = 2000;

impl Db {
    pub(crate) fn sqlite(path: &Path) -> Result<Self> {
        Ok(Self(Connection::Sqlite(sqlite::open(path)?)))
    }

    pub(crate) fn sqlite_in_memory() -> Result<Self> {
        Ok(Self(Connection::Sqlite(rusqlite::Connection::open_in_memory()?)))
    }

    pub(crate) fn postgres(url: &str) -> Result<Self> {
        Ok(Self(Connection::Postgres(postgres::Connection::open(url)?)))
    }

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self.0, Connection::Postgres(_))
    }

    /// Writers take turns in both databases, so the feed is numbered in commit order and nothing deadlocks.
    pub(crate) fn begin_write(&self) -> Result<()> {
        self.script(if self.is_postgres() {
            // A table that this transaction fills still looks small to the planner, which would read all of it for each
            // batch of keys. Where it has to read a table even so, the cost that it then assumes must start no compiler.
            "BEGIN; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
             SELECT pg_advisory_xact_lock(hashtext(current_schema()))"
        } else {
            "BEGIN IMMEDIATE"
        })
    }

    /// PostgreSQL has one cache for all, and always waits for its disk.
    pub(crate) fn prepare_writes(&self, waits_for_disk: bool) -> Result<()> {
        match &self.0 {
            Connection::Sqlite(connection) => sqlite::prepare_writes(connection, waits_for_disk),
            Connection::Postgres(_) => Ok(()),
        }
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
        crate::check_interrupt()?;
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
        Ok(self.first(sql, parameters, Row::only::<Option<i64>>)?.flatten().unwrap_or(0))
    }

    pub(crate) fn next_id(&self, table: &str) -> Result<i64> {
        Ok(self.number(&format!("SELECT MAX(id) FROM {table}"), &[])? + 1)
    }

    pub(crate) fn tables(&self) -> Result<Vec<String>> {
        let sql = match self.is_postgres() {
            true => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
            false => "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
        };
        self.list(sql, &[], Row::only)
    }

    /// Hands over the rows of a table that meet a condition, some at a time and in the order of their ids. `take` may
    /// change or delete the rows that it is given.
    pub(crate) fn walk(&self, table: &str, condition: &str, take: impl FnMut(Vec<Row>) -> Result<()>) -> Result<()> {
        self.walk_within(table, i64::MIN..=i64::MAX, condition, take)
    }

    pub(crate) fn walk_within(
        &self,
        table: &str,
        ids: RangeInclusive<i64>,
        condition: &str,
        mut take: impl FnMut(Vec<Row>) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT * FROM {table} WHERE id BETWEEN $1 AND $2 AND ({condition}) ORDER BY id LIMIT {ROWS_PER_STEP}"
        );
        let mut next = Some(*ids.start());
        while let Some(first) = next {
            let rows = self.rows(&sql, &values![first, *ids.end()])?;
            let Some(last) = rows.last() else { break };
            next = last.clone().get::<i64>("id")?.checked_add(1);
            take(rows)?;
        }
        Ok(())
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
        let most = if self.is_postgres() { POSTGRES_ROWS_AT_ONCE } else { SQLITE_ROWS_AT_ONCE };
        let mut rows = rows.into_iter();
        let mut results = Vec::new();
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

    /// PostgreSQL plans its queries by them, and by itself takes minutes to notice that a table has been filled.
    pub(crate) fn renew_statistics(&self, tables: &[&str]) -> Result<()> {
        if self.is_postgres() { self.script(&format!("ANALYZE (SKIP_LOCKED) {}", tables.join(", "))) } else { Ok(()) }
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
