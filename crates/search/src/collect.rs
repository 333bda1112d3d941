//! One pass over the layers whose text matches: box and filters are applied, duplicates folded, and facets counted.

use std::cmp::Reverse;

use crate::matching::{Demand, tally};
use crate::plan::Plan;
use crate::ranking::{Candidate, Fit, Ranker};
use crate::results::Ranked;
use crate::schema::DEMO_SLOT;
use crate::snapshot::{Combination, NONE, Segment, Snapshot};
use crate::{Facet, FacetCounts, FacetValue, Query};

const FOLDED_LISTED: usize = 5;
/// Enough for every country and year; hosts are many more.
const VALUES_LISTED: usize = 300;
const HOSTS_LISTED: usize = 30;

/// A set of facets, a bit for each, with one more for being a sample layer.
type Slots = u16;

pub struct Collected {
    pub total: usize,
    pub ranked: Vec<Ranked>,
    pub facets: Vec<FacetCounts>,
    pub is_partial: bool,
    pub hidden_demos: usize,
}

pub fn collect(snapshot: &Snapshot, plan: &Plan, query: &Query) -> tantivy::Result<Collected> {
    let mut collector = Collector::new(snapshot, query);
    let any_matched = collector.read(plan, Demand::All)?;
    let is_partial = match Demand::half(plan).filter(|_| !any_matched && query.allows_partial) {
        Some(demand) => collector.read(plan, demand)?,
        None => false,
    };
    Ok(collector.finish(is_partial))
}

/// A layer that shares its result with others: its duplicates, or its service's layers in a grouped search.
struct Member {
    candidate: Candidate,
    failed: Slots,
    /// The set's member before it, or [`NONE`].
    previous: u32,
}

struct Collector<'a> {
    snapshot: &'a Snapshot,
    query: &'a Query,
    /// The number of the one service asked for.
    service: Option<u32>,
    filtered: Slots,
    /// For each value, its facet's bit if the query has chosen it.
    chosen: Vec<Slots>,
    /// For each value.
    counts: Vec<u32>,
    total: usize,
    ranker: Ranker,
    members: Vec<Member>,
    /// For each set.
    last_member: Vec<u32>,
}

impl<'a> Collector<'a> {
    fn new(snapshot: &'a Snapshot, query: &'a Query) -> Self {
        let mut chosen = vec![0; snapshot.values.len()];
        for (facet, wanted) in &query.filters {
            for (bit, value) in chosen.iter_mut().zip(&snapshot.values) {
                if value.slot == *facet as u8 && value.text.eq_ignore_ascii_case(wanted) {
                    *bit = 1 << value.slot;
                }
            }
        }
        let number = |id: i64| snapshot.services.iter().position(|own| *own == id).map_or(NONE, |at| at as u32);
        let sets = if query.by_service { snapshot.services.len() } else { snapshot.duplicate_sets };
        Self {
            snapshot,
            query,
            service: query.service.map(number),
            filtered: query.filters.iter().fold(0, |slots, (facet, _)| slots | 1 << *facet as u8),
            chosen,
            counts: vec![0; snapshot.values.len()],
            total: 0,
            ranker: Ranker::new(query.offset.saturating_add(query.limit), snapshot.values.len()),
            members: Vec::new(),
            last_member: vec![NONE; sets],
        }
    }

    /// Gives whether any layer's text matched, wherever it lies.
    fn read(&mut self, plan: &Plan, demand: Demand) -> tantivy::Result<bool> {
        let (snapshot, mut tallies, mut any_matched) = (self.snapshot, Vec::new(), false);
        for (number, segment) in snapshot.segments.iter().enumerate() {
            let boxes = segment.columns.boxes.as_slice();
            if plan.choices.is_empty() && plan.phrases.is_empty() && plan.branches.is_empty() {
                any_matched |= self.read_segment(number, (0..boxes.len()).map(|layer| (layer, 1.0)));
            } else if tally(plan, &segment.reader, &snapshot.fields, &mut tallies)? || plan.branches.is_empty() {
                let layers = tallies.iter().zip(boxes).enumerate();
                let matches =
                    layers.filter_map(|(layer, (tally, bbox))| Some((layer, demand.score(plan, tally, bbox)?)));
                any_matched |= self.read_segment(number, matches);
            }
        }
        Ok(any_matched)
    }

