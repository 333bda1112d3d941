//! What monitoring has seen of a service over time.

use serde::Serialize;

use crate::sql::values;
use crate::{Db, Result, State};

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub at: i64,
    pub state: State,
    pub milliseconds: Option<i64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub at: i64,
    /// `None` where it concerns the whole service.
    pub layer: Option<String>,
    pub what: String,
}

impl Db {
    pub fn add_check(&self, service: i64, check: &Check) -> Result<()> {
        let row = values![self.next_id("checks")?, service, check.at, check.state.as_str(), check.milliseconds];
        self.execute("INSERT INTO checks VALUES ($1, $2, $3, $4, $5)", &row)
    }

    /// The latest checks, newest first.
    pub fn checks(&self, service: i64, limit: usize) -> Result<Vec<Check>> {
        let sql = "SELECT at, state, milliseconds FROM checks WHERE service = $1 ORDER BY id DESC LIMIT $2";
        self.list(sql, &values![service, limit], |row| {
            Ok(Check { at: row.get("at")?, state: row.named("state")?, milliseconds: row.get("milliseconds")? })
        })
    }

    pub fn add_events(&self, service: i64, events: &[Event]) -> Result<()> {
        let ids = self.next_id("events")?..;
        let rows = ids.zip(events).map(|(id, event)| values![id, service, event.at, event.layer.as_ref(), &event.what]);
        self.in_bulk("INSERT INTO events VALUES {rows}", rows).map(drop)
    }

    /// The latest events, newest first.
    pub fn events(&self, service: i64, limit: usize) -> Result<Vec<Event>> {
        let sql = "SELECT at, layer, what FROM events WHERE service = $1 ORDER BY id DESC LIMIT $2";
        self.list(sql, &values![service, limit], |row| {
            Ok(Event { at: row.get("at")?, layer: row.get("layer")?, what: row.get("what")? })
        })
    }
}
