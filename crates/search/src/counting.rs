//! How many results each facet value would give.
//!
//! Results are counted for the sets that they have, and each set passes its count on to its values once, at the end.

use std::cmp::Reverse;

use crate::bits::WORD;
use crate::filtering::{Filters, Verdict};
use crate::schema::{SAMPLE_SLOT, SLOTS};
use crate::sets::Part;
use crate::snapshot::{Block, NONE, Snapshot};
use crate::{Facet, FacetCounts, FacetValue, Query};

/// Enough for every country and year; hosts and providers are many more.
const VALUES_LISTED: usize = 300;
/// Hosts and providers run into thousands, and are typed rather than picked.
const NAMES_LISTED: usize = 30;

pub struct Counter<'a> {
    snapshot: &'a Snapshot,
    query: &'a Query,
    filters: Filters,
    /// For each set, the results not yet counted for its values.
    pending: Vec<u32>,
    /// For each value.
    counts: Vec<u32>,
    /// The number of the group that is being counted, from 1.
    group: u32,
    /// For each set, the group that last had it.
    set_marks: Vec<u32>,
    /// For each column, the group that last had a set in it, and that set until its values are among the `seen`.
    first_sets: [(u32, u32); SLOTS],
    /// For each word of values, the group that last had some of them, and which.
    seen: Vec<(u32, u64)>,
}

impl<'a> Counter<'a> {
    pub fn new(snapshot: &'a Snapshot, query: &'a Query) -> Self {
        let (sets, values) = if query.wants_counts { (snapshot.sets.count(), snapshot.values.len()) } else { (0, 0) };
        Self {
            snapshot,
            query,
            filters: Filters::new(snapshot, query),
            pending: vec![0; sets],
            counts: vec![0; values],
            group: 0,
            set_marks: vec![0; sets],
            first_sets: [(0, NONE); SLOTS],
            seen: vec![(0, 0); values.div_ceil(WORD)],
        }
    }

    /// Those of a block's layers in `word` that pass all filters. Nothing is counted.
    #[inline]
    pub fn passing(&mut self, block: &Block, word: u64) -> u64 {
        self.filters.judge(block, word).passing
    }

    /// The layers of a block in `word`, each of which is a result of its own. Gives those that pass all filters.
    #[inline]
    pub fn count_block(&mut self, block: &Block, word: u64) -> u64 {
        if word == 0 || !self.query.wants_counts {
            return self.passing(block, word);
        }
        let verdict @ Verdict { passing, near } = self.filters.judge(block, word);
        let pending = self.pending.as_mut_slice();
        if near != 0 {
            for share in block.counted_shares() {
                pending[share.set as usize] +=
                    (share.layers & self.filters.counted_in(share.slot, verdict)).count_ones();
            }
        } else if passing != 0 {
            let (whole, partial) = block.counted_shares().split_at(block.whole_shares.into());
            let all = passing.count_ones();
            whole.iter().for_each(|share| pending[share.set as usize] += all);
            partial.iter().for_each(|share| pending[share.set as usize] += (share.layers & passing).count_ones());
        }
        passing
    }

    /// The members that follow make one result, which counts once for every value that some member has.
    #[inline]
    pub fn start_group(&mut self) {
        self.group += 1;
    }

    /// The layers of a block in `word`, as members of the latest group. Gives those that pass all filters.
    #[inline]
    pub fn count_members(&mut self, block: &Block, word: u64) -> u64 {
        let verdict = self.filters.judge(block, word);
        self.count_sets_once(block, verdict, |_| true);
        verdict.passing
    }

    /// The same for a group that stands for one of its members' years, given by the number of its value.
    pub fn count_in_year(&mut self, block: &Block, word: u64, year: Option<usize>) -> u64 {
        let verdict = self.filters.judge_in_year(block, word, year);
        self.count_sets_once(block, verdict, |slot| slot != Facet::Year as u8);
        let is_counted = self.query.wants_counts && self.filters.counted_in(Facet::Year as u8, verdict) != 0;
        if let Some(year) = year.filter(|_| is_counted) {
            self.count_unseen(Part::of(year));
        }
        verdict.passing
    }

