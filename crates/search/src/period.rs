//! A span of time, as someone types it.

use std::ops::Range;
use std::str::FromStr;

/// `2026-03-01` (since then), `2026-03-01..2026-03-31`, `..2026-03-31`, or `7d` for the last seven days.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    /// Kept, so that a saved search for the last days stays one.
    text: String,
    pub times: Range<i64>,
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(days) = text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok()) {
            return Ok(Self { text: text.into(), times: store::now() - i64::from(days) * store::DAY..i64::MAX });
        }
        let edge = |text: &str| match text.trim() {
            "" => Ok(i64::MIN..i64::MAX),
            time => store::typed_time(time).map_err(|reason| format!("{reason}, or 7d for the last seven days")),
        };
        let (from, to) = text.split_once("..").unwrap_or((text, ""));
        let times = edge(from)?.start..edge(to)?.end;
        if times.is_empty() {
            return Err(format!("\"{text}\" ends before it starts; put the earlier day first"));
        }
        Ok(Self { text: text.into(), times })
    }
}

impl std::fmt::Display for Period {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}
