//! How the services have fared in a month.

use std::io::{self, Write};

use serde::Serialize;
use store::{Audience, Db, HOUR, MINUTE, Month, public_id};
use tables::spreadsheet_text;

/// Whose figures are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    All,
    Watched,
}

#[derive(Serialize)]
pub struct Line {
    pub month: String,
    pub id: String,
    pub url: String,
    pub kind: ogc::Kind,
    pub title: String,
    pub watched: bool,
    /// The share of the known time in which it answered.
    pub uptime: f64,
    pub down_minutes: f64,
    /// For how long its state is known.
    pub known_hours: f64,
    pub outages: i64,
    pub checks: i64,
    pub mean_milliseconds: Option<i64>,
}

impl Line {
    pub fn percent(&self) -> String {
        catalogue::uptime_percent(self.uptime)
    }
}

const COLUMNS: [&str; 12] = [
    "month",
    "id",
    "url",
    "kind",
    "title",
    "watched",
    "uptime",
    "down_minutes",
    "known_hours",
    "outages",
    "checks",
    "mean_milliseconds",
];

/// The services whose state is known for some of the month, the least available first.
pub fn of_month(db: &Db, month: Month, coverage: Coverage) -> store::Result<Vec<Line>> {
    let now = store::now();
    let mut lines = Vec::new();
    let ids = match coverage {
        Coverage::All => db.service_ids(Audience::Operator)?,
        Coverage::Watched => db.watched_services()?.iter().map(|service| service.id).collect(),
    };
    for id in ids {
        let sums = db.uptime_in(id, month, now)?;
        let Some(share) = sums.share() else { continue };
        lines.extend(db.service(id)?.map(|service| Line {
            month: month.to_string(),
            id: public_id(id),
            title: service.label().into(),
            watched: service.watch_seconds.is_some(),
            kind: service.endpoint.kind,
            url: service.endpoint.url.into(),
            // Rounded down, so that a month with an outage never shows as whole.
            uptime: (share * 1e6).floor() / 1e6,
            down_minutes: in_hundredths(sums.known_ms - sums.up_ms, MINUTE),
            known_hours: in_hundredths(sums.known_ms, HOUR),
            outages: sums.outages,
            checks: sums.checks,
            mean_milliseconds: sums.answer_ms.checked_div(sums.answers),
        }));
    }
    lines.sort_by(|a, b| a.uptime.total_cmp(&b.uptime));
    Ok(lines)
}

fn in_hundredths(milliseconds: i64, unit: i64) -> f64 {
    (100.0 * milliseconds as f64 / unit as f64).round() / 100.0
}

pub fn write_csv(lines: Vec<Line>, mut out: impl Write) -> io::Result<()> {
    // The byte-order mark makes Excel read UTF-8.
    write!(out, "\u{feff}{}\r\n", COLUMNS.join(","))?;
    let mut writer = csv::WriterBuilder::new().has_headers(false).terminator(csv::Terminator::CRLF).from_writer(out);
    for line in lines {
        writer.serialize(Line { title: spreadsheet_text(&line.title), ..line })?;
    }
    writer.flush()
}
