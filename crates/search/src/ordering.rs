//! The two ways in which matches find their places.

use crate::ranking::{Candidate, Ranker};
use crate::snapshot::Snapshot;
use crate::sorting::{Direction, SortKey, Sorter};
use crate::{Attribute, Group, Query, Sort};

pub enum Order {
    ByScore(Ranker),
    ByAttributes(Sorter),
}

impl Order {
    pub fn new(snapshot: &Snapshot, query: &Query, keys: &[SortKey]) -> tantivy::Result<Self> {
        Ok(match keys {
            [] if query.sort == Sort::Newest && query.group == Group::Service => {
                let key = SortKey { attribute: Attribute::Created, direction: Direction::Descending };
                return Self::new(snapshot, query, &[key]);
            }
            [] if query.sort == Sort::Newest => {
                Self::ByAttributes(Sorter::newest_first(snapshot, query.offset, query.limit))
            }
            [] => Self::ByScore(
                Ranker::new(query.offset.saturating_add(query.limit), snapshot.values.len())
                    .with_room_for(snapshot.layer_count()),
            ),
            _ => Self::ByAttributes(Sorter::new(snapshot, keys, query.offset, query.limit)?),
        })
    }

    pub fn for_places(mut self, reading: &crate::Reading) -> Self {
        if let (Self::ByScore(ranker), Some(_)) = (&mut self, reading.places_read().next()) {
            ranker.keep_to_place();
        }
        self
    }

    /// Whether some layer that scores no better than `bound` might be taken.
    #[inline]
    pub fn might_take(&self, bound: Candidate, host: u32) -> bool {
        match self {
            Self::ByScore(ranker) => ranker.would_take(bound, host),
            Self::ByAttributes(_) => true,
        }
    }

    #[inline]
    pub fn would_take(&self, candidate: Candidate, host: u32) -> bool {
        match self {
            Self::ByScore(ranker) => ranker.would_take(candidate, host),
            Self::ByAttributes(sorter) => sorter.would_take(candidate),
        }
    }

    #[inline]
    pub fn offer(&mut self, candidate: Candidate, host: u32) {
        match self {
            Self::ByScore(ranker) => ranker.offer(candidate, host),
            Self::ByAttributes(sorter) => sorter.offer(candidate),
        }
    }

    pub fn page(self, query: &Query) -> Vec<Candidate> {
        match self {
            Self::ByScore(ranker) => ranker.ordered().into_iter().skip(query.offset).take(query.limit).collect(),
            Self::ByAttributes(sorter) => sorter.page(),
        }
    }
}
