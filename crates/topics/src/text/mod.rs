//! Text in any language into words, stems and the terms of the search index.

mod compounds;
mod fold;
mod index;
mod key_terms;
mod language;
mod languages;
mod stem;
mod words;

pub use fold::{Script, push_folded};
pub use index::{ANALYSER_VERSION, Form, QueryWord, Term, index_terms, index_terms_in, query_words};
pub use key_terms::key_terms;
pub use language::{Guess, Language, guess_language, languages_of_country};
pub use languages::Languages;
pub use stem::{possible_stems, push_stem};
pub use words::{Gap, Words, folded};

/// At most so many bytes, cut between two characters.
pub fn start_of(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or(text)
}
