//! What became of an address, read back.

use outcome::Cause;
use secrets::Shown;

use super::task::host_keys;
use super::{Address, Note, Standing};
use crate::sql::{Row, values};
use crate::{Db, Result};

#[derive(Clone, Debug)]
pub struct Trace {
    pub address: Address,
    pub standing: Standing,
    pub cause: Option<Cause>,
    pub reason: Option<String>,
    /// Failures in a row.
    pub attempts: u32,
    pub status: Option<u16>,
    /// `None` also where the time is not known.
    pub visited_at: Option<i64>,
    pub due_at: Option<i64>,
    pub redirect: Option<i64>,
    /// Whether it has ever been read as a page.
    pub has_content: bool,
    pub files: Vec<Shown>,
    /// The scripts that it went without.
    pub script_set: Option<i64>,
}

impl Trace {
    pub(crate) fn read(row: &mut Row) -> Result<Self> {
        let files: Option<String> = row.get("files")?;
        Ok(Self {
            address: Address::read_anywhere(row)?,
            standing: Standing::read(row)?,
            cause: row.get("cause")?,
            reason: row.get("reason")?,
            attempts: row.get("attempts")?,
            status: row.get("status")?,
            visited_at: row.get::<Option<i64>>("visited_at")?.filter(|at| *at > 0),
            due_at: row.get("due_at")?,
            redirect: row.get("redirect")?,
            script_set: row.get("script_set")?,
            has_content: row.get::<Option<i64>>("checksum")?.is_some(),
            files: files.iter().flat_map(|files| files.lines()).map(Shown::of).collect(),
        })
    }
}

impl Db {
    pub fn trace(&self, id: i64) -> Result<Option<Trace>> {
        self.first("SELECT * FROM addresses WHERE id = $1", &values![id], Trace::read)
    }

    /// Hands over all of a host's addresses but its checks.
    pub fn traces_on(&self, host: &str, mut take: impl FnMut(Trace)) -> Result<()> {
        let condition = format!("host = {} AND task <> 'check'", ogc::stable_id(host));
        self.walk_within("addresses", host_keys(host), &condition, |rows| {
            rows.into_iter().try_for_each(|mut row| Trace::read(&mut row).map(&mut take))
        })
    }

    /// The checks that ended without a verdict since this time.
    pub fn checks_not_made(&self, since: i64) -> Result<Vec<Trace>> {
        let sql = "SELECT * FROM addresses WHERE task = 'check' AND visited_at >= $1 AND (state = 4 OR cause = $2) AND cause <> $3 ORDER BY url";
        self.list(sql, &values![since, Cause::Database.to_string(), Cause::Removed.to_string()], Trace::read)
    }

    pub fn notes_of(&self, address: i64) -> Result<Vec<Note>> {
        self.list("SELECT * FROM notes WHERE address = $1 ORDER BY subject, reason", &values![address], Note::read)
    }

    /// The addresses whose visits have left out this file.
    pub fn noted_at(&self, subject: &Shown, limit: usize) -> Result<Vec<i64>> {
        let sql = "SELECT DISTINCT address FROM notes WHERE subject = $1 LIMIT $2";
        self.list(sql, &values![subject.as_str(), limit], Row::only)
    }
}
