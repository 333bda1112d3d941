//! Requests and bytes by category and day, from Squid's access log. Only the time, the size and the host of a line
//! are looked at, and nothing of it is stored.

mod chart;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read, Write};

use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::exchange::MAX_REPORTED;
use crate::tree::Tree;
use crate::{Error, Host, Receipt, Result, Sites};

const UNKNOWN: &str = "(unknown)";
const UNCATEGORISED: &str = "(no category)";
/// Far above Squid's own limit for a URL; a file that is no log may have no line ends.
const MAX_LINE_BYTES: u64 = 1 << 16;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Usage {
    /// By day and category. A request to a site with two categories counts for both.
    pub rows: Vec<UsageRow>,
    pub requests: u64,
    pub unreadable_lines: u64,
    /// The sites that have no verdict, the most requested first.
    pub unknown_sites: Vec<String>,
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

#[derive(Clone, Copy, Default)]
struct Traffic {
    requests: u64,
    bytes: u64,
}

impl Traffic {
    fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

impl Usage {
    pub fn write_csv(&self, out: impl Write) -> std::io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(["day", "category", "requests", "bytes"])?;
        for row in &self.rows {
            // A spreadsheet would run such a name as a formula.
            let guard = if row.category.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            let category = format!("{guard}{}", row.category);
            table.write_record([&row.day, &category, &row.requests.to_string(), &row.bytes.to_string()])?;
        }
        table.flush()
    }
}

/// The day, the host and the bytes of a line in Squid's native format.
fn read_line(line: &str, zone: &TimeZone) -> Option<(Date, Option<Host>, u64)> {
    let mut fields = line.split_ascii_whitespace();
    let seconds = fields.next()?.split('.').next()?.parse().ok()?;
    let bytes = fields.nth(3)?.parse().ok()?;
    let address = fields.nth(1)?;
    let host = Host::of_request(address).filter(|_| !address.starts_with("error:"));
    Some((zone.to_datetime(jiff::Timestamp::from_second(seconds).ok()?).date(), host, bytes))
}

/// Rotated logs are often compressed.
fn unpacked<'a>(log: impl Read + 'a) -> std::io::Result<Box<dyn BufRead + 'a>> {
    let mut log = BufReader::new(log);
    let is_gzip = log.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    Ok(if is_gzip { Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(log))) } else { Box::new(log) })
}

impl Sites {
    /// Reads logs in Squid's native format, plain or compressed with gzip.
    pub fn usage(&self, logs: impl IntoIterator<Item = impl Read>) -> Result<Usage> {
        let mut usage = Usage::default();
        let zone = TimeZone::system();
        let mut traffic = HashMap::<Host, BTreeMap<Date, Traffic>>::default();
        let unreadable = |error| Error::Invalid(format!("the log cannot be read to its end: {error}"));
        for log in logs {
            let mut log = unpacked(log).map_err(unreadable)?;
            let mut line = Vec::new();
            while log.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
                match read_line(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}'), &zone) {
                    Some((day, Some(host), bytes)) => {
                        traffic.entry(host).or_default().entry(day).or_default().add(Traffic { requests: 1, bytes });
                        usage.requests += 1;
                    }
                    // Squid logs broken connections too.
                    Some(_) => {}
                    None => usage.unreadable_lines += u64::from(!line.trim_ascii().is_empty()),
                }
                line.clear();
            }
        }
        if usage.requests == 0 && usage.unreadable_lines > 0 {
            return Err(Error::Invalid(
                "no line is in Squid's native format; have Squid write a log with `logformat=squid`".into(),
            ));
        }
        self.categorise(&traffic, usage)
    }

    fn categorise(&self, traffic: &HashMap<Host, BTreeMap<Date, Traffic>>, usage: Usage) -> Result<Usage> {
        let names: BTreeSet<&str> = traffic.keys().flat_map(Host::lineage).collect();
        let (tree, sites) = self.read(|db| Ok((Tree::load(db)?, db.sites_named(names.iter().copied())?)))?;
        let verdicts: HashMap<&str, &[i64]> =
            sites.iter().filter_map(|it| Some((it.host.as_str(), it.verdict()?))).collect();
        let mut totals = BTreeMap::<(Date, String), Traffic>::new();
        let mut unknown = BTreeMap::<Host, u64>::new();
        for (host, days) in traffic {
            let found: Vec<&[i64]> = host.lineage().filter_map(|name| verdicts.get(name).copied()).collect();
            let mut categories = tree.names(found.concat());
            categories.dedup();
            if categories.is_empty() {
                categories.push(if found.is_empty() { UNKNOWN } else { UNCATEGORISED }.into());
            }
            if let Some(site) = host.site().filter(|_| found.is_empty()) {
                *unknown.entry(site).or_default() += days.values().map(|it| it.requests).sum::<u64>();
            }
            for (day, amount) in days {
                categories.iter().for_each(|category| totals.entry((*day, category.clone())).or_default().add(*amount));
            }
        }
        let row = |((day, category), Traffic { requests, bytes }): ((Date, String), Traffic)| UsageRow {
            day: day.to_string(),
            category,
            requests,
            bytes,
        };
        let mut unknown: Vec<(Host, u64)> = unknown.into_iter().collect();
        unknown.sort_by_key(|(_, requests)| std::cmp::Reverse(*requests));
        let unknown_sites = unknown.into_iter().map(|(site, _)| site.to_string()).collect();
        Ok(Usage { rows: totals.into_iter().map(row).collect(), unknown_sites, ..usage })
    }

    /// Queues the unknown sites of a report, as if a filter had reported them.
    pub fn queue_unknown(&self, user: &str, sites: &[String], allows: impl Fn(&Host) -> bool) -> Result<Receipt> {
        let mut total = Receipt::default();
        for part in sites.chunks(MAX_REPORTED) {
            let Receipt { new, known, dropped } = self.take_report(part, &allows, Some(user))?;
            total = Receipt { new: total.new + new, known: total.known + known, dropped: total.dropped + dropped };
        }
        Ok(total)
    }
}
