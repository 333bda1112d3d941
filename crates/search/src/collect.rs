//! One pass over a query's candidates, a block at a time. All are filtered and counted; only those that might reach the
//! page are scored.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::bits::WORD;
use crate::candidates::{Candidates, Finder, Findings};
use crate::counting::Counter;
use crate::inventory::Inventory;
use crate::ordering::Order;
use crate::ranking::Candidate;
use crate::results::Ranked;
use crate::snapshot::{Block, NONE, Snapshot};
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

/// Without an `order`, the best come first.
pub fn collect<'a>(finder: &Finder<'a, '_>, order: &[SortKey]) -> tantivy::Result<Collected<'a>> {
    let Finder { snapshot, query, plan, .. } = *finder;
    let mut collector = Collector {
        snapshot,
        query,
        counter: Counter::new(snapshot, query),
        ranker: Order::new(snapshot, query, order)?.for_places(&plan.reading),
        total: 0,
        duplicates: Vec::new(),
        last_duplicate: vec![NONE; snapshot.duplicate_sets],
        folded: HashMap::default(),
        inventory: Inventory::default(),
    };
    let findings = finder.find(|candidates| collector.read(candidates))?;
    Ok(collector.finish(findings))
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
    ranker: Order,
    total: usize,
    duplicates: Vec<Duplicate<'a>>,
    /// For each set.
    last_duplicate: Vec<u32>,
    /// By the id of the layer that is shown: the best of those folded into it, and how many they are.
    folded: HashMap<i64, (Vec<i64>, usize)>,
    inventory: Inventory<'a>,
}

impl<'a> Collector<'a> {
    fn read(&mut self, candidates: &Candidates<'_>) {
        let (snapshot, query) = (self.snapshot, self.query);
        let mut passing = Vec::new();
        let services =
            snapshot.segments[candidates.scorer.segment].columns.blocks.chunk_by(|a, b| a.service == b.service);
        for blocks in services.filter(|blocks| query.service.is_none_or(|id| id == blocks[0].service)) {
            match query.group {
                Group::Service => self.read_service(candidates, blocks, &mut passing),
                Group::Layer => blocks.iter().for_each(|block| self.read_layers(candidates, block)),
                Group::Product => blocks.iter().for_each(|block| self.read_products(candidates, block)),
            }
        }
    }

    #[inline]
    fn read_layers(&mut self, candidates @ Candidates { scorer, .. }: &Candidates<'_>, block: &'a Block) {
        let matches = candidates.in_block(block);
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

    fn read_products(&mut self, candidates @ Candidates { scorer, .. }: &Candidates<'_>, block: &'a Block) {
        self.inventory.add(block, candidates.in_block(block), |layer| scorer.candidate(layer));
    }

    /// `passing` is only room to work in.
    fn read_service(
        &mut self,
        candidates @ Candidates { scorer, .. }: &Candidates<'_>,
        blocks: &[Block],
        passing: &mut Vec<(usize, u64)>,
    ) {
        let mut bound = None;
        self.counter.start_group();
        passing.clear();
        for block in blocks {
            let matches = candidates.in_block(block);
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

    fn finish(mut self, findings: Findings) -> Collected<'a> {
        self.fold_duplicates();
        let ranked = move |candidate: Candidate| {
            let layer = self.snapshot.id_of(candidate);
            let (folded, folded_count) = self.folded.remove(&layer).unwrap_or_default();
            let word = findings.by_meaning[candidate.segment()].get(candidate.layer() / WORD);
            let by_meaning = word.is_some_and(|word| word & bits::of(candidate.layer()) != 0);
            Ranked { layer, score: candidate.score(), by_meaning, folded, folded_count, year: None }
        };
        let ranked: Ranking<'a> = if self.query.group == Group::Product {
            let rows = self.inventory.rows(self.snapshot, self.query, &mut self.counter);
            self.total = rows.len();
            Box::new(rows.into_iter().skip(self.query.offset).take(self.query.limit))
        } else {
            Box::new(self.ranker.page(self.query).into_iter().map(ranked))
        };
        let (facets, hidden_samples) = if self.query.wants_counts { self.counter.finish() } else { Default::default() };
        Collected { total: self.total, ranked, facets, is_partial: findings.is_partial, hidden_samples }
    }
}
