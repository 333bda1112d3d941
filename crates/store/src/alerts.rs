//! The alarms of watched services, and the alerts that wait for each channel.

use serde::{Deserialize, Serialize};

use crate::sql::{Row, json, values};
use crate::{DAY, Db, Result, State};

/// Longer than a channel is likely to be down, and short enough that nobody gets stale news.
const KEPT_FOR: i64 = 7 * DAY;
/// A channel that is newly set up gets the alerts of this long before.
const NEW_CHANNEL_GETS: i64 = DAY;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Alarm {
    /// Whether the last alert said that the service is failing.
    pub is_raised: bool,
    /// When a check first said otherwise, which the next one has to confirm.
    pub doubted_at: Option<i64>,
    /// Whether a layer has drawn while the service was watched.
    pub has_drawn: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alert {
    pub service: i64,
    pub url: url::Url,
    pub kind: ogc::Kind,
    pub title: String,
    pub is_failing: bool,
    pub state: State,
    pub reason: Option<String>,
    /// When the change was first seen.
    pub since: i64,
}

impl Db {
    pub fn alarm(&self, service: i64) -> Result<Alarm> {
        let read = |row: &mut Row| {
            Ok(Alarm {
                is_raised: row.get("is_raised")?,
                doubted_at: row.get("doubted_at")?,
                has_drawn: row.get("has_drawn")?,
            })
        };
        Ok(self.first("SELECT * FROM alarms WHERE id = $1", &values![service], read)?.unwrap_or_default())
    }

    pub fn save_alarm(&self, service: i64, alarm: Alarm) -> Result<()> {
        let sql = "INSERT INTO alarms VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET is_raised = $2, doubted_at = $3, has_drawn = $4";
        self.execute(sql, &values![service, alarm.is_raised, alarm.doubted_at, alarm.has_drawn])
    }

    pub fn add_alert(&self, alert: &Alert, now: i64) -> Result<()> {
        // The newest row always stays, so that numbers go on rising.
        self.execute("INSERT INTO alerts VALUES ($1, $2, $3)", &values![self.next_id("alerts")?, now, json(alert)])?;
        self.execute("DELETE FROM alerts WHERE at < $1", &values![now - KEPT_FOR])
    }

    /// The alerts that a channel has not yet been sent, each with its number, the oldest first.
    pub fn alerts_for(&self, channel: &str, now: i64) -> Result<Vec<(i64, Alert)>> {
        let sent: Option<i64> =
            self.first("SELECT sent FROM channels WHERE id = $1", &values![ogc::stable_id(channel)], Row::only)?;
        let oldest = now - if sent.is_some() { KEPT_FOR } else { NEW_CHANNEL_GETS };
        let sql = "SELECT id, record FROM alerts WHERE id > $1 AND at >= $2 ORDER BY id";
        self.list(sql, &values![sent.unwrap_or(0), oldest], |row| Ok((row.get("id")?, row.record()?)))
    }

    /// A channel is known only by a hash, since its address is a secret.
    pub fn mark_sent(&self, channel: &str, alert: i64) -> Result<()> {
        let sql = "INSERT INTO channels VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET sent = $2";
        self.execute(sql, &values![ogc::stable_id(channel), alert])
    }
}
