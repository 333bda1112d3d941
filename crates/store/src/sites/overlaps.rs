//! The number of sites that have each set of several categories. With these, the tallies of single categories give
//! the number of sites in any group of them, without reading a site.

use std::collections::BTreeMap;

use crate::sql::values;
use crate::{Db, Result};

impl Db {
    /// Takes sites' categories, each with the number of sites that have gained or lost just these.
    pub(crate) fn change_overlaps<'a>(&self, changes: impl Iterator<Item = (&'a [i64], i64)>) -> Result<()> {
        let mut sums = BTreeMap::<&[i64], i64>::new();
        for (categories, by) in changes.filter(|(categories, _)| categories.len() > 1) {
            *sums.entry(categories).or_default() += by;
        }
        let rows = sums.into_iter().filter(|(_, by)| *by != 0).map(|(categories, by)| {
            let written = format!("{categories:?}");
            values![ogc::stable_id(&written), written, by]
        });
        let sql = "INSERT INTO category_overlaps VALUES {rows}
                   ON CONFLICT (id) DO UPDATE SET sites = category_overlaps.sites + excluded.sites";
        self.in_bulk(sql, rows).map(drop)
    }

    /// Each set of several categories with the number of sites that have just these.
    pub fn overlaps(&self) -> Result<Vec<(Vec<i64>, i64)>> {
        let sql = "SELECT categories, sites FROM category_overlaps WHERE sites > 0";
        self.list(sql, &[], |row| Ok((row.json("categories")?, row.get("sites")?)))
    }
}
