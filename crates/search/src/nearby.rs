//! How close in meaning each layer is to what a query asks for.

use meaning::{Closeness, Meaning, Probe};

use crate::area::AreaTest;
use crate::bits::{self, WORD};
use crate::candidates::layers_in;
use crate::matching::{Demand, TextMatches};
use crate::meanings::{Freshness, Meanings};
use crate::plan::Plan;
use crate::sieve::Layers;
use crate::snapshot::Snapshot;
use crate::{Group, Query, Sort};

/// Where results are not in the order of their scores, a weak one could come first.
const LEAST_UNRANKED: f32 = 0.55;

pub struct Nearby {
    /// For each segment, an entry for each layer.
    pub lanes: Vec<Vec<Closeness>>,
    /// Those that are close at all.
    pub layers: Layers,
}

impl Query {
    /// Whether meaning can add to its results. An inventory of products lists only what it is asked for, and whoever
    /// types `OR` or a star has said just which words count.
    pub fn may_use_meaning(&self) -> bool {
        let is_plain = !self.words.contains('*') && !self.words.split_whitespace().any(|word| word == "OR");
        let has_subject = self.similar_to.is_some() || (is_plain && self.words.contains(char::is_alphabetic));
        has_subject && self.by_meaning && self.allows_partial && self.group != Group::Product
    }
}

impl Meanings {
    /// `None` where only words count: without a model, and for words that it can make nothing of.
    pub fn near_words(&self, snapshot: &Snapshot, plan: &Plan, query: &Query) -> tantivy::Result<Option<Nearby>> {
        let has_plain_words = matches!(plan.branches.as_deref(), Some([only]) if !only.words.is_empty());
        match has_plain_words {
            true => self.near(snapshot, plan, query, |meaning| meaning.probe(&plan.reading.subject, plan.familiarity)),
            false => Ok(None),
        }
    }

    /// A model that fails leaves the search to the words; [`crate::Index::meaning_state`] tells of it.
    pub fn near(
        &self,
        snapshot: &Snapshot,
        plan: &Plan,
        query: &Query,
        probe: impl FnOnce(&Meaning) -> meaning::Result<Option<Probe>>,
    ) -> tantivy::Result<Option<Nearby>> {
        let Some(meaning) = query.may_use_meaning().then(|| self.open().ok()).flatten() else { return Ok(None) };
        let Ok(Some(probe)) = probe(&meaning) else { return Ok(None) };
        let eligible = eligible(snapshot, plan, query)?;
        let vectors = meaning.vectors();
        let numbers = self.numbers(snapshot, &vectors, Freshness::Any)?;
        let wanted = eligible.map(|eligible| {
            let mut wanted = vec![false; vectors.count()];
            for (words, numbers) in eligible.iter().zip(&numbers) {
                for layer in words.iter().enumerate().flat_map(|(at, word)| bits::layers(at * WORD, *word)) {
                    wanted.get_mut(numbers.of_layers[layer] as usize).into_iter().for_each(|it| *it = true);
                }
            }
            wanted
        });
        let closeness = vectors.closeness(&probe, wanted.as_deref());
        let of_number = |number: &u32| closeness.get(*number as usize).copied().unwrap_or_default();
        let lanes: Vec<Vec<_>> = numbers.iter().map(|it| it.of_layers.iter().map(of_number).collect()).collect();
        let counts = |it: &Closeness| it.is_close() && (query.sort == Sort::Best || it.value() >= LEAST_UNRANKED);
        let as_word = |lane: &[Closeness]| lane.iter().rev().fold(0, |word, it| word << 1 | u64::from(counts(it)));
        let layers = lanes.iter().map(|lane| lane.chunks(WORD).map(as_word).collect()).collect();
        Ok(Some(Nearby { lanes, layers }))
    }
}

/// The layers in the query's box, service and places, and with its phrases; `None` for a query without these.
///
/// Only so many texts are compared, and those elsewhere must not take their room. Facets are left out, since their
/// counts tell what other choices would give.
fn eligible(snapshot: &Snapshot, plan: &Plan, query: &Query) -> tantivy::Result<Option<Layers>> {
    let is_narrowed = plan.branches.iter().flatten().any(|it| !it.places.is_empty() || !it.phrases.is_empty());
    if !is_narrowed && query.area.is_none() && query.service.is_none() {
        return Ok(None);
    }
    let area = query.area.map(|area| AreaTest::of_area(area, query.relation));
    let mut text = TextMatches::new(plan, Demand::All);
    let of_segment = |number: usize| {
        let segment = &snapshot.segments[number];
        let mut layers = area.as_ref().map_or_else(|| segment.alive.clone(), |area| layers_in(area, segment));
        for block in segment.columns.blocks.iter().filter(|block| query.service.is_some_and(|id| id != block.service)) {
            layers[block.word] &= !block.layers;
        }
        if is_narrowed {
            text.read(snapshot, number, &layers)?;
            layers = text.meeting_all_but_words(snapshot, number, &layers)?;
        }
        Ok(layers)
    };
    (0..snapshot.segments.len()).map(of_segment).collect::<tantivy::Result<_>>().map(Some)
}
