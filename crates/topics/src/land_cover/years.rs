//! The years that a layer shows.

use std::ops::RangeInclusive;

use super::{LayerText, Role};
use crate::text::{Gap, Script, Words};

/// From the first land surveys to the end of climate projections. Other numbers are scales and codes.
const YEARS: RangeInclusive<u16> = 1750..=2100;
/// What goes on for longer is an abstract, whose years are those of its sources.
const MAX_TITLE_BYTES: usize = 400;

/// Words that make the number after them a name: of a reference system, a programme or a map sheet.
const NAMING_WORDS: [&str; 22] = [
    "epsg", "crs", "srid", "srs", "natura", "wgs", "nad", "gda", "mga", "sirgas", "cgcs", "jgd", "nzgd", "nztm",
    "etrs", "itrf", "lv", "ch", "hq", "sheet", "blatt", "nr",
];
const UNITS: [&str; 10] = ["m", "km", "k", "ft", "ha", "mm", "meter", "meters", "metre", "metres"];

/// From the time dimension, else the title, else the name; for land cover also from the title of its group.
pub fn of_layer(layer: &LayerText<'_>, role: Option<Role>) -> Vec<u16> {
    let groups = layer.parent_titles.iter().copied().filter(|_| role.is_some());
    let in_texts = [layer.title, layer.name].into_iter().chain(groups).map(in_text);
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
        let step = parts.next().and_then(|period| period.trim().strip_prefix('P')?.split_once('Y')?.0.parse().ok());
        (start..=end).step_by(step.unwrap_or(1).max(1)).for_each(|year| seen[usize::from(year)] = true);
    }
    YEARS.filter(|&year| seen[usize::from(year)]).collect()
}

fn in_text(text: &str) -> Vec<u16> {
    if !text.contains(char::is_numeric) {
        return Vec::new();
    }
    let words = Words::new(text.get(..text.floor_char_boundary(MAX_TITLE_BYTES)).unwrap_or(text));
    (0..words.list.len()).filter_map(|word| year_at(&words, word)).collect()
}

fn year_at(words: &Words<'_>, word: usize) -> Option<u16> {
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
    let year = match digits.len() {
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
