//! How well each layer of a segment fits a place of the query: by where it lies, and by whether it names the place.

use gazetteer::Kind;

use crate::bits::{self, WORD};
use crate::footprint::{Footprint, Lie};
use crate::snapshot::Segment;

/// The fit of a layer that lies in the place; on a city's outskirts it has less by up to the second figure.
const INSIDE: (f32, f32) = (0.85, 0.1);
/// The fit of a layer around the place, and the power of its size beside the place's by which that falls.
const AROUND: (f32, f32) = (0.6, -0.12);
/// What a map of a continent or the world keeps of that, and the map of a neighbouring country.
const OF_NO_COUNTRY: f32 = 0.45;
const OF_A_NEIGHBOUR: f32 = 0.25;
/// Where no words are asked for, what merely covers the place matches only with this fit.
const OF_THE_PLACE: f32 = 0.52;
// The fits of layers that match only because they name the place.
const WITHOUT_BOX: f32 = 0.5;
const TOUCHING: f32 = 0.25;
const ELSEWHERE: f32 = 0.1;
/// What any layer that does not lie elsewhere has with the name in its title.
const NAMED: f32 = 0.7;
/// How much of a word a title has.
const IN_TITLE: f32 = 140.0;

/// A place that matches must lie in, cover or name. Clauses are given by their numbers.
#[derive(Clone)]
pub struct Wanted {
    pub footprint: Footprint,
    /// Those of its name's words. None if the query has the place without naming it.
    pub name: Vec<usize>,
    /// Those of the layers that lie in its country, and that lie in none.
    pub of_its_country: usize,
    pub of_no_country: usize,
}

impl Wanted {
    /// A byte for each layer: 0 unless it is one of the `candidates` and matches, and 255 for the best fit.
    pub fn fits(&self, segment: &Segment, lanes: &[Vec<u8>], candidates: &[u64], has_words: bool) -> Vec<u8> {
        let amount = |clause: usize, layer: usize| lanes[clause].get(layer).copied().unwrap_or(0);
        let having = |clause: usize, at: usize| lanes[clause].as_chunks().0.get(at).map_or(0, bits::of_bytes);
        let kind = self.footprint.place.kind;
        let by_box = |layer: usize, lie: Lie| {
            let is_at_home = amount(self.of_its_country, layer) > 0;
            let times = match lie {
                // The box of a country holds much of its neighbours.
                Lie::Inside(_) if kind == Kind::Country => return 0.0,
                Lie::Inside(share) => return INSIDE.0 - INSIDE.1 * (1.0 - share),
                Lie::Around(times) => times,
                _ => return 0.0,
            };
            let share = match kind {
                _ if amount(self.of_no_country, layer) > 0 => OF_NO_COUNTRY,
                Kind::Country => OF_A_NEIGHBOUR,
                Kind::Area => 1.0,
                Kind::Region | Kind::City => f32::from(is_at_home),
            };
            Some(share * AROUND.0 * times.max(1.0).powf(AROUND.1))
                .filter(|fit| has_words || *fit >= OF_THE_PLACE)
                .unwrap_or(0.0)
        };

        let byte = |fit: f32| (fit * f32::from(u8::MAX)).ceil() as u8;
        let mut fits = vec![0; candidates.len() * WORD];
        for block in &segment.columns.blocks {
            let word = candidates[block.word] & block.layers;
            let at_home = if kind == Kind::Country { word & having(self.of_its_country, block.word) } else { 0 };
            bits::layers(block.first(), at_home).for_each(|layer| fits[layer] = byte(INSIDE.0));
            let mut last = None;
            self.footprint.meet(segment, block, word & !at_home, |layer, lie| {
                let facts = (lie, amount(self.of_its_country, layer), amount(self.of_no_country, layer));
                fits[layer] =
                    last.filter(|(known, _)| *known == facts).map_or_else(|| byte(by_box(layer, lie)), |it| it.1);
                last = Some((facts, fits[layer]));
            });
        }
        for (at, word) in candidates.iter().enumerate().filter(|_| !self.name.is_empty()) {
            for layer in
                bits::layers(at * WORD, self.name.iter().fold(*word, |word, clause| word & having(*clause, at)))
            {
                let named = self.name.iter().map(|clause| amount(*clause, layer)).min().unwrap_or(0);
                let named = (f32::from(named) / IN_TITLE).min(1.0);
                let known = f32::from(fits[layer]) / f32::from(u8::MAX);
                let raised = |fit: f32| fit + (NAMED - fit) * named * named;
                fits[layer] = byte(match known {
                    _ if known >= INSIDE.0 - INSIDE.1 => known + (1.0 - INSIDE.0) * named,
                    _ if known > 0.0 => raised(known),
                    _ => match self.footprint.lie(&segment.columns.boxes[layer]) {
                        Lie::Elsewhere => ELSEWHERE * (1.0 + named),
                        Lie::Unknown => raised(WITHOUT_BOX),
                        Lie::Around(_) => raised(ELSEWHERE),
                        Lie::Inside(_) | Lie::Touching => raised(TOUCHING),
                    },
                });
            }
        }
        fits
    }
}
