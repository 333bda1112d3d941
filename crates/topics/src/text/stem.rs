//! Snowball stems of folded words. Stemming after folding lets a word typed without accents reach the same stem.

use std::{borrow::Cow, cell::RefCell};

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};

use super::{Language, Script, fold::push_folded};

/// A thread forgets its stems when it has so many, which bounds the cache to a few megabytes.
const CACHED_STEMS: usize = 50_000;
/// Shorter stems would join words that have nothing in common.
const MIN_STEM_LETTERS: usize = 3;

thread_local! {
    /// From a language's code followed by a word, to the stem.
    static STEMS: RefCell<HashMap<Box<str>, Box<str>>> = RefCell::default();
}

/// Appends the stem of a folded word: the word itself if its language has no stemmer.
pub fn push_stem(word: &str, language: Option<Language>, out: &mut String) {
    let stemmer = language.filter(|_| word.len() > MIN_STEM_LETTERS).and_then(|it| Some((it.code(), it.stemmer()?)));
    let Some((code, algorithm)) = stemmer else { return out.push_str(word) };
    let start = out.len();
    out.push_str(code);
    out.push_str(word);
    STEMS.with_borrow_mut(|stems| {
        let key = out.get(start..).unwrap_or_default();
        if let Some(stem) = stems.get(key) {
            out.truncate(start);
            return out.push_str(stem);
        }
        if stems.len() >= CACHED_STEMS {
            stems.clear();
        }
        let key = key.into();
        let stem = stem(word, algorithm);
        out.truncate(start);
        out.push_str(&stem);
        stems.insert(key, stem.into());
    });
}

/// A folded word, then its other stems in all languages of its script.
pub fn possible_stems(word: &str, script: Script) -> Vec<String> {
    let mut forms = vec![word.to_owned()];
    for algorithm in Language::all().filter(|language| language.script() == script).filter_map(Language::stemmer) {
        let stem = stem(word, algorithm);
        if !forms.contains(&stem) {
            forms.push(stem);
        }
    }
    forms
}

fn stem(word: &str, algorithm: Algorithm) -> String {
    let spelled = respell(word, algorithm);
    let mut stem = String::with_capacity(word.len());
    Stemmer::new(algorithm).stem(&spelled).chars().for_each(|letter| push_folded(letter, &mut stem));
    if stem.chars().count() < MIN_STEM_LETTERS { word.to_owned() } else { stem }
}

/// Gives back the letters that folding took from the commonest endings, where the stemmer looks for them.
fn respell(word: &str, algorithm: Algorithm) -> Cow<'_, str> {
    let endings: &[(&str, &str)] = match algorithm {
        Algorithm::Arabic => return word.replace('ی', "ي").replace('ک', "ك").into(),
        Algorithm::Portuguese => &[("cao", "ção"), ("coes", "ções"), ("encia", "ência"), ("encias", "ências")],
        Algorithm::French => &[("ees", "ées"), ("ee", "ée"), ("iere", "ière"), ("ieres", "ières")],
        Algorithm::Polish => &[("ow", "ów")],
        _ => &[],
    };
    let respelled = endings.iter().find_map(|(folded, full)| Some(format!("{}{full}", word.strip_suffix(folded)?)));
    respelled.map_or(word.into(), Cow::Owned)
}
