//! The valid times of a layer. They are computed when asked for, since a range can hold millions.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan};

use super::Moment;
use crate::Dimension;

/// Of a dimension, those that a check chooses among.
const LATEST_STEPS: usize = 1000;
const OPEN_ENDS: [&str; 5] = ["current", "present", "now", "..", ""];

/// A time is given as the service spells it, since a server may draw its default for any other form.
pub struct Timeline<'a> {
    runs: Vec<Run<'a>>,
    /// Values that are no times, such as `current`.
    words: Vec<&'a str>,
}

/// One value, or one range of them.
struct Run<'a> {
    /// The first value, and the spelling of all.
    start: Moment<'a>,
    end: Moment<'a>,
    pace: Pace,
}

enum Pace {
    Once,
    Every(Span),
    /// Any time between its ends is valid.
    Continuous,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    at: DateTime,
    text: String,
}

/// The latest values, the newest last. Of a continuous range, these are its ends.
pub fn time_steps(dimension: &Dimension) -> Vec<String> {
    let backwards = dimension.values.rsplit(',').flat_map(|value| match Run::read(value) {
        Some(run) => run.backwards().take(LATEST_STEPS).map(|step| step.text).collect(),
        None => ends_of(value).rev().map(String::from).collect::<Vec<_>>(),
    });
    let mut steps: Vec<String> = backwards.take(LATEST_STEPS).collect();
    steps.dedup();
    steps.reverse();
    steps
}

fn ends_of(value: &str) -> impl DoubleEndedIterator<Item = &str> {
    let mut parts = value.split('/').map(str::trim);
    [parts.next(), parts.next()].into_iter().flatten().filter(|part| !part.is_empty())
}

impl<'a> Timeline<'a> {
    pub fn of(dimension: &'a Dimension) -> Self {
        let mut timeline = Self { runs: Vec::new(), words: Vec::new() };
        for value in dimension.values.split(',') {
            timeline.add(value);
        }
        let unlisted = dimension.default.as_deref().filter(|default| timeline.named_by(default).is_empty());
        unlisted.into_iter().for_each(|default| timeline.add(default));
        timeline
    }

    fn add(&mut self, value: &'a str) {
        match Run::read(value) {
            Some(run) => self.runs.push(run),
            None => self.words.extend(ends_of(value)),
        }
    }

    /// All in their order, unless they are more than `most` or have no number.
    pub fn listed(&self, most: usize) -> Option<Vec<String>> {
        if self.runs.iter().any(|run| matches!(run.pace, Pace::Continuous)) {
            return None;
        }
        let mut steps: Vec<Step> = self.runs.iter().flat_map(Run::backwards).take(most + 1).collect();
        let is_all = steps.len() <= most;
        steps.sort();
        steps.dedup();
        let texts = steps.into_iter().map(|step| step.text).chain(self.words.iter().map(|word| (*word).into()));
        is_all.then(|| texts.collect())
    }

    /// The earliest and the latest.
    pub fn ends(&self) -> Option<[String; 2]> {
        let first = self.runs.iter().map(|run| run.step(run.start.at)).min()?;
        Some([first.text, self.runs.iter().filter_map(|run| run.backwards().next()).max()?.text])
    }

    /// The first two valid times in the year, day or minute that someone has typed; only one if it is typed in full.
    pub fn named_by(&self, typed: &str) -> Vec<String> {
        let typed = typed.trim();
        if self.words.contains(&typed) {
            return vec![typed.into()];
        }
        let Some(moment) = Moment::read(typed) else { return Vec::new() };
        let mut steps: Vec<Step> = self.runs.iter().flat_map(|run| run.within(&moment)).collect();
        steps.retain(|step| moment.shares_clock_with(&step.text));
        if steps.iter().any(|step| step.text == typed) {
            return vec![typed.into()];
        }
        steps.sort();
        steps.dedup();
        steps.into_iter().take(2).map(|step| step.text).collect()
    }

    /// The valid times before and after this one, which need not be valid itself.
    pub fn around(&self, time: &str) -> [Option<String>; 2] {
        let Some(moment) = Moment::read(time.trim()) else { return [self.ends().map(|[_, last]| last), None] };
        let earlier = self.runs.iter().filter_map(|run| run.before(&moment)).max();
        let later = self.runs.iter().filter_map(|run| run.after(&moment)).min();
        [earlier, later].map(|step| Some(step?.text))
    }
}

