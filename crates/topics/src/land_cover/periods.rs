//! The years between the ends of a period, such as "2018-2021".

use std::ops::RangeInclusive;

use super::calendars::Calendars;
use super::years::{MAX_TITLE_BYTES, year_at};
use crate::text::{Words, start_of};

/// Folded, as words are.
const UNTIL: [&str; 17] = [
    "to", "till", "until", "through", "thru", "bis", "a", "al", "au", "ate", "hasta", "tot", "til", "do", "по", "至",
    "到",
];
const BETWEEN: [&str; 5] = ["between", "zwischen", "entre", "tussen", "tra"];
const DASHES: [char; 9] = ['-', '‐', '‑', '–', '—', '~', '～', '〜', '_'];

/// The periods in a title or name.
pub fn periods(text: &str) -> Vec<RangeInclusive<u16>> {
    let words = Words::new(start_of(text, MAX_TITLE_BYTES));
    let calendars = Calendars::of(&[words.text]);
    let years: Vec<_> = (0..words.list.len()).filter_map(|at| Some((at, year_at(&words, at, calendars)?))).collect();
    let period = |joined: &[(usize, u16)]| match *joined {
        [(at, start)] => Some(start..=shortened_end(&words, at, start)?),
        [(_, start), (_, end)] => Some(start..=end),
        // "2000-2006-2012" is a list.
        _ => None,
    };
    years.chunk_by(|a, b| are_joined(&words, a.0, b.0)).filter_map(period).filter(|it| !it.is_empty()).collect()
}

fn are_joined(words: &Words<'_>, start: usize, end: usize) -> bool {
    let is_of_date = |word: &str| word == "年" || word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    let between: Vec<&str> = (start + 1..end).map(|at| words.folded(at)).filter(|word| !is_of_date(word)).collect();
    let gaps = || (start..end).map(|at| words.text_after(at));
    match between[..] {
        _ if gaps().any(|gap| gap.contains([',', ';', '(', ')', '&'])) => false,
        [] => gaps().any(|gap| gap.contains(DASHES) || gap.contains("..")),
        ["t", "m"] => true,
        [word] => UNTIL.contains(&word) || start > 0 && BETWEEN.contains(&words.folded(start - 1)),
        _ => false,
    }
}

/// As in "2018-21". Up to 12, the number is more often a month.
fn shortened_end(words: &Words<'_>, at: usize, start: u16) -> Option<u16> {
    let digits = words.folded(at + 1);
    let is_short = digits.len() == 2 && words.folded(at).len() == 4 && ["-", "–"].contains(&words.text_after(at));
    let end: u16 = digits.parse().ok().filter(|end| is_short && *end > 12)?;
    // "2018-50" is a scale or a sheet.
    Some(start / 100 * 100 + end).filter(|end| *end <= start + 15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_years_with_a_dash_or_a_word_for_until_are_a_period() {
        let spellings = [
            "Burnt areas 2018-2021",
            "2018 – 2021",
            "burnt_2018_2021",
            "von 2018 bis 2021",
            "de 2018 à 2021",
            "2018 t/m 2021",
            "between 2018 and 2021",
            "2018年至2021年",
            "2018-21",
            "2018-03-01 to 2021-12-31",
            "01.03.2018 - 31.12.2021",
        ];
        for text in spellings {
            assert_eq!(periods(text), [2018..=2021], "{text}");
        }
    }

    #[test]
    fn lists_months_and_names_are_no_periods() {
        for text in
            ["2018, 2021", "2018 and 2021", "2000-2006-2012", "2005-06", "Natura 2000 - 2021", "2021-2018", "2018-50"]
        {
            assert!(periods(text).is_empty(), "{text}");
        }
    }
}
