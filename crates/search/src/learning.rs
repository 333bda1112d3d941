//! Computes the vectors that the index's layers lack.

use std::num::NonZeroUsize;

use meaning::Meaning;

use crate::bits::{self, WORD};
use crate::meanings::{Freshness, MeaningState, text_of};
use crate::snapshot::NONE;
use crate::{Index, Query, Result};

/// A few seconds' work. So much is lost when the process ends, and so long another one waits for its turn.
const LAYERS_AT_ONCE: usize = 400;

impl Index {
    /// It loads the model and its vectors, if there is one.
    pub fn meaning_state(&self) -> MeaningState {
        self.meanings().open().map_or_else(|state| state, |_| MeaningState::On)
    }

    /// How many layers have no vector yet, though there is a model.
    pub fn layers_without_vector(&self) -> Result<usize> {
        self.meanings().open().map_or(Ok(0), |meaning| Ok(self.lacking(&meaning, Freshness::Any)?.len()))
    }

    /// Whether the query's results may hold some that were found by meaning.
    pub fn uses_meaning(&self, query: &Query) -> bool {
        query.may_use_meaning() && self.meanings().open().is_ok()
    }

    /// Goes on until no layer lacks its vector, or until `goes_on` refuses the number of those that still do. Without a
    /// model it does nothing.
    pub fn learn(&self, cores: NonZeroUsize, mut goes_on: impl FnMut(usize) -> bool) -> Result<()> {
        let meaning = match self.meanings().open() {
            Ok(meaning) => meaning,
            Err(MeaningState::Failed(error)) => return Err(error.into()),
            Err(_) => return Ok(()),
        };
        loop {
            meaning.catch_up()?;
            let lacking = self.lacking(&meaning, Freshness::Latest)?;
            if lacking.is_empty() || !goes_on(lacking.len()) {
                return Ok(());
            }
            let before = meaning.vectors().count();
            let next = &lacking[..lacking.len().min(LAYERS_AT_ONCE * cores.get())];
            let layers =
                self.store().snapshot(|db| next.iter().map(|id| db.layer(*id)).collect::<Result<Vec<_>, _>>())?;
            meaning.learn(&layers.iter().flatten().filter_map(text_of).collect::<Vec<_>>(), cores)?;
            // These layers have changed since they were indexed.
            if meaning.vectors().count() == before {
                if self.is_current()? {
                    return Ok(());
                }
                self.catch_up()?;
            }
        }
    }

    /// The ids of the layers without a vector.
    fn lacking(&self, meaning: &Meaning, freshness: Freshness) -> Result<Vec<i64>> {
        let snapshot = self.snapshot()?;
        let numbers = self.meanings().numbers(&snapshot, &meaning.vectors(), freshness);
        let mut ids = Vec::new();
        for (segment, numbers) in snapshot.segments.iter().zip(numbers.map_err(|error| self.failure(error))?) {
            if !numbers.is_complete {
                let alive = segment.alive.iter().enumerate().flat_map(|(at, word)| bits::layers(at * WORD, *word));
                ids.extend(
                    alive.filter(|layer| numbers.of_layers[*layer] == NONE).map(|layer| segment.columns.ids[layer]),
                );
            }
        }
        Ok(ids)
    }
}
