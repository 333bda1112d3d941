//! Tells land-cover and land-use maps from layers of one cover theme, and both from their false friends.
//!
//! `vocabulary` loads the words, `reading` finds what one title or sentence is about, `evidence` weighs a layer's texts
//! against each other, and `years` dates the layer. `products` holds the legends, and `labels` reads any other legend.

mod calendars;
mod editions;
mod evidence;
mod labels;
mod model;
mod periods;
mod products;
mod reading;
mod vocabulary;
mod years;

use std::ops::Range;

use crate::{lexicon::keep_longest, text::Words};
pub use labels::class_of_label;
pub use model::{CLASSES, LayerText, Role, Tag};
pub use periods::periods;
pub use products::{Product, ProductClass};
use vocabulary::{Certainty, Kind, VOCABULARY};

/// Changes whenever the tag of some layer does, so that stored layers are tagged again.
pub const VERSION: u32 = 4;
/// A grid within this share of the product's resolution is the product's own, as one in degrees is.
const SAME_GRID: f64 = 0.15;

pub fn tag(layer: &LayerText<'_>) -> Tag {
    let tag = evidence::judge(layer);
    let years = years::of_layer(layer, tag.land_cover);
    let product = tag.product.as_deref().and_then(Product::named);
    let edition = tag.edition.clone().or_else(|| product?.edition_of(&years).map(str::to_owned));
    Tag { years, edition, resolution: resolution(layer, &tag, product), ..tag }
}

/// From the title or name, else the grid, else the description, else the product.
fn resolution(layer: &LayerText<'_>, tag: &Tag, product: Option<&Product>) -> Option<f64> {
    let usual = product.and_then(|product| product.metres);
    let of_grid = layer.pixel_metres.filter(|metres| metres.is_finite() && *metres > 0.0).map(|metres| {
        let rounded = || format!("{metres:.2e}").parse().unwrap_or(metres);
        usual.filter(|usual| (metres / usual - 1.0).abs() <= SAME_GRID).unwrap_or_else(rounded)
    });
    if tag.land_cover.is_none() {
        return of_grid;
    }
    // In the name of a topographic layer, as in `lakes_1m`, the M stands for a scale's millions.
    let name = if tag.land_cover == Some(Role::Map) || product.is_some() { layer.name } else { "" };
    let title = if layer.title == layer.name { name } else { layer.title };
    let stated = [title, name].into_iter().find_map(editions::resolution_in_title);
    stated.or(of_grid).or_else(|| editions::resolution_in_description(layer.description)).or(usual)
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
