//! The text of one segment's layers against a plan: which match, and with what score.

use tantivy::schema::IndexRecordOption;

use crate::bits::{self, WORD};
use crate::phrase;
use crate::plan::{Branch, Clause, Plan};
use crate::schema::LEVELS;
use crate::snapshot::{Block, Segment, Snapshot};

/// How much of the query a match must have.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    All,
    /// All places and phrases, and half of the words.
    Half,
}

pub struct TextMatches<'a> {
    plan: &'a Plan,
    demand: Demand,
    /// For each clause, a byte for each layer: how much the layer has of it. Empty where no layer has anything.
    lanes: Vec<Vec<u8>>,
    /// For each branch, the candidates that meet its places.
    placed: Vec<Vec<u64>>,
    /// A byte for each layer: how well it fits the places. Empty for a query without any.
    fits: Vec<u8>,
    /// What a match has without any word, where some need none.
    least_score: f32,
    /// The living layers that match, as bits.
    pub layers: Vec<u64>,
}

impl<'a> TextMatches<'a> {
    pub fn new(plan: &'a Plan, demand: Demand) -> Self {
        let needs_words = plan.branches.as_ref().is_some_and(|branches| branches.iter().all(Branch::has_words));
        let lanes = vec![Vec::new(); plan.clauses.len()];
        let least_score = f32::from(!needs_words);
        Self { plan, demand, lanes, placed: Vec::new(), fits: Vec::new(), least_score, layers: Vec::new() }
    }

    /// Turns to another segment, and gives whether any of the `candidates` in it matches.
    pub fn read(&mut self, snapshot: &Snapshot, number: usize, candidates: &[u64]) -> tantivy::Result<bool> {
        let segment = &snapshot.segments[number];
        for (clause, lane) in self.plan.clauses.iter().zip(&mut self.lanes) {
            fill(lane, clause, segment, number)?;
        }
        self.find_places(segment, candidates);
        self.layers = self.meeting(snapshot, number, candidates, true)?;
        Ok(self.layers.iter().any(|word| *word != 0))
    }

    /// Those of the `candidates` last read that meet all of the query but its plain words: its places, its phrases and
    /// its exclusions.
    pub fn meeting_all_but_words(
        &self,
        snapshot: &Snapshot,
        number: usize,
        candidates: &[u64],
    ) -> tantivy::Result<Vec<u64>> {
        self.meeting(snapshot, number, candidates, false)
    }

    fn meeting(
        &self,
        snapshot: &Snapshot,
        number: usize,
        candidates: &[u64],
        needs_words: bool,
    ) -> tantivy::Result<Vec<u64>> {
        let reader = &snapshot.segments[number].reader;
        let having_phrase =
            |words: &[String], among: &[u64]| phrase::layers_with(words, among, reader, snapshot.fields.words);
        let mut layers = if self.plan.branches.is_some() { vec![0; candidates.len()] } else { candidates.into() };
        for (branch, placed) in self.plan.branches.iter().flatten().zip(&self.placed) {
            let mut met = self.having_words(branch, if needs_words { &branch.words } else { &[] }, placed);
            for phrase in &branch.phrases {
                met = having_phrase(&phrase.words, &met)?;
            }
            layers.iter_mut().zip(met).zip(candidates).for_each(|((word, met), candidates)| *word |= met & candidates);
        }
        for clause in &self.plan.excluded {
            let lane = self.lanes[*clause].as_chunks().0;
            layers.iter_mut().zip(lane).for_each(|(word, bytes)| *word &= !bits::of_bytes(bytes));
        }
        for words in &self.plan.excluded_phrases {
            let excluded = having_phrase(words, &layers)?;
            layers.iter_mut().zip(excluded).for_each(|(word, excluded)| *word &= !excluded);
        }
        Ok(layers)
    }

