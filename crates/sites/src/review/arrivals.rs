//! The sites that have joined a category, with the dates of joining and of review.

use serde::{Deserialize, Serialize};
use store::date_time;
use store::sites::{Arrival, ArrivalFilter, ArrivalState};

use super::queue::branch;
use crate::paging::{paging, period};
use crate::tree::Tree;
use crate::{Result, Results, Sites};

/// An empty text means no condition.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ArrivalQuery {
    /// With the categories below it.
    pub category: String,
    /// Without one, the rejected are left out.
    pub state: Option<ArrivalState>,
    /// Of joining. A day counts in full at both ends.
    pub since: String,
    pub until: String,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArrivalView {
    pub host: String,
    pub category: String,
    pub state: ArrivalState,
    pub joined: String,
    /// When an editor approved, added or rejected it.
    pub reviewed: Option<String>,
    pub reviewed_by: Option<String>,
}

impl Sites {
    /// The newest first.
    pub fn arrivals(&self, query: &ArrivalQuery) -> Result<Results<ArrivalView>> {
        let limit = paging(query.offset, query.limit)?;
        let period = period(&query.since, &query.until)?.unwrap_or((0, i64::MAX));
        self.read(|db| {
            let tree = Tree::load(db)?;
            let filter = ArrivalFilter { categories: branch(&tree, &query.category)?, state: query.state, period };
            let view = |(host, it): (String, Arrival)| ArrivalView {
                host,
                category: tree.get(it.category).map_or("(deleted)", |category| &category.name).into(),
                state: it.state,
                joined: date_time(it.joined_at),
                reviewed: it.reviewed_at.map(date_time),
                reviewed_by: it.reviewer,
            };
            Ok(Results::of(db.arrivals(&filter, query.offset, limit + 1)?.into_iter().map(view).collect(), limit))
        })
    }
}
