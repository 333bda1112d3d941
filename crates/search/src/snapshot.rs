//! One commit of the index, with what every query reads of every layer held in plain arrays.

use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use ogc::BBox;
use store::Cursor;
use tantivy::index::SegmentId;
use tantivy::schema::Field;
use tantivy::{SegmentReader, TantivyError, Term};

use crate::schema::{DEMO_SLOT, EDGES, Fields, Stamp, VALUE_SEPARATOR, schema};
use crate::{Facet, ranking};

/// In place of a number that a layer does not have.
pub const NONE: u32 = u32::MAX;

pub struct Snapshot {
    pub cursor: Cursor,
    pub fields: Fields,
    pub segments: Vec<Segment>,
    /// By their numbers.
    pub values: Vec<Value>,
    /// Ids by their numbers.
    pub services: Vec<i64>,
    pub duplicate_sets: usize,
}

pub struct Segment {
    pub reader: SegmentReader,
    pub columns: Arc<Columns>,
    /// For each layer, the number of its set of duplicates, or [`NONE`].
    pub duplicate_set: Vec<u32>,
}

/// A facet's value, or the mark of a sample layer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Value {
    /// The facet's place in [`Facet::ALL`], or [`DEMO_SLOT`].
    pub slot: u8,
    pub text: Arc<str>,
}

/// An entry for each layer of a segment, except in `combinations`.
pub struct Columns {
    pub ids: Vec<i64>,
    /// All edges are NaN without a box, so that no relation holds.
    pub boxes: Vec<BBox>,
    /// Orders equal scores: by service, then as the service lists them.
    pub tie_breaks: Vec<u32>,
    pub services: Vec<u32>,
    folds: Vec<u32>,
    pub combination: Vec<u32>,
    pub combinations: Vec<Combination>,
}

/// Facet values that occur together. Layers are filtered and counted by these, which are far fewer.
pub struct Combination {
    pub values: Box<[u32]>,
    pub host: u32,
    /// What the score is multiplied by, whatever the query.
    pub standing: f32,
    pub is_demo: bool,
}

impl Snapshot {
    pub fn layer_count(&self) -> usize {
        self.segments.iter().map(|segment| segment.reader.num_docs() as usize).sum()
    }

    /// How many layers have a term. Deleted ones count until their segment is merged.
    pub fn frequency(&self, field: Field, text: &str) -> tantivy::Result<u32> {
        let term = Term::from_field_text(field, text);
        self.segments.iter().map(|segment| Ok(segment.reader.inverted_index(field)?.doc_freq(&term)?)).sum()
    }
}

/// Gives things the numbers 0, 1, 2 and so on.
struct Numbering<T> {
    numbers: HashMap<T, u32>,
    things: Vec<T>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { numbers: HashMap::default(), things: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn number(&mut self, thing: T) -> u32 {
        *self.numbers.entry(thing).or_insert_with_key(|thing| {
            self.things.push(thing.clone());
            self.things.len() as u32 - 1
        })
    }
}

/// Makes snapshots, and reads each segment only once for all of them.
#[derive(Default)]
pub struct Loader {
    latest: Option<(u64, Arc<Snapshot>)>,
    values: Numbering<Value>,
    services: Numbering<i64>,
    folds: Numbering<u64>,
}

impl Loader {
    /// Fails if the index is missing, damaged or made by other rules.
    pub fn load(&mut self, folder: &Path) -> tantivy::Result<Arc<Snapshot>> {
        // Through a handle of its own, so that the pages read for this do not stay resident.
        if self.latest.is_none() && !tantivy::Index::open_in_dir(folder)?.validate_checksum()?.is_empty() {
            return Err(damage("a checksum differs"));
        }
        let index = tantivy::Index::open_in_dir(folder)?;
        let commit = index.load_metas()?;
        let stamp = commit.payload.as_deref().and_then(Stamp::read).ok_or_else(|| damage("other rules made it"))?;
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
        for meta in &commit.segments {
            let known = known(meta.id());
            let reader = match known.filter(|it| it.reader.delete_opstamp() == meta.delete_opstamp()) {
                Some(segment) => segment.reader.clone(),
                None => SegmentReader::open(&index.segment(meta.clone()))?,
            };
            let columns = match known {
                Some(segment) => segment.columns.clone(),
                None => Arc::new(self.columns(&reader)?),
            };
            segments.push(Segment { reader, columns, duplicate_set: Vec::new() });
        }
        let duplicate_sets = mark_duplicates(&mut segments, self.folds.things.len());
        let (values, services) = (self.values.things.clone(), self.services.things.clone());
        let snapshot =
            Snapshot { cursor: stamp.cursor, fields: schema().1, segments, values, services, duplicate_sets };
        Ok(self.latest.insert((commit.opstamp, Arc::new(snapshot))).1.clone())
    }