    /// Within a branch the worst of a layer's fits counts, and among branches the best.
    fn find_places(&mut self, segment: &Segment, candidates: &[u64]) {
        let combined = |pick: fn(u8, u8) -> u8| {
            move |mut all: Vec<u8>, own: Vec<u8>| {
                all.iter_mut().zip(own).for_each(|(all, own)| *all = pick(*all, own));
                all
            }
        };
        let plan = self.plan;
        let branches = || plan.branches.iter().flatten();
        let fits_of = |branch: &Branch| {
            let each =
                branch.places.iter().map(|place| place.fits(segment, &self.lanes, candidates, branch.has_words()));
            each.reduce(combined(u8::min))
        };
        let fits: Vec<Option<Vec<u8>>> = branches().map(fits_of).collect();
        let as_bits = |fits: &Vec<u8>| fits.as_chunks().0.iter().map(bits::of_bytes).collect();
        self.placed = fits.iter().map(|fits| fits.as_ref().map_or_else(|| candidates.into(), as_bits)).collect();
        self.fits = fits.into_iter().flatten().reduce(combined(u8::max)).unwrap_or_default();
        // In "lakes OR rivers Kenya", lakes fit wherever they lie.
        let has_places = !self.fits.is_empty();
        for branch in branches().filter(|branch| has_places && branch.places.is_empty()) {
            let having = self.having_words(branch, &branch.words, candidates);
            for (layer, fit) in self.fits.iter_mut().enumerate() {
                if *fit == 0 || having[layer / WORD] >> (layer % WORD) & 1 == 1 {
                    *fit = u8::MAX;
                }
            }
        }
    }

    #[inline]
    pub fn has(&self, clause: usize, layer: usize) -> bool {
        self.lanes[clause].get(layer).is_some_and(|byte| *byte != 0)
    }

    /// How well a layer fits the places, up to 1; and 1 for a query without any. It holds for layers without the words too.
    #[inline]
    pub fn place_fit(&self, layer: usize) -> f32 {
        self.fits.get(layer).map_or(1.0, |fit| f32::from(*fit) / f32::from(u8::MAX))
    }

    #[inline]
    pub fn best_place_fit(&self, block: &Block) -> f32 {
        if self.fits.is_empty() { 1.0 } else { f32::from(greatest(&self.fits, block)) / f32::from(u8::MAX) }
    }

    /// The names of places add nothing to it.
    #[inline]
    pub fn word_score(&self, layer: usize) -> f32 {
        let score = self.sum(|lane| lane[layer]);
        match (self.demand, self.plan.branches.as_deref()) {
            (Demand::Half, Some([Branch { words, .. }])) => {
                let has = |clause: &&usize| self.has(**clause, layer);
                score * (words.iter().filter(has).count() as f32 / words.len() as f32)
            }
            _ => score,
        }
    }

    #[inline]
    pub fn best_word_score(&self, block: &Block) -> f32 {
        self.sum(|lane| greatest(lane, block))
    }

    #[inline]
    fn sum(&self, amount: impl Fn(&[u8]) -> u8) -> f32 {
        let counted =
            self.plan.clauses.iter().zip(&self.lanes).filter(|(it, lane)| it.weight > 0.0 && !lane.is_empty());
        let sum: f32 = counted.map(|(clause, lane)| clause.weight * f32::from(amount(lane))).sum();
        self.least_score + sum / f32::from(u8::MAX)
    }

    /// The candidates that have these words and those of the branch's phrases, in whatever order.
    fn having_words(&self, branch: &Branch, words: &[usize], candidates: &[u64]) -> Vec<u64> {
        let having = |clause: usize, at: usize| self.lanes[clause].as_chunks().0.get(at).map_or(0, bits::of_bytes);
        let having_all = |clauses: &[usize], at: usize, word: u64| {
            clauses.iter().fold(word, |word, clause| if word == 0 { 0 } else { word & having(*clause, at) })
        };
        let mut at_least = vec![0; words.len().div_ceil(2) + 1];
        let meet = |(at, word): (usize, &u64)| {
            let word = branch.phrases.iter().fold(*word, |word, phrase| having_all(&phrase.clauses, at, word));
            if self.demand == Demand::All {
                return having_all(words, at, word);
            }
            // The layers that have no word, at least one, at least two, and so on.
            at_least.fill(0);
            at_least[0] = word;
            for own in words.iter().map(|clause| having(*clause, at)) {
                (1..at_least.len()).rev().for_each(|count| at_least[count] |= at_least[count - 1] & own);
            }
            at_least[at_least.len() - 1]
        };
        candidates.iter().enumerate().map(meet).collect()
    }
}

#[inline]
fn greatest(lane: &[u8], block: &Block) -> u8 {
    lane[block.span()].iter().copied().fold(0, u8::max)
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
