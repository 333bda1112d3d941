//! The edition and the resolution that a land-cover layer's texts give.

use std::ops::{Range, RangeInclusive};

use super::evidence::{MAX_DETAIL_BYTES, MAX_TEXT_BYTES};
use crate::start_of;
use crate::text::{Gap, Script, Words};

/// The words that announce an edition's number, and how the edition is then written.
const MARKERS: [(&str, &[&str]); 3] = [
    ("v", &["v", "ver", "vers", "version", "versao", "versione", "wersja", "версия", "版本", "نسخه"]),
    ("Collection ", &["collection", "colecao", "coleccion", "col", "koleksi"]),
    ("Series ", &["serie", "series"]),
];
const ROMAN: [&str; 10] = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"];
const METRE: [&str; 12] =
    ["m", "meter", "meters", "metre", "metres", "metro", "metros", "м", "метров", "米", "متر", "متری"];
const KILOMETRE: [&str; 5] = ["km", "kilometer", "kilometre", "км", "公"];
/// A length in a description is the resolution only within so many words of one that starts like these.
const RESOLUTION: (usize, [&str; 9]) =
    (5, ["resol", "risol", "auflos", "pixel", "разрешени", "辨", "تفکیک", "rozdzielcz", "gsd"]);
const METRES: RangeInclusive<f64> = 0.05..=60_000.0;

/// As `v200`, `v2.0.7`, `Collection 8` or `Series 6`.
pub fn edition_in(text: &str) -> Option<String> {
    let words = Words::new(start_of(text, MAX_TEXT_BYTES));
    let (style, number) = (0..words.list.len()).find_map(|word| edition_at(&words, word))?;
    let written = match ROMAN.iter().position(|roman| *roman == words.folded(number.start)) {
        Some(position) => (position + 1).to_string(),
        None => words.written(number).to_lowercase().replace(['_', '-'], "."),
    };
    Some(format!("{style}{}", written.trim_end_matches(".0")))
}

/// If a word announces an edition: how that is written, and the words of its number.
pub fn edition_at(words: &Words<'_>, word: usize) -> Option<(&'static str, Range<usize>)> {
    let (style, _) = MARKERS.iter().find(|(_, markers)| markers.contains(&words.folded(word)))?;
    let is_digits = |word: usize| words.list.get(word).is_some_and(|it| it.script == Script::Digits);
    let first = word + 1;
    let digits = words.folded(first).len();
    let is_number = match *style {
        // "v 2020" is "in 2020" in the Slavic languages, and `1999_v_2005` compares.
        "v" if words.folded(word) == "v" => is_digits(first) && matches!(words.text_after(word), "" | "."),
        "v" => is_digits(first),
        _ => is_digits(first) && digits <= 3 || ROMAN.contains(&words.folded(first)),
    };
    if !is_number || !matches!(words.text_after(word), "" | " " | "_" | "-" | "." | ". ") {
        return None;
    }
    let goes_on = |next: usize| match words.text_after(next - 1) {
        "." => is_digits(next),
        "_" | "-" => is_digits(next) && words.folded(next).len() <= 2 && unit(words, next + 1).is_none(),
        // As in CORINE's `20u1`.
        "" => words.folded(next) == "u" && is_digits(next + 1) || is_digits(next) && words.folded(next - 1) == "u",
        _ => false,
    };
    let end = (first + 1..words.list.len()).find(|&next| !goes_on(next)).unwrap_or(words.list.len());
    Some((style, first..end))
}

/// In metres, from a title or name.
pub fn resolution_in_title(text: &str) -> Option<f64> {
    let words = Words::new(start_of(text, MAX_TEXT_BYTES));
    (0..words.list.len()).find_map(|word| length_at(&words, word))
}

/// In metres. A description has other lengths too, such as the height of trees.
pub fn resolution_in_description(text: &str) -> Option<f64> {
    let words = Words::new(start_of(text, MAX_DETAIL_BYTES));
    let (reach, beginnings) = RESOLUTION;
    let is_called_so = |word: &usize| {
        let mut near = word.saturating_sub(reach)..=word + reach;
        near.any(|other| beginnings.iter().any(|it| words.folded(other).starts_with(it)))
    };
    (0..words.list.len()).filter(is_called_so).find_map(|word| length_at(&words, word))
}

fn length_at(words: &Words<'_>, word: usize) -> Option<f64> {
    let factor = unit(words, word + 1)?;
    let is_fraction = word > 0 && matches!(words.text_after(word - 1), "." | ",") && words.folded(word).len() <= 2;
    let whole = word.checked_sub(1).filter(|&whole| is_fraction && words.folded(whole).len() <= 2);
    let with_whole = |whole| Some((whole, format!("{}.{}", words.folded(whole), words.folded(word)).parse().ok()?));
    let is_digits = words.list[word].script == Script::Digits;
    let (first, number): (usize, f64) =
        whole.and_then(with_whole).or_else(|| Some((word, words.folded(word).parse().ok()?))).filter(|_| is_digits)?;
    // A scale, as in "1:10m" and Natural Earth's `ne_10m`, or a threshold.
    let is_other = first > 0
        && (words.folded(first - 1) == "ne"
            || words.text_after(first - 1).contains(['<', '>', '≤', '≥'])
            || words.folded(first - 1) == "1" && words.text_after(first - 1).contains(':'));
    Some((number * factor * 100.0).round() / 100.0).filter(|metres| !is_other && METRES.contains(metres))
}

/// The metres in the unit that a word names, unless it is squared.
fn unit(words: &Words<'_>, word: usize) -> Option<f64> {
    let is_joined = words.list.get(word)?.gap != Gap::Break;
    let is_squared = words.folded(word + 1) == "2" && words.text_after(word).is_empty();
    let metres = match words.folded(word) {
        unit if METRE.contains(&unit) => 1.0,
        unit if KILOMETRE.contains(&unit) => 1000.0,
        "deg" | "degree" | "degrees" => 111_320.0,
        _ => return None,
    };
    (is_joined && !is_squared).then_some(metres)
}
