//! Text into terms; profiles learned, applied and explained.
//!
//! Every feature starts from one splitting of text into folded words (`text`). The search index takes its terms from
//! there. A [`Profile`] gives weights to such terms: [`train`] learns them, or a person types them. A [`Classifier`]
//! applies any number of profiles in one pass and explains each score. [`land_cover`] tags map layers with the
//! matcher that typed terms use (`lexicon`) and a built-in vocabulary.

mod data;
pub mod land_cover;
mod learn;
mod lexicon;
mod profile;
mod text;

pub use learn::{CurvePoint, Example, MIN_EXAMPLES, Report, TrainError, train, train_with_progress};
pub use profile::{
    BUILT_IN_PROFILES, Classifier, Explanation, ListedTerm, NO_CATEGORY, Part, Profile, ProfileError, TermKind,
};
pub use text::{
    ANALYSER_VERSION, Form, Guess, Languages, QueryWord, Term, folded, guess_language, index_terms, index_terms_in,
    key_terms, languages_of_country, push_folded, query_words, start_of,
};
