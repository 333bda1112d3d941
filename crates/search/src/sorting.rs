//! Results in the order of their attributes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::error::check_interrupt;
use crate::ranking::Candidate;
use crate::snapshot::{Segment, Snapshot};
use crate::{Attribute, bits};

pub const MAX_SORT_KEYS: usize = 4;
/// A smaller pool would be pruned so often that pruning cost more than it saves.
const MIN_POOL: usize = 1024;

#[derive(Clone, Copy)]
pub struct SortKey {
    pub attribute: Attribute,
    pub direction: Direction,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}

/// For each layer of each segment, the place of its value among all values, from 1; 0 for a layer without one.
type Places = Vec<Vec<u32>>;

/// The places of one snapshot, for each attribute, worked out when it is first sorted by.
#[derive(Default)]
pub struct KnownPlaces {
    of_attributes: [Mutex<Option<Arc<Places>>>; Attribute::ALL.len()],
    of_first_seen: OnceLock<Arc<Places>>,
}

/// The less comes first. Among equal keys, the better match does.
type Entry = ([u32; MAX_SORT_KEYS], Reverse<Candidate>);

/// Keeps what can still reach the first places.
pub struct Sorter {
    keys: Vec<(Arc<Places>, Direction)>,
    offset: usize,
    wanted: usize,
    pool: Vec<Entry>,
    /// What comes after this is not wanted.
    bar: Option<Entry>,
}

impl Sorter {
    pub fn new(snapshot: &Snapshot, order: &[SortKey], offset: usize, limit: usize) -> tantivy::Result<Self> {
        let key = |key: &SortKey| {
            let mut known = snapshot.places.of_attributes[key.attribute as usize].lock();
            let places = known.clone().map_or_else(|| places(snapshot, key.attribute).map(Arc::new), Ok)?;
            Ok((known.insert(places).clone(), key.direction))
        };
        Ok(Self::by(snapshot, order.iter().map(key).collect::<tantivy::Result<_>>()?, offset, limit))
    }

    pub fn newest_first(snapshot: &Snapshot, offset: usize, limit: usize) -> Self {
        let places = snapshot.places.of_first_seen.get_or_init(|| places_by_first_seen(snapshot).into());
        Self::by(snapshot, vec![(places.clone(), Direction::Descending)], offset, limit)
    }

    fn by(snapshot: &Snapshot, keys: Vec<(Arc<Places>, Direction)>, offset: usize, limit: usize) -> Self {
        let wanted = offset.saturating_add(limit);
        let pool = Vec::with_capacity(wanted.saturating_mul(2).min(snapshot.layer_count()));
        Self { keys, offset, wanted, pool, bar: None }
    }

    #[inline]
    pub fn would_take(&self, candidate: Candidate) -> bool {
        self.bar.is_none_or(|bar| self.entry(candidate) < bar)
    }

    #[inline]
    pub fn offer(&mut self, candidate: Candidate) {
        if self.would_take(candidate) {
            self.pool.push(self.entry(candidate));
            if self.pool.len() >= self.wanted.saturating_mul(2).max(MIN_POOL) {
                self.prune();
            }
        }
    }

    pub fn page(mut self) -> Vec<Candidate> {
        self.prune();
        if self.offset >= self.pool.len() {
            return Vec::new();
        }
        self.pool.select_nth_unstable(self.offset);
        let page = &mut self.pool[self.offset..];
        page.sort_unstable();
        page.iter().map(|(_, Reverse(candidate))| *candidate).collect()
    }

    #[inline]
    fn entry(&self, candidate: Candidate) -> Entry {
        let mut entry = [0; MAX_SORT_KEYS];
        for (key, (places, direction)) in entry.iter_mut().zip(&self.keys) {
            let place = places[candidate.segment()][candidate.layer()];
            *key = if *direction == Direction::Ascending { place } else { !place };
        }
        (entry, Reverse(candidate))
    }

    fn prune(&mut self) {
        if self.pool.len() > self.wanted {
            self.bar = Some(*self.pool.select_nth_unstable(self.wanted).1);
            self.pool.truncate(self.wanted);
        }
    }
}

fn places_by_first_seen(snapshot: &Snapshot) -> Places {
    let blocks = snapshot.segments.iter().flat_map(|segment| &segment.columns.blocks);
    let mut times: Vec<i64> = blocks.flat_map(|block| &block.arrivals).map(|(at, _)| *at).collect();
    times.sort_unstable();
    let of_segment = |segment: &Segment| {
        let mut places = vec![0; segment.columns.ids.len()];
        for block in &segment.columns.blocks {
            for (at, layers) in &block.arrivals {
                let place = times.partition_point(|other| other <= at) as u32;
                bits::layers(block.first(), *layers).for_each(|layer| places[layer] = place);
            }
        }
        places
    };
    snapshot.segments.iter().map(of_segment).collect()
}

/// Each segment has its values in order, so merging them numbers all values without holding any.
fn places(snapshot: &Snapshot, attribute: Attribute) -> tantivy::Result<Places> {
    let columns = snapshot.segments.iter().map(|segment| segment.attribute(attribute));
    let columns = columns.collect::<tantivy::Result<Vec<_>>>()?;
    let mut heads = BinaryHeap::new();
    let mut streams = Vec::new();
    for (segment, column) in columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.as_ref()?))) {
        let mut values = column.dictionary().stream()?;
        if values.advance() {
            heads.push(Reverse((values.key().to_vec(), streams.len())));
            streams.push((segment, values));
        }
    }

    let mut of_values = vec![Vec::new(); columns.len()];
    let mut last = Vec::new();
    let mut place = 1;
    while let Some(mut head) = heads.peek_mut() {
        check_interrupt()?;
        let Reverse((value, stream)) = &mut *head;
        let (segment, values) = &mut streams[*stream];
        place += u32::from(*value != last);
        of_values[*segment].push(place);
        std::mem::swap(value, &mut last);
        match values.advance() {
            true => values.key().clone_into(value),
            false => drop(PeekMut::pop(head)),
        }
    }

    let of_layers = snapshot.segments.iter().zip(&columns).zip(of_values).map(|((segment, column), places)| {
        let place = |layer| Some(places[column.as_ref()?.ords().first(layer)? as usize]);
        (0..segment.reader.max_doc()).map(|layer| place(layer).unwrap_or(0)).collect()
    });
    Ok(of_layers.collect())
}
