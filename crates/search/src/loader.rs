//! Makes snapshots, and reads each segment only once for all of them.

use std::hash::Hash;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use ogc::BBox;
use tantivy::columnar::Column;
use tantivy::index::SegmentId;
use tantivy::{SegmentReader, TantivyError};

use crate::area::Extent;
use crate::bits::{self, WORD};
use crate::files::Files;
use crate::schema::{
    EDGES, PRIVATE_SLOT, RELEASE_YEARS_SLOT, SAMPLE_SLOT, SLOTS, Stamp, VALUE_SEPARATOR, facet_column, schema,
};
use crate::sets::{Sets, Share, Value};
use crate::snapshot::{Block, Columns, NONE, Segment, Snapshot};
use crate::{Facet, ranking};

/// Gives keys the numbers 0, 1, 2 and so on, and keeps a thing for each.
struct Numbering<K, T> {
    numbers: HashMap<K, u32>,
    things: Vec<T>,
}

impl<K, T> Default for Numbering<K, T> {
    fn default() -> Self {
        Self { numbers: HashMap::default(), things: Vec::new() }
    }
}

impl<K: Eq + Hash, T> Numbering<K, T> {
    fn number(&mut self, key: K, thing: impl FnOnce(&K) -> T) -> u32 {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.things.push(thing(key));
            self.things.len() as u32 - 1
        })
    }
}

#[derive(Default)]
pub struct Loader {
    /// With the number of its commit.
    latest: Option<(u64, Arc<Snapshot>)>,
    values: Numbering<Value, Value>,
    sets: Sets,
    /// For each column, the numbers of its sets by their texts.
    set_numbers: [HashMap<Box<[u8]>, u32>; SLOTS],
    /// For each set.
    standings: Vec<f32>,
    folds: Numbering<u64, ()>,
}

impl Loader {
    /// Fails if the index is missing, damaged or made by other rules.
    pub fn load(&mut self, folder: &Path) -> tantivy::Result<Arc<Snapshot>> {
        let index = tantivy::Index::open_in_dir(folder)?;
        let commit = index.load_metas()?;
        let stamp = commit.payload.as_deref().and_then(Stamp::read).ok_or_else(|| damage("other rules made it"))?;
        let files = Files::of(&commit, folder);
        // Through a handle of its own, so that the pages read for this do not stay resident.
        if self.latest.is_none() && !tantivy::Index::open_in_dir(folder)?.validate_checksum()?.is_empty() {
            return Err(damage("a checksum differs"));
        }
        let before = self.latest.as_ref().map(|(_, snapshot)| snapshot.clone());
        let known = |id: SegmentId| before.iter().flat_map(|it| &it.segments).find(|it| it.reader.segment_id() == id);
        let is_unchanged = self.latest.as_ref().is_some_and(|(opstamp, snapshot)| {
            (*opstamp, snapshot.cursor) == (commit.opstamp, stamp.cursor)
                && commit.segments.iter().all(|meta| known(meta.id()).is_some())
        });
        if let Some(snapshot) = before.as_ref().filter(|_| is_unchanged) {
            return Ok(snapshot.clone());
        }

        let mut segments = Vec::new();
        let fields = schema().1;
        for meta in &commit.segments {
            let known = known(meta.id());
            let (reader, alive) = match known.filter(|it| it.reader.delete_opstamp() == meta.delete_opstamp()) {
                Some(segment) => (segment.reader.clone(), segment.alive.clone()),
                None => {
                    let reader = SegmentReader::open(&index.segment(meta.clone()))?;
                    let alive =
                        bits::from_layers(reader.max_doc() as usize, reader.doc_ids_alive().map(|it| it as usize));
                    (reader, alive)
                }
            };
            let columns = match known {
                Some(segment) => segment.columns.clone(),
                None => Arc::new(self.columns(&reader)?),
            };
            let terms = reader.inverted_index(fields.terms)?;
            segments.push(Segment { reader, terms, columns, alive, duplicated: Vec::new(), duplicate_set: Vec::new() });
        }
        let duplicate_sets = mark_duplicates(&mut segments, self.folds.things.len());
        let values = self.values.things.clone();
        let snapshot = Snapshot {
            cursor: stamp.cursor,
            fields,
            segments,
            values,
            sets: self.sets.clone(),
            duplicate_sets,
            files,
            places: Default::default(),
        };
        Ok(self.latest.insert((commit.opstamp, Arc::new(snapshot))).1.clone())
    }

