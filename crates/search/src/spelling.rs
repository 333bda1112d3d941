//! What a word that no layer has may have meant, and the words that start with some letters.

use std::cmp::Reverse;

use foldhash::HashMap;
use tantivy::Term;
use tantivy::query::FuzzyTermQuery;

use crate::snapshot::Snapshot;

/// Shorter words are one typing error away from too many others.
const LETTERS_FOR_ONE_ERROR: usize = 4;
const LETTERS_FOR_TWO_ERRORS: usize = 8;
/// What is longer is an identifier, not a word.
const MAX_LETTERS: usize = 40;
/// Each one is a list of postings to read.
const MAX_COMPLETIONS: usize = 50;
/// Bounds the work for a beginning of one or two letters.
const MAX_WORDS_READ: usize = 20_000;

type Frequencies = HashMap<Vec<u8>, u32>;

/// The commonest of the nearest words, else of those that start so. Numbers are never corrected: 2011 is no misspelling of 2010.
pub fn correction(snapshot: &Snapshot, word: &str) -> tantivy::Result<Option<String>> {
    let letters = word.chars().count();
    if !(LETTERS_FOR_ONE_ERROR..=MAX_LETTERS).contains(&letters) || !word.chars().all(char::is_alphabetic) {
        return Ok(None);
    }
    for errors in 1..=if letters < LETTERS_FOR_TWO_ERRORS { 1 } else { 2 } {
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
        if let Some(best) = commonest(found, 1).pop() {
            return Ok(Some(best));
        }
    }
    Ok(completions(snapshot, word)?.into_iter().next())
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
