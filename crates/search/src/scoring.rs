//! What a candidate is worth: by its words and its meaning, its place and box, and whether it draws.

use meaning::Closeness;

use crate::area::AreaTest;
use crate::bits::{self, WORD};
use crate::matching::{Demand, TextMatches};
use crate::plan::Plan;
use crate::ranking::Candidate;
use crate::snapshot::{Block, Columns};

/// Beside closeness, which is about 1 at best: what all words are worth at their full share. A title has about 0.6 of it.
const ALL_WORDS: f32 = 1.6;
/// Where no layer has all the words, having some says little.
const SOME_WORDS: f32 = 0.1;
/// What a layer keeps of its closeness if it lacks a number of the query, which is mostly a year.
const WITHOUT_NUMBER: f32 = 0.4;

/// For the layers of one segment.
pub struct Scorer<'a> {
    pub segment: usize,
    pub columns: &'a Columns,
    pub text: &'a TextMatches<'a>,
    pub meaning: Option<Blend<'a>>,
    pub area: Option<&'a AreaTest>,
}

/// Each layer's closeness, and the weight of its words beside that.
#[derive(Clone, Copy)]
pub struct Blend<'a> {
    closeness: &'a [Closeness],
    words: f32,
    /// The layers whose words count, as bits.
    matching: &'a [u64],
    numbers: &'a [usize],
}

impl<'a> Blend<'a> {
    pub fn new(closeness: &'a [Closeness], text: &'a TextMatches<'a>, plan: &'a Plan, demand: Demand) -> Self {
        let most: f32 = plan.clauses.iter().map(|clause| clause.weight).sum();
        let worth = if demand == Demand::All { ALL_WORDS } else { SOME_WORDS };
        Self {
            closeness,
            words: if most > 0.0 { worth / most } else { 0.0 },
            matching: &text.layers,
            numbers: &plan.numbers,
        }
    }
}

impl Scorer<'_> {
    #[inline]
    pub fn candidate(&self, layer: usize) -> Candidate {
        let subject = match self.meaning {
            None => self.text.word_score(layer),
            Some(Blend { closeness, words, matching, numbers }) => {
                let has_words = matching[layer / WORD] & bits::of(layer) != 0;
                let has_numbers = numbers.iter().all(|clause| self.text.has(*clause, layer));
                let share = if has_numbers { 1.0 } else { WITHOUT_NUMBER };
                share * closeness[layer].value() + if has_words { words * self.text.word_score(layer) } else { 0.0 }
            }
        };
        let fit = self.area.map_or(1.0, |area| area.fit(&self.columns.boxes[layer]));
        let score = subject * self.text.place_fit(layer) * self.columns.standings[layer] * fit;
        Candidate::new(score, self.columns.tie_breaks[layer], self.segment, layer)
    }

    /// None of the block's layers in `word` is a better candidate. Pruning relies on nothing else.
    #[inline]
    pub fn bound(&self, block: &Block, word: u64) -> Candidate {
        let subject = match self.meaning {
            None => self.text.best_word_score(block),
            Some(Blend { closeness, words, .. }) => {
                let closest = closeness[block.span()].iter().copied().max().unwrap_or_default();
                closest.value() + words * self.text.best_word_score(block)
            }
        };
        let fit = self.area.map_or(1.0, |area| area.best_fit(&block.extent, word));
        let score = subject * self.text.best_place_fit(block) * block.best_standing * fit;
        Candidate::new(score, block.best_tie_break, 0, 0)
    }
}
