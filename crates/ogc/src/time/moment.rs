//! A time as ISO 8601 writes it, to any precision from the year to the second.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan};

/// Fills up a year, a month or a day.
const EARLIEST: &str = "0000-01-01T00:00:00";
/// How many characters each precision takes.
const YEAR: usize = 4;
const MONTH: usize = 7;
const DAY: usize = 10;
const HOUR: usize = 13;
const MINUTE: usize = 16;
const SECOND: usize = 19;

#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    /// On the clock of its own zone.
    pub at: DateTime,
    precision: usize,
    /// The fraction of a second, and the zone.
    ending: &'a str,
    /// Whether it is a day without hyphens.
    is_compact: bool,
    /// Whether a space stands before the hour.
    is_spaced: bool,
}

impl<'a> Moment<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        if text.len() == 8 && text.bytes().all(|digit| digit.is_ascii_digit()) {
            return Some(Self {
                at: text.parse().ok()?,
                precision: DAY,
                ending: "",
                is_compact: true,
                is_spaced: false,
            });
        }
        let fits = |&(own, model): &(u8, u8)| match model {
            b'T' => b"Tt ".contains(&own),
            b'-' | b':' => own == model,
            _ => own.is_ascii_digit(),
        };
        let precision = text.bytes().zip(EARLIEST.bytes()).take_while(fits).count();
        let (digits, ending) = text.split_at_checked(precision)?;
        let is_whole = [YEAR, MONTH, DAY, HOUR, MINUTE, SECOND].contains(&precision)
            && ending.bytes().next().is_none_or(|first| b".Zz+-".contains(&first));
        let at = format!("{digits}{}", EARLIEST.get(precision..)?).parse().ok().filter(|_| is_whole)?;
        Some(Self { at, precision, ending, is_compact: false, is_spaced: digits.contains(' ') })
    }

    /// Another time in the same spelling.
    pub fn moved_to(self, at: DateTime) -> Self {
        Self { at, ..self }
    }

    /// The year, month, day, hour, minute or second that it is precise to.
    pub fn unit(&self) -> Span {
        match self.precision {
            YEAR => 1.year(),
            MONTH => 1.month(),
            DAY => 1.day(),
            HOUR => 1.hour(),
            MINUTE => 1.minute(),
            _ => 1.second(),
        }
    }

    pub fn has_clock(&self) -> bool {
        self.precision > DAY
    }

    /// Where the year, day or second that it names is over.
    pub fn end(&self) -> DateTime {
        self.at.saturating_add(self.unit())
    }

    /// Whether it names no other zone than `own` does, so that their clocks can be compared.
    pub fn shares_clock_with(&self, own: &str) -> bool {
        self.ending.chars().all(|c| ".0Zz+:".contains(c)) || own.ends_with(self.ending)
    }

    /// Precise enough to tell steps of this period apart.
    pub fn fit_for(self, period: Span) -> Self {
        let needed = match () {
            () if period.get_seconds() != 0 => SECOND,
            () if period.get_minutes() != 0 => MINUTE,
            () if period.get_hours() != 0 => HOUR,
            () if period.get_days() != 0 || period.get_weeks() != 0 => DAY,
            () if period.get_months() != 0 => MONTH,
            () => YEAR,
        };
        match needed {
            _ if needed <= self.precision => self,
            MONTH | DAY => Self { precision: needed, ..self },
            _ => self.in_full(),
        }
    }

    /// To the second and with a zone, which is the form that all servers take.
    pub fn in_full(self) -> Self {
        let ending = if matches!(self.ending, "" | "z") { "Z" } else { self.ending };
        Self { precision: SECOND, ending, is_compact: false, is_spaced: false, ..self }
    }

    /// Another time, written as this one is.
    pub fn spell(&self, at: DateTime) -> String {
        let digits = format!("{:.*}", self.precision, at.to_string());
        let digits = if self.is_spaced { digits.replace('T', " ") } else { digits };
        if self.is_compact { digits.replace('-', "") } else { digits + self.ending }
    }

    /// The first and the last millisecond of what it names.
    pub fn extent(&self) -> Option<[Timestamp; 2]> {
        let zoned = self.in_full().spell(self.at).parse::<Timestamp>().ok();
        let first = zoned.or_else(|| TimeZone::UTC.to_timestamp(self.at).ok())?;
        Some([first, first.checked_add(self.end().duration_since(self.at)).ok()?.checked_sub(1.millisecond()).ok()?])
    }
}
