//! Finds the records of a CSW request. The index answers what it can; the rest is tried record by record.

use std::cmp::Ordering;

use ogc::Kind;
use search::{Facet, Index, Query};
use store::Store;

use crate::error::MAX_TRIED;
use crate::record::resource_type;
use crate::{Condition, Error, Property, Record, Result};

/// Alternatives multiply, and a search takes only so many words.
const MAX_BRANCHES: usize = 20;
/// The keys of all matches are held at once.
const MAX_KEY_BYTES: usize = 200;

pub struct Wanted {
    pub condition: Condition,
    /// Without any key, the best match comes first.
    pub order: Vec<SortKey>,
    pub offset: usize,
    /// 0 where only the number of matches is asked for.
    pub limit: usize,
}

pub struct SortKey {
    pub property: Property,
    pub direction: Direction,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    fn apply(self, order: Ordering) -> Ordering {
        match self {
            Self::Ascending => order,
            Self::Descending => order.reverse(),
        }
    }
}

pub struct Selection {
    pub total: usize,
    pub records: Vec<Record>,
}

/// A constraint in two parts, both of which a record must meet.
struct Split<'a> {
    query: Query,
    /// Words of which one entry must match.
    branches: Vec<String>,
    /// In place of the query.
    id: Option<&'a str>,
    rest: Vec<&'a Condition>,
}

pub fn select(store: &Store, index: &Index, asked: &Wanted) -> Result<Selection> {
    let query = Query { allows_partial: false, wants_counts: false, ..Query::default() };
    let mut split = Split { query, branches: vec![String::new()], id: None, rest: Vec::new() };
    split.add(&asked.condition);
    if let Some(id) = split.id {
        let record = store.read(|db| Record::load(db, id))?;
        return try_each(store, asked, &[&asked.condition], record.into_iter().map(Ok));
    }
    let words = Query::from_pairs([("q", split.branches.join(" OR "))])?.words;
    let query = Query { words, offset: asked.offset, limit: asked.limit, ..split.query };
    if split.rest.is_empty() && asked.order.is_empty() {
        let results = index.search(&query)?;
        return Ok(Selection { total: results.total, records: results.hits.into_iter().map(Record::from).collect() });
    }
    let (results, hits) = index.stream(&Query { offset: 0, limit: MAX_TRIED, ..query })?;
    if results.total > MAX_TRIED {
        return Err(Error::TooManyToTry(results.total));
    }
    try_each(store, asked, &split.rest, hits.map(|hit| hit.map(Record::from)))
}

fn try_each(
    store: &Store,
    asked: &Wanted,
    conditions: &[&Condition],
    candidates: impl Iterator<Item = search::Result<Record>>,
) -> Result<Selection> {
    let mut passed = Vec::new();
    for record in candidates {
        let record = record?;
        if conditions.iter().all(|condition| condition.holds(&record)) {
            let keys = asked.order.iter().map(|key| sort_key(key.property, &record));
            passed.push((keys.collect::<Vec<_>>(), record.id));
        }
    }
    passed.sort_by(|(these, _), (those, _)| {
        let pairs = these.iter().zip(those).zip(&asked.order);
        pairs.map(|((this, that), key)| key.direction.apply(this.cmp(that))).fold(Ordering::Equal, Ordering::then)
    });
    let page = || passed.iter().skip(asked.offset).take(asked.limit).map(|(_, id)| id.as_str());
    let records = store.read(|db| Record::load_each(db, page()))?;
    Ok(Selection { total: passed.len(), records })
}

fn sort_key(property: Property, record: &Record) -> Option<Box<str>> {
    let value = property.values(record).into_iter().next()?;
    value.get(..value.floor_char_boundary(MAX_KEY_BYTES)).map(Into::into)
}

impl<'a> Split<'a> {
    fn add(&mut self, condition: &'a Condition) {
        match only_part(condition) {
            Condition::All(parts) => parts.iter().for_each(|part| self.add(part)),
            Condition::Area(bbox, relation) if self.query.area.is_none() => {
                self.query.area = Some((*bbox).into());
                self.query.relation = *relation;
            }
            Condition::Compare(Property::Identifier, [Ordering::Equal], id) => self.id = Some(id),
            Condition::Compare(Property::Type, [Ordering::Equal], wanted) => {
                let kinds = Kind::ALL.into_iter().filter(|kind| resource_type(*kind) == wanted);
                self.query.narrow(Facet::Kind, kinds.map(|kind| kind.to_string()));
            }
            Condition::Not(part) => match only_part(part) {
                // An exclusion holds for all branches, wherever it stands.
                Condition::Words(words) if words.contains(char::is_alphanumeric) => {
                    let exclusion = if words.contains(' ') {
                        format!(" -\"{}\"", words.replace('"', " "))
                    } else {
                        format!(" -{words}")
                    };
                    self.branches[0].push_str(&exclusion);
                }
                _ => self.rest.push(condition),
            },
            _ => match branches(condition).and_then(|own| combined(&self.branches, &own)) {
                Some(branches) => self.branches = branches,
                None => self.rest.push(condition),
            },
        }
    }
}

/// Looks through an `And` or `Or` of one part.
fn only_part(condition: &Condition) -> &Condition {
    match condition {
        Condition::All(parts) | Condition::Any(parts) if parts.len() == 1 => only_part(&parts[0]),
        _ => condition,
    }
}

/// The branches of a search that says the same, if the condition is about words alone.
fn branches(condition: &Condition) -> Option<Vec<String>> {
    match condition {
        Condition::Words(words) if words.is_empty() => Some(vec![String::new()]),
        Condition::Words(words) => Some(words.split(" OR ").map(Into::into).collect()),
        Condition::All(parts) => {
            parts.iter().try_fold(vec![String::new()], |all, part| combined(&all, &branches(part)?))
        }
        Condition::Any(parts) => {
            let each: Vec<String> = parts.iter().map(branches).collect::<Option<Vec<_>>>()?.concat();
            (!each.is_empty() && each.iter().all(|words| !words.trim().is_empty())).then_some(each)
        }
        _ => None,
    }
}

fn combined(these: &[String], those: &[String]) -> Option<Vec<String>> {
    let pairs = these.iter().flat_map(|this| those.iter().map(move |that| format!("{this} {that}")));
    (these.len() * those.len() <= MAX_BRANCHES).then(|| pairs.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words for the index, and how many conditions are left to try on each record.
    fn planned(cql: &str) -> (Vec<String>, usize) {
        let condition = crate::cql::read(cql).unwrap();
        let mut split = Split { query: Query::default(), branches: vec![String::new()], id: None, rest: Vec::new() };
        split.add(&condition);
        let tidy = |words: &String| words.split_whitespace().collect::<Vec<_>>().join(" ");
        (split.branches.iter().map(tidy).collect(), split.rest.len())
    }

    #[test]
    fn words_go_to_the_index_and_other_properties_are_tried() {
        let (words, tried) =
            planned("AnyText = 'soil' AND (AnyText LIKE 'wood%' OR AnyText = 'heath') AND title = 'x'");
        assert_eq!(words, ["soil wood*", "soil heath"]);
        assert_eq!(tried, 1);
        assert_eq!(planned("AnyText = 'soil' AND NOT AnyText = 'salt marsh'").0, ["soil -\"salt marsh\""]);
    }

    #[test]
    fn an_alternative_that_is_not_about_words_is_tried_whole() {
        assert_eq!(planned("AnyText = 'soil' OR title = 'x'"), (vec![String::new()], 1));
    }
}
