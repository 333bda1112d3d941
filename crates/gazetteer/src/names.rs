//! From a name, or the start of one, to the places that bear it.

use std::str::FromStr;
use std::sync::LazyLock;

use ogc::Country;
use topics::folded;

use crate::table::Table;
use crate::{Kind, Place};

pub const USUAL_SUGGESTIONS: usize = 8;
/// One letter starts too many names to say anything.
const MIN_START_LETTERS: usize = 2;
/// Bounds the work of a suggestion whose region or country few places have.
const MAX_TRIED: usize = 200;
/// A place's other names count as if so many times fewer people lived there.
const OTHER_NAME: u64 = 20;
/// Among suggestions, a place comes so many times further down for a name that is not its main one, or only starts so.
const AS_OTHER_NAME: u64 = 4;
const AS_START: u64 = 20;

static NAMES: LazyLock<Table> = LazyLock::new(|| Table::new(include_bytes!("../data/names.bin")));

/// A place under one of its names.
#[derive(Clone, Copy, Debug)]
pub struct Namesake {
    pub place: Place,
    /// The name is the English one or that at home, and not a translation, an inflection or an old one.
    pub is_main: bool,
    /// The name is also an ordinary word in some language, as "Reading" and "Essen" are.
    pub is_word: bool,
}

impl Namesake {
    /// How likely it is to be meant, beside the others of its name.
    pub fn renown(&self) -> u64 {
        // A country goes before the larger state of Georgia.
        let people = self.place.people * if self.place.kind == Kind::Country { OTHER_NAME } else { 1 };
        if self.is_main { people } else { people / OTHER_NAME }
    }
}

/// The numbers of the places in an entry, each with its marks.
fn bearers(entry: &str) -> impl Iterator<Item = (u32, &str)> {
    entry.split(' ').filter_map(|bearer| {
        let (number, marks) = bearer.split_at(bearer.find(char::is_alphabetic).unwrap_or(bearer.len()));
        Some((number.parse().ok()?, marks))
    })
}

/// The places of this name in any language, the best known first. Letter case, accents and punctuation do not count.
pub fn namesakes(name: &str) -> Vec<Namesake> {
    let namesake = |(number, marks): (u32, &str)| {
        Some(Namesake { place: Place::numbered(number)?, is_main: !marks.contains('o'), is_word: marks.contains('w') })
    };
    let mut found: Vec<_> = NAMES.get(&folded(name)).into_iter().flat_map(bearers).filter_map(namesake).collect();
    found.sort_by_key(|namesake| std::cmp::Reverse(namesake.renown()));
    found
}

/// Whether some name has these words, and more after them.
pub fn starts_a_name(words: &str) -> bool {
    NAMES.starting(&format!("{} ", folded(words))).next().is_some()
}

/// Places for what someone has typed so far, such as "bost" or "Boston, uni": those of just that name, then the largest.
pub fn suggestions(typed: &str, count: usize) -> Vec<Place> {
    let (start, rest) = typed.split_once(',').unwrap_or((typed, ""));
    let start = folded(start);
    if start.chars().count() < MIN_START_LETTERS && start.is_ascii() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (name, entry) in NAMES.starting(&start) {
        for (number, marks) in bearers(entry) {
            let weight = if marks.contains('o') { AS_OTHER_NAME } else { 1 } * if name == start { 1 } else { AS_START };
            found.push((u64::from(number + 100) * weight, number));
        }
    }
    found.sort_unstable();
    let larger: Vec<String> = rest.split(',').map(folded).collect();
    let mut places = Vec::new();
    for place in found.into_iter().take(MAX_TRIED).filter_map(|(_, number)| Place::numbered(number)) {
        let label = place.to_string();
        let has = |start: &String| start.is_empty() || label.split(',').skip(1).any(|it| folded(it).starts_with(start));
        if larger.iter().all(has) && !places.contains(&place) {
            places.push(place);
        }
        if places.len() >= count {
            break;
        }
    }
    places
}

impl Place {
    /// All that a text such as "Boston" or "Boston, England" can mean, the likeliest first. A label means one place.
    pub fn all_called(text: &str) -> Vec<Self> {
        let places = |name: &str| namesakes(name).into_iter().map(|namesake| namesake.place).collect::<Vec<_>>();
        let mut parts = text.split(',').filter(|part| !part.trim().is_empty());
        let mut found = places(parts.next().unwrap_or_default());
        for part in parts {
            let (larger, country) = (places(part), Country::named(part));
            found.retain(|place| {
                folded(place.region) == folded(part)
                    || country.is_some_and(|country| country.code == place.country_code)
                    || larger.iter().any(|larger| place.lies_in(larger))
            });
        }
        let typed: Vec<String> = text.split(',').map(folded).collect();
        found.sort_by_cached_key(|place| !place.to_string().split(',').map(folded).eq(typed.iter().cloned()));
        found
    }
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all_called(text).into_iter().next().ok_or_else(|| {
            // The longest start of the name that some place has.
            let name = text.split(',').next().unwrap_or_default();
            let starts = name.char_indices().map(|(at, c)| at + c.len_utf8()).skip(3).take(20).collect::<Vec<_>>();
            let near = starts.into_iter().rev().find_map(|end| suggestions(name.get(..end)?, 1).pop());
            let hint = near.map(|place| format!(" (did you mean \"{place}\"?)")).unwrap_or_default();
            format!("\"{text}\" is no known country, region or city{hint}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_known_in_many_languages_and_cases() {
        let cases = [
            ("Bavaria, Germany", "Bayern|BAVIÈRE|Bayerns|Бавария|Баварии|巴伐利亚"),
            ("Munich, Bavaria, Germany", "München|Muenchen|Monaco di Baviera|Munich, DE|Munich, Bayern"),
            ("Helsinki, Uusimaa, Finland", "Helsingfors|Helsingin|Helsingissä"),
            ("Flanders, Belgium", "Vlaanderen|Flandre"),
            ("Boston, Lincolnshire, United Kingdom", "Boston, England|boston,uk"),
            ("Georgia", "Georgia"),
            ("Poland", "Polsce"),
        ];
        for (label, names) in cases {
            for name in names.split('|') {
                assert_eq!(name.parse::<Place>().map(|place| place.to_string()).as_deref(), Ok(label), "{name}");
            }
        }
    }

    #[test]
    fn ordinary_words_are_marked() {
        let is_word = |name: &str| namesakes(name)[0].is_word;
        for name in
            ["Orange", "Reading", "Forest", "Bath", "Essen", "Police", "Mobile", "Island", "Rivers", "Delta", "Centre"]
        {
            assert!(is_word(name), "{name}");
        }
        for name in ["Boston", "Paris", "Lyon", "Berlin", "Bayern", "Espoo", "China", "New York", "North Sea", "北京"]
        {
            assert!(!is_word(name), "{name}");
        }
    }
}
