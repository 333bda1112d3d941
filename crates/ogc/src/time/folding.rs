//! Long lists of times as ranges, so that every value is kept in little room.

use jiff::{Span, Unit};

use super::Moment;

/// Fewer steps in a row are no shorter as a range.
const SHORTEST_RUN: usize = 4;
/// Values and ranges. Of more, those in the middle become one continuous range.
const MAX_ENTRIES: usize = 4000;

/// The same times with each evenly spaced run as `start/end/period`; `None` for values that are no times.
pub(crate) fn folded(values: &[&str]) -> Option<Vec<String>> {
    let start_of = |value: &&str| Moment::read(value.split('/').next()?).map(|moment| moment.at);
    let mut values = values.to_vec();
    values.iter().all(|value| start_of(value).is_some()).then(|| values.sort_by_cached_key(start_of))?;
    let (mut entries, mut rest) = (Vec::new(), values.as_slice());
    while let [first, ..] = rest {
        let run = longest_run(rest).filter(|(length, _)| *length >= SHORTEST_RUN);
        entries.push(
            run.map_or_else(|| (*first).into(), |(length, period)| format!("{first}/{}/{period}", rest[length - 1])),
        );
        rest = &rest[run.map_or(1, |(length, _)| length)..];
    }
    if entries.len() > MAX_ENTRIES {
        let middle = MAX_ENTRIES / 2..entries.len() + 1 - MAX_ENTRIES / 2;
        let (first, last) = (&entries[middle.start], &entries[middle.end - 1]);
        let bridge = format!("{}/{}", first.split('/').next()?, last.split('/').take(2).last()?);
        entries.splice(middle, [bridge]);
    }
    Some(entries)
}

/// How many values from the first on are evenly spaced, by the calendar or by days, and how far apart.
fn longest_run(values: &[&str]) -> Option<(usize, Span)> {
    let (first, second) = (Moment::read(values.first()?)?, Moment::read(values.get(1)?)?);
    let run = |unit| {
        let period = first.at.until((unit, second.at)).ok().filter(|period| period.is_positive())?;
        let spelled = |number: i64| {
            Some(first.fit_for(period).spell(first.at.checked_add(period.checked_mul(number).ok()?).ok()?))
        };
        let is_in_step = |(number, value): &(i64, &&str)| spelled(*number).as_deref() == Some(**value);
        Some(((0..).zip(values).take_while(is_in_step).count(), period))
    };
    [Unit::Day, Unit::Year].into_iter().filter_map(run).max_by_key(|(length, _)| *length)
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::date;

    use super::*;
    use crate::{Dimension, Timeline};

    fn fold(days: &[String]) -> Dimension {
        let values = folded(&days.iter().map(String::as_str).collect::<Vec<_>>()).unwrap().join(",");
        Dimension { values, ..Dimension::default() }
    }

    #[test]
    fn folding_keeps_every_time_and_adds_none() {
        let mut random = fastrand::Rng::with_seed(1);
        for period in [1.day(), 8.days(), 1.month(), 2.years()] {
            let all = date(1000, 1, 15).series(period).take(600).map(|day| format!("{day}T12:00:00.000Z"));
            let kept: Vec<String> = all.filter(|_| random.u8(..30) > 0).collect();
            let dimension = fold(&kept);
            assert!(dimension.values.len() < 3000);
            assert_eq!(Timeline::of(&dimension).listed(600), Some(kept));
        }
        assert_eq!(folded(&["10", "20"]), None);
    }

    #[test]
    fn of_too_many_uneven_times_each_can_still_be_asked_for() {
        let days: Vec<String> = (0..5000).map(|n| (date(1900, 1, 1) + (3 * n + n % 2).days()).to_string()).collect();
        let dimension = fold(&days);
        assert_eq!(dimension.values.split(',').count(), MAX_ENTRIES);
        let timeline = Timeline::of(&dimension);
        assert!(days.iter().step_by(97).all(|day| timeline.named_by(day) == [day.clone()]));
    }
}