    fn columns(&mut self, reader: &SegmentReader) -> tantivy::Result<Columns> {
        let read = |name: &str| numbers_in(reader, name);
        let [west, south, east, north] = EDGES.map(read);
        let edges = [west?, south?, east?, north?];
        let services = read("service")?;
        let bbox = |layer: usize| BBox::from(edges.each_ref().map(|edge| f64::from_bits(edge[layer])));
        let tie_break = |(service, position): (&u64, u64)| !((*service as u32) << 14 | position.min(0x3FFF) as u32);
        let mut columns = Columns {
            ids: read("id")?.into_iter().map(|id| id as i64).collect(),
            boxes: (0..services.len()).map(bbox).collect(),
            tie_breaks: services.iter().zip(read("position")?).map(tie_break).collect(),
            folds: read("fold")?.iter().map(|fold| self.folds.number(*fold, |_| ())).collect(),
            standings: vec![1.0; services.len()],
            blocks: Vec::new(),
        };
        let facets = (0..SLOTS).map(|slot| self.facet(reader, slot)).collect::<tantivy::Result<Vec<_>>>()?;
        let first_seen = read("first_seen")?;
        let mut start = 0;
        for run in services.chunks(WORD).flat_map(|word| word.chunk_by(|a, b| a == b)) {
            let block = self.block(run[0] as i64, start..start + run.len(), &facets, &first_seen, &mut columns);
            columns.blocks.push(block);
            start += run.len();
        }
        Ok(columns)
    }

    /// It also works out the standings of its layers.
    fn block(
        &self,
        service: i64,
        own: Range<usize>,
        facets: &[Vec<u32>],
        first_seen: &[u64],
        columns: &mut Columns,
    ) -> Block {
        let word = own.start / WORD;
        let layers = u64::MAX >> (WORD - own.len()) << (own.start % WORD);
        let mut shares = Vec::new();
        for (slot, sets) in (0..).zip(facets) {
            let sets = layers_by_value(sets, own.clone()).into_iter().filter(|(set, _)| *set != NONE);
            shares.extend(sets.map(|(set, layers)| Share { layers, set, slot }));
        }
        for share in &shares {
            let standing = self.standings[share.set as usize];
            if standing != 1.0 {
                bits::layers(word * WORD, share.layers).for_each(|layer| columns.standings[layer] *= standing);
            }
        }
        let is_counted = |share: &&Share| share.slot <= SAMPLE_SLOT;
        shares.sort_by_key(|share| (!is_counted(&share), share.layers != layers));
        let first_in = |slot: u8| shares.iter().find(|share| share.slot == slot);
        let host = first_in(Facet::Host as u8).and_then(|share| self.sets.values(share.set).next());
        Block {
            word,
            layers,
            service,
            host: host.unwrap_or_default() as u32,
            whole_shares: shares.iter().filter(is_counted).filter(|share| share.layers == layers).count() as u16,
            counted_shares: shares.iter().filter(is_counted).count() as u16,
            arrivals: layers_by_value(first_seen, own.clone()).into_iter().map(|(at, its)| (at as i64, its)).collect(),
            samples: first_in(SAMPLE_SLOT).map_or(0, |share| share.layers),
            private: first_in(PRIVATE_SLOT).map_or(0, |share| share.layers),
            shares: shares.as_slice().into(),
            best_standing: columns.standings[own.clone()].iter().copied().fold(0.0, f32::max),
            best_tie_break: columns.tie_breaks[own].iter().copied().fold(0, u32::max),
            extent: Extent::new(&columns.boxes, word * WORD, layers),
        }
    }

