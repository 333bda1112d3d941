//! The languages that have stop words or a stemmer, and a guess of which one a text is in.
//!
//! The guess counts stop words, telling letters and word endings. Trigram models know more languages, but cost more
//! than all the rest of the analysis, and most texts here are titles of a few words.

use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::Algorithm;
use unicode_normalization::UnicodeNormalization;

use super::{Languages, Script, Words};
use crate::data;

/// So many words decide; reading on rarely changes the guess.
const WORDS_TO_GUESS_FROM: usize = 120;
/// What a stop word or letter of one language alone adds to its score. Shared ones add less.
const CLUE: u32 = 12;
/// A lower score comes about by chance, in a name or an abbreviation.
const SURE_SCORE: u32 = 3 * CLUE;

/// Tags (ISO 639-1 first), script and stemmer. The earlier language wins a tie, and is the default of its script.
const LANGUAGES: [(&[&str], Script, Option<Algorithm>); 28] = [
    (&["en", "eng"], Script::Latin, Some(Algorithm::English)),
    (&["de", "ger", "deu", "gsw"], Script::Latin, Some(Algorithm::German)),
    (&["fr", "fre", "fra"], Script::Latin, Some(Algorithm::French)),
    (&["es", "spa"], Script::Latin, Some(Algorithm::Spanish)),
    (&["it", "ita"], Script::Latin, Some(Algorithm::Italian)),
    (&["nl", "dut", "nld"], Script::Latin, Some(Algorithm::DutchPorter)),
    (&["pt", "por"], Script::Latin, Some(Algorithm::Portuguese)),
    (&["pl", "pol"], Script::Latin, Some(Algorithm::Polish)),
    (&["sv", "swe"], Script::Latin, Some(Algorithm::Swedish)),
    (&["no", "nor", "nb", "nob", "nn", "nno"], Script::Latin, Some(Algorithm::Norwegian)),
    (&["da", "dan"], Script::Latin, Some(Algorithm::Danish)),
    (&["fi", "fin"], Script::Latin, Some(Algorithm::Finnish)),
    (&["cs", "cze", "ces"], Script::Latin, Some(Algorithm::Czech)),
    (&["ca", "cat"], Script::Latin, Some(Algorithm::Catalan)),
    (&["hu", "hun"], Script::Latin, Some(Algorithm::Hungarian)),
    (&["ro", "rum", "ron"], Script::Latin, Some(Algorithm::Romanian)),
    (&["tr", "tur"], Script::Latin, Some(Algorithm::Turkish)),
    (&["et", "est"], Script::Latin, Some(Algorithm::Estonian)),
    (&["lt", "lit"], Script::Latin, Some(Algorithm::Lithuanian)),
    (&["ru", "rus"], Script::Cyrillic, Some(Algorithm::Russian)),
    (&["uk", "ukr"], Script::Cyrillic, Some(Algorithm::Russian)),
    (&["el", "gre", "ell"], Script::Greek, Some(Algorithm::Greek)),
    (&["fa", "per", "fas"], Script::Arabic, Some(Algorithm::Persian)),
    (&["ar", "ara"], Script::Arabic, Some(Algorithm::Arabic)),
    (&["zh", "chi", "zho"], Script::Unspaced, None),
    (&["ja", "jpn"], Script::Unspaced, None),
    (&["ko", "kor"], Script::Unspaced, None),
    (&["th", "tha"], Script::Unspaced, None),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Language(u8);

/// A set of languages, one bit each.
type LanguageSet = u32;

#[derive(Default)]
struct Clues {
    stop_words: HashMap<Box<str>, LanguageSet>,
    letters: HashMap<char, LanguageSet>,
    endings: HashMap<&'static [u8], LanguageSet>,
    countries: HashMap<&'static str, LanguageSet>,
}

static CLUES: LazyLock<Clues> = LazyLock::new(|| {
    let mut clues = Clues::default();
    for (heading, entry) in data::entries(include_str!("../../data/languages.txt")) {
        let Some((tag, kind)) = heading.split_once(' ') else { continue };
        let bit = Language::from_tag(tag).map_or(0, Language::bit);
        for item in entry.split_whitespace() {
            match kind {
                "letters" => item.chars().for_each(|letter| *clues.letters.entry(letter).or_default() |= bit),
                "endings" => *clues.endings.entry(item.as_bytes()).or_default() |= bit,
                "countries" => *clues.countries.entry(item).or_default() |= bit,
                _ => *clues.stop_words.entry(Words::new(item).folded(0).into()).or_default() |= bit,
            }
        }
    }
    clues
});

/// The ISO 639-1 code of the language that a text seems to be in; none if nothing in it tells.
pub fn guess_language(text: &str) -> Option<&'static str> {
    Guess::of(text).code()
}

/// What the maps of a country are likely to be in, by its ISO code. Only for the Latin script, which many share.
pub fn languages_of_country(code: &str) -> Languages {
    Languages(CLUES.countries.get(code).copied().unwrap_or(0))
}

/// What a text tells of its language.
#[derive(Clone, Copy)]
pub struct Guess {
    /// The languages that fit best, and equally well; none if nothing tells.
    pub languages: Languages,
    pub is_sure: bool,
    /// All for which there are many clues, as in a text that says everything twice.
    pub present: Languages,
}

impl Guess {
    pub fn of(text: &str) -> Self {
        Language::weigh_clues(&Words::new(super::start_of(text, WORDS_TO_GUESS_FROM * 20)))
    }

