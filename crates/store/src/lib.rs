//! Schema, migrations, every query, and the change feed.
//!
//! A [`Store`] lends a [`Db`] for one read or one transaction; the queries are methods of `Db`, a file for
//! each subject. Calls block, and one set of queries serves SQLite and PostgreSQL.

mod accounts;
mod alerts;
mod backup;
mod bookings;
mod correction;
mod curation;
mod endpoints;
mod error;
mod facts;
mod feed;
mod folder;
mod frontier;
mod history;
mod interrupt;
mod jobs;
mod layer_changes;
mod layer_pages;
mod layers;
mod licence;
mod migrations;
mod numbers;
mod offering;
mod place;
mod pool;
mod profiles;
mod proviso;
mod rights;
mod robots;
mod rules;
mod seal;
mod services;
pub mod sites;
mod sql;
mod statements;
mod terms;
#[cfg(test)]
mod tests;
mod turn;
mod typed_time;
mod uptime;

pub use accounts::{Attempts, Credential, Role, User};
pub use alerts::{Alarm, Alert};
pub use correction::{Corrected, Correction};
pub use curation::StoredSeed;
pub use endpoints::{Evidence, Refusal};
pub use error::{Error, Result};
pub use feed::{Cursor, Topic};
pub use folder::WorkerLock;
pub use frontier::{
    Address, Among, Aside, Backlog, CHECK_PRIORITY, CauseCount, Ending, Harvest, Host, HostCounts, HostYield, Lead,
    Note, Paging, Queued, ScopeRules, ScriptSet, Standing, Task, Trace, host_key,
};
pub use history::{CHECKS_KEPT, EVENTS_KEPT, Event, HistoryMark};
pub use interrupt::{Interest, check_interrupt, uninterrupted};
pub use jobs::Job;
pub use layer_changes::{ChangeKind, Difference, LayerChange};
pub use layers::{Proof, StoredLayer, Tags, Trial};
pub use licence::{Licence, Rights, licence_ids, licence_of, names_a_licence, rights_of};
pub use place::Place;
pub use pool::Store;
pub use profiles::{ProfileVersion, Stage};
pub use proviso::Proviso;
pub use rights::make_private;
pub use rules::{Carrier, HostKey, Removal, Watch};
pub use services::{Audience, Health, State, StoredService};
pub use sql::Db;
pub use statements::{About, Mention, Origin, Statement, Subject};
pub use turn::Turn;
pub use typed_time::typed_time;
pub use uptime::{Check, Month, UPTIME_DAYS, Uptime};

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Milliseconds since 1970, the unit of every stored time.
pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

/// The stored time by which this much has surely passed, since [`now`] cuts off what is under a millisecond.
pub fn after(pause: std::time::Duration) -> i64 {
    now() + pause.as_nanos().div_ceil(1_000_000) as i64 + i64::from(!pause.is_zero())
}

/// A stored time in RFC 3339, to the second.
pub fn date_time(at: i64) -> String {
    jiff::Timestamp::from_second(at / 1000).unwrap_or_default().to_string()
}

/// An identifier as addresses and JSON show it; JavaScript cannot hold it as a number.
pub fn public_id(id: i64) -> String {
    format!("{id:016x}")
}

pub fn parse_public_id(text: &str) -> Option<i64> {
    i64::from_str_radix(text, 16).ok()
}
