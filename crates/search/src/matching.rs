//! Scores the text of a segment's layers, a term at a time, and says which are matches.

use ogc::BBox;
use tantivy::query::{EnableScoring, PhraseQuery, Query, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{SegmentReader, Term};

use crate::plan::{Bits, EXCLUDED, Plan};
use crate::schema::{Fields, LEVELS};

/// The share of a country's box that a layer must cover to count as being of that country.
const COVERS_COUNTRY: f64 = 0.7;

/// What one layer has of the query.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    found: Bits,
    score: f32,
    /// The part of `score` that comes from the word being read.
    latest: f32,
}

/// Leaves a tally for each of the segment's layers; `false` if none has anything.
pub fn tally(plan: &Plan, reader: &SegmentReader, fields: &Fields, tallies: &mut Vec<Tally>) -> tantivy::Result<bool> {
    tallies.clear();
    tallies.resize(reader.max_doc() as usize, Tally::default());
    let (index, mut has_any) = (reader.inverted_index(fields.terms)?, false);
    for choice in &plan.choices {
        for weighted in &choice.terms {
            let term = Term::from_field_text(fields.terms, &weighted.term);
            let Some(mut block) = index.read_block_postings(&term, IndexRecordOption::WithFreqs)? else { continue };
            let step = weighted.weight / f32::from(LEVELS);
            has_any = true;
            while !block.docs().is_empty() {
                for (layer, level) in block.docs().iter().zip(block.freqs()) {
                    let tally = &mut tallies[*layer as usize];
                    let before = if tally.found & choice.bit == 0 { 0.0 } else { tally.latest };
                    tally.latest = before.max(step * *level as f32);
                    tally.score += tally.latest - before;
                    tally.found |= choice.bit;
                }
                block.advance();
            }
        }
    }
    for (bit, words) in &plan.phrases {
        let terms: Vec<Term> = words.iter().map(|word| Term::from_field_text(fields.words, word)).collect();
        let query: Box<dyn Query> = match terms.as_slice() {
            [word] => Box::new(TermQuery::new(word.clone(), IndexRecordOption::Basic)),
            _ => Box::new(PhraseQuery::new(terms)),
        };
        let mut mark = |layers: &[u32]| layers.iter().for_each(|layer| tallies[*layer as usize].found |= bit);
        query.weight(EnableScoring::disabled_from_schema(reader.schema()))?.for_each_no_score(reader, &mut mark)?;
    }
    Ok(has_any)
}

/// How much of the query a match must have.
#[derive(Clone, Copy)]
pub enum Demand {
    All,
    /// All of these phrases, and half of these words.
    Half {
        phrases: Bits,
        words: Bits,
    },
}

impl Demand {
    /// `None` where asking for half would be no different, or would make no sense.
    pub fn half(plan: &Plan) -> Option<Self> {
        let [required] = plan.branches[..] else { return None };
        let phrases = plan.phrases.iter().fold(0, |bits, (bit, _)| bits | bit) & required;
        // Whatever lies in a country is no answer to a question about something in it.
        let places = plan.places.iter().fold(0, |bits, (own, _)| bits | own);
        let words = required & !phrases & !places;
        (words != 0 && required.count_ones() > 1).then_some(Self::Half { phrases, words })
    }

    /// The text score of a layer that matches.
    #[inline]
    pub fn score(self, plan: &Plan, tally: &Tally, bbox: &BBox) -> Option<f32> {
        if tally.found & EXCLUDED != 0 {
            return None;
        }
        if tally.found == 0 || plan.branches.is_empty() {
            return plan.branches.is_empty().then_some(1.0);
        }
        match self {
            Self::All => {
                let is_met = |required: &Bits| match required & !tally.found {
                    0 => true,
                    missing => missing != *required && covers_the_places(plan, missing, bbox),
                };
                plan.branches.iter().any(is_met).then_some(tally.score)
            }
            Self::Half { phrases, words } => {
                let share = (tally.found & words).count_ones() as f32 / words.count_ones() as f32;
                (phrases & !tally.found == 0 && share >= 0.5).then_some(tally.score * share)
            }
        }
    }
}

#[inline]
fn covers_the_places(plan: &Plan, missing: Bits, bbox: &BBox) -> bool {
    let covers = |country: &BBox| {
        bbox.intersects(country) && bbox.overlap(country) >= COVERS_COUNTRY * country.width() * country.height()
    };
    let excuse = |left: Bits, (bits, country): &(Bits, BBox)| {
        if left & bits != 0 && covers(country) { left & !bits } else { left }
    };
    plan.places.iter().fold(missing, excuse) == 0
}