    /// For each layer, the number of its set in a column, or [`NONE`].
    fn facet(&mut self, reader: &SegmentReader, slot: usize) -> tantivy::Result<Vec<u32>> {
        let column = reader.fast_fields().str(&facet_column(slot))?.ok_or_else(|| damage("a column is missing"))?;
        let mut sets = Vec::new();
        let mut texts = column.dictionary().stream()?;
        while texts.advance() {
            sets.push(if texts.key().is_empty() { NONE } else { self.set(slot, texts.key()) });
        }
        Ok(numbers(column.ords(), reader).into_iter().map(|at| sets[at as usize]).collect())
    }

    fn set(&mut self, slot: usize, entry: &[u8]) -> u32 {
        if let Some(known) = self.set_numbers[slot].get(entry) {
            return *known;
        }
        let text = String::from_utf8_lossy(entry);
        let texts = || text.split_terminator(VALUE_SEPARATOR);
        let standing = |facet: &Facet| texts().map(|text| ranking::standing(*facet, text)).product();
        self.standings.push(Facet::ALL.get(slot).map_or(1.0, standing));
        let facet = if slot == usize::from(RELEASE_YEARS_SLOT) { Facet::Year as u8 } else { slot as u8 };
        let number = |text: &str| self.values.number(Value { slot: facet, text: text.into() }, Value::clone) as usize;
        let set = self.sets.add(slot as u8, texts().map(number).collect());
        self.set_numbers[slot].insert(entry.into(), set);
        set
    }
}

pub fn numbers_in(reader: &SegmentReader, column: &str) -> tantivy::Result<Vec<u64>> {
    reader.fast_fields().u64(column).map(|column| numbers(&column, reader))
}

fn numbers(column: &Column<u64>, reader: &SegmentReader) -> Vec<u64> {
    let mut numbers = vec![0; reader.max_doc() as usize];
    column.clone().first_or_default_col(0).get_range(0, &mut numbers);
    numbers
}

/// Each value that a column has for some layers of one word, with the layers that have it.
fn layers_by_value<T: Copy + PartialEq>(column: &[T], own: Range<usize>) -> Vec<(T, u64)> {
    let mut found: Vec<(T, u64)> = Vec::new();
    let mut first = own.start % WORD;
    for run in column[own].chunk_by(|a, b| a == b) {
        let layers = u64::MAX >> (WORD - run.len()) << first;
        first += run.len();
        match found.iter_mut().find(|(value, _)| *value == run[0]) {
            Some((_, known)) => *known |= layers,
            None => found.push((run[0], layers)),
        }
    }
    found
}

/// Numbers the folds that several living layers share, and gives their count.
fn mark_duplicates(segments: &mut [Segment], folds: usize) -> usize {
    let mut is_seen = vec![false; folds];
    let mut set_of_fold = vec![NONE; folds];
    let mut sets = 0;
    for segment in segments.iter() {
        for layer in segment.alive.iter().enumerate().flat_map(|(at, word)| bits::layers(at * WORD, *word)) {
            let fold = segment.columns.folds[layer] as usize;
            if std::mem::replace(&mut is_seen[fold], true) && set_of_fold[fold] == NONE {
                set_of_fold[fold] = sets;
                sets += 1;
            }
        }
    }
    for segment in segments {
        let own: Vec<u32> = segment.columns.folds.iter().map(|fold| set_of_fold[*fold as usize]).collect();
        segment.duplicated = bits::from_layers(own.len(), (0..own.len()).filter(|layer| own[*layer] != NONE));
        segment.duplicate_set = own;
    }
    sets as usize
}

fn damage(reason: &str) -> TantivyError {
    TantivyError::InternalError(reason.into())
}
