//! Text in any language into words, stems and the terms of the search index.

mod compounds;
mod fold;
mod index;
mod key_terms;
mod language;
mod stem;
mod words;

pub use fold::Script;
pub use index::{ANALYSER_VERSION, QueryWord, Term, index_terms, query_words};
pub use key_terms::key_terms;
pub use language::{Language, guess_language};
pub use stem::{possible_stems, push_stem};
pub use words::{Gap, Words};
