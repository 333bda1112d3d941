//! Why a text got its score.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub profile: String,
    pub threshold: f64,
    /// The sum of the weights of all parts.
    pub score: f64,
    pub belongs: bool,
    /// From the strongest for the category to the strongest against it.
    pub parts: Vec<Part>,
}

/// What one word or phrase added to a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// As the text writes it, in lower case; or as it was typed into the profile.
    pub term: String,
    pub weight: f64,
    /// Whether a person gave the weight.
    pub typed: bool,
    /// Its places, in bytes of the text.
    pub spans: Vec<Range<usize>>,
}

impl Explanation {
    /// The parts that counted for the category, strongest first.
    pub fn parts_for(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().take_while(|part| part.weight > 0.0)
    }

    /// The parts that counted against the category, strongest first.
    pub fn parts_against(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().rev().take_while(|part| part.weight < 0.0)
    }
}
