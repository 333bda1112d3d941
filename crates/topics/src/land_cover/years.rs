//! The years that a layer shows.

use std::ops::RangeInclusive;

use super::{LayerText, Role, calendars::Calendars, editions::edition_at};
use crate::text::{Gap, Script, Words};

/// From the first land surveys to the end of climate projections. Other numbers are scales and codes.
const YEARS: RangeInclusive<u16> = 1750..=2100;
/// What goes on for longer is an abstract, whose years are those of its sources.
pub const MAX_TITLE_BYTES: usize = 400;

/// Words that make the number after them a name: of a reference system, a programme or a map sheet.
const NAMING_WORDS: [&str; 22] = [
    "epsg", "crs", "srid", "srs", "natura", "wgs", "nad", "gda", "mga", "sirgas", "cgcs", "jgd", "nzgd", "nztm",
    "etrs", "itrf", "lv", "ch", "hq", "sheet", "blatt", "nr",
];
const ISSUE_WORDS: [&str; 9] =
    ["edition", "edicion", "edicao", "release", "rel", "revision", "rev", "ausgabe", "издание"];
const UNITS: [&str; 11] = ["متر", "m", "km", "k", "ft", "ha", "mm", "meter", "meters", "metre", "metres"];

/// From the time dimension, else the title, else the name; for land cover also from the title of its group.
pub fn of_layer(layer: &LayerText<'_>, role: Option<Role>) -> Vec<u16> {
    let groups = layer.parent_titles.iter().copied().filter(|_| role.is_some());
    let calendars = Calendars::of(&[layer.title, layer.service_title]);
    let in_texts = [layer.title, layer.name].into_iter().chain(groups).map(|text| in_text(text, calendars));
    let mut years =
        layer.time.map(in_dimension).into_iter().chain(in_texts).find(|it| !it.is_empty()).unwrap_or_default();
    years.sort_unstable();
    years.dedup();
    years
}

fn in_dimension(values: &str) -> Vec<u16> {
    let year = |instant: &str| instant.trim().get(..4)?.parse::<u16>().ok();
    let mut seen = [false; *YEARS.end() as usize + 1];
    for value in values.split(',') {
        let mut parts = value.split('/');
        let Some(start) = parts.next().and_then(year) else { continue };
        // Without a clock, a range that ends at "present" can only be given its start.
        let end = parts.next().and_then(year).unwrap_or(start).min(*YEARS.end());
        let years_of = |period: &str| period.trim().trim_start_matches('P').split('Y').next()?.parse().ok();
        let step = parts.next().and_then(years_of);
        (start..=end).step_by(step.unwrap_or(1).max(1)).for_each(|year| seen[usize::from(year)] = true);
    }
    YEARS.filter(|&year| seen[usize::from(year)]).collect()
}

fn in_text(text: &str, calendars: Calendars) -> Vec<u16> {
    if !text.contains(char::is_numeric) {
        return Vec::new();
    }
    let words = Words::new(crate::start_of(text, MAX_TITLE_BYTES));
    let versions: Vec<_> = (0..words.list.len()).filter_map(|word| edition_at(&words, word)).collect();
    let is_version = |word: &usize| versions.iter().any(|(_, number)| number.contains(word));
    let years = (0..words.list.len()).filter_map(|word| Some((word, year_at(&words, word, calendars)?)));
    let (issued, shown): (Vec<_>, Vec<_>) = years.partition(|(word, _)| is_version(word) || is_of_issue(&words, *word));
    // "Edition 2018" dates a layer that says nothing else, but `V2020` does not.
    let is_spelled_out = |(word, _): &(usize, u16)| *word == 0 || words.folded(word - 1).len() > 1;
    let years = if shown.is_empty() { issued.into_iter().filter(is_spelled_out).collect() } else { shown };
    years.into_iter().map(|(_, year)| year).collect()
}

/// Whether a year is that of a release, as in "NLCD 2001 (2011 edition)" and CORINE's `U2018`.
fn is_of_issue(words: &Words<'_>, word: usize) -> bool {
    let is_update = word > 0 && words.folded(word - 1) == "u" && words.text_after(word - 1).is_empty();
    let is_joined = |word: usize| words.list.get(word).is_some_and(|it| it.gap != Gap::Break);
    let announces = |word: usize| ISSUE_WORDS.contains(&words.folded(word));
    let is_followed = is_joined(word + 1) && announces(word + 1) && words.folded(word + 2).parse::<u16>().is_err();
    is_update || is_followed || word > 0 && is_joined(word) && announces(word - 1)
}

pub fn year_at(words: &Words<'_>, word: usize, calendars: Calendars) -> Option<u16> {
    let digits = words.folded(word);
    let span = &words.list[word].span;
    let before = word.checked_sub(1).map_or("", |before| words.folded(before));
    if words.list[word].script != Script::Digits || NAMING_WORDS.contains(&before) {
        return None;
    }
    let number = |range: std::ops::Range<usize>| digits.get(range)?.parse::<u16>().ok();
    let is_scale = before == "1" && words.text.get(..span.start)?.trim_end().ends_with([':', '/']);
    let has_unit =
        words.list.get(word + 1).is_some_and(|it| it.gap != Gap::Break) && UNITS.contains(&words.folded(word + 1));
    let foreign = calendars.year_at(words, word).filter(|_| !is_scale && !has_unit);
    let year = match digits.len() {
        _ if foreign.is_some() => foreign?,
        4 if !is_scale && !has_unit => number(0..4)?,
        8 if (1..=12).contains(&number(4..6)?) && (1..=31).contains(&number(6..8)?) => number(0..4)?,
        // CORINE's editions go by two digits; its other two-digit numbers are classes.
        2 if before == "clc" && digits == "90" => 1990,
        2 if before == "clc" && ["00", "06", "12", "18"].contains(&digits) => 2000 + number(0..2)?,
        _ => return None,
    };
    YEARS.contains(&year).then_some(year)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_text(text: &str) -> Vec<u16> {
        super::in_text(text, Calendars::of(&[text]))
    }

    #[test]
    fn scales_codes_and_measures_are_no_years() {
        assert_eq!(in_text("Natura 2000 sites 1:2000, 1800 m, as of 20180630 and 2021"), [2018, 2021]);
        assert_eq!(in_text("CLC 06"), [2006]);
    }

    #[test]
    fn a_range_of_time_gives_each_year_of_its_period() {
        assert_eq!(in_dimension("2000-01-01/2010-01-01/P5Y,2012,2020/present"), [2000, 2005, 2010, 2012, 2020]);
    }
}
