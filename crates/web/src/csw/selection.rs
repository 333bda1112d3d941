//! Finds the records of a GetRecords request. The index answers what it can; the rest is tried record by record.

use std::cmp::Ordering;

use ogc::Kind;
use search::{Facet, Query};

use super::condition::{Condition, Property};
use super::request::GetRecords;
use crate::records::{Record, resource_type};
use crate::{Portal, Problem};

/// So many records are read in about three seconds; QGIS waits for ten.
const MAX_TRIED: usize = 100_000;
const MAX_BRANCHES: usize = 20;
/// The keys of all matches are held at once.
const MAX_KEY_BYTES: usize = 200;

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

pub fn select(portal: &Portal, asked: &GetRecords) -> Result<Selection, Problem> {
    let query = Query { allows_partial: false, wants_counts: false, ..Query::default() };
    let mut split = Split { query, branches: vec![String::new()], id: None, rest: Vec::new() };
    split.add(&asked.condition);
    if let Some(id) = split.id {
        let record = portal.store.read(|db| Record::load(db, id))?;
        return try_each(portal, asked, &[&asked.condition], record.into_iter().map(Ok));
    }
    let words = Query::from_pairs([("q", split.branches.join(" OR "))])?.words;
    let query = Query { words, offset: asked.offset, limit: asked.limit, ..split.query };
    if split.rest.is_empty() && asked.order.is_empty() {
        let results = portal.index.search(&query)?;
        return Ok(Selection { total: results.total, records: results.hits.into_iter().map(Record::from).collect() });
    }
    let (results, hits) = portal.index.stream(&Query { offset: 0, limit: MAX_TRIED, ..query })?;
    if results.total > MAX_TRIED {
        return Err(Problem::bad_request(format!(
            "this constraint or order would be tried on {} records, over the limit of {MAX_TRIED}; \
             narrow it with csw:AnyText or a box",
            results.total
        )));
    }
    try_each(portal, asked, &split.rest, hits.map(|hit| hit.map(Record::from)))
}

fn try_each(
    portal: &Portal,
    asked: &GetRecords,
    conditions: &[&Condition],
    candidates: impl Iterator<Item = search::Result<Record>>,
) -> Result<Selection, Problem> {
    let mut passed = Vec::new();
    for record in candidates {
        let record = record?;
        if conditions.iter().all(|condition| condition.holds(&record)) {
            let keys = asked.order.iter().map(|(property, _)| sort_key(*property, &record));
            passed.push((keys.collect::<Vec<_>>(), record.id));
        }
    }
    passed.sort_by(|(a, _), (b, _)| {
        let by_key = a
            .iter()
            .zip(b)
            .zip(&asked.order)
            .map(|((a, b), (_, descends))| if *descends { b.cmp(a) } else { a.cmp(b) });
        by_key.fold(Ordering::Equal, Ordering::then)
    });
    let page = || passed.iter().skip(asked.offset).take(asked.limit);
    let records = portal.store.read(|db| page().filter_map(|(_, id)| Record::load(db, id).transpose()).collect())?;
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
                (self.query.area, self.query.relation) = (Some((*bbox).into()), *relation);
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
