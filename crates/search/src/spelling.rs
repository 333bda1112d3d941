//! What a word that no layer has may have meant, and the words that start with some letters.

use std::cmp::Reverse;

use foldhash::HashMap;
use gazetteer::is_word;
use tantivy::query::FuzzyTermQuery;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED, Term};
use topics::QueryWord;

use crate::snapshot::Snapshot;

/// Shorter words are one typing error away from too many others.
const LETTERS_FOR_ONE_ERROR: usize = 4;
const LETTERS_FOR_TWO_ERRORS: usize = 8;
const LETTERS_OF_A_LONG_WORD: usize = 7;
/// Shorter stems are words of some language by chance.
const LETTERS_OF_A_STEM: usize = 6;
const MAX_COMPARED: usize = 20;
/// What is longer is an identifier, not a word.
const MAX_LETTERS: usize = 40;
/// Each one is a list of postings to read.
const MAX_COMPLETIONS: usize = 50;
/// Bounds the work for a beginning of one or two letters.
const MAX_WORDS_READ: usize = 20_000;

type Frequencies = HashMap<Vec<u8>, u32>;

pub enum Correction {
    /// The word is a slip, and this is searched for in its place.
    Sure(String),
    /// The word may well be right, so this is only suggested.
    Possible(String),
}

/// For a word that no layer has, and the way it was `typed`. Numbers are never corrected: 2011 is no misspelling of 2010.
pub fn correction(
    snapshot: &Snapshot,
    word: &QueryWord,
    typed: &str,
    with_private: bool,
) -> tantivy::Result<Option<Correction>> {
    let own = word.folded.as_str();
    let letters = own.chars().count();
    if !(LETTERS_FOR_ONE_ERROR..=MAX_LETTERS).contains(&letters) || !own.chars().all(char::is_alphabetic) {
        return Ok(None);
    }
    let visible = |words: Vec<String>| if with_private { Ok(words) } else { public(snapshot, words) };
    let is_real = is_word(own) || !gazetteer::namesakes(own).is_empty();
    let most_errors = if letters < LETTERS_FOR_TWO_ERRORS || is_real { 1 } else { 2 };
    for errors in 1..=most_errors {
        let near = visible(commonest(words_near(snapshot, own, errors)?, MAX_COMPARED))?;
        let Some(meant) = near.into_iter().min_by_key(|it| (!has_same_letters(own, it), !is_word(it))) else {
            continue;
        };
        let is_slip = has_same_letters(own, &meant);
        if is_real {
            // Short words lie so close together that "dikes" would bring up "dies".
            return Ok((is_slip || letters >= LETTERS_OF_A_LONG_WORD).then_some(Correction::Possible(meant)));
        }
        // No list has every word. These are the signs of one that it lacks.
        let is_short = letters < LETTERS_OF_A_LONG_WORD;
        let is_abbreviation = is_short && (typed.chars().all(char::is_uppercase) || !is_word(&meant));
        let starts_otherwise = own.chars().next() != meant.chars().next() && meant.chars().count() <= letters;
        let is_in_doubt = is_abbreviation
            || !is_slip && (is_inflected(word, &meant) || (errors > 1 || starts_otherwise) && is_compound(own));
        return Ok(Some(if is_in_doubt { Correction::Possible(meant) } else { Correction::Sure(meant) }));
    }
    let longer = visible(completions(snapshot, own)?)?.into_iter().next();
    Ok(longer.map(if is_real { Correction::Possible } else { Correction::Sure }))
}

/// The words that some public layer has. A correction is shown, and must not give the others away.
fn public(snapshot: &Snapshot, words: Vec<String>) -> tantivy::Result<Vec<String>> {
    let mut kept = Vec::new();
    for word in words {
        let term = Term::from_field_text(snapshot.fields.words, &word);
        for segment in &snapshot.segments {
            let index = segment.reader.inverted_index(snapshot.fields.words)?;
            let Some(mut layers) = index.read_postings(&term, IndexRecordOption::Basic)? else { continue };
            while layers.doc() != TERMINATED && !segment.is_public(layers.doc() as usize) {
                layers.advance();
            }
            if layers.doc() != TERMINATED {
                kept.push(word);
                break;
            }
        }
    }
    Ok(kept)
}

/// As after two letters were swapped, or one was doubled or not.
fn has_same_letters(word: &str, other: &str) -> bool {
    let sorted = |word: &str| {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        letters
    };
    let undoubled = |word: &str| {
        let mut letters: Vec<char> = word.chars().collect();
        letters.dedup();
        letters
    };
    sorted(word) == sorted(other) || undoubled(word) == undoubled(other)
}

/// Whether it is a form of some known word other than the one that it would be changed to.
fn is_inflected(word: &QueryWord, meant: &str) -> bool {
    // Near their ends, the forms of one word differ too.
    let is_other_word = |stem: &str| {
        let (letters, shared) =
            (stem.chars().count(), stem.chars().zip(meant.chars()).take_while(|(a, b)| a == b).count());
        letters >= LETTERS_OF_A_STEM && shared + 2 < letters && is_word(stem)
    };
    word.forms.iter().any(|form| is_other_word(&form.text))
}

fn is_compound(word: &str) -> bool {
    let is_part = |part: &str| part.chars().count() >= LETTERS_FOR_ONE_ERROR && is_word(part);
    word.char_indices().map(|(at, _)| word.split_at(at)).any(|(head, tail)| is_part(head) && is_part(tail))
}

fn words_near(snapshot: &Snapshot, word: &str, errors: u8) -> tantivy::Result<Frequencies> {
    let automaton =
        FuzzyTermQuery::new(Term::from_field_text(snapshot.fields.words, word), errors, true).automaton()?;
    // Two errors would reach much of the dictionary, unless the first letter is taken to be right.
    let start = if errors > 1 { &word.as_bytes()[..word.ceil_char_boundary(1)] } else { &[] };
    let mut found = Frequencies::default();
    for segment in &snapshot.segments {
        let index = segment.reader.inverted_index(snapshot.fields.words)?;
        let mut near = index.terms().search(&automaton).ge(start).lt(end_of(start)).into_stream()?;
        while let Some((other, info)) = near.next() {
            *found.entry(other.into()).or_default() += info.doc_freq;
        }
    }
    Ok(found)
}

/// The commonest words that start with `start`.
pub fn completions(snapshot: &Snapshot, start: &str) -> tantivy::Result<Vec<String>> {
    let mut found = Frequencies::default();
    for segment in &snapshot.segments {
        let index = segment.reader.inverted_index(snapshot.fields.words)?;
        let mut words = index.terms().range().ge(start).lt(end_of(start.as_bytes())).into_stream()?;
        for _ in 0..MAX_WORDS_READ {
            let Some((word, info)) = words.next() else { break };
            *found.entry(word.into()).or_default() += info.doc_freq;
        }
    }
    Ok(commonest(found, MAX_COMPLETIONS))
}

/// Sorts after every word with this start, as no UTF-8 holds its last byte.
fn end_of(start: &[u8]) -> Vec<u8> {
    [start, &[0xFF]].concat()
}

fn commonest(found: Frequencies, count: usize) -> Vec<String> {
    let mut words: Vec<_> = found.into_iter().map(|(word, frequency)| (Reverse(frequency), word)).collect();
    words.sort_unstable();
    words.into_iter().take(count).filter_map(|(_, word)| String::from_utf8(word).ok()).collect()
}