impl<'a> Run<'a> {
    fn read(value: &'a str) -> Option<Self> {
        let mut parts = value.split('/').map(str::trim);
        let start = Moment::read(parts.next()?)?;
        let end = match parts.next() {
            None => start,
            Some(end) if OPEN_ENDS.contains(&&*end.to_ascii_lowercase()) => {
                start.moved_to(TimeZone::UTC.to_datetime(Timestamp::now()).max(start.at))
            }
            Some(end) => Moment::read(end).filter(|end| start.at <= end.at)?,
        };
        let is_usable =
            |period: &Span| start.at.checked_add(period).is_ok_and(|next| next >= start.at.saturating_add(1.second()));
        Some(match parts.next().and_then(|period| period.parse().ok()).filter(is_usable) {
            Some(period) => Self { start: start.fit_for(period), end, pace: Pace::Every(period) },
            None if start.at == end.at => Self { start, end, pace: Pace::Once },
            None => Self { start, end, pace: Pace::Continuous },
        })
    }

    fn step(&self, at: DateTime) -> Step {
        Step { at, text: self.start.spell(at) }
    }

    /// Counted from 0. A continuous range has its two ends.
    fn nth(&self, number: i64) -> Option<DateTime> {
        match self.pace {
            _ if number == 0 => Some(self.start.at),
            Pace::Every(period) => self
                .start
                .at
                .checked_add(period.checked_mul(number).ok()?)
                .ok()
                .filter(|at| number > 0 && *at <= self.end.at),
            Pace::Continuous => (number == 1).then_some(self.end.at),
            Pace::Once => None,
        }
    }

    fn numbered(&self, number: i64) -> Option<Step> {
        let at = self.nth(number)?;
        let is_own_end = matches!(self.pace, Pace::Continuous) && number == 1;
        Some(if is_own_end { Step { at, text: self.end.spell(at) } } else { self.step(at) })
    }

    /// How many steps in a row, from the first on, are early enough. It is found by halving.
    fn count_while(&self, is_early: impl Fn(DateTime) -> bool) -> i64 {
        let holds = |count: i64| self.nth(count - 1).is_some_and(&is_early);
        let bits = (0..40).take_while(|bit| holds(1 << bit)).count();
        (0..bits).rev().fold(0, |known, bit| if holds(known | 1 << bit) { known | 1 << bit } else { known })
    }

    fn backwards(&self) -> impl Iterator<Item = Step> {
        (0..self.count_while(|_| true)).rev().filter_map(|number| self.numbered(number))
    }

    /// The first two steps in the period that the moment names. A continuous range takes that period as it is.
    fn within(&self, moment: &Moment<'_>) -> Vec<Step> {
        if matches!(self.pace, Pace::Continuous) {
            return self.as_typed(moment, moment.at).into_iter().collect();
        }
        let first = self.count_while(|at| at < moment.at);
        (first..first + 2).filter_map(|number| self.numbered(number)).filter(|step| step.at < moment.end()).collect()
    }

    /// A time of a continuous range, as precise as `model`.
    fn as_typed(&self, model: &Moment<'_>, at: DateTime) -> Option<Step> {
        let moment = model.moved_to(at);
        let spelling = if moment.has_clock() { moment.in_full() } else { moment };
        (self.start.at < moment.end() && at <= self.end.at).then(|| Step { at, text: spelling.spell(at) })
    }

    /// How far one goes at a time in a continuous range: by the unit that was typed, if that is a day or more.
    fn stride(&self, moment: &Moment<'_>) -> Span {
        let fits_thrice = |unit: &Span| self.start.at.saturating_add(*unit * 3) <= self.end.at;
        let fitting = [1.year(), 1.month(), 1.day(), 1.hour()].into_iter().find(fits_thrice).unwrap_or(1.minute());
        if moment.has_clock() { fitting } else { moment.unit() }
    }

    fn before(&self, moment: &Moment<'_>) -> Option<Step> {
        let strode = || self.as_typed(moment, moment.at.checked_sub(self.stride(moment)).ok()?);
        let inner = matches!(self.pace, Pace::Continuous).then(strode).flatten();
        inner.or_else(|| self.numbered(self.count_while(|at| at < moment.at) - 1))
    }

