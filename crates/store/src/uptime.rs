//! Uptime, weighed by time and summed by day and by month in UTC.
//!
//! A service counts as being in the state of its last check until the next one.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::sql::{Row, values};
use crate::{DAY, Db, Result, State};

/// The period of a service's own figure.
pub const UPTIME_DAYS: i64 = 30;
/// Twice the usual time between checks. After that nobody was looking, so the time counts neither way.
const LONGEST_UP: i64 = 2 * DAY;
/// A service that is down is asked ever more seldom, up to this.
const LONGEST_DOWN: i64 = 91 * DAY;

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub at: i64,
    pub state: State,
    pub milliseconds: Option<i64>,
}

impl Check {
    pub(crate) fn read(row: &mut Row) -> Result<Self> {
        Ok(Self { at: row.get("at")?, state: row.named("state")?, milliseconds: row.get("milliseconds")? })
    }

    /// The time for which its state counts, unless there is another check before `until`.
    fn holds(&self, until: i64) -> Range<i64> {
        self.at..until.min(self.at + if self.state.is_reachable() { LONGEST_UP } else { LONGEST_DOWN })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uptime {
    /// For how long the service's state is known.
    pub known_ms: i64,
    pub up_ms: i64,
    pub checks: i64,
    /// How often it went down.
    pub outages: i64,
    /// The checks whose answer was timed, and the sum of their times.
    pub answers: i64,
    pub answer_ms: i64,
}

impl Uptime {
    pub fn share(&self) -> Option<f64> {
        (self.known_ms > 0).then(|| self.up_ms as f64 / self.known_ms as f64)
    }

    /// Adds the part of a check's time that lies in a period.
    fn add_time(&mut self, check: &Check, until: i64, period: &Range<i64>) {
        let held = check.holds(until);
        let length = (held.end.min(period.end) - held.start.max(period.start)).max(0);
        self.known_ms += length;
        self.up_ms += if check.state.is_reachable() { length } else { 0 };
    }
}

/// A calendar month, written as 2026-12.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Month(Date);

impl Month {
    pub fn of(time: i64) -> Self {
        Self(Timestamp::from_millisecond(time).unwrap_or_default().to_zoned(TimeZone::UTC).date().first_of_month())
    }

    fn times(self) -> Range<i64> {
        let start = self.0.to_zoned(TimeZone::UTC).map_or(0, |start| start.timestamp().as_millisecond());
        start..start + i64::from(self.0.days_in_month()) * DAY
    }
}

impl FromStr for Month {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let first = Date::strptime("%Y-%m-%d", format!("{}-01", text.trim())).ok().filter(|day| day.year() >= 1970);
        first.map(Self).ok_or_else(|| "it is no month; write it as 2026-12".into())
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.strftime("%Y-%m").fmt(f)
    }
}

fn day_of(time: i64) -> Range<i64> {
    let start = time - time.rem_euclid(DAY);
    start..start + DAY
}

fn read(row: &mut Row) -> Result<Uptime> {
    Ok(Uptime {
        known_ms: row.get("known_ms")?,
        up_ms: row.get("up_ms")?,
        checks: row.get("checks")?,
        outages: row.get("outages")?,
        answers: row.get("answers")?,
        answer_ms: row.get("answer_ms")?,
    })
}

impl Db {
    pub(crate) fn last_check(&self, service: i64) -> Result<Option<Check>> {
        self.first("SELECT * FROM checks WHERE service = $1 ORDER BY id DESC LIMIT 1", &values![service], Check::read)
    }

    /// Counts the time since the check before, and the check itself.
    pub(crate) fn count_check(&self, service: i64, before: Option<&Check>, check: &Check) -> Result<()> {
        self.count_in("uptime_days", day_of, service, before, check)?;
        self.count_in("uptime_months", |time| Month::of(time).times(), service, before, check)
    }

    fn count_in(
        &self,
        table: &str,
        period_of: fn(i64) -> Range<i64>,
        service: i64,
        before: Option<&Check>,
        check: &Check,
    ) -> Result<()> {
        let mut periods = BTreeMap::from([(
            period_of(check.at).start,
            Uptime {
                checks: 1,
                outages: (!check.state.is_reachable() && before.is_none_or(|before| before.state.is_reachable()))
                    .into(),
                answers: check.milliseconds.is_some().into(),
                answer_ms: check.milliseconds.unwrap_or(0),
                ..Uptime::default()
            },
        )]);
        if let Some(before) = before {
            let mut period = period_of(before.at);
            while period.start < before.holds(check.at).end {
                periods.entry(period.start).or_default().add_time(before, check.at, &period);
                period = period_of(period.end);
            }
        }
        let sums = ["known_ms", "up_ms", "checks", "outages", "answers", "answer_ms"]
            .map(|it| format!("{it} = {table}.{it} + excluded.{it}"));
        let sql = format!("INSERT INTO {table} VALUES {{rows}} ON CONFLICT (id) DO UPDATE SET {}", sums.join(", "));
        let rows = periods.into_iter().map(|(start, it)| {
            let id = ogc::stable_id(&format!("{service} {start}"));
            values![id, service, start, it.known_ms, it.up_ms, it.checks, it.outages, it.answers, it.answer_ms]
        });
        self.in_bulk(&sql, rows).map(drop)
    }

    pub(crate) fn forget_old_days(&self, service: i64, now: i64) -> Result<()> {
        self.execute(
            "DELETE FROM uptime_days WHERE service = $1 AND start < $2",
            &values![service, recent_days(now).start],
        )
    }

    /// The share of today and the days before it, [`UPTIME_DAYS`] in all, in which the service answered.
    pub fn recent_uptime(&self, service: i64, now: i64) -> Result<Option<f64>> {
        let period = recent_days(now);
        let sql = "SELECT * FROM uptime_days WHERE service = $1 AND start >= $2";
        let days = self.list(sql, &values![service, period.start], read)?;
        let mut sum = Uptime {
            known_ms: days.iter().map(|day| day.known_ms).sum(),
            up_ms: days.iter().map(|day| day.up_ms).sum(),
            ..Uptime::default()
        };
        self.last_check(service)?.iter().for_each(|last| sum.add_time(last, now + 1, &period));
        Ok(sum.share())
    }

    pub fn uptime_in(&self, service: i64, month: Month, now: i64) -> Result<Uptime> {
        let period = month.times();
        let sql = "SELECT * FROM uptime_months WHERE id = $1";
        let id = ogc::stable_id(&format!("{service} {}", period.start));
        let mut sum = self.first(sql, &values![id], read)?.unwrap_or_default();
        self.last_check(service)?.iter().for_each(|last| sum.add_time(last, now + 1, &period));
        Ok(sum)
    }
}

fn recent_days(now: i64) -> Range<i64> {
    let today = day_of(now);
    today.end - UPTIME_DAYS * DAY..today.end
}
