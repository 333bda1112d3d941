//! The texts that profiles are trained on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::sql::{Row, values};
use crate::{Db, Result};

/// The origins that are deleted sites or their pages. What they have taught is kept, but counts nowhere until the site
/// is restored.
const HIDDEN: &str = "(SELECT host FROM sites WHERE status = 'deleted' AND edition IS NOT NULL
    UNION SELECT p.address FROM sites s CROSS JOIN pages p
    WHERE s.status = 'deleted' AND s.edition IS NOT NULL AND p.site = s.id)";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub id: i64,
    /// 0 for a text that belongs to no category, and below zero for one that only counts against that category.
    pub category: i64,
    pub checksum: i64,
    pub origin: String,
    pub added_by: String,
    pub added_at: i64,
    pub compressed: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ExampleFilter<'a> {
    /// Also those against it.
    pub category: Option<i64>,
    pub origin: Option<&'a str>,
    /// Only those older than the one with this id.
    pub before: Option<i64>,
}

/// What one stored row says of its text.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub example: i64,
    pub category: i64,
    pub checksum: i64,
}

fn read(row: &mut Row) -> Result<Example> {
    Ok(Example {
        id: row.get("id")?,
        category: row.get("category")?,
        checksum: row.get("checksum")?,
        origin: row.get("origin")?,
        added_by: row.get("added_by")?,
        added_at: row.get("added_at")?,
        compressed: row.get("compressed")?,
    })
}

impl Db {
    /// Gives the examples their ids, and says how many of them were new to their category.
    pub fn add_examples(&self, examples: &[Example]) -> Result<usize> {
        self.insert_examples(examples.iter().zip(self.take_numbers("examples", examples.len())?..))
    }

    /// Puts removed examples back under their ids, unless their category has the text again.
    pub fn put_back_examples(&self, examples: &[Example]) -> Result<()> {
        self.insert_examples(examples.iter().map(|example| (example, example.id))).map(drop)
    }

    fn insert_examples<'a>(&self, examples: impl Iterator<Item = (&'a Example, i64)>) -> Result<usize> {
        let rows = examples.map(|(it, id)| {
            values![id, it.category, it.checksum, &it.origin, &it.added_by, it.added_at, &it.compressed[..]]
        });
        Ok(self.in_bulk("INSERT INTO examples VALUES {rows} ON CONFLICT DO NOTHING RETURNING id", rows)?.len())
    }

    pub fn remove_example(&self, id: i64) -> Result<Option<Example>> {
        self.first("DELETE FROM examples WHERE id = $1 RETURNING *", &values![id], read)
    }

    pub fn remove_examples(&self, ids: &[i64]) -> Result<()> {
        self.for_ids("DELETE FROM examples WHERE id IN {ids}", ids).map(drop)
    }

    /// Says how many there were.
    pub fn remove_examples_from(&self, origin: &str) -> Result<usize> {
        Ok(self.rows("DELETE FROM examples WHERE origin = $1 RETURNING id", &values![origin])?.len())
    }

    pub fn remove_example_text(&self, category: i64, checksum: i64) -> Result<()> {
        self.execute("DELETE FROM examples WHERE category = $1 AND checksum = $2", &values![category, checksum])
    }

    pub fn example(&self, id: i64) -> Result<Option<Example>> {
        self.first(&format!("SELECT * FROM examples WHERE id = $1 AND origin NOT IN {HIDDEN}"), &values![id], read)
    }

    /// Also those of a deleted site, the oldest first.
    pub fn examples_from(&self, origin: &str) -> Result<Vec<Example>> {
        self.list("SELECT * FROM examples WHERE origin = $1 ORDER BY id", &values![origin], read)
    }

    /// Those that only count against one category.
    pub fn counterexamples(&self) -> Result<Vec<Example>> {
        self.list(
            &format!("SELECT * FROM examples WHERE category < 0 AND origin NOT IN {HIDDEN} ORDER BY id"),
            &[],
            read,
        )
    }

    /// The newest first; of a category, also those against it.
    pub fn examples(&self, category: Option<i64>, offset: usize, limit: usize) -> Result<Vec<Example>> {
        self.filtered_examples(ExampleFilter { category, ..ExampleFilter::default() }, offset, limit)
    }

    /// The newest first.
    pub fn filtered_examples(&self, filter: ExampleFilter<'_>, offset: usize, limit: usize) -> Result<Vec<Example>> {
        let sql = format!(
            "SELECT * FROM examples WHERE ABS(category) = COALESCE($1, ABS(category)) AND origin = COALESCE($2, origin)
             AND id < $3 AND origin NOT IN {HIDDEN} ORDER BY id DESC LIMIT $4 OFFSET $5"
        );
        self.list(
            &sql,
            &values![filter.category, filter.origin, filter.before.unwrap_or(i64::MAX), limit, offset],
            read,
        )
    }

    /// All that is said of the texts with these checksums, which must be distinct.
    pub fn labels_of(&self, checksums: &[i64]) -> Result<Vec<Label>> {
        let mut rows =
            self.for_ids("SELECT id, category, checksum FROM examples WHERE checksum IN {ids}", checksums)?;
        let read = |row: &mut Row| {
            Ok(Label { example: row.get("id")?, category: row.get("category")?, checksum: row.get("checksum")? })
        };
        rows.iter_mut().map(read).collect()
    }

    /// The checksums and the origins of all examples.
    pub fn example_marks(&self) -> Result<(BTreeSet<i64>, BTreeSet<String>)> {
        let read = |row: &mut Row| Ok((row.get::<i64>("checksum")?, row.get::<String>("origin")?));
        Ok(self
            .list(&format!("SELECT checksum, origin FROM examples WHERE origin NOT IN {HIDDEN}"), &[], read)?
            .into_iter()
            .unzip())
    }

    /// Each site, page or file with the number of its examples, the largest first.
    pub fn example_origins(&self) -> Result<Vec<(String, usize)>> {
        let sql = format!(
            "SELECT origin, COUNT(*) AS count FROM examples WHERE origin NOT IN {HIDDEN} GROUP BY origin ORDER BY count DESC, origin"
        );
        self.list(&sql, &[], |row| Ok((row.get("origin")?, row.get("count")?)))
    }

    /// How many examples have come from a site, page or file, and the id of the newest.
    pub fn examples_counted_from(&self, origin: &str) -> Result<(usize, i64)> {
        let sql = format!(
            "SELECT COUNT(*) AS count, COALESCE(MAX(id), 0) AS newest FROM examples WHERE origin = $1 AND origin NOT IN {HIDDEN}"
        );
        Ok(self.first(&sql, &values![origin], |row| Ok((row.get("count")?, row.get("newest")?)))?.unwrap_or_default())
    }

    pub fn example_counts(&self) -> Result<BTreeMap<i64, i64>> {
        let counted = |condition: &str| -> Result<BTreeMap<i64, i64>> {
            let sql = format!("SELECT category, COUNT(*) AS count FROM examples {condition} GROUP BY category");
            Ok(self.list(&sql, &[], |row| Ok((row.get("category")?, row.get("count")?)))?.into_iter().collect())
        };
        // Most pages of the console ask. Counted apart, both come from an index, and no text is read.
        let mut counts = counted("")?;
        for (category, hidden) in counted(&format!("WHERE origin IN {HIDDEN}"))? {
            *counts.entry(category).or_default() -= hidden;
        }
        counts.retain(|_, count| *count > 0);
        Ok(counts)
    }
}
