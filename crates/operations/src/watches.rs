//! Services that are checked at an interval of the operator's choosing, and whose failures send alerts.

use std::str::FromStr;

use serde::Serialize;
use serde_json::json;
use sites::{Error, Result, audit};
use store::{Db, Place, Store, Watch};

const UNITS: [(&[&str], u32); 4] = [
    (&["s", "sec", "second", "seconds"], 1),
    (&["m", "min", "minute", "minutes"], 60),
    (&["h", "hour", "hours"], 3600),
    (&["d", "day"], 86_400),
];
/// Every service is checked daily anyway.
const SECONDS: std::ops::RangeInclusive<u32> = 60..=86_400;

/// As `90s`, `5m` or `1h`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval(u32);

impl FromStr for Interval {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let unit = UNITS.iter().find(|(names, _)| names.contains(&unit.trim())).map(|(_, seconds)| *seconds);
        let seconds = unit.and_then(|unit| number.parse::<u32>().ok()?.checked_mul(unit));
        let mistake = || "give an interval from a minute to a day, such as 1m, 15m or 6h".into();
        seconds.filter(|seconds| SECONDS.contains(seconds)).map(Self).ok_or_else(mistake)
    }
}

#[derive(Serialize)]
pub struct WatchView {
    pub place: Place,
    pub seconds: u32,
    /// How many services it covers now.
    pub services: usize,
}

fn view(db: &Db, Watch { place, seconds }: Watch) -> store::Result<WatchView> {
    Ok(WatchView { services: db.services_at(&place)?.len(), place, seconds })
}

pub fn list(store: &Store) -> Result<Vec<WatchView>> {
    Ok(store.read(|db| db.watches()?.into_iter().map(|watch| view(db, watch)).collect())?)
}

/// It also holds for services that are found there later.
pub fn watch(store: &Store, user: &str, place: &Place, Interval(seconds): Interval) -> Result<WatchView> {
    let watch = Watch { place: place.clone(), seconds };
    Ok(store.write(|db| {
        db.save_watch(&watch)?;
        audit::record(db, user, "watch.change", &place.to_string(), (), json!({"seconds": seconds}))?;
        view(db, watch.clone())
    })?)
}

pub fn end(store: &Store, user: &str, place: &Place) -> Result<()> {
    let ended = store.write(|db| {
        let log = || audit::record(db, user, "watch.change", &place.to_string(), json!({"watched": true}), ());
        db.end_watch(place)?.then(log).transpose()
    })?;
    ended.ok_or_else(|| {
        Error::NotFound(format!("{place} is not watched under that name; `deepsonde watch` shows what is"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_has_a_unit_and_lies_between_a_minute_and_a_day() {
        assert_eq!(
            ["60s", "5 min", "1H"].map(|text| text.parse().ok()),
            [60, 300, 3600].map(|seconds| Some(Interval(seconds)))
        );
        for text in ["5", "59s", "2d", "m", "99999999999h", "-1m"] {
            assert!(text.parse::<Interval>().is_err(), "{text}");
        }
    }
}
