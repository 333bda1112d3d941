//! What monitoring has seen of a service over time.

use serde::Serialize;

use crate::sql::{Row, name_of, values};
use crate::{Check, DAY, Db, Result, State};

/// Of each service. Older checks live on in its uptime by day and month.
pub const CHECKS_KEPT: usize = 90;
/// Of each service, however old; further ones are kept for a while.
pub const EVENTS_KEPT: usize = 50;
const EVENTS_KEPT_FOR: i64 = 30 * DAY;

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub at: i64,
    /// `None` where it concerns the whole service.
    pub layer: Option<String>,
    /// A new state, or what happened to a layer.
    pub what: String,
    /// The state before, where `what` is a state.
    pub was: Option<State>,
    pub reason: Option<String>,
}

/// The end of the history at some moment, from which on it can be read.
#[derive(Clone, Copy)]
pub struct HistoryMark {
    pub at: i64,
    next_check: i64,
    next_event: i64,
}

fn read_event(row: &mut Row) -> Result<Event> {
    Ok(Event {
        at: row.get("at")?,
        layer: row.get("layer")?,
        what: row.get("what")?,
        was: row.named("was")?,
        reason: row.get("reason")?,
    })
}

impl Db {
    /// Counts it for the service's uptime, and forgets what has grown old.
    pub fn add_check(&self, service: i64, check: &Check) -> Result<()> {
        self.count_check(service, self.last_check(service)?.as_ref(), check)?;
        let row = values![self.next_id("checks")?, service, check.at, check.state.as_str(), check.milliseconds];
        self.execute("INSERT INTO checks VALUES ($1, $2, $3, $4, $5)", &row)?;
        self.forget_old_history(service, check.at)
    }

    pub(crate) fn forget_old_history(&self, service: i64, now: i64) -> Result<()> {
        let beyond = |table: &str, kept: usize| {
            format!(
                "DELETE FROM {table} WHERE service = $1 AND id <= (SELECT id FROM {table} WHERE service = $1 ORDER BY id DESC LIMIT 1 OFFSET {kept})"
            )
        };
        self.execute(&beyond("checks", CHECKS_KEPT), &values![service])?;
        self.execute(
            &format!("{} AND at < $2", beyond("events", EVENTS_KEPT)),
            &values![service, now - EVENTS_KEPT_FOR],
        )?;
        self.forget_old_days(service, now)
    }

    /// The latest checks, newest first.
    pub fn checks(&self, service: i64, limit: usize) -> Result<Vec<Check>> {
        let sql = "SELECT at, state, milliseconds FROM checks WHERE service = $1 ORDER BY id DESC LIMIT $2";
        self.list(sql, &values![service, limit], Check::read)
    }

    pub fn add_events(&self, service: i64, events: &[Event]) -> Result<()> {
        let ids = self.next_id("events")?..;
        let rows = ids.zip(events).map(|(id, event)| {
            values![
                id,
                service,
                event.at,
                event.layer.as_ref(),
                &event.what,
                name_of(&event.was),
                event.reason.as_ref()
            ]
        });
        self.in_bulk("INSERT INTO events VALUES {rows}", rows).map(drop)
    }

    /// The latest events, newest first.
    pub fn events(&self, service: i64, limit: usize) -> Result<Vec<Event>> {
        self.list(
            "SELECT * FROM events WHERE service = $1 ORDER BY id DESC LIMIT $2",
            &values![service, limit],
            read_event,
        )
    }

    pub fn history_mark(&self) -> Result<HistoryMark> {
        Ok(HistoryMark { at: crate::now(), next_check: self.next_id("checks")?, next_event: self.next_id("events")? })
    }

    /// The services checked since, each with its state, in the order of their checks.
    pub fn checks_since(&self, mark: HistoryMark) -> Result<Vec<(i64, State)>> {
        let sql = "SELECT service, state FROM checks WHERE id >= $1 ORDER BY id";
        self.list(sql, &values![mark.next_check], |row| Ok((row.get("service")?, row.named("state")?)))
    }

    pub fn events_since(&self, service: i64, mark: HistoryMark) -> Result<Vec<Event>> {
        let sql = "SELECT * FROM events WHERE service = $1 AND id >= $2 ORDER BY id";
        self.list(sql, &values![service, mark.next_event], read_event)
    }
}
