//! Tells land-cover and land-use maps from layers of one cover theme, and both from their false friends.
//!
//! `vocabulary` loads the words, `reading` finds what one title or sentence is about, `evidence` weighs a layer's texts
//! against each other, and `years` dates the layer.

mod evidence;
mod model;
mod reading;
mod vocabulary;
mod years;

use std::ops::Range;

use crate::{lexicon::keep_longest, text::Words};
pub use model::{CLASSES, LayerText, Role, Tag};
use vocabulary::{Certainty, Kind, VOCABULARY};

/// Changes whenever the tag of some layer does, so that stored layers are tagged again.
pub const VERSION: u32 = 2;

pub fn tag(layer: &LayerText<'_>) -> Tag {
    let tag = evidence::judge(layer);
    Tag { years: years::of_layer(layer, tag.land_cover), ..tag }
}

/// The vocabulary's terms in a text, by their starts, as ids that only synonyms share: `land_cover`, `forest`,
/// `corine`. They overlap only where a product's name holds a term, as "National Land Cover Database" does.
pub fn concepts(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let words = Words::new(text);
    let mut matches = VOCABULARY.find(&words);
    matches.retain(|found| match found.value.meaning.kind {
        Kind::FalseFriend => true,
        _ => {
            found.value.meaning.concept.is_some()
                && (found.value.certainty != Certainty::Alone || found.words.len() == words.list.len())
        }
    });
    let (mut products, mut terms): (Vec<_>, Vec<_>) =
        matches.into_iter().partition(|it| it.value.meaning.product.is_some());
    keep_longest(&mut products);
    keep_longest(&mut terms);
    let concept = |found: &vocabulary::Hit| Some((words.span(found.words.clone()), found.value.meaning.concept?));
    let mut concepts: Vec<_> = products.iter().chain(&terms).filter_map(concept).collect();
    concepts.sort_by_key(|(span, id)| (span.start, std::cmp::Reverse(span.end), *id));
    concepts.dedup();
    concepts
}

/// The names of the products that [`tag`] knows, best known first.
pub fn product_names() -> Vec<&'static str> {
    vocabulary::product_names()
}
