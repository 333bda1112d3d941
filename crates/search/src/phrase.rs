//! Whether words follow each other. Positions are slow to read, so this is asked last, of the layers that are left.

use tantivy::postings::Postings;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, SegmentReader, Term};

use crate::bits::{self, WORD};

/// Those of the `candidates` that have the words in this order.
pub fn layers_with(
    words: &[String],
    candidates: &[u64],
    reader: &SegmentReader,
    field: Field,
) -> tantivy::Result<Vec<u64>> {
    let index = reader.inverted_index(field)?;
    let mut lists = Vec::new();
    for word in words {
        match index.read_postings(&Term::from_field_text(field, word), IndexRecordOption::WithFreqsAndPositions)? {
            Some(list) => lists.push(list),
            None => return Ok(vec![0; candidates.len()]),
        }
    }
    let mut ends = Vec::new();
    let mut positions = Vec::new();
    let mut has_phrase = |layer: usize| {
        let layer = layer as u32;
        if !lists.iter_mut().all(|list| list.doc() == layer || list.doc() < layer && list.seek(layer) == layer) {
            return false;
        }
        // Each word gives the positions at which the phrase would end.
        lists.iter_mut().zip((0..words.len() as u32).rev()).enumerate().all(|(at, (list, words_after))| {
            if at == 0 {
                list.positions_with_offset(words_after, &mut ends);
            } else {
                list.positions_with_offset(words_after, &mut positions);
                ends.retain(|end| positions.binary_search(end).is_ok());
            }
            !ends.is_empty()
        })
    };
    Ok(candidates.iter().enumerate().map(|(at, word)| bits::keep(at * WORD, *word, &mut has_phrase)).collect())
}
