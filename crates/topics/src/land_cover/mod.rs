//! Tells land-cover and land-use maps from layers of one cover theme, and both from their false friends.
//!
//! `vocabulary` loads the words, `reading` finds what one title or sentence is about, `evidence` weighs a layer's texts
//! against each other, and `years` dates the layer.

mod evidence;
mod reading;
mod vocabulary;
mod years;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{lexicon::keep_longest, text::Words};
use vocabulary::{Certainty, Kind, VOCABULARY};

/// Changes whenever the tag of some layer does, so that stored layers are tagged again.
pub const VERSION: u32 = 2;

/// GlobeLand30's classes, onto which every legend is mapped.
pub const CLASSES: [&str; 10] =
    ["cropland", "forest", "grassland", "shrubland", "wetland", "water", "tundra", "artificial", "bare", "snow_ice"];

/// All that a service says about one of its layers.
#[derive(Clone, Copy, Debug, Default)]
pub struct LayerText<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    pub keywords: &'a [String],
    pub styles: &'a [String],
    /// The titles of the groups that hold the layer, in any order.
    pub parent_titles: &'a [&'a str],
    pub service_title: &'a str,
    pub service_description: &'a str,
    /// The raw values of the time dimension: instants and `start/end/period` ranges between commas.
    pub time: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Classifies the ground into several classes of cover or actual use.
    Map,
    /// Shows the extent, density or type of one cover theme.
    Related,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    pub land_cover: Option<Role>,
    /// For a map: those of its product's legend, else those that its texts name.
    pub classes: Vec<String>,
    pub product: Option<String>,
    /// Given for every layer, land cover or not.
    pub years: Vec<u16>,
    /// Why the layer is tagged, or why it is not although it uses the vocabulary.
    #[serde(rename = "land_cover_reason")]
    pub reason: Option<String>,
}

pub fn tag(layer: &LayerText<'_>) -> Tag {
    let tag = evidence::judge(layer);
    Tag { years: years::of_layer(layer, tag.land_cover.is_some()), ..tag }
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
