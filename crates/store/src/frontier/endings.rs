//! Closing a visit with its outcome.

use std::time::Duration;

use outcome::{Cause, Outcome};
use secrets::{Shown, mask_addresses};
use serde::Serialize;

use super::Standing;
use crate::sql::{Row, values};
use crate::{DAY, Db, Result};

/// A page can name any number of files, and a server can say anything.
const MAX_NOTES: usize = 50;
const MAX_FILES: usize = 100;
const MAX_REASON_CHARS: usize = 1000;

/// All that is kept of a visit, apart from what it found.
#[derive(Clone, Debug)]
pub struct Ending {
    pub outcome: Outcome,
    /// Of the answer.
    pub status: Option<u16>,
    /// Of a page's content. `None` keeps the last one.
    pub checksum: Option<i64>,
    /// The address that it redirects to.
    pub redirect: Option<i64>,
    /// Until the next visit, unless it is deferred; 0 for never.
    pub revisit_days: u32,
    /// The next visit comes no later than this, whatever the outcome.
    pub due_within: Option<Duration>,
    /// The scripts and configs that were read for a page.
    pub files: Vec<Shown>,
    /// The [`ScriptSet`](super::ScriptSet) that a page went without.
    pub script_set: Option<i64>,
    pub notes: Vec<Note>,
}

/// Something that a visit had to leave out: a script that it could not read, or whatever lay past a limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub cause: Cause,
    /// The file that it concerns, or else the visited address.
    pub subject: Shown,
    pub reason: String,
}

impl Note {
    pub(super) fn read(row: &mut Row) -> Result<Self> {
        Ok(Self { cause: row.get("cause")?, subject: row.get::<String>("subject")?.into(), reason: row.get("reason")? })
    }
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            status: None,
            checksum: None,
            redirect: None,
            revisit_days: 0,
            due_within: None,
            files: Vec::new(),
            script_set: None,
            notes: Vec::new(),
        }
    }
}

impl Ending {
    pub fn standing(&self) -> Standing {
        match self.outcome {
            Outcome::Read => Standing::Read,
            Outcome::Barred(_) => Standing::Barred,
            Outcome::PassedOver(_) => Standing::PassedOver,
            Outcome::Deferred { .. } => Standing::Deferred,
            Outcome::GivenUp(_) => Standing::GivenUp,
        }
    }

    fn due_at(&self, now: i64) -> Option<i64> {
        let usual = match &self.outcome {
            Outcome::Deferred { pause, .. } => Some(now + pause.as_millis() as i64),
            _ => (self.revisit_days > 0).then(|| now + i64::from(self.revisit_days) * DAY),
        };
        usual.into_iter().chain(self.due_within.map(|within| now + within.as_millis() as i64)).min()
    }
}

fn fit_to_keep(reason: &str) -> String {
    mask_addresses(reason).chars().take(MAX_REASON_CHARS).collect()
}

impl Db {
    pub fn end_visit(&self, id: i64, ending: &Ending, now: i64) -> Result<()> {
        let sql =
            "UPDATE addresses SET state = $2, attempts = (attempts + 1) * $3, cause = $4, reason = $5, status = $6,
                   checksum = COALESCE($7, checksum), redirect = $8, revisit_days = $9, files = $10, visited_at = $11,
                   due_at = $12, not_before = $13, script_set = $14 WHERE id = $1";
        let failure = ending.outcome.failure();
        let files: Vec<&str> = ending.files.iter().take(MAX_FILES).map(Shown::as_str).collect();
        let row = values![
            id,
            ending.standing() as i64,
            failure.is_some(),
            failure.map(|failure| failure.cause.to_string()),
            failure.map(|failure| fit_to_keep(&failure.reason)),
            ending.status,
            ending.checksum,
            ending.redirect,
            ending.revisit_days,
            (!files.is_empty()).then(|| files.join("\n")),
            now,
            ending.due_at(now),
            failure.map(|failure| now.saturating_add(failure.least_pause.as_millis() as i64)),
            ending.script_set,
        ];
        self.execute(sql, &row)?;
        self.add_notes(id, &ending.notes, now)
    }

    pub fn add_notes(&self, address: i64, notes: &[Note], now: i64) -> Result<()> {
        let rows = notes.iter().take(MAX_NOTES).map(|note| {
            let id = ogc::stable_id(&format!("{address} {} {}", note.subject, note.reason));
            values![id, address, note.cause.to_string(), note.subject.as_str(), fit_to_keep(&note.reason), now]
        });
        self.in_bulk("INSERT INTO notes VALUES {rows} ON CONFLICT (id) DO NOTHING", rows).map(drop)
    }

    /// Before a new visit to these addresses is recorded.
    pub fn forget_notes(&self, addresses: &[i64]) -> Result<()> {
        self.for_ids("DELETE FROM notes WHERE address IN {ids}", addresses).map(drop)
    }
}
