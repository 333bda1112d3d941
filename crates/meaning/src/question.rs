//! A query's words as a probe, unless the model can make nothing of them.
//!
//! It gives a vector to any letters, and that of nonsense lies close to those of names and codes. Two signs tell such
//! words: they fall into very short tokens, and they mean much the same to the model when spelled backwards.

use crate::model::{MAX_TOKENS, Model};
use crate::text::plain_words;
use crate::{Probe, Result};

/// What each byte of a usual token takes from the likeness to the words spelled backwards.
const CREDIT_FOR_BYTE: f32 = 0.1;

/// What else is known of a query's words. The less that is, the surer the model has to be.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Familiarity {
    #[default]
    InCatalogue,
    InDictionary,
    Strange,
}

impl Familiarity {
    fn most_doubt(self) -> f32 {
        match self {
            Self::InCatalogue => 0.4,
            Self::InDictionary => 0.22,
            Self::Strange => 0.1,
        }
    }
}

pub(crate) fn probe(model: &Model, typed: &str, words: Familiarity) -> Result<Option<Probe>> {
    let text = plain_words(typed);
    let tokens = model.tokens(&text, MAX_TOKENS);
    if !model.knows_some_of(&tokens) {
        return Ok(None);
    }
    // Without the marks of start and end.
    let bytes_a_token = text.replace(' ', "").len() as f32 / (tokens.len() - 2) as f32;
    let vectors = model.embed(&[tokens, model.tokens(&backwards(&text), MAX_TOKENS)])?;
    let Ok([vector, backwards]) = <[_; 2]>::try_from(vectors) else { return Ok(None) };
    let probe = Probe { vector, unrelated: model.unrelated };
    let doubt = probe.likeness(&backwards) - CREDIT_FOR_BYTE * bytes_a_token;
    Ok((doubt < words.most_doubt() || text.contains(is_ideograph)).then_some(probe))
}

/// Each word keeps its first letter, by which the model goes when it knows nothing better.
fn backwards(text: &str) -> String {
    let turned = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().chain(letters.rev()).collect::<String>()
    };
    text.split(' ').map(turned).collect::<Vec<_>>().join(" ")
}

/// These and Korean syllables mean something in any order.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{d7a3}')
}
