//! Which layers are results of a query, before its filters. It says nothing of their order.

use crate::Query;
use crate::area::AreaTest;
use crate::error::check_interrupt;
use crate::matching::{Demand, TextMatches};
use crate::nearby::Nearby;
use crate::plan::Plan;
use crate::scoring::{Blend, Scorer};
use crate::sieve::Layers;
use crate::snapshot::{Block, Segment, Snapshot};

pub struct Finder<'a, 'p> {
    pub snapshot: &'a Snapshot,
    pub query: &'a Query,
    pub plan: &'p Plan,
    /// It looks only among these layers, if they are given.
    pub among: Option<&'p Layers>,
    pub nearby: Option<&'p Nearby>,
}

/// Those of one segment.
pub struct Candidates<'a> {
    /// As bits. Some may yet lie outside the box.
    layers: &'a [u64],
    pub scorer: Scorer<'a>,
}

pub struct Findings {
    /// No layer has all the words, and some have half of them.
    pub is_partial: bool,
    /// The candidates that only their meaning has brought in. Empty for a segment without any.
    pub by_meaning: Layers,
}

/// Which test a layer meets first.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    WithWords,
    WithBox,
}

impl Finder<'_, '_> {
    /// Gives `take` the candidates of each segment that has any.
    pub fn find(&self, mut take: impl FnMut(&Candidates<'_>)) -> tantivy::Result<Findings> {
        let mut findings = Findings { is_partial: false, by_meaning: vec![Vec::new(); self.snapshot.segments.len()] };
        let mut read = |demand, start| self.read(demand, start, &mut findings.by_meaning, &mut take);
        // Phrases are cheaper to look for inside the box alone, but a part may match only if the whole does nowhere.
        let cheapest = if self.plan.has_phrases() { Start::WithBox } else { Start::WithWords };
        let may_match_in_part = self.query.allows_partial && self.plan.can_match_in_part();
        let wants_part = match (may_match_in_part, self.nearby) {
            (true, None) => !read(Demand::All, Start::WithWords)?,
            // A reading that finds no words would have given what is close, and so cannot serve as the test.
            (true, Some(_)) if !self.has_whole_match()? => true,
            _ => read(Demand::All, cheapest).map(|_| false)?,
        };
        findings.is_partial = wants_part && read(Demand::Half, cheapest)?;
        Ok(findings)
    }

    fn among(&self, segment: usize) -> &[u64] {
        self.among.map_or(&self.snapshot.segments[segment].alive, |layers| &layers[segment])
    }

    fn has_whole_match(&self) -> tantivy::Result<bool> {
        let mut text = TextMatches::new(self.plan, Demand::All);
        let mut segments = 0..self.snapshot.segments.len();
        segments.try_fold(false, |has, number| Ok(has || text.read(self.snapshot, number, self.among(number))?))
    }

    /// Gives whether any layer's words matched: wherever it lies, unless this starts with the box.
    fn read(
        &self,
        demand: Demand,
        start: Start,
        by_meaning: &mut Layers,
        take: &mut impl FnMut(&Candidates<'_>),
    ) -> tantivy::Result<bool> {
        let area = self.query.area.map(|area| AreaTest::of_area(area, self.query.relation));
        let mut text = TextMatches::new(self.plan, demand);
        let mut any_matched = false;
        for (number, segment) in self.snapshot.segments.iter().enumerate() {
            check_interrupt()?;
            let inside = area.as_ref().filter(|_| start == Start::WithBox).map(|area| layers_in(area, segment));
            let inside = inside.map(|inside| both(&inside, self.among(number)));
            let among = inside.as_deref().unwrap_or(self.among(number));
            any_matched |= text.read(self.snapshot, number, among)?;
            let mut layers = text.layers.clone();
            if let Some(nearby) = self.nearby {
                let mut close =
                    text.meeting_all_but_words(self.snapshot, number, &both(&nearby.layers[number], among))?;
                for (layers, close) in layers.iter_mut().zip(&mut close) {
                    *close &= !*layers;
                    *layers |= *close;
                }
                by_meaning[number] = close;
            }
            if layers.iter().any(|word| *word != 0) {
                let meaning = self.nearby.map(|nearby| Blend::new(&nearby.lanes[number], &text, self.plan, demand));
                let (columns, area) = (&segment.columns, area.as_ref());
                take(&Candidates {
                    layers: &layers,
                    scorer: Scorer { segment: number, columns, text: &text, meaning, area },
                });
            }
        }
        Ok(any_matched)
    }
}

impl Candidates<'_> {
    /// Those of the block that lie in the box, as bits.
    #[inline]
    pub fn in_block(&self, block: &Block) -> u64 {
        match (self.layers[block.word] & block.layers, self.scorer.area) {
            (word @ 1.., Some(area)) => area.keep(&block.extent, &self.scorer.columns.boxes, block.first(), word),
            (word, _) => word,
        }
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

pub fn both(first: &[u64], second: &[u64]) -> Vec<u64> {
    first.iter().zip(second).map(|(first, second)| first & second).collect()
}
