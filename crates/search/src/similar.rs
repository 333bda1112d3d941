//! The layers that are like a given one: close to it in meaning or, without a model, with words of its title.

use store::StoredLayer;

use crate::bits::{self, WORD};
use crate::candidates::both;
use crate::meanings::{Meanings, text_of};
use crate::nearby::Nearby;
use crate::plan::Plan;
use crate::sieve::{self, Layers};
use crate::snapshot::{Segment, Snapshot};
use crate::{Index, PlaceChoice, Query, QueryError, Result, syntax};

const WORDS_OF_TITLE: usize = 8;

/// What a search for similar layers goes by, in place of the query's own words.
pub struct Likeness {
    pub plan: Plan,
    pub nearby: Option<Nearby>,
    pub among: Layers,
}

impl Index {
    /// The layer that the query names in `similar_to`.
    pub(crate) fn pattern(&self, query: &Query) -> Result<Option<StoredLayer>> {
        let Some(id) = query.similar_to else { return Ok(None) };
        let layer = self.store().snapshot(|db| {
            let Some(layer) = db.layer(id)? else { return Ok(None) };
            Ok(db.service(layer.service)?.filter(|service| query.with_private || !service.is_private).map(|_| layer))
        })?;
        let reason = "no layer has this id; a search with JSON output gives the ids";
        Ok(Some(layer.ok_or_else(|| QueryError::new("similar_to", reason))?))
    }
}

impl Likeness {
    /// The query's words and places must still match.
    pub fn new(
        pattern: &StoredLayer,
        query: &Query,
        snapshot: &Snapshot,
        meanings: &Meanings,
    ) -> tantivy::Result<Self> {
        let plan_of = |query: &Query| Plan::new(query, &syntax::parse(&query.words).unwrap_or_default(), snapshot);
        let asked = plan_of(&Query { allows_partial: false, ..query.clone() })?;
        let among = sieve::matching(&asked, snapshot, &others(pattern, snapshot))?;
        let probe = |meaning: &meaning::Meaning| text_of(pattern).map(|text| meaning.probe_like(&text)).transpose();
        let nearby = meanings.near(snapshot, &Plan::default(), query, probe)?;
        let close = |nearby: &Nearby| nearby.layers.iter().zip(&among).map(|(own, among)| both(own, among)).collect();
        let close: Layers = nearby.as_ref().map(close).unwrap_or_default();
        if close.iter().flatten().any(|word| *word != 0) {
            return Ok(Self { plan: Plan { reading: asked.reading, ..Plan::default() }, nearby, among: close });
        }
        let by_title =
            Query { words: any_word_of(pattern), places: PlaceChoice::NONE, allows_partial: false, ..Query::default() };
        let mut plan = Plan { reading: asked.reading, ..plan_of(&by_title)? };
        plan.branches.get_or_insert_default();
        Ok(Self { plan, nearby: None, among })
    }
}

/// All layers but the pattern and its mirrors.
fn others(pattern: &StoredLayer, snapshot: &Snapshot) -> Layers {
    let own = snapshot.segments.iter().find_map(|segment| {
        segment.columns.ids.iter().position(|id| *id == pattern.id).map(|layer| segment.columns.folds[layer])
    });
    let of_segment = |segment: &Segment| {
        let is_other = |layer: usize| Some(segment.columns.folds[layer]) != own;
        segment.alive.iter().enumerate().map(|(at, word)| bits::keep(at * WORD, *word, is_other)).collect()
    };
    snapshot.segments.iter().map(of_segment).collect()
}

fn any_word_of(pattern: &StoredLayer) -> String {
    let words = topics::query_words(pattern.layer.label()).into_iter();
    let words = words.filter(|word| !word.is_stop && word.folded.contains(char::is_alphabetic)).take(WORDS_OF_TITLE);
    words.map(|word| word.folded).collect::<Vec<_>>().join(" OR ")
}
