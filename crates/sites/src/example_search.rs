//! Finding stored examples by their category, their origin and their words.

use serde::{Deserialize, Serialize};
use store::Db;
use store::sites::{Example, ExampleFilter};

use crate::examples::{category_id, view};
use crate::paging::paging;
use crate::tree::{Tree, folded};
use crate::{ExampleView, Result, Results, Sites, text};

/// Texts are stored compressed, so a search reads them, this many at a time.
const READ_AT_ONCE: usize = 200;

/// An empty text means no condition.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ExampleQuery {
    /// Words or parts of words, all of which must be in the text or its origin, in any letter case.
    pub q: String,
    /// Or `none`.
    pub category: String,
    /// The site, page or file, exactly.
    pub origin: String,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExampleOrigin {
    pub origin: String,
    pub examples: usize,
}

fn holding(db: &Db, mut filter: ExampleFilter<'_>, words: &str, mut skip: usize, limit: usize) -> Result<Vec<Example>> {
    let mut found = Vec::new();
    while found.len() < limit {
        let part = db.filtered_examples(filter, 0, READ_AT_ONCE)?;
        let Some(oldest) = part.last() else { break };
        filter.before = Some(oldest.id);
        for example in part {
            let searched = folded(&format!("{} {}", example.origin, text::expand(&example.compressed)?));
            match words.split_whitespace().all(|word| searched.contains(word)) {
                true if skip > 0 => skip -= 1,
                true => found.push(example),
                false => {}
            }
        }
    }
    found.truncate(limit);
    Ok(found)
}

impl Sites {
    /// The newest first.
    pub fn examples(&self, query: &ExampleQuery) -> Result<Results<ExampleView>> {
        let limit = paging(query.offset, query.limit)?;
        self.read(|db| {
            let tree = Tree::load(db)?;
            let named = Some(query.category.trim()).filter(|name| !name.is_empty());
            let filter = ExampleFilter {
                category: named.map(|name| category_id(&tree, name)).transpose()?,
                origin: Some(query.origin.as_str()).filter(|origin| !origin.is_empty()),
                before: None,
            };
            let found = match folded(&query.q).as_str() {
                "" => db.filtered_examples(filter, query.offset, limit + 1)?,
                words => holding(db, filter, words, query.offset, limit + 1)?,
            };
            Ok(Results::of(found.into_iter().map(|example| view(example, &tree)).collect::<Result<_>>()?, limit))
        })
    }

    pub fn count_examples_from(&self, origin: &str) -> Result<usize> {
        Ok(self.store.read(|db| db.examples_counted_from(origin))?.0)
    }

    /// The files, sites and pages that examples have come from, the one with most first.
    pub fn example_origins(&self) -> Result<Vec<ExampleOrigin>> {
        let origins = self.store.read(Db::example_origins)?;
        Ok(origins.into_iter().map(|(origin, examples)| ExampleOrigin { origin, examples }).collect())
    }
}