    fn read_segment(&mut self, number: usize, matches: impl Iterator<Item = (usize, f32)>) -> bool {
        let segment = &self.snapshot.segments[number];
        let (columns, alive, sets) = (&*segment.columns, segment.reader.alive_bitset(), self.sets(segment));
        let (area, relation) = (self.query.area.map(|area| (area.bbox, Fit::new(area.bbox))), self.query.relation);
        // For each combination: the filters that it fails, once that is known, and the layers counted for it.
        let mut verdicts: Vec<(Option<Slots>, u32)> = vec![(None, 0); columns.combinations.len()];
        let mut any_matched = false;
        for (layer, text_score) in matches {
            if alive.is_some_and(|alive| alive.is_deleted(layer as u32)) {
                continue;
            }
            any_matched = true;
            let bbox = &columns.boxes[layer];
            if area.as_ref().is_some_and(|(asked, _)| !relation.holds(bbox, asked))
                || self.service.is_some_and(|service| columns.services[layer] != service)
            {
                continue;
            }
            let at = columns.combination[layer] as usize;
            let (combination, (verdict, count)) = (&columns.combinations[at], &mut verdicts[at]);
            let failed = *verdict.get_or_insert_with(|| self.failed_filters(combination));
            // A layer that fails one filter still counts for the other values of that filter's facet.
            if failed & failed.wrapping_sub(1) != 0 {
                continue;
            }
            let score = text_score * combination.standing * area.as_ref().map_or(1.0, |(_, fit)| fit.of(bbox));
            let candidate = Candidate::new(score, columns.tie_breaks[layer], number, layer);
            if sets[layer] != NONE {
                let previous =
                    std::mem::replace(&mut self.last_member[sets[layer] as usize], self.members.len() as u32);
                self.members.push(Member { candidate, failed, previous });
                continue;
            }
            *count += 1;
            if failed == 0 {
                self.total += 1;
                self.ranker.offer(candidate, combination.host);
            }
        }
        for (combination, (verdict, count)) in columns.combinations.iter().zip(verdicts) {
            if let Some(failed) = verdict.filter(|_| count > 0) {
                counted_values(self.snapshot, combination, failed).for_each(|value| self.counts[value] += count);
            }
        }
        any_matched
    }

    fn failed_filters(&self, combination: &Combination) -> Slots {
        let is_hidden = combination.is_demo && !self.query.with_demos && self.service.is_none();
        let unmet = match self.filtered {
            0 => 0,
            filtered => combination.values.iter().fold(filtered, |left, value| left & !self.chosen[*value as usize]),
        };
        unmet | Slots::from(is_hidden) << DEMO_SLOT
    }

