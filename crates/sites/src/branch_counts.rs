//! How many sites a filter blocks with a category: its own, and those of all categories below it.

use std::collections::BTreeMap;

use store::Db;

use crate::tree::Tree;

/// By category. A site that is in several categories of one branch counts once for it.
pub(crate) fn sites_by_branch(db: &Db, tree: &Tree) -> store::Result<BTreeMap<i64, i64>> {
    let upwards = |id: i64| std::iter::successors(Some(id), |id| tree.get(*id)?.parent);
    let mut counts = BTreeMap::<i64, i64>::new();
    for (category, sites) in db.tallies()? {
        upwards(category).for_each(|branch| *counts.entry(branch).or_default() += sites);
    }
    if tree.live().all(|category| category.parent.is_none()) {
        return Ok(counts);
    }
    for (categories, sites) in db.overlaps()? {
        let mut branches: Vec<i64> = categories.into_iter().flat_map(upwards).collect();
        branches.sort_unstable();
        for counted in branches.chunk_by(|a, b| a == b) {
            *counts.entry(counted[0]).or_default() -= sites * (counted.len() as i64 - 1);
        }
    }
    Ok(counts)
}
