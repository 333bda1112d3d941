//! Which layers a query matches, also among those that the index no longer holds.

use std::collections::HashSet;
use std::path::Path;

use store::{StoredLayer, StoredService};

use crate::candidates::Finder;
use crate::collect::collect;
use crate::loader::Loader;
use crate::plan::Plan;
use crate::writer::Writer;
use crate::{Index, PlaceChoice, Query, Result, syntax};

impl Index {
    /// Each mirror counts, and no word is corrected or left out.
    pub fn matching(&self, query: &Query) -> Result<HashSet<i64>> {
        Ok(self.rank(&strict(query), None, &[], |ranked| ranked.map(|it| it.layer).collect())?.1)
    }

    /// As [`Self::matching`], among these layers of these services. They get an index of their own in `folder`, so that
    /// the query means just what it does elsewhere.
    pub fn matching_among(
        &self,
        query: &Query,
        folder: &Path,
        services: impl Iterator<Item = store::Result<(StoredService, Vec<StoredLayer>)>>,
    ) -> Result<HashSet<i64>> {
        let mut writer = Writer::create(folder).map_err(|error| self.failure(error))?;
        let cursor = self.feed_end()?;
        for service in services {
            let (service, layers) = service?;
            writer.replace(service.id, Some(&service), &layers).map_err(|error| self.failure(error))?;
            if writer.is_full() {
                writer.commit(cursor).map_err(|error| self.failure(error))?;
            }
        }
        // Which places the words name depends on the catalogue, and these few layers must not decide it.
        let read = self.search(&Query { limit: 0, ..strict(query) })?.reading;
        let query = Query { places: PlaceChoice::Only(read.places_read().collect()), ..strict(query) };
        let parts = syntax::parse(&query.words)?;
        let found = writer.commit(cursor).and_then(|()| writer.finish()).and_then(|()| {
            let snapshot = Loader::default().load(folder)?;
            let plan = Plan::new(&query, &parts, &snapshot)?;
            let found =
                collect(&Finder { snapshot: &snapshot, query: &query, plan: &plan, among: None, nearby: None }, &[])?;
            Ok(found.ranked.map(|ranked| ranked.layer).collect())
        });
        found.map_err(|error| self.failure(error))
    }
}

fn strict(query: &Query) -> Query {
    Query { unfolded: true, allows_partial: false, wants_counts: false, offset: 0, limit: usize::MAX, ..query.clone() }
}