    fn columns(&mut self, reader: &SegmentReader) -> tantivy::Result<Columns> {
        let all = |column: tantivy::columnar::Column<u64>| {
            let mut numbers = vec![0; reader.max_doc() as usize];
            column.first_or_default_col(0).get_range(0, &mut numbers);
            numbers
        };
        let read = |name: &str| reader.fast_fields().u64(name).map(all);
        let facets = reader.fast_fields().str("facets")?.ok_or_else(|| damage("a column is missing"))?;
        let (mut combinations, mut texts) = (Vec::new(), facets.dictionary().stream()?);
        while texts.advance() {
            combinations.push(self.combination(&String::from_utf8_lossy(texts.key())));
        }
        let [west, south, east, north] = EDGES.map(read);
        let (edges, services) = ([west?, south?, east?, north?], read("service")?);
        let bbox = |layer: usize| BBox::from(edges.each_ref().map(|edge| f64::from_bits(edge[layer])));
        let tie_break = |(service, position): (&u64, u64)| !((*service as u32) << 14 | position.min(0x3FFF) as u32);
        Ok(Columns {
            ids: read("id")?.into_iter().map(|id| id as i64).collect(),
            boxes: (0..services.len()).map(bbox).collect(),
            tie_breaks: services.iter().zip(read("position")?).map(tie_break).collect(),
            services: services.iter().map(|id| self.services.number(*id as i64)).collect(),
            folds: read("fold")?.iter().map(|fold| self.folds.number(*fold)).collect(),
            combination: all(facets.ords().clone()).iter().map(|number| *number as u32).collect(),
            combinations,
        })
    }

    fn combination(&mut self, text: &str) -> Combination {
        let (mut values, mut host, mut standing, mut is_demo) = (Vec::new(), 0, 1.0, false);
        for (mark, text) in text.split_terminator(VALUE_SEPARATOR).filter_map(|value| value.split_at_checked(1)) {
            let slot = mark.as_bytes()[0].saturating_sub(b'0').min(DEMO_SLOT);
            let number = self.values.number(Value { slot, text: text.into() });
            match Facet::ALL.get(usize::from(slot)) {
                Some(Facet::Host) => host = number,
                Some(facet) => standing *= ranking::standing(*facet, text),
                None => is_demo = true,
            }
            values.push(number);
        }
        Combination { values: values.into(), host, standing, is_demo }
    }
}

/// Numbers the folds that several living layers share, and gives their count.
fn mark_duplicates(segments: &mut [Segment], folds: usize) -> usize {
    let (mut is_seen, mut set_of_fold, mut sets) = (vec![false; folds], vec![NONE; folds], 0);
    for segment in segments.iter() {
        for layer in segment.reader.doc_ids_alive() {
            let fold = segment.columns.folds[layer as usize] as usize;
            if std::mem::replace(&mut is_seen[fold], true) && set_of_fold[fold] == NONE {
                set_of_fold[fold] = sets;
                sets += 1;
            }
        }
    }
    for segment in segments {
        segment.duplicate_set = segment.columns.folds.iter().map(|fold| set_of_fold[*fold as usize]).collect();
    }
    sets as usize
}

fn damage(reason: &str) -> TantivyError {
    TantivyError::InternalError(reason.into())
}