    #[inline]
    fn count_sets_once(&mut self, block: &Block, verdict: Verdict, is_counted: impl Fn(u8) -> bool) {
        if !self.query.wants_counts || verdict.passing | verdict.near == 0 {
            return;
        }
        let sets = &self.snapshot.sets;
        for share in block.counted_shares().iter().filter(|share| is_counted(share.slot)) {
            if share.layers & self.filters.counted_in(share.slot, verdict) == 0
                || std::mem::replace(&mut self.set_marks[share.set as usize], self.group) == self.group
            {
                continue;
            }
            // Most groups have one set in a column. Only further ones are taken apart, for the values that they add.
            let (group, first) = &mut self.first_sets[usize::from(share.slot)];
            if *group != self.group {
                (*group, *first) = (self.group, share.set);
                self.pending[share.set as usize] += 1;
                continue;
            }
            let first = std::mem::replace(first, NONE);
            if first != NONE {
                for part in sets.parts(first) {
                    self.see(*part);
                }
            }
            sets.parts(share.set).iter().for_each(|part| self.count_unseen(*part));
        }
    }

    #[inline]
    fn count_unseen(&mut self, part: Part) {
        self.see(part).numbers().for_each(|value| self.counts[value] += 1);
    }

    /// Gives the values that are new to the group.
    #[inline]
    fn see(&mut self, part: Part) -> Part {
        let (group, seen) = &mut self.seen[part.word];
        let before = if std::mem::replace(group, self.group) == self.group { *seen } else { 0 };
        *seen = before | part.values;
        Part { values: part.values & !before, ..part }
    }

    /// The facets, and the sample layers that were left out.
    pub fn finish(mut self) -> (Vec<FacetCounts>, usize) {
        for (set, pending) in (0..).zip(&self.pending).filter(|(_, pending)| **pending > 0) {
            self.snapshot.sets.values(set).for_each(|value| self.counts[value] += pending);
        }
        let mut by_slot = vec![Vec::new(); SLOTS];
        for (number, count) in self.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let value = &self.snapshot.values[number];
            // Chosen values sort first, so that none is cut off.
            let entry = (!self.filters.is_chosen(number), Reverse(*count as usize), &*value.text);
            by_slot[usize::from(value.slot)].push(entry);
        }
        let samples = by_slot[usize::from(SAMPLE_SLOT)].first().filter(|_| self.filters.hides_samples);
        let hidden_samples = samples.map_or(0, |(_, count, _)| count.0);
        (Facet::ALL.into_iter().zip(by_slot).map(|(facet, found)| self.listed(facet, found)).collect(), hidden_samples)
    }

    fn listed(&self, facet: Facet, mut found: Vec<(bool, Reverse<usize>, &str)>) -> FacetCounts {
        let listed = self.query.filters.len().max(if matches!(facet, Facet::Host | Facet::Provider) {
            NAMES_LISTED
        } else {
            VALUES_LISTED
        });
        if found.len() > listed {
            found.select_nth_unstable(listed);
            found.truncate(listed);
        }
        let has_chosen = found.iter().any(|(is_free, ..)| !is_free);
        found.sort_unstable_by_key(|(_, count, text)| (*count, *text));
        let value = |(is_free, Reverse(count), text): (bool, _, &str)| FacetValue {
            value: text.into(),
            count,
            is_chosen: !is_free && self.query.has_filter(facet, text),
        };
        let mut values: Vec<FacetValue> = found.into_iter().map(value).collect();
        for (_, wanted) in self.query.filters.iter().filter(|(own, _)| *own == facet) {
            // A part of a name has no count of its own.
            let is_part = facet == Facet::Provider && has_chosen;
            if !is_part && !values.iter().any(|it| it.value.eq_ignore_ascii_case(wanted)) {
                values.push(FacetValue { value: wanted.clone(), count: 0, is_chosen: true });
            }
        }
        FacetCounts { facet, values }
    }
}
