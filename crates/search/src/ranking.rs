//! What counts beside text and box: whether a layer draws, and that one host does not take every place.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::Facet;

/// What a host's best results keep of their scores, in order.
const LEADING: [f32; 6] = [1.0, 1.0, 1.0, 0.95, 0.9, 0.85];
/// What all its other results keep at most.
const TRAILING: f32 = 0.8;
/// A smaller pool would be pruned so often that pruning cost more than it saves.
const MIN_POOL: usize = 256;

/// What a layer's score is multiplied by for having this value.
pub fn standing(facet: Facet, value: &str) -> f32 {
    match (facet, value) {
        (Facet::State, "draws") => 1.0,
        (Facet::State, "up" | "untried" | "moved") => 0.9,
        (Facet::State, "blank") => 0.55,
        (Facet::State, "exception" | "needs_login") => 0.4,
        (Facet::State, "down") => 0.3,
        (Facet::State, _) => 0.2,
        // Of equal layers, the one to show is the one that can be looked at.
        (Facet::Kind, "wms") => 1.0,
        (Facet::Kind, "wmts" | "arcgis") => 0.99,
        (Facet::Kind, _) => 0.98,
        _ => 1.0,
    }
}

/// A matching layer. The greater is the better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The bits of the score, which sort as positive numbers do, and below them the tie-break.
    key: u64,
    segment: u32,
    layer: u32,
}

impl Candidate {
    #[inline]
    pub fn new(score: f32, tie_break: u32, segment: usize, layer: usize) -> Self {
        Self {
            key: u64::from(score.to_bits()) << 32 | u64::from(tie_break),
            segment: segment as u32,
            layer: layer as u32,
        }
    }

    pub fn score(self) -> f32 {
        f32::from_bits((self.key >> 32) as u32)
    }

    pub fn segment(self) -> usize {
        self.segment as usize
    }

    pub fn layer(self) -> usize {
        self.layer as usize
    }

    fn scaled(self, factor: f32) -> Self {
        Self::new(self.score() * factor, self.key as u32, self.segment(), self.layer())
    }
}

/// Keeps what can still reach the first places. The order that it gives is the start of one order of all candidates,
/// however many are wanted, so pages neither repeat nor skip a result.
pub struct Ranker {
    wanted: usize,
    pool: Vec<(Candidate, u32)>,
    prune_at: usize,
    /// The key that any candidate needs.
    bar: u64,
    /// The key that a candidate needs unless it is among its host's leading ones.
    trailing_bar: u64,
    /// For each host, the key that its leading candidates need.
    host_bars: Vec<u64>,
    /// Whether the best of another host comes before the rest of the first host's, however weak it is.
    lifts_other_host: bool,
}

impl Ranker {
    pub fn new(wanted: usize, hosts: usize) -> Self {
        // More than one host's leaders, so that the best of another host is always kept.
        let wanted = wanted.max(LEADING.len() + 1);
        let prune_at = wanted.saturating_mul(4).max(MIN_POOL);
        Self {
            wanted,
            pool: Vec::new(),
            prune_at,
            bar: 0,
            trailing_bar: 0,
            host_bars: vec![0; hosts],
            lifts_other_host: true,
        }
    }

    /// Makes room at once for all that it may keep of so many, since a pool that grows is copied over and over.
    pub fn with_room_for(mut self, candidates: usize) -> Self {
        self.pool.reserve_exact(self.prune_at.min(candidates));
        self
    }

    /// One host often has all that lies in a place, and a map of the world must not push in among those.
    pub fn keep_to_place(&mut self) {
        self.lifts_other_host = false;
    }

    #[inline]
    pub fn would_take(&self, candidate: Candidate, host: u32) -> bool {
        candidate.key >= self.bar && candidate.key >= self.trailing_bar.min(self.host_bars[host as usize])
    }

    #[inline]
    pub fn offer(&mut self, candidate: Candidate, host: u32) {
        if self.would_take(candidate, host) {
            self.pool.push((candidate, host));
            if self.pool.len() >= self.prune_at {
                self.prune();
            }
        }
    }

    /// At least the wanted number, best first, with the scores that they keep.
    pub fn ordered(mut self) -> Vec<Candidate> {
        let places = self.places_within_hosts();
        let placed = || self.pool.iter().zip(&places);
        let first_trailing =
            placed().find(|(_, place)| usize::from(**place) >= LEADING.len()).map(|((it, _), _)| it.score());
        let other_host = self.pool.iter().find(|(_, host)| *host != self.pool[0].1).map(|(it, _)| it.score());
        let other_host = other_host.filter(|_| self.lifts_other_host);
        let trailing = other_host.zip(first_trailing).map_or(TRAILING, |(other, own)| TRAILING.min(0.99 * other / own));
        let factors = places.into_iter().map(|place| *LEADING.get(usize::from(place)).unwrap_or(&trailing));
        // Taking the pool by value lets the order have its memory.
        let mut ordered: Vec<_> =
            self.pool.into_iter().zip(factors).map(|((it, _), factor)| it.scaled(factor)).collect();
        ordered.sort_unstable_by_key(|candidate| Reverse(*candidate));
        ordered
    }

    #[cold]
    fn prune(&mut self) {
        let places = self.places_within_hosts();
        let mut leaders = Vec::new();
        let mut trailing = 0;
        for ((candidate, host), place) in self.pool.iter().zip(places.into_iter().map(usize::from)) {
            match LEADING.get(place) {
                Some(factor) => leaders.push(Reverse(candidate.scaled(*factor).key)),
                None => trailing += 1,
            }
            if place == LEADING.len() - 1 {
                self.host_bars[*host as usize] = candidate.key;
            } else if place >= LEADING.len() && trailing == self.wanted {
                self.trailing_bar = candidate.key;
            }
        }
        if leaders.len() >= self.wanted {
            self.bar = leaders.select_nth_unstable(self.wanted - 1).1.0;
        }
        let mut pool = std::mem::take(&mut self.pool);
        pool.retain(|(candidate, host)| self.would_take(*candidate, *host));
        self.pool = pool;
        self.prune_at = self.prune_at.max(2 * self.pool.len());
    }

    /// Sorts the pool, and gives each candidate's place among those of its host, up to 255.
    fn places_within_hosts(&mut self) -> Vec<u8> {
        self.pool.sort_unstable_by_key(|(candidate, _)| Reverse(*candidate));
        let mut seen: HashMap<u32, u8> = HashMap::default();
        self.pool
            .iter()
            .map(|(_, host)| *seen.entry(*host).and_modify(|place| *place = place.saturating_add(1)).or_default())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_places_are_the_same_however_many_are_wanted() {
        let mut random = fastrand::Rng::with_seed(2);
        for hosts in [1, 2, 5, 40, 2000] {
            let candidate = |layer: usize| {
                let host = random.u32(..hosts).min(random.u32(..hosts));
                let score = random.u32(1..200) as f32 * if host == 0 { 5.0 } else { 1.0 };
                (Candidate::new(score, layer as u32, 0, layer), host)
            };
            let candidates: Vec<_> = (0..5000).map(candidate).collect();
            let first = |wanted: usize| {
                let mut ranker = Ranker::new(wanted, hosts as usize);
                candidates.iter().for_each(|(candidate, host)| ranker.offer(*candidate, *host));
                ranker.ordered()
            };
            let all = first(usize::MAX);
            assert_eq!(all.len(), candidates.len());
            for wanted in [1, 10, 20, 300] {
                assert_eq!(first(wanted)[..wanted], all[..wanted], "{wanted} of {hosts} hosts");
            }
        }
    }
}
