//! One pass over the layers whose text matches, a block at a time. All that lie in the box are counted; only those that
//! might reach the page are scored.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::area::AreaTest;
use crate::counting::Counter;
use crate::error::check_interrupt;
use crate::inventory::Inventory;
use crate::matching::{Demand, TextMatches};
use crate::ordering::Order;
use crate::plan::Plan;
use crate::ranking::Candidate;
use crate::results::Ranked;
use crate::sieve::Layers;
use crate::snapshot::{Block, Columns, NONE, Segment, Snapshot};
use crate::{FacetCounts, Group, Query, SortKey, bits};

/// Each costs a read of the store for every hit; the others are only counted.
const FOLDED_LISTED: usize = 5;

/// The hits in their order, each made when it is taken.
pub type Ranking<'a> = Box<dyn Iterator<Item = Ranked> + 'a>;

pub struct Collected<'a> {
    pub total: usize,
    pub ranked: Ranking<'a>,
    pub facets: Vec<FacetCounts>,
    pub is_partial: bool,
    pub hidden_samples: usize,
}

/// Looks only `among` these layers, if they are given. Without an `order`, the best come first.
pub fn collect<'a>(
    snapshot: &'a Snapshot,
    plan: &Plan,
    query: &'a Query,
    among: Option<&'a Layers>,
    order: &[SortKey],
) -> tantivy::Result<Collected<'a>> {
    let mut collector = Collector {
        snapshot,
        query,
        counter: Counter::new(snapshot, query),
        among,
        ranker: Order::new(snapshot, query, order)?.for_places(&plan.reading),
        total: 0,
        duplicates: Vec::new(),
        last_duplicate: vec![NONE; snapshot.duplicate_sets],
        folded: HashMap::default(),
        inventory: Inventory::default(),
    };
    let may_match_in_part = query.allows_partial && plan.can_match_in_part();
    // Phrases are cheaper to look for inside the box alone, but a part may match only if the whole does nowhere.
    let cheapest = if plan.has_phrases() { Start::WithBox } else { Start::WithWords };
    let any_matched = collector.read(plan, Demand::All, if may_match_in_part { Start::WithWords } else { cheapest })?;
    let is_partial = !any_matched && may_match_in_part && collector.read(plan, Demand::Half, cheapest)?;
    Ok(Collected { is_partial, ..collector.finish() })
}

/// Which test a layer meets first.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    WithWords,
    WithBox,
}

/// A matching layer that has duplicates. They are folded when all are known.
struct Duplicate<'a> {
    candidate: Candidate,
    block: &'a Block,
    /// The one before it in its set, or [`NONE`].
    previous: u32,
}

struct Collector<'a> {
    snapshot: &'a Snapshot,
    query: &'a Query,
    counter: Counter<'a>,
    among: Option<&'a Layers>,
    ranker: Order,
    total: usize,
    duplicates: Vec<Duplicate<'a>>,
    /// For each set.
    last_duplicate: Vec<u32>,
    /// By the id of the layer that is shown: the best of those folded into it, and how many they are.
    folded: HashMap<i64, (Vec<i64>, usize)>,
    inventory: Inventory<'a>,
}

/// What gives the layers of one segment their scores.
struct Scorer<'a> {
    segment: usize,
    columns: &'a Columns,
    text: &'a TextMatches<'a>,
    area: Option<&'a AreaTest>,
}

impl Scorer<'_> {
    /// The block's layers that match the words and the box.
    #[inline]
    fn matches(&self, block: &Block) -> u64 {
        match (self.text.layers[block.word] & block.layers, self.area) {
            (word @ 1.., Some(area)) => area.keep(&block.extent, &self.columns.boxes, block.first(), word),
            (word, _) => word,
        }
    }

    #[inline]
    fn candidate(&self, layer: usize) -> Candidate {
        let standing = self.columns.standings[layer];
        let fit = self.area.map_or(1.0, |area| area.fit(&self.columns.boxes[layer]));
        Candidate::new(self.text.score(layer) * standing * fit, self.columns.tie_breaks[layer], self.segment, layer)
    }

    /// None of the block's layers in `word` is a better candidate.
    #[inline]
    fn bound(&self, block: &Block, word: u64) -> Candidate {
        let fit = self.area.map_or(1.0, |area| area.best_fit(&block.extent, word));
        Candidate::new(self.text.best_score(block) * block.best_standing * fit, block.best_tie_break, 0, 0)
    }
}

impl<'a> Collector<'a> {
    /// Gives whether any layer's text matched: wherever it lies, unless this starts with the box.
    fn read(&mut self, plan: &Plan, demand: Demand, start: Start) -> tantivy::Result<bool> {
        let snapshot = self.snapshot;
        let query = self.query;
        let area = query.area.map(|area| AreaTest::of_area(area, query.relation));
        let mut text = TextMatches::new(plan, demand);
        let mut any_matched = false;
        let mut passing = Vec::new();
        for (number, segment) in snapshot.segments.iter().enumerate() {
            check_interrupt()?;
            let among = self.among.map_or(&segment.alive, |layers| &layers[number]);
            let mut inside = area.as_ref().filter(|_| start == Start::WithBox).map(|area| layers_in(area, segment));
            inside.iter_mut().flatten().zip(among).for_each(|(word, among)| *word &= among);
            if !text.read(snapshot, number, inside.as_ref().unwrap_or(among))? {
                continue;
            }
            any_matched = true;
            let scorer = Scorer { segment: number, columns: &segment.columns, text: &text, area: area.as_ref() };
            let services = segment.columns.blocks.chunk_by(|a, b| a.service == b.service);
            for blocks in services.filter(|blocks| query.service.is_none_or(|id| id == blocks[0].service)) {
                match query.group {
                    Group::Service => self.read_service(&scorer, blocks, &mut passing),
                    Group::Layer => blocks.iter().for_each(|block| self.read_layers(&scorer, block)),
                    Group::Product => blocks.iter().for_each(|block| self.read_products(&scorer, block)),
                }
            }
        }
        Ok(any_matched)
    }

