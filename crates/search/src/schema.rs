//! How layers are laid out in tantivy.
//!
//! A term's field-weighted BM25 share is worked out when the layer is indexed, and stored as the term's frequency. A
//! query thus reads one list for each term, not one for each field, and no field lengths.
//!
//! A word or stem ends in the languages in which the layer has it. All its variants thus lie side by side in the
//! dictionary, where one look-up finds them, and a layer is in the list of only one.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use store::Cursor;
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use topics::Languages;

use crate::Attribute;

/// Changes whenever some layer would be indexed differently, so that older indexes are rebuilt.
const FORMAT: u32 = 7;
/// The steps in which a term's share, from 0 to 1, is stored.
pub const LEVELS: u8 = 32;
pub const WEIGHTED_TOKENIZER: &str = "weighted";
/// Ends each of a layer's values in a facet's column.
pub const VALUE_SEPARATOR: char = '\n';
/// The column, after those of the facets, that marks a sample layer. It is the last one whose values are counted.
pub const SAMPLE_SLOT: u8 = crate::Facet::ALL.len() as u8;
/// The column of the countries of which a layer shows only a part.
pub const TOUCHES_SLOT: u8 = SAMPLE_SLOT + 1;
/// The column of the years that a product's layer names, without those in between. Its values are those of `Year`.
pub const RELEASE_YEARS_SLOT: u8 = TOUCHES_SLOT + 1;
/// The column that marks a layer of a private service.
pub const PRIVATE_SLOT: u8 = RELEASE_YEARS_SLOT + 1;
pub const SLOTS: usize = PRIVATE_SLOT as usize + 1;
/// Stands between a term and its languages. It sorts before all that a term can hold.
const LANGUAGES_MARK: char = '!';
pub const EDGES: [&str; 4] = ["west", "south", "east", "north"];

#[derive(Clone, Copy)]
pub struct Fields {
    /// Words, stems, concepts and pairs of words, each with its level.
    pub terms: Field,
    /// The words as they are written, in order: for phrases, corrections and completions.
    pub words: Field,
    pub service: Field,
    pub id: Field,
    pub position: Field,
    pub fold: Field,
    /// The key of what the model reads of the layer.
    pub text: Field,
    pub first_seen: Field,
    /// The bits of the box's exact edges; those of NaN without a box.
    pub edges: [Field; 4],
    /// Each has a layer's values in one text, so that its dictionary holds each set of them once.
    pub facets: [Field; SLOTS],
    pub attributes: [Field; Attribute::ALL.len()],
}

pub fn schema() -> (Schema, Fields) {
    let text = |tokenizer: &str, record: IndexRecordOption| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(record);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false))
    };
    let mut builder = Schema::builder();
    let fields = Fields {
        terms: builder.add_text_field("terms", text(WEIGHTED_TOKENIZER, IndexRecordOption::WithFreqs)),
        words: builder.add_text_field("words", text("whitespace", IndexRecordOption::WithFreqsAndPositions)),
        service: builder.add_u64_field("service", INDEXED | FAST),
        id: builder.add_u64_field("id", FAST),
        position: builder.add_u64_field("position", FAST),
        fold: builder.add_u64_field("fold", FAST),
        text: builder.add_u64_field("text", FAST),
        first_seen: builder.add_u64_field("first_seen", FAST),
        edges: EDGES.map(|edge| builder.add_u64_field(edge, FAST)),
        facets: std::array::from_fn(|slot| builder.add_text_field(&facet_column(slot), FAST)),
        attributes: Attribute::ALL.map(|attribute| builder.add_text_field(&attribute.column(), FAST)),
    };
    (builder.build(), fields)
}

pub fn facet_column(slot: usize) -> String {
    format!("facet_{slot}")
}

// No word holds the characters that start these terms.

pub fn concept_term(id: &str) -> String {
    format!("#{id}")
}

/// In place of a code, for the maps of a continent, an ocean or the world.
pub const NO_COUNTRY: &str = "-";

pub fn country_term(code: &str) -> String {
    format!("@{code}")
}

/// Two neighbouring words. It is also the term of the one word that they would spell together.
pub fn pair_term(first: &str, second: &str) -> String {
    ["+", first, second].concat()
}

/// What a commit says of itself.
#[derive(Serialize, Deserialize, PartialEq)]
pub struct Stamp {
    rules: [u32; 3],
    pub cursor: Cursor,
}

impl Stamp {
    pub fn new(cursor: Cursor) -> Self {
        Self { rules: [FORMAT, topics::ANALYSER_VERSION, topics::land_cover::VERSION], cursor }
    }

    /// `None` for a commit that other rules made.
    pub fn read(payload: &str) -> Option<Self> {
        serde_json::from_str(payload).ok().filter(|stamp: &Self| *stamp == Self::new(stamp.cursor))
    }
}

/// Appends a term in the form that [`WeightedTokenizer`] reads: a character for the level, the term, a space.
pub fn push_weighted(text: &mut String, term: &str, languages: Languages, level: u8) {
    text.push(char::from(b'0' + level));
    text.push_str(term);
    if languages != Languages::AS_WRITTEN {
        let _ = write!(text, "{LANGUAGES_MARK}{:x}", languages.0);
    }
    text.push(' ');
}

/// Sorts after all variants of a term, and before every other term that follows it.
pub fn end_of_variants(term: &str) -> String {
    format!("{term}{LANGUAGES_MARK}~")
}

/// The languages of an entry in the dictionary.
pub fn languages_of(entry: &[u8]) -> Languages {
    let digits = str::from_utf8(entry).ok().and_then(|entry| entry.rsplit_once(LANGUAGES_MARK));
    digits.and_then(|(_, digits)| u32::from_str_radix(digits, 16).ok()).map_or(Languages::AS_WRITTEN, Languages)
}

/// Gives each term as many times as its level says.
#[derive(Clone)]
pub struct WeightedTokenizer;

pub struct WeightedTerms<'a> {
    rest: std::str::SplitTerminator<'a, char>,
    token: Token,
    repeats: u8,
}

impl Tokenizer for WeightedTokenizer {
    type TokenStream<'a> = WeightedTerms<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WeightedTerms<'a> {
        WeightedTerms { rest: text.split_terminator(' '), token: Token { position: 0, ..Token::default() }, repeats: 0 }
    }
}

impl TokenStream for WeightedTerms<'_> {
    fn advance(&mut self) -> bool {
        while self.repeats == 0 {
            let Some((level, term)) = self.rest.next().and_then(|entry| entry.split_at_checked(1)) else {
                return false;
            };
            self.repeats = level.as_bytes()[0].saturating_sub(b'0');
            term.clone_into(&mut self.token.text);
        }
        self.repeats -= 1;
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
