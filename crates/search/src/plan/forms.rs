//! The forms in which a typed word is looked up.

use topics::{Form, QueryWord};

use super::{Alternatives, MIN_JOINED_BYTES, OTHER_SPACING};
use crate::schema::pair_term;

/// What a stem is worth beside the word as it was typed.
const STEM: f32 = 0.8;
/// What starts with a word so long is mostly a compound of it, as "Grundwasservorkommen" is.
const MIN_COMPOUND_HEAD_LETTERS: usize = 8;
/// A shorter stem is often some other word.
const MIN_SURE_STEM_BYTES: usize = 5;

pub fn written(term: String, share: f32) -> (Form, f32) {
    (Form::as_written(term), share)
}

pub fn folded(words: &[QueryWord]) -> Vec<String> {
    words.iter().map(|word| word.folded.clone()).collect()
}

/// The word, its stems, and the two words that it may be written as.
pub fn forms(word: &QueryWord) -> Alternatives {
    // The more a stem cuts off, the likelier it is some other word.
    let share = |form: &str| STEM * (form.len() as f32 / word.folded.len() as f32).min(1.0).sqrt();
    let stems = word.forms.iter().skip(1).filter(|_| !word.is_stop).map(|form| (form.clone(), share(&form.text)));
    let apart = (word.folded.len() >= MIN_JOINED_BYTES).then(|| written(pair_term(&word.folded, ""), OTHER_SPACING));
    word.forms.iter().take(1).map(|form| (form.clone(), 1.0)).chain(stems).chain(apart).collect()
}

/// A short stem of a word of the vocabulary that has lost its meaning: "cor" of "CORINE", but not "Wald" of "Wälder".
pub fn is_stray_stem(term: &str, word: &QueryWord, concept: &str) -> bool {
    term.len() < MIN_SURE_STEM_BYTES
        && term.len() + 1 < word.folded.len()
        && word.forms.iter().any(|form| form.text == term)
        && topics::land_cover::concepts(term).iter().all(|(_, id)| *id != concept)
}

/// A word before a star; or a lone Chinese or Japanese character, which the index holds paired with the next.
pub fn is_beginning(word: &QueryWord, text: &str) -> bool {
    let is_lone_ideograph = word.folded.chars().count() == 1 && word.folded.starts_with(|c| c >= '\u{3005}');
    is_lone_ideograph || text.get(word.span.end..).is_some_and(|rest| rest.starts_with('*'))
}

pub fn may_head_compounds(word: &QueryWord) -> bool {
    word.folded.chars().all(char::is_alphabetic) && word.folded.chars().count() >= MIN_COMPOUND_HEAD_LETTERS
}
