//! The text of one segment's layers against a plan: which match, and with what score.

use tantivy::schema::IndexRecordOption;

use crate::bits::{self, WORD};
use crate::phrase;
use crate::plan::{Branch, Clause, Plan};
use crate::schema::LEVELS;
use crate::snapshot::{Block, Segment, Snapshot};

/// The share of a country's box that a layer must cover to count as being of that country.
const COVERS_COUNTRY: f64 = 0.7;

/// How much of the query a match must have.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    All,
    /// All phrases, and half of the words. Countries do not count: whatever lies in one is no answer to a question
    /// about something in it.
    Half,
}

pub struct TextMatches<'a> {
    plan: &'a Plan,
    demand: Demand,
    /// For each clause, a byte for each layer: how much the layer has of it. Empty where no layer has anything.
    lanes: Vec<Vec<u8>>,
    /// The living layers that match, as bits.
    pub layers: Vec<u64>,
}

impl<'a> TextMatches<'a> {
    pub fn new(plan: &'a Plan, demand: Demand) -> Self {
        Self { plan, demand, lanes: vec![Vec::new(); plan.clauses.len()], layers: Vec::new() }
    }

    /// Turns to another segment, and gives whether any of the `candidates` in it matches.
    pub fn read(&mut self, snapshot: &Snapshot, number: usize, candidates: &[u64]) -> tantivy::Result<bool> {
        let segment = &snapshot.segments[number];
        for (clause, lane) in self.plan.clauses.iter().zip(&mut self.lanes) {
            fill(lane, clause, segment, number)?;
        }
        let having_phrase =
            |words: &[String], among: &[u64]| phrase::layers_with(words, among, &segment.reader, snapshot.fields.words);
        self.layers = if self.plan.branches.is_some() { vec![0; candidates.len()] } else { candidates.into() };
        for branch in self.plan.branches.iter().flatten() {
            let mut met = self.having_words(branch, segment, candidates);
            for phrase in &branch.phrases {
                met = having_phrase(&phrase.words, &met)?;
            }
            self.layers.iter_mut().zip(met).for_each(|(word, met)| *word |= met);
        }
        for clause in &self.plan.excluded {
            let lane = self.lanes[*clause].as_chunks().0;
            self.layers.iter_mut().zip(lane).for_each(|(word, bytes)| *word &= !bits::of_bytes(bytes));
        }
        for words in &self.plan.excluded_phrases {
            let excluded = having_phrase(words, &self.layers)?;
            self.layers.iter_mut().zip(excluded).for_each(|(word, excluded)| *word &= !excluded);
        }
        Ok(self.layers.iter().any(|word| *word != 0))
    }

    #[inline]
    pub fn score(&self, layer: usize) -> f32 {
        let score = self.sum(|lane| lane[layer]);
        match (self.demand, self.plan.branches.as_deref()) {
            (Demand::Half, Some([Branch { words, .. }])) => {
                let has = |clause: &&usize| self.lanes[**clause].get(layer).is_some_and(|byte| *byte != 0);
                score * (words.iter().filter(has).count() as f32 / words.len() as f32)
            }
            _ => score,
        }
    }

    /// No layer of the block has a higher score.
    #[inline]
    pub fn best_score(&self, block: &Block) -> f32 {
        let start = block.first() + block.layers.trailing_zeros() as usize;
        let end = block.first() + WORD - block.layers.leading_zeros() as usize;
        self.sum(|lane| lane[start..end].iter().copied().fold(0, u8::max))
    }

    #[inline]
    fn sum(&self, amount: impl Fn(&[u8]) -> u8) -> f32 {
        if self.plan.branches.is_none() {
            return 1.0;
        }
        let filled = self.plan.clauses.iter().zip(&self.lanes).filter(|(_, lane)| !lane.is_empty());
        filled.map(|(clause, lane)| clause.weight * f32::from(amount(lane))).sum::<f32>() / f32::from(u8::MAX)
    }

    /// The candidates that have the words of a branch, in whatever order.
    fn having_words(&self, branch: &Branch, segment: &Segment, candidates: &[u64]) -> Vec<u64> {
        let having = |clause: usize, at: usize| self.lanes[clause].as_chunks().0.get(at).map_or(0, bits::of_bytes);
        let having_all = |clauses: &[usize], at: usize, word: u64| {
            clauses.iter().fold(word, |word, clause| if word == 0 { 0 } else { word & having(*clause, at) })
        };
        let has_only_places = branch.words.is_empty() && branch.phrases.is_empty();
        let mut at_least = vec![0; branch.words.len().div_ceil(2) + 1];
        let meet = |(at, word): (usize, &u64)| {
            let word = branch.phrases.iter().fold(*word, |word, phrase| having_all(&phrase.clauses, at, word));
            if self.demand == Demand::Half {
                // The layers that have no word, at least one, at least two, and so on.
                at_least.fill(0);
                at_least[0] = word;
                for own in branch.words.iter().map(|clause| having(*clause, at)) {
                    (1..at_least.len()).rev().for_each(|count| at_least[count] |= at_least[count - 1] & own);
                }
                return at_least[at_least.len() - 1];
            }
            branch.places.iter().fold(having_all(&branch.words, at, word), |word, (clauses, country)| {
                let named = having_all(clauses, at, word);
                let covers = |layer: usize| {
                    let bbox = &segment.columns.boxes[layer];
                    bbox.intersects(country)
                        && bbox.overlap(country) >= COVERS_COUNTRY * country.width() * country.height()
                };
                named | if has_only_places { 0 } else { bits::keep(at * WORD, word & !named, covers) }
            })
        };
        candidates.iter().enumerate().map(meet).collect()
    }
}

fn fill(lane: &mut Vec<u8>, clause: &Clause, segment: &Segment, number: usize) -> tantivy::Result<()> {
    lane.clear();
    let lists = clause
        .terms
        .iter()
        .flat_map(|(postings, share)| postings.in_segments[number].iter().map(move |info| (info, share)));
    for (info, share) in lists {
        // The amount of one level, in 256ths.
        let step = (share * f32::from(u8::MAX) / f32::from(LEVELS) * 256.0) as u32;
        let mut block = segment.terms.read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs)?;
        lane.resize(segment.alive.len() * WORD, 0);
        let lane = lane.as_mut_slice();
        while !block.docs().is_empty() {
            for (layer, level) in block.docs().iter().zip(block.freqs()) {
                let amount = &mut lane[*layer as usize];
                *amount = (((level * step).div_ceil(256)) as u8).max(*amount);
            }
            block.advance();
        }
    }
    Ok(())
}
