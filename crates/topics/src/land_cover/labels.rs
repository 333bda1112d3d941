//! The class that a label of a legend names.

use super::{
    CLASSES,
    evidence::MAX_TEXT_BYTES,
    vocabulary::{Certainty, ClassSet, Hit, Kind, VOCABULARY, class_bit},
};
use crate::{lexicon::keep_longest, text::Words};

/// Bounds the work on a legend that lists every value of a measurement.
const MAX_LABELS: usize = 300;

/// One of [`CLASSES`]; none for "Clouds" or "Non-forest".
pub fn class_of_label(label: &str) -> Option<&'static str> {
    let words = Words::new(crate::start_of(label, MAX_TEXT_BYTES));
    let mut hits = VOCABULARY.find(&words);
    hits.retain(|hit| matches!(hit.value.meaning.kind, Kind::Theme | Kind::Label));
    keep_longest(&mut hits);
    let classes = |hit: &Hit| hit.value.meaning.classes;
    let negations: Vec<usize> = hits.iter().filter(|hit| classes(hit) == 0).map(|hit| hit.words.end).collect();
    hits.retain(|hit| classes(hit) != 0 && !negations.contains(&hit.words.start));
    // Whatever grows on it, wet ground is wetland.
    let wetland = class_bit("wetland").filter(|bit| hits.iter().any(|hit| classes(hit) & bit != 0));
    let is_plain = |hit: &&Hit| hit.value.meaning.kind == Kind::Theme && hit.value.certainty > Certainty::Alone;
    let named = wetland.or_else(|| hits.iter().find(is_plain).or(hits.first()).map(classes))?;
    CLASSES.get(named.trailing_zeros() as usize).copied()
}

/// The classes of a legend, if at least half of its labels name one.
pub fn classes_of_legend(labels: &[&str]) -> ClassSet {
    let labels = &labels[..labels.len().min(MAX_LABELS)];
    let bits: Vec<ClassSet> = labels.iter().filter_map(|label| class_bit(class_of_label(label)?)).collect();
    if 2 * bits.len() >= labels.len() { bits.into_iter().fold(0, |all, bit| all | bit) } else { 0 }
}
