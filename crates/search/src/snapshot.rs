//! One commit of the index, with what every query reads of every layer held in plain arrays.

use std::ops::Range;
use std::sync::Arc;

use ogc::BBox;
use store::Cursor;
use tantivy::columnar::StrColumn;
use tantivy::postings::TermInfo;
use tantivy::{InvertedIndexReader, SegmentReader};
use topics::Form;

use crate::Attribute;
use crate::area::Extent;
use crate::bits::{self, WORD};
use crate::files::Files;
use crate::ranking::Candidate;
use crate::schema::{Fields, end_of_variants, languages_of};
use crate::sets::{Sets, Share, Value};
use crate::sorting::KnownPlaces;

/// In place of a number that a layer does not have.
pub const NONE: u32 = u32::MAX;

pub struct Snapshot {
    pub cursor: Cursor,
    pub fields: Fields,
    pub segments: Vec<Segment>,
    /// By their numbers.
    pub values: Vec<Value>,
    pub sets: Sets,
    pub duplicate_sets: usize,
    pub files: Files,
    pub places: KnownPlaces,
}

pub struct Segment {
    pub reader: SegmentReader,
    pub terms: Arc<InvertedIndexReader>,
    pub columns: Arc<Columns>,
    /// The layers that are not deleted, as bits.
    pub alive: Vec<u64>,
    /// The layers that have a duplicate, as bits.
    pub duplicated: Vec<u64>,
    /// For each layer, the number of its set of duplicates, or [`NONE`].
    pub duplicate_set: Vec<u32>,
}

/// An entry for each layer of a segment, except in `blocks`. A service's layers follow each other.
pub struct Columns {
    pub ids: Vec<i64>,
    /// All edges are NaN without a box, so that no relation holds.
    pub boxes: Vec<BBox>,
    /// Orders equal scores: by service, then as the service lists them.
    pub tie_breaks: Vec<u32>,
    pub folds: Vec<u32>,
    /// What the score is multiplied by, whatever the query.
    pub standings: Vec<f32>,
    pub blocks: Vec<Block>,
}

/// The layers of one service within one word of bits, with bounds that spare a query from looking at each.
pub struct Block {
    pub word: usize,
    pub layers: u64,
    pub service: i64,
    /// The number of its value.
    pub host: u32,
    /// The sets that its layers have in all columns: first those that all of them have, last those that are not counted.
    pub shares: Box<[Share]>,
    pub whole_shares: u16,
    pub counted_shares: u16,
    /// When its layers were first seen, each time with those that have it.
    pub arrivals: Box<[(i64, u64)]>,
    pub samples: u64,
    pub private: u64,
    pub best_standing: f32,
    pub best_tie_break: u32,
    pub extent: Extent,
}

/// Where each segment has a term.
pub struct Postings {
    pub in_segments: Vec<Vec<TermInfo>>,
    /// How many layers have it. Deleted ones count until their segment is merged.
    pub frequency: u32,
}

impl Snapshot {
    pub fn layer_count(&self) -> usize {
        self.segments.iter().map(|segment| segment.reader.num_docs() as usize).sum()
    }

    pub fn id_of(&self, candidate: Candidate) -> i64 {
        self.segments[candidate.segment()].columns.ids[candidate.layer()]
    }

    pub fn postings(&self, form: &Form) -> std::io::Result<Postings> {
        let end = end_of_variants(&form.text);
        let mut in_segments = Vec::new();
        for segment in &self.segments {
            let mut variants = segment.terms.terms().range().ge(&form.text).lt(&end).into_stream()?;
            let mut lists = Vec::new();
            while let Some((entry, info)) = variants.next() {
                lists.extend(languages_of(entry).overlaps(form.languages).then(|| info.clone()));
            }
            in_segments.push(lists);
        }
        Ok(Postings { frequency: in_segments.iter().flatten().map(|info| info.doc_freq).sum(), in_segments })
    }
}

impl Segment {
    /// Whether the layer is in the catalogue, and anyone may see it.
    pub fn is_public(&self, layer: usize) -> bool {
        let blocks = &self.columns.blocks;
        let block = &blocks[blocks.partition_point(|block| block.span().end <= layer)];
        self.alive[block.word] & !block.private & crate::bits::of(layer) != 0
    }

    /// `None` where no layer has a value.
    pub fn attribute(&self, attribute: Attribute) -> tantivy::Result<Option<StrColumn>> {
        self.reader.fast_fields().str(&attribute.column())
    }
}

impl Block {
    /// The layer of the word's lowest bit.
    #[inline]
    pub fn first(&self) -> usize {
        self.word * WORD
    }

    /// From its first layer to its last.
    #[inline]
    pub fn span(&self) -> std::ops::Range<usize> {
        self.first() + self.layers.trailing_zeros() as usize..self.first() + WORD - self.layers.leading_zeros() as usize
    }

    #[inline]
    pub fn counted_shares(&self) -> &[Share] {
        &self.shares[..self.counted_shares.into()]
    }

    /// Those of its layers that were first seen at one of these times.
    pub fn seen_in(&self, times: &Range<i64>) -> u64 {
        self.arrivals.iter().filter(|(at, _)| times.contains(at)).fold(0, |all, (_, layers)| all | layers)
    }

    pub fn first_seen(&self, layer: usize) -> i64 {
        self.arrivals.iter().find(|(_, layers)| layers & bits::of(layer) != 0).map_or(0, |(at, _)| *at)
    }

    pub fn shares_in(&self, slot: u8) -> impl Iterator<Item = &Share> {
        self.shares.iter().filter(move |share| share.slot == slot)
    }
}
