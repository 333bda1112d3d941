//! Finds the words and phrases of a list in a text, in one pass however long the list is.
//!
//! In a pattern, `*` stands for any letters at the start or end of a word: `landnutzung*`, `*karte`, `земельн* покров*`.
//! A phrase of two words also matches when written as one (`landcover`).

use std::{cell::LazyCell, ops::Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use crate::text::{Gap, Language, Script, Words, possible_stems, push_stem};

/// Up to so many first words get the fastest automaton, whose size and building time would hurt beyond that.
const MAX_NEEDLES_FOR_DFA: usize = 1000;
/// A root that is shorter than this would be found in too many words.
const MIN_ROOT_BYTES: usize = 3;
/// A shorter pattern is the start of too many foreign words.
const MIN_EXTENDED_BYTES: usize = 4;
/// Words with one stem that start with so many equal letters are related.
const TELLING_START_BYTES: usize = 6;

/// Whether a word without `*` also matches its inflections.
#[derive(Clone, Copy, PartialEq)]
pub enum Forms {
    Exact,
    Inflected,
    /// Nothing says which language a pattern is in, and the stemmer of a text's language also joins it to strangers:
    /// in German, `bet` to "beten" and `wager` to "Wagen". So outside English an inflection must also look like one.
    CloselyInflected,
}

/// One word of a pattern.
#[derive(Clone)]
struct Atom {
    folded: String,
    /// What a word of the text must hold, with a space on each side where that word has to end.
    needle: String,
    /// The language by which to compare stems if the text gives none.
    inflects_as: Option<Language>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Match<T> {
    pub words: Range<usize>,
    /// The bytes of the folded text that the pattern spells out.
    pub letters: Range<usize>,
    pub value: T,
}

pub struct Lexicon<T> {
    forms: Forms,
    first_words: Option<AhoCorasick>,
    /// For each needle of `first_words`, the patterns that start with it.
    patterns: Vec<Vec<(Vec<Atom>, T)>>,
}

impl<T: Copy> Lexicon<T> {
    pub fn new(entries: impl IntoIterator<Item = (impl AsRef<str>, T)>, forms: Forms) -> Self {
        let mut needles = Vec::new();
        let mut patterns = Vec::new();
        let mut numbers: HashMap<String, usize> = HashMap::default();
        for (pattern, value) in entries {
            for atoms in readings(pattern.as_ref(), forms) {
                let Some(first) = atoms.first() else { continue };
                let number = *numbers.entry(first.needle.clone()).or_insert(needles.len());
                if number == needles.len() {
                    needles.push(first.needle.clone());
                    patterns.push(Vec::new());
                }
                patterns[number].push((atoms, value));
            }
        }
        let kind = (needles.len() <= MAX_NEEDLES_FOR_DFA).then_some(AhoCorasickKind::DFA);
        let automaton = || AhoCorasick::builder().kind(kind).prefilter(false).build(&needles).ok();
        Lexicon { forms, first_words: if needles.is_empty() { None } else { automaton() }, patterns }
    }

    /// All matches, also overlapping ones, in the order of their first words.
    pub fn find(&self, words: &Words<'_>) -> Vec<Match<T>> {
        let mut matches = Vec::new();
        let Some(first_words) = &self.first_words else { return matches };
        let language = LazyCell::new(|| Language::guess(words));
        let mut stems = String::new();
        let mut is_inflection = |atom: &Atom, word: usize, is_alone: bool| {
            let Some(default) = atom.inflects_as else { return true };
            let language = Language::of_word(*language, default.script());
            let may_be_foreign =
                self.forms == Forms::CloselyInflected && default.script() == Script::Latin && language != Some(default);
            if may_be_foreign && is_alone {
                // `pot` is "can" in Catalan, and `bet` is "but" in Lithuanian.
                if words.is_stop_word(word, language) || !looks_inflected(words.folded(word), &atom.folded) {
                    return false;
                }
            }
            if words.folded(word) == atom.folded {
                return true;
            }
            stems.clear();
            push_stem(&atom.folded, language, &mut stems);
            let middle = stems.len();
            push_stem(words.folded(word), language, &mut stems);
            stems.split_at_checked(middle).is_some_and(|(a, b)| a == b)
        };
        let mut first = 0;
        for found in first_words.find_overlapping_iter(&words.folded_text) {
            while words.list.get(first).is_some_and(|word| word.folded.end + 1 < found.end()) {
                first += 1;
            }
            for (atoms, value) in &self.patterns[found.pattern().as_usize()] {
                let run = first..first + atoms.len();
                let Some(end) = end_of_phrase(words, atoms, first, found.end()) else { continue };
                if atoms.iter().zip(run.clone()).all(|(atom, word)| is_inflection(atom, word, atoms.len() == 1)) {
                    let letters = found.start().max(words.list[first].folded.start)..end;
                    matches.push(Match { words: run, letters, value: *value });
                }
            }
        }
        matches
    }
}

/// Whether a word is the pattern, adds an ending to it, changes its last vowel, or shares a long start with it.
fn looks_inflected(word: &str, pattern: &str) -> bool {
    let shared = word.bytes().zip(pattern.bytes()).take_while(|(a, b)| a == b).count();
    let ends_in_vowel = |it: &str| it.ends_with(['a', 'e', 'i', 'o', 'u', 'y']);
    let changes_vowel =
        word.len() == pattern.len() && shared + 1 == word.len() && ends_in_vowel(word) && ends_in_vowel(pattern);
    let ending = word.strip_prefix(pattern);
    // An `r` more often makes another word than another form: "Wetter" is no "Wette".
    let is_extended = ending.is_some_and(|ending| ending != "r");
    matches!(ending, Some("" | "s"))
        || pattern.len() >= MIN_EXTENDED_BYTES && (is_extended || changes_vowel)
        || shared >= TELLING_START_BYTES
}

/// Where a pattern whose first word was found ends in the folded text, if the following words hold their needles.
fn end_of_phrase(words: &Words<'_>, atoms: &[Atom], first: usize, first_end: usize) -> Option<usize> {
    let mut end = first_end.min(words.list.get(first)?.folded.end);
    for (atom, index) in atoms.iter().zip(first..).skip(1) {
        let word = words.list.get(index).filter(|word| word.gap != Gap::Break)?;
        let padded = words.padded(index);
        let offset = if atom.needle.starts_with(' ') {
            padded.starts_with(&atom.needle).then_some(0)
        } else {
            padded.find(&atom.needle)
        };
        end = word.folded.end.min(word.folded.start - 1 + offset? + atom.needle.len());
    }
    Some(end)
}

/// A pattern as its words, and for two plain words also as one.
fn readings(pattern: &str, forms: Forms) -> Vec<Vec<Atom>> {
    let words = Words::new(pattern);
    let open_start = |word: usize| pattern.get(..words.list[word].span.start).is_some_and(|it| it.ends_with('*'));
    let open_end = |word: usize| pattern.get(words.list[word].span.end..).is_some_and(|it| it.starts_with('*'));
    let atom = |run: Range<usize>| {
        let folded = run.clone().map(|word| words.folded(word)).collect();
        Atom::new(folded, words.list[run.start].script, [open_start(run.start), open_end(run.end - 1)], forms)
    };
    let mut readings = vec![(0..words.list.len()).map(|word| atom(word..word + 1)).collect()];
    if let [a, b] = &words.list[..]
        && a.script == b.script
        && matches!(a.script, Script::Latin | Script::Arabic)
        && !(open_end(0) || open_start(1))
    {
        readings.push(vec![atom(0..2)]);
    }
    readings
}

impl Atom {
    fn new(folded: String, script: Script, [open_start, open_end]: [bool; 2], forms: Forms) -> Self {
        let inflects = forms != Forms::Exact && !open_start && !open_end && folded.len() >= MIN_ROOT_BYTES;
        let inflects_as = Language::of_word(None, script).filter(|language| inflects && language.stemmer().is_some());
        let edge = |is_open| if is_open { "" } else { " " };
        let needle = match inflects_as {
            Some(_) => format!(" {}", root(&folded, script)),
            None => format!("{}{folded}{}", edge(open_start), edge(open_end)),
        };
        Atom { folded, needle, inflects_as }
    }
}

/// The beginning that a word shares with its stems in all languages, and so with nearly all its inflections.
fn root(word: &str, script: Script) -> &str {
    let shared = |stem: &String| word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
    let length = possible_stems(word, script).iter().map(shared).filter(|&length| length >= MIN_ROOT_BYTES).min();
    crate::start_of(word, length.unwrap_or(word.len()))
}

/// Drops each match that lies within a longer one, so that "cloud forest" hides "cloud" and "Forstamt" hides "Forst".
pub fn keep_longest<T>(matches: &mut Vec<Match<T>>) {
    matches.sort_by_key(|found| (found.letters.start, std::cmp::Reverse(found.letters.end)));
    let mut longest = 0..0;
    matches.retain(|found| {
        if found.letters.end > longest.end {
            longest = found.letters.clone();
        }
        found.letters == longest
    });
}