    fn after(&self, moment: &Moment<'_>) -> Option<Step> {
        let strode = || self.as_typed(moment, moment.at.checked_add(self.stride(moment)).ok()?);
        let inner = matches!(self.pace, Pace::Continuous).then(strode).flatten();
        inner.or_else(|| self.numbered(self.count_while(|at| at < moment.end())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dimension(values: &str) -> Dimension {
        Dimension { values: values.into(), ..Dimension::default() }
    }

    fn steps(values: &str) -> Vec<String> {
        time_steps(&dimension(values))
    }

    fn named(values: &str, typed: &str) -> Vec<String> {
        Timeline::of(&dimension(values)).named_by(typed)
    }

    fn around(values: &str, time: &str) -> [String; 2] {
        Timeline::of(&dimension(values)).around(time).map(Option::unwrap_or_default)
    }

    #[test]
    fn steps_keep_the_spelling_of_the_service() {
        assert_eq!(steps("2000/2010/P5Y, 2018"), ["2000", "2005", "2010", "2018"]);
        assert_eq!(steps("2018-01-01/2021-01-01/P3Y"), ["2018-01-01", "2021-01-01"]);
        assert_eq!(steps("2020-11/2021-01/P1M"), ["2020-11", "2020-12", "2021-01"]);
        assert_eq!(steps("2000-2005,2020-01-01 06:00"), ["2000-2005", "2020-01-01 06:00"]);
        assert_eq!(steps("20201231/20210101/P1D"), ["20201231", "20210101"]);
        assert_eq!(
            steps("2020-01-01T18:00:00.000Z/2020-01-02T01:00:00.000Z/PT6H"),
            ["2020-01-01T18:00:00.000Z", "2020-01-02T00:00:00.000Z"]
        );
    }

    #[test]
    fn a_long_range_gives_its_latest_steps() {
        let found = steps("1995-01-01T00:00Z/2024-12-31T23:57Z/PT5M");
        assert_eq!((found.len(), found[LATEST_STEPS - 1].as_str()), (LATEST_STEPS, "2024-12-31T23:55Z"));
    }

    #[test]
    fn a_range_without_a_usable_period_gives_its_ends() {
        for period in ["", "/0", "/PT0S", "/-P1Y", "/ünknown"] {
            assert_eq!(steps(&format!("2000/2010{period}")), ["2000", "2010"]);
        }
        assert_eq!(steps("0/500/100"), ["0", "500"]);
    }

    #[test]
    fn any_step_of_a_fine_series_is_found_though_its_ends_are_days() {
        let radar = "1995-01-01/2013-12-31/PT5M";
        assert_eq!(named(radar, "2006-06-23 03:10"), ["2006-06-23T03:10:00Z"]);
        assert_eq!(named(radar, "2006-06"), ["2006-06-01T00:00:00Z", "2006-06-01T00:05:00Z"]);
        assert_eq!(around(radar, "2006-06-23T03:11"), ["2006-06-23T03:10:00Z", "2006-06-23T03:15:00Z"]);
        for wrong in ["2006-06-23T03:11", "2014", "2006-1", "2006-06-23T03:10+02:00", "June"] {
            assert!(named(radar, wrong).is_empty(), "{wrong}");
        }
    }

    #[test]
    fn a_continuous_range_takes_any_time_and_is_walked_by_the_unit_typed() {
        let range = "2001-03-01T00:00:00Z/2020-03-01T00:00:00Z";
        assert_eq!([named(range, "2001"), named(range, "2010-06-01 12:30")], [["2001"], ["2010-06-01T12:30:00Z"]]);
        assert_eq!([around(range, "2010-06"), around(range, "2001")], [["2010-05", "2010-07"], ["", "2002"]]);
        assert_eq!(around(range, "2020-03-01T00:00:00Z"), ["2019-03-01T00:00:00Z", ""]);
    }

    #[test]
    fn whatever_a_dimension_holds_each_step_names_itself() {
        let times =
            ["2000", "2001-02", "2001-02-28", "2001-03-01T06Z", "20010302", "9999-12-31T23:59:59Z", "0000", "é"];
        let periods = ["", "/P1Y", "/P1M", "/P8D", "/PT6H", "/PT0.1S", "/P19998Y", "/PT90S"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut any = |list: &[&'static str]| list[random.usize(..list.len())];
            let values = format!("{}/{}{},{}", any(&times), any(&times), any(&periods), any(&times));
            let dimension = dimension(&values);
            let timeline = Timeline::of(&dimension);
            let ends = timeline.ends().into_iter().flatten();
            for step in ends.chain(timeline.around(any(&times)).into_iter().flatten()) {
                assert!(!timeline.named_by(&step).is_empty(), "{step} of {values}");
            }
        }
    }
}