    /// For each of the segment's layers, the number of the set that it belongs to.
    fn sets(&self, segment: &'a Segment) -> &'a [u32] {
        if self.query.by_service { &segment.columns.services } else { &segment.duplicate_set }
    }

    /// Each set is one result, shown by its best member, and counts once for every value that some member has.
    fn fold_sets(&mut self) {
        let mut counted_for = vec![NONE; self.counts.len()];
        for (set, last) in (0..).zip(&self.last_member) {
            let (mut best, mut before) = (None, None);
            for member in chain(&self.members, *last) {
                let combination = combination_of(self.snapshot, member.candidate);
                if member.failed == 0 {
                    best = best.max(Some((member.candidate, combination.host)));
                }
                if before.replace(combination).is_some_and(|before| std::ptr::eq(before, combination)) {
                    continue;
                }
                for value in counted_values(self.snapshot, combination, member.failed) {
                    self.counts[value] += u32::from(std::mem::replace(&mut counted_for[value], set) != set);
                }
            }
            if let Some((candidate, host)) = best {
                self.total += 1;
                self.ranker.offer(candidate, host);
            }
        }
    }

    fn finish(mut self, is_partial: bool) -> Collected {
        self.fold_sets();
        let page = self.ranker.ordered().into_iter().skip(self.query.offset).take(self.query.limit);
        let demos = self.snapshot.values.iter().position(|value| value.slot == DEMO_SLOT);
        let hides_demos = !self.query.with_demos && self.service.is_none();
        Collected {
            total: self.total,
            ranked: page.map(|candidate| self.ranked(candidate)).collect(),
            facets: self.facets(),
            is_partial,
            hidden_demos: demos.filter(|_| hides_demos).map_or(0, |value| self.counts[value] as usize),
        }
    }

    fn ranked(&self, shown: Candidate) -> Ranked {
        let id = |candidate: &Candidate| self.snapshot.segments[candidate.segment()].columns.ids[candidate.layer()];
        let set = self.sets(&self.snapshot.segments[shown.segment()])[shown.layer()];
        let members = chain(&self.members, self.last_member.get(set as usize).copied().unwrap_or(NONE));
        let mut others: Vec<Candidate> = members.filter(|it| it.failed == 0).map(|it| it.candidate).collect();
        others.retain(|other| id(other) != id(&shown));
        others.sort_unstable_by_key(|other| Reverse(*other));
        let folded = others.iter().take(FOLDED_LISTED).map(id).collect();
        Ranked { layer: id(&shown), score: shown.score(), folded, folded_count: others.len() }
    }

    fn facets(&self) -> Vec<FacetCounts> {
        let mut by_slot = vec![Vec::new(); usize::from(DEMO_SLOT) + 1];
        for ((value, count), chosen) in self.snapshot.values.iter().zip(&self.counts).zip(&self.chosen) {
            if *count > 0 {
                // Chosen values sort first, so that none is cut off.
                by_slot[usize::from(value.slot)].push((*chosen == 0, Reverse(*count as usize), &*value.text));
            }
        }
        let counts = |(facet, mut found): (Facet, Vec<(_, _, &str)>)| {
            let listed = if facet == Facet::Host { HOSTS_LISTED } else { VALUES_LISTED };
            let listed = listed.max(self.query.filters.len());
            if found.len() > listed {
                found.select_nth_unstable(listed);
                found.truncate(listed);
            }
            found.sort_unstable_by_key(|(_, count, text)| (*count, *text));
            let value = |(is_free, Reverse(count), text): (bool, _, &str)| FacetValue {
                value: text.into(),
                count,
                is_chosen: !is_free,
            };
            let mut values: Vec<FacetValue> = found.into_iter().map(value).collect();
            for (_, wanted) in self.query.filters.iter().filter(|(own, _)| *own == facet) {
                if !values.iter().any(|it| it.value.eq_ignore_ascii_case(wanted)) {
                    values.push(FacetValue { value: wanted.clone(), count: 0, is_chosen: true });
                }
            }
            FacetCounts { facet, values }
        };
        Facet::ALL.into_iter().zip(by_slot).map(counts).collect()
    }
}

fn chain(members: &[Member], last: u32) -> impl Iterator<Item = &Member> {
    std::iter::successors(members.get(last as usize), |member| members.get(member.previous as usize))
}

fn combination_of(snapshot: &Snapshot, candidate: Candidate) -> &Combination {
    let columns = &snapshot.segments[candidate.segment()].columns;
    &columns.combinations[columns.combination[candidate.layer()] as usize]
}

/// All values of a combination that passes every filter; else those of the one facet that it fails.
fn counted_values(snapshot: &Snapshot, combination: &Combination, failed: Slots) -> impl Iterator<Item = usize> {
    let values = combination.values.iter().map(|value| *value as usize);
    values.filter(move |value| failed == 0 || failed == 1 << snapshot.values[*value].slot)
}