    #[inline]
    fn read_layers(&mut self, scorer: &Scorer<'_>, block: &'a Block) {
        let matches = scorer.matches(block);
        if matches == 0 {
            return;
        }
        let segment = &self.snapshot.segments[scorer.segment];
        let first = block.first();
        let host = block.host;
        let duplicated = if self.query.unfolded { 0 } else { segment.duplicated[block.word] };
        for layer in bits::layers(first, matches & duplicated) {
            let last = &mut self.last_duplicate[segment.duplicate_set[layer] as usize];
            let previous = std::mem::replace(last, self.duplicates.len() as u32);
            self.duplicates.push(Duplicate { candidate: scorer.candidate(layer), block, previous });
        }
        let allowed = self.counter.count_block(block, matches & !duplicated);
        if allowed != 0 {
            self.total += allowed.count_ones() as usize;
            if self.ranker.might_take(scorer.bound(block, allowed), host) {
                bits::layers(first, allowed).for_each(|layer| self.ranker.offer(scorer.candidate(layer), host));
            }
        }
    }

    fn read_products(&mut self, scorer: &Scorer<'_>, block: &'a Block) {
        self.inventory.add(block, scorer.matches(block), |layer| scorer.candidate(layer));
    }

    /// `passing` is only room to work in.
    fn read_service(&mut self, scorer: &Scorer<'_>, blocks: &[Block], passing: &mut Vec<(usize, u64)>) {
        let mut bound = None;
        self.counter.start_group();
        passing.clear();
        for block in blocks {
            let matches = scorer.matches(block);
            let word = if matches == 0 { 0 } else { self.counter.count_members(block, matches) };
            if word != 0 {
                passing.push((block.first(), word));
                bound = bound.max(Some((scorer.bound(block, word), block.host)));
            }
        }
        let Some((bound, host)) = bound else { return };
        self.total += 1;
        if self.ranker.might_take(bound, host) {
            let layers = passing.iter().flat_map(|(first, word)| bits::layers(*first, *word));
            self.offer_folded(&mut layers.map(|layer| scorer.candidate(layer)).collect::<Vec<_>>(), host);
        }
    }

    /// Each set is one result, shown by the best of its members that pass the filters.
    fn fold_duplicates(&mut self) {
        let duplicates = std::mem::take(&mut self.duplicates);
        let mut passing = Vec::new();
        for last in std::mem::take(&mut self.last_duplicate) {
            self.counter.start_group();
            let mut best = None;
            passing.clear();
            for member in
                std::iter::successors(duplicates.get(last as usize), |it| duplicates.get(it.previous as usize))
            {
                if self.counter.count_members(member.block, bits::of(member.candidate.layer())) != 0 {
                    passing.push(member.candidate);
                    best = best.max(Some((member.candidate, member.block.host)));
                }
            }
            self.total += usize::from(best.is_some());
            if let Some((_, host)) = best.filter(|(candidate, host)| self.ranker.would_take(*candidate, *host)) {
                self.offer_folded(&mut passing, host);
            }
        }
    }

    /// Offers the best of the candidates, with the others folded into it.
    fn offer_folded(&mut self, candidates: &mut [Candidate], host: u32) {
        candidates.sort_unstable_by_key(|candidate| Reverse(*candidate));
        let Some((best, others)) = candidates.split_first() else { return };
        let listed = others.iter().take(FOLDED_LISTED).map(|other| self.snapshot.id_of(*other)).collect();
        self.folded.insert(self.snapshot.id_of(*best), (listed, others.len()));
        self.ranker.offer(*best, host);
    }

    fn finish(mut self) -> Collected<'a> {
        self.fold_duplicates();
        let ranked = move |candidate: Candidate| {
            let layer = self.snapshot.id_of(candidate);
            let (folded, folded_count) = self.folded.remove(&layer).unwrap_or_default();
            Ranked { layer, score: candidate.score(), folded, folded_count, year: None }
        };
        let ranked: Ranking<'a> = if self.query.group == Group::Product {
            let rows = self.inventory.rows(self.snapshot, self.query, &mut self.counter);
            self.total = rows.len();
            Box::new(rows.into_iter().skip(self.query.offset).take(self.query.limit))
        } else {
            Box::new(self.ranker.page(self.query).into_iter().map(ranked))
        };
        let (facets, hidden_samples) = if self.query.wants_counts { self.counter.finish() } else { Default::default() };
        Collected { total: self.total, ranked, facets, is_partial: false, hidden_samples }
    }
}

pub fn layers_in(area: &AreaTest, segment: &Segment) -> Vec<u64> {
    let columns = &segment.columns;
    let mut layers = vec![0; segment.alive.len()];
    for block in &columns.blocks {
        layers[block.word] |=
            area.keep(&block.extent, &columns.boxes, block.first(), block.layers & segment.alive[block.word]);
    }
    layers
}
