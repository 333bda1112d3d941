//! The values of a time dimension, one by one.

use jiff::Span;
use jiff::civil::DateTime;

use crate::Dimension;

const MAX_STEPS: usize = 1000;
/// Fills up a year, a month or a day.
const EARLIEST: &str = "0000-01-01T00:00:00";

/// The latest values, spelled as the service spells them, since it may ignore any other form.
pub fn time_steps(dimension: &Dimension) -> Vec<String> {
    let mut steps: Vec<String> = dimension.values.rsplit(',').flat_map(steps_backwards).take(MAX_STEPS).collect();
    steps.dedup();
    steps.reverse();
    steps
}

fn steps_backwards(value: &str) -> Vec<String> {
    let parts: Vec<&str> = value.split('/').map(str::trim).collect();
    let ends = || parts.iter().take(2).rev().filter(|part| !part.is_empty()).map(|part| (*part).to_owned()).collect();
    match parts.as_slice() {
        [start, end, period] => range_backwards(start, end, period).unwrap_or_else(ends),
        _ => ends(),
    }
}

fn range_backwards(start: &str, end: &str, period: &str) -> Option<Vec<String>> {
    let (first, digits) = moment(start)?;
    let last = match end.to_ascii_lowercase().as_str() {
        "current" | "present" | "now" => jiff::Timestamp::now().to_zoned(jiff::tz::TimeZone::UTC).datetime(),
        _ => moment(end)?.0,
    };
    let period = period.parse::<Span>().ok().filter(|period| period.is_positive() && first <= last)?;
    let step = |number: i64| first.checked_add(period.checked_mul(number).ok()?).ok().filter(|at| *at <= last);
    // A range can hold millions of steps, so the last is found by halving.
    let count =
        (0..40).rev().fold(0, |known, bit| if step(known | 1 << bit).is_some() { known | 1 << bit } else { known });
    let spell = |at: DateTime| Some(format!("{}{}", at.to_string().get(..digits)?, start.get(digits..)?));
    (0..=count).rev().take(MAX_STEPS).map(|number| spell(step(number)?)).collect()
}

/// The time, and how many characters give it before any fraction or zone.
fn moment(text: &str) -> Option<(DateTime, usize)> {
    let fits = |(own, model): &(u8, u8)| own == model || own.is_ascii_digit() && model.is_ascii_digit();
    let digits = text.bytes().zip(EARLIEST.bytes()).take_while(fits).count();
    Some((format!("{}{}", text.get(..digits)?, EARLIEST.get(digits..)?).parse().ok().filter(|_| digits >= 4)?, digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(values: &str) -> Vec<String> {
        time_steps(&Dimension { values: values.into(), ..Dimension::default() })
    }

    #[test]
    fn steps_keep_the_spelling_of_the_service() {
        assert_eq!(steps("2000/2010/P5Y, 2018"), ["2000", "2005", "2010", "2018"]);
        assert_eq!(steps("2018-01-01/2021-01-01/P3Y"), ["2018-01-01", "2021-01-01"]);
        assert_eq!(steps("2020-11/2021-01/P1M"), ["2020-11", "2020-12", "2021-01"]);
        assert_eq!(
            steps("2020-01-01T18:00:00.000Z/2020-01-02T01:00:00.000Z/PT6H"),
            ["2020-01-01T18:00:00.000Z", "2020-01-02T00:00:00.000Z"]
        );
    }

    #[test]
    fn a_long_range_gives_its_latest_steps() {
        let found = steps("1995-01-01T00:00Z/2024-12-31T23:57Z/PT5M");
        assert_eq!((found.len(), found[MAX_STEPS - 1].as_str()), (MAX_STEPS, "2024-12-31T23:55Z"));
    }

    #[test]
    fn a_range_without_a_usable_period_gives_its_ends() {
        for period in ["", "/0", "/PT0S", "/-P1Y", "/ünknown"] {
            assert_eq!(steps(&format!("2000/2010{period}")), ["2000", "2010"]);
        }
    }
}
