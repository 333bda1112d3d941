//! The values of facets, and the sets of them that layers have. Each facet is a column that gives a layer one set.
//!
//! Layers are filtered and counted by the numbers of their sets, so the 240 countries of a map of the world cost no more
//! than one.

use std::sync::Arc;

use crate::bits::{self, WORD};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Value {
    /// Its column: the facet's place in `Facet::ALL`, or one of the slots in `schema`.
    pub slot: u8,
    pub text: Arc<str>,
}

/// Some of 64 values with neighbouring numbers, as bits.
#[derive(Clone, Copy)]
pub struct Part {
    pub word: usize,
    pub values: u64,
}

#[derive(Clone)]
struct Set {
    slot: u8,
    parts: std::ops::Range<u32>,
}

/// Sets by their numbers.
#[derive(Clone, Default)]
pub struct Sets {
    sets: Vec<Set>,
    parts: Vec<Part>,
}

/// The layers of a block that have one set.
#[derive(Clone, Copy)]
pub struct Share {
    pub layers: u64,
    pub set: u32,
    pub slot: u8,
}

impl Part {
    pub fn of(value: usize) -> Self {
        Self { word: value / WORD, values: bits::of(value) }
    }

    #[inline]
    pub fn numbers(self) -> impl Iterator<Item = usize> {
        bits::layers(self.word * WORD, self.values)
    }
}

impl Sets {
    /// Gives the new set's number.
    pub fn add(&mut self, slot: u8, mut values: Vec<usize>) -> u32 {
        values.sort_unstable();
        let start = self.parts.len() as u32;
        for near in values.chunk_by(|a, b| a / WORD == b / WORD) {
            let values = near.iter().fold(0, |all, value| all | Part::of(*value).values);
            self.parts.push(Part { word: near[0] / WORD, values });
        }
        self.sets.push(Set { slot, parts: start..self.parts.len() as u32 });
        self.sets.len() as u32 - 1
    }

    pub fn count(&self) -> usize {
        self.sets.len()
    }

    #[inline]
    pub fn slot(&self, set: u32) -> u8 {
        self.sets[set as usize].slot
    }

    #[inline]
    pub fn parts(&self, set: u32) -> &[Part] {
        let parts = &self.sets[set as usize].parts;
        &self.parts[parts.start as usize..parts.end as usize]
    }

    /// The numbers of its values.
    #[inline]
    pub fn values(&self, set: u32) -> impl Iterator<Item = usize> {
        self.parts(set).iter().flat_map(|part| part.numbers())
    }

    /// Whether it has one of the values, which are given as bits.
    #[inline]
    pub fn has_any(&self, set: u32, values: &[u64]) -> bool {
        self.parts(set).iter().any(|part| part.values & values[part.word] != 0)
    }
}
