//! Which layers of a block pass the filters of a query, and which fail just one.

use std::ops::Range;

use ogc::{Country, Relation};

use crate::schema::{SAMPLE_SLOT, SLOTS, TOUCHES_SLOT};
use crate::sets::{Share, Value};
use crate::snapshot::{Block, Snapshot};
use crate::{Facet, Query, bits};

#[derive(Clone, Copy, Default)]
struct Judgement {
    /// The set has a value that the query has chosen.
    is_chosen: bool,
    /// It puts a layer in the country that is the query's area.
    is_in_country: bool,
}

pub struct Filters {
    /// The values that the query has chosen, as bits.
    chosen: Vec<u64>,
    /// The columns that can rule a layer out.
    slots: Vec<u8>,
    /// For each set; empty if no set matters.
    judgements: Vec<Judgement>,
    needs_country: bool,
    first_seen: Option<Range<i64>>,
    with_private: bool,
    pub hides_samples: bool,
    /// For each column, the layers of the latest block that it rules out.
    failed: [u64; SLOTS],
}

/// Of the latest block.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub passing: u64,
    /// The layers that one column alone rules out.
    pub near: u64,
}

impl Filters {
    pub fn new(snapshot: &Snapshot, query: &Query) -> Self {
        let chosen = chosen_values(snapshot, query);
        let mut slots: Vec<u8> = query.filters.iter().map(|(facet, _)| *facet as u8).collect();
        slots.sort_unstable();
        slots.dedup();

        // Where the area is a country, its outline decides.
        let country = query.area.and_then(|area| Country::named(area.country?));
        let country_slots = country.map_or(&[][..], |_| slots_for(query.relation));
        let in_country = country.map_or_else(Vec::new, |country| {
            values_where(snapshot, |value| country_slots.contains(&value.slot) && *value.text == *country.code)
        });
        let sets = &snapshot.sets;
        let judge = |set: u32| Judgement {
            is_chosen: slots.contains(&sets.slot(set)) && sets.has_any(set, &chosen),
            is_in_country: country_slots.contains(&sets.slot(set)) && sets.has_any(set, &in_country),
        };
        let judged = if slots.is_empty() && country.is_none() { 0 } else { sets.count() as u32 };
        Self {
            judgements: (0..judged).map(judge).collect(),
            chosen,
            slots,
            needs_country: country.is_some(),
            first_seen: query.first_seen.as_ref().map(|period| period.times.clone()),
            with_private: query.with_private,
            hides_samples: !query.with_samples && query.service.is_none(),
            failed: [0; SLOTS],
        }
    }

    pub fn is_chosen(&self, value: usize) -> bool {
        self.chosen[value / bits::WORD] & bits::of(value) != 0
    }

    /// Of the block's layers in `word`.
    #[inline]
    pub fn judge(&mut self, block: &Block, word: u64) -> Verdict {
        let visible = self.find_failures(block, word);
        self.verdict(visible)
    }

    /// The same for layers that stand for only one of their years, given by the number of its value.
    pub fn judge_in_year(&mut self, block: &Block, word: u64, year: Option<usize>) -> Verdict {
        let visible = self.find_failures(block, word);
        if self.slots.contains(&(Facet::Year as u8)) && year.is_none_or(|year| !self.is_chosen(year)) {
            self.failed[Facet::Year as usize] = word;
        }
        self.verdict(visible)
    }

    /// The layers that count for the values of a column. Choosing one of them instead would make a near miss a result.
    #[inline]
    pub fn counted_in(&self, slot: u8, verdict: Verdict) -> u64 {
        verdict.passing | verdict.near & self.failed[usize::from(slot)]
    }

    /// Gives the layers that some choice of values could show.
    #[inline]
    fn find_failures(&mut self, block: &Block, word: u64) -> u64 {
        let word = if self.with_private { word } else { word & !block.private };
        let word = self.first_seen.as_ref().map_or(word, |times| word & block.seen_in(times));
        self.failed[usize::from(SAMPLE_SLOT)] = if self.hides_samples { block.samples } else { 0 };
        if self.judgements.is_empty() {
            return word;
        }
        self.slots.iter().for_each(|slot| self.failed[usize::from(*slot)] = word);
        let mut in_country = if self.needs_country { 0 } else { word };
        for Share { layers, set, slot } in &block.shares {
            let judgement = self.judgements[*set as usize];
            if judgement.is_chosen {
                self.failed[usize::from(*slot)] &= !layers;
            }
            in_country |= if judgement.is_in_country { *layers } else { 0 };
        }
        word & in_country
    }

    #[inline]
    fn verdict(&self, visible: u64) -> Verdict {
        let (mut once, mut twice) = (self.failed[usize::from(SAMPLE_SLOT)], 0);
        for failed in self.slots.iter().map(|slot| self.failed[usize::from(*slot)]) {
            twice |= once & failed;
            once |= failed;
        }
        Verdict { passing: visible & !once, near: visible & once & !twice }
    }
}

/// As bits.
fn values_where(snapshot: &Snapshot, is_wanted: impl Fn(&Value) -> bool) -> Vec<u64> {
    let numbers = snapshot.values.iter().enumerate().filter(|(_, value)| is_wanted(value));
    bits::from_layers(snapshot.values.len(), numbers.map(|(number, _)| number))
}

/// As bits. Words that are no provider's whole name choose all those who have them in theirs.
fn chosen_values(snapshot: &Snapshot, query: &Query) -> Vec<u64> {
    let mut chosen = vec![0; snapshot.values.len().div_ceil(bits::WORD)];
    for (facet, wanted) in &query.filters {
        let of_facet = |value: &Value| value.slot == *facet as u8;
        let mut found = values_where(snapshot, |value| of_facet(value) && value.text.eq_ignore_ascii_case(wanted));
        if *facet == Facet::Provider && found.iter().all(|word| *word == 0) {
            let padded = |text: &str| format!(" {} ", topics::folded(text));
            let words = padded(wanted);
            found = values_where(snapshot, |value| {
                of_facet(value) && !words.trim().is_empty() && padded(&value.text).contains(&words)
            });
        }
        chosen.iter_mut().zip(found).for_each(|(all, own)| *all |= own);
    }
    chosen
}

/// The columns in one of which a layer needs the country.
fn slots_for(relation: Relation) -> &'static [u8] {
    match relation {
        Relation::Intersects => &[Facet::Country as u8, TOUCHES_SLOT],
        Relation::Contains => &[Facet::Covers as u8],
        Relation::Within => &[Facet::LiesIn as u8],
    }
}