    /// The ISO 639-1 code of the first of its languages.
    pub fn code(self) -> Option<&'static str> {
        self.languages.iter().next().map(Language::code)
    }
}

impl From<Language> for Languages {
    fn from(language: Language) -> Self {
        Self(language.bit())
    }
}

impl Language {
    pub fn all() -> impl Iterator<Item = Language> {
        (0..LANGUAGES.len() as u8).map(Language)
    }

    /// Reads `de`, `ger`, `de-DE` or `de_DE`.
    pub fn from_tag(tag: &str) -> Option<Language> {
        let primary = tag.trim().split(['-', '_']).next()?;
        Self::all().find(|language| language.tags().iter().any(|tag| tag.eq_ignore_ascii_case(primary)))
    }

    /// The language to treat a word by: that of its text, unless the word is in another script.
    pub fn of_word(text: Option<Language>, script: Script) -> Option<Language> {
        let fits = |language: &Language| language.script() == script;
        text.filter(fits).or_else(|| Self::all().find(fits))
    }

    pub fn guess(words: &Words<'_>) -> Option<Language> {
        Self::weigh_clues(words).languages.iter().next()
    }

    fn weigh_clues(words: &Words<'_>) -> Guess {
        let clues = &*CLUES;
        let mut scores = [0; LANGUAGES.len()];
        let mut vote = |mut set: LanguageSet, worth: u32| {
            let share = worth / set.count_ones().max(1);
            while set != 0 {
                scores[set.trailing_zeros() as usize] += share;
                set &= set - 1;
            }
        };
        for (index, word) in words.list.iter().enumerate().take(WORDS_TO_GUESS_FROM) {
            let folded = words.folded(index);
            let written = words.written(index..index + 1);
            match word.script {
                Script::Digits | Script::Other => continue,
                Script::Latin => {}
                Script::Unspaced => vote(language_of_character(folded).map_or(0, Language::bit), CLUE / 2),
                script => vote(Self::of_word(None, script).map_or(0, Language::bit), CLUE / 3),
            }
            if let Some(&set) = clues.stop_words.get(folded) {
                // Lone letters, acronyms and bits of identifiers look like stop words by chance.
                if folded.len() > 1 && word.gap != super::Gap::None && !words.is_acronym(index) {
                    vote(set, CLUE);
                }
            } else if folded.len() > 5 {
                let ending = |length: usize| clues.endings.get(&folded.as_bytes()[folded.len() - length..]);
                vote(ending(4).or_else(|| ending(3)).copied().unwrap_or(0), CLUE * 2 / 3);
            }
            if !written.is_ascii() {
                // A Mac may write an accent apart from its letter.
                let joined =
                    written.contains(|c| matches!(c, '\u{300}'..='\u{36F}')).then(|| written.nfc().collect::<String>());
                let sets = joined.as_deref().unwrap_or(written).chars().filter_map(|letter| clues.letters.get(&letter));
                vote(sets.copied().min_by_key(|set| set.count_ones()).unwrap_or(0), CLUE);
            }
        }
        let best = scores.iter().copied().max().unwrap_or(0);
        let reaching = |score: u32| {
            Languages(Self::all().filter(|it| scores[usize::from(it.0)] >= score).map(Language::bit).sum())
        };
        Guess { languages: reaching(best.max(1)), is_sure: best >= SURE_SCORE, present: reaching(SURE_SCORE) }
    }

    pub fn is_stop_word(self, folded: &str) -> bool {
        CLUES.stop_words.get(folded).is_some_and(|set| set & self.bit() != 0)
    }

    pub fn code(self) -> &'static str {
        self.tags()[0]
    }

    pub fn script(self) -> Script {
        LANGUAGES[usize::from(self.0)].1
    }

    pub fn stemmer(self) -> Option<Algorithm> {
        LANGUAGES[usize::from(self.0)].2
    }

    fn tags(self) -> &'static [&'static str] {
        LANGUAGES[usize::from(self.0)].0
    }

    fn bit(self) -> LanguageSet {
        1 << self.0
    }
}

fn language_of_character(character: &str) -> Option<Language> {
    static UNSPACED: LazyLock<[Option<Language>; 4]> =
        LazyLock::new(|| ["zh", "ja", "ko", "th"].map(Language::from_tag));
    let [chinese, japanese, korean, thai] = *UNSPACED;
    match character.chars().next()? {
        '\u{4E00}'..='\u{9FFF}' => chinese,
        '\u{3041}'..='\u{30FF}' => japanese,
        '\u{AC00}'..='\u{D7AF}' => korean,
        '\u{E00}'..='\u{E7F}' => thai,
        _ => None,
    }
}

impl Words<'_> {
    /// Whether a word is a stop word in some language, for titles that are too short to tell theirs.
    pub fn is_any_stop_word(&self, word: usize) -> bool {
        CLUES.stop_words.contains_key(self.folded(word)) && !self.is_acronym(word)
    }

    /// The same, but in a sentence that is all in capitals, `DE` is no acronym.
    pub fn is_stop_word_in_any_case(&self, word: usize) -> bool {
        let is_shouted = || self.text.contains(' ') && !self.text.contains(char::is_lowercase);
        self.is_any_stop_word(word) || CLUES.stop_words.contains_key(self.folded(word)) && is_shouted()
    }

    /// Whether a word is a stop word in a text of the given language.
    pub fn is_stop_word(&self, word: usize, language: Option<Language>) -> bool {
        Language::of_word(language, self.list[word].script).is_some_and(|it| it.is_stop_word(self.folded(word)))
    }
}
