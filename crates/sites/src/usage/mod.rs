//! Requests and bytes by category and day, from the logs of proxies and name servers. Nothing of a log is stored.

mod chart;
mod lines;
mod tally;

use std::io::{self, BufRead, BufReader, Read, Write};

use jiff::civil::Date;
use serde::Serialize;
use tables::{spreadsheet_text, unpacked};

use crate::exchange::MAX_REPORTED;
use crate::{Error, Host, Receipt, Result, Sites};
use lines::{Line, Reader};
use tally::Tally;

/// Far above Squid's own limit for a URL; a file that is no log may have no line ends.
const MAX_LINE_BYTES: u64 = 1 << 16;
const FORMATS: &str =
    "Squid's native format, its `common` or `combined`, or a query log of dnsmasq, Unbound or AdGuard Home";

#[derive(Clone, Debug, Default, Serialize)]
pub struct Usage {
    /// By day and category. A request to a site with two categories counts for both.
    pub rows: Vec<UsageRow>,
    pub requests: u64,
    pub unreadable_lines: u64,
    /// The sites that have no verdict, the most requested first.
    pub unknown_sites: Vec<String>,
    /// What the report leaves out, in sentences.
    pub notes: Vec<String>,
    /// For the chart, in which each request must count once.
    #[serde(skip)]
    shares: Vec<Share>,
}

/// One day's traffic to the sites that have just these categories.
#[derive(Clone, Debug)]
struct Share {
    day: Date,
    categories: String,
    requests: u64,
    bytes: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct UsageRow {
    /// In this machine's time zone.
    pub day: String,
    /// Or `(unknown)`, or `(no category)`.
    pub category: String,
    pub requests: u64,
    pub bytes: u64,
}

impl Usage {
    pub fn write_csv(&self, out: impl Write) -> std::io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(["day", "category", "requests", "bytes"])?;
        for row in &self.rows {
            let category = spreadsheet_text(&row.category);
            table.write_record([&row.day, &category, &row.requests.to_string(), &row.bytes.to_string()])?;
        }
        table.flush()
    }
}

/// What came of one log.
#[derive(Default)]
struct Counts {
    requests: u64,
    other_lines: u64,
    unreadable_lines: u64,
    first_unreadable: u64,
}

impl Counts {
    fn note(&self, name: &str) -> Option<String> {
        let Self { unreadable_lines: lines, first_unreadable: first, .. } = self;
        match (self.requests, self.other_lines, lines) {
            (0, 0, 0) | (1.., _, 0) => None,
            (0, 0, _) => Some(format!("No line of {name} is in {FORMATS}.")),
            (0, ..) => Some(format!("There is no request in {name}; for dnsmasq or Unbound, switch `log-queries` on.")),
            (_, _, 1) => Some(format!("Left out 1 line of {name} in another format: line {first}.")),
            _ => Some(format!("Left out {lines} lines of {name} in another format, from line {first} on.")),
        }
    }
}

fn count(name: &str, log: impl Read, tally: &mut Tally<'_>) -> Result<Counts> {
    let unreadable = |error: io::Error| Error::Invalid(format!("{name} cannot be read to its end: {error}"));
    let mut log = BufReader::with_capacity(1 << 16, unpacked(log).map_err(unreadable)?);
    if matches!(log.fill_buf().map_err(unreadable)?, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..])
    {
        return Err(Error::Invalid(format!("{name} is in UTF-16; give the log as its program wrote it")));
    }
    let reader = Reader { now: jiff::Zoned::now() };
    let mut counts = Counts::default();
    let mut has_queries = false;
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if log.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            break;
        }
        if !line.ends_with(b"\n") {
            log.skip_until(b'\n').map_err(unreadable)?;
        }
        let text = String::from_utf8_lossy(&line);
        // Rotating a log in place leaves zeros before its first line.
        let text = text.trim_start_matches(['\u{feff}', '\0']).trim_ascii();
        let found = if text.is_empty() { continue } else { reader.read(text) };
        // Lines that end in a carriage return alone would count as their first one.
        let found = found.filter(|_| !text.contains('\r'));
        has_queries |= matches!(found, Some(Line::Request(_)));
        match found {
            Some(Line::Reply(_)) if has_queries => {}
            Some(Line::Request(request) | Line::Reply(request)) => {
                tally.add(request)?;
                counts.requests += 1;
            }
            Some(Line::Other) => counts.other_lines += 1,
            None => {
                counts.unreadable_lines += 1;
                if counts.unreadable_lines == 1 {
                    counts.first_unreadable = number;
                }
            }
        }
    }
    Ok(counts)
}

impl Sites {
    /// Reads logs, each with its name. They may be packed.
    pub fn usage(&self, logs: impl IntoIterator<Item = (impl AsRef<str>, impl Read)>) -> Result<Usage> {
        let mut usage = Usage::default();
        let mut tally = Tally::new(self)?;
        for (name, log) in logs {
            let counts = count(name.as_ref(), log, &mut tally)?;
            usage.requests += counts.requests;
            usage.unreadable_lines += counts.unreadable_lines;
            usage.notes.extend(counts.note(name.as_ref()));
        }
        if usage.requests == 0 && usage.unreadable_lines > 0 {
            return Err(Error::Invalid(format!("no request could be read. {}", usage.notes.join(" "))));
        }
        let sums = tally.finish()?;
        if sums.has_dropped_sites {
            usage
                .notes
                .push(format!("Of the unknown sites, only the {} most requested are kept.", sums.unknown_sites.len()));
        }
        Ok(Usage { rows: sums.rows, shares: sums.shares, unknown_sites: sums.unknown_sites, ..usage })
    }

    /// Queues the unknown sites of a filter's log, as if the filter had reported them.
    pub fn report_log(&self, log: impl Read, allows: impl Fn(&Host) -> bool) -> Result<Receipt> {
        self.take_reports(&self.usage([("the log", log)])?.unknown_sites, allows, None)
    }

    /// Queues the unknown sites of a report, as if a filter had reported them.
    pub fn queue_unknown(&self, user: &str, sites: &[String], allows: impl Fn(&Host) -> bool) -> Result<Receipt> {
        self.take_reports(sites, allows, Some(user))
    }

    fn take_reports(&self, sites: &[String], allows: impl Fn(&Host) -> bool, user: Option<&str>) -> Result<Receipt> {
        let mut total = Receipt::default();
        for part in sites.chunks(MAX_REPORTED) {
            let Receipt { new, known, dropped } = self.take_report(part, &allows, user)?;
            total = Receipt { new: total.new + new, known: total.known + known, dropped: total.dropped + dropped };
        }
        Ok(total)
    }
}
