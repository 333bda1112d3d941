//! Conditions of any shape on layers, answered from the index alone.
//!
//! A test of an attribute is tried once on each distinct value, in the column's dictionary.

use ogc::{BBox, Relation};
use tantivy::columnar::StrColumn;

use crate::area::AreaTest;
use crate::bits::{self, WORD};
use crate::candidates::layers_in;
use crate::error::check_interrupt;
use crate::matching::{Demand, TextMatches};
use crate::plan::Plan;
use crate::snapshot::Snapshot;
use crate::{Attribute, PlaceChoice, Query, syntax};

/// Values are in lower case. An attribute with several passes if one of them does.
pub enum Sieve<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Area(BBox, Relation),
    /// As in a search.
    Words(&'a str),
    Has(Attribute),
    Equals(Attribute, &'a str),
    Passes(Attribute, Test<'a>),
}

/// Of the bytes of a value.
type Test<'a> = Box<dyn Fn(&[u8]) -> bool + 'a>;

/// For each segment, some of its layers as bits.
pub(crate) type Layers = Vec<Vec<u64>>;

impl Sieve<'_> {
    /// Those of the layers that meet the condition.
    pub(crate) fn sift(&self, snapshot: &Snapshot, layers: &Layers) -> tantivy::Result<Layers> {
        match self {
            Self::All(parts) => parts.iter().try_fold(layers.clone(), |kept, part| part.sift(snapshot, &kept)),
            Self::Any(parts) => {
                let unmet = |left: Layers, part: &Self| part.sift(snapshot, &left).map(|met| without(left, &met));
                Ok(without(layers.clone(), &parts.iter().try_fold(layers.clone(), unmet)?))
            }
            Self::Not(part) => Ok(without(layers.clone(), &part.sift(snapshot, layers)?)),
            Self::Area(bbox, relation) => {
                let area = AreaTest::new(*bbox, *relation);
                by_segment(layers, |number, among| {
                    let inside = layers_in(&area, &snapshot.segments[number]);
                    Ok(inside.iter().zip(among).map(|(inside, among)| inside & among).collect())
                })
            }
            Self::Words(words) => {
                let query = Query {
                    words: (*words).into(),
                    places: PlaceChoice::Countries,
                    allows_partial: false,
                    ..Query::default()
                };
                // Whoever builds the sieve has refused too many words.
                let plan = Plan::new(&query, &syntax::parse(words).unwrap_or_default(), snapshot)?;
                matching(&plan, snapshot, layers)
            }
            Self::Has(attribute) => by_value(snapshot, layers, *attribute, |column| Ok(vec![true; column.num_terms()])),
            Self::Equals(attribute, value) => by_value(snapshot, layers, *attribute, |column| {
                let wanted = column.dictionary().term_ord(value)?;
                Ok((0..column.num_terms() as u64).map(|number| Some(number) == wanted).collect())
            }),
            Self::Passes(attribute, test) => by_value(snapshot, layers, *attribute, |column| {
                let mut passing = Vec::with_capacity(column.num_terms());
                let mut values = column.dictionary().stream()?;
                while values.advance() {
                    check_interrupt()?;
                    passing.push(test(values.key()));
                }
                Ok(passing)
            }),
        }
    }
}

/// Those of the layers that have all that the plan asks for.
pub(crate) fn matching(plan: &Plan, snapshot: &Snapshot, layers: &Layers) -> tantivy::Result<Layers> {
    let mut text = TextMatches::new(plan, Demand::All);
    by_segment(layers, |number, among| text.read(snapshot, number, among).map(|_| text.layers.clone()))
}

fn without(mut layers: Layers, others: &Layers) -> Layers {
    layers.iter_mut().flatten().zip(others.iter().flatten()).for_each(|(word, other)| *word &= !other);
    layers
}

fn by_segment(
    layers: &Layers,
    mut keep: impl FnMut(usize, &[u64]) -> tantivy::Result<Vec<u64>>,
) -> tantivy::Result<Layers> {
    let kept = |(number, among): (usize, &Vec<u64>)| {
        check_interrupt()?;
        if among.iter().all(|word| *word == 0) { Ok(among.clone()) } else { keep(number, among) }
    };
    layers.iter().enumerate().map(kept).collect()
}

/// `passing` says of each value in a column's dictionary whether it passes.
fn by_value(
    snapshot: &Snapshot,
    layers: &Layers,
    attribute: Attribute,
    passing: impl Fn(&StrColumn) -> tantivy::Result<Vec<bool>>,
) -> tantivy::Result<Layers> {
    by_segment(layers, |number, among| {
        let none = || Ok(vec![0; among.len()]);
        let Some(column) = snapshot.segments[number].attribute(attribute)? else { return none() };
        let passing = passing(&column)?;
        if !passing.contains(&true) {
            return none();
        }
        let passes = |layer: usize| column.term_ords(layer as u32).any(|value| passing[value as usize]);
        Ok(among.iter().enumerate().map(|(at, word)| bits::keep(at * WORD, *word, passes)).collect())
    })
}
