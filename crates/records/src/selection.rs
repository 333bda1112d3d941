//! Finds the records of a CSW request in the index: words, a box and a type as a search, and all else as its sieve.

use std::cmp::Ordering;

use ogc::Kind;
use search::{Attribute, Facet, Index, Query, Result, Results, Sieve, SortKey, resource_type};
use store::Store;

use crate::{Condition, Property, Record};

/// Alternatives multiply, and a search takes only so many words.
const MAX_BRANCHES: usize = 20;

pub struct Wanted {
    pub condition: Condition,
    /// Without any key, the best match comes first.
    pub order: Vec<SortKey>,
    pub offset: usize,
    /// 0 where only the number of matches is asked for.
    pub limit: usize,
}

pub struct Selection {
    pub total: usize,
    pub records: Vec<Record>,
}

impl From<Results> for Selection {
    fn from(results: Results) -> Self {
        Self { total: results.total, records: results.hits.into_iter().map(Record::from).collect() }
    }
}

/// A constraint in two parts, both of which a record must meet.
#[derive(Default)]
struct Split<'a> {
    query: Query,
    /// Words of which one entry must match.
    branches: Vec<String>,
    rest: Vec<&'a Condition>,
}

impl Wanted {
    /// Whether it goes through all records, or is an expensive search.
    pub fn is_expensive(&self) -> bool {
        let split = Split::of(&self.condition);
        let goes_through_all = !split.rest.is_empty() || !self.order.is_empty();
        self.named_record().is_none() && (goes_through_all || split.query(self).is_ok_and(|query| query.is_expensive()))
    }

    /// The id, if that is all that is asked.
    fn named_record(&self) -> Option<&str> {
        match only_part(&self.condition) {
            Condition::Compare(Property::One(Attribute::Identifier), [Ordering::Equal], id) => Some(id),
            _ => None,
        }
    }
}

pub fn select(store: &Store, index: &Index, asked: &Wanted) -> Result<Selection> {
    if let Some(id) = asked.named_record() {
        let named = store.read(|db| Record::load_each(db, [id]))?;
        return Ok(Selection {
            total: named.len(),
            records: named.into_iter().skip(asked.offset).take(asked.limit).collect(),
        });
    }
    let split = Split::of(&asked.condition);
    let sieve = Sieve::All(split.rest.iter().map(|condition| condition.sieve()).collect::<Result<_, _>>()?);
    index.select(&split.query(asked)?, Some(&sieve), &asked.order).map(Selection::from)
}

impl<'a> Split<'a> {
    fn of(condition: &'a Condition) -> Self {
        let mut split = Self { branches: vec![String::new()], ..Self::default() };
        split.add(condition);
        split
    }

    fn query(&self, asked: &Wanted) -> Result<Query> {
        let words = Query::from_pairs([("q", self.branches.join(" OR "))])?.words;
        let (offset, limit) = (asked.offset, asked.limit);
        Ok(Query {
            words,
            offset,
            limit,
            places: search::PlaceChoice::Countries,
            allows_partial: false,
            wants_counts: false,
            ..self.query.clone()
        })
    }

    fn add(&mut self, condition: &'a Condition) {
        match only_part(condition) {
            Condition::All(parts) => parts.iter().for_each(|part| self.add(part)),
            Condition::Area(bbox, relation) if self.query.area.is_none() => {
                self.query.area = Some((*bbox).into());
                self.query.relation = *relation;
            }
            // A sample that is asked for by its id is found.
            Condition::Compare(Property::One(Attribute::Identifier), [Ordering::Equal], _) => {
                self.query.with_samples = true;
                self.rest.push(condition);
            }
            Condition::Compare(Property::One(Attribute::Type), [Ordering::Equal], wanted) => {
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

    /// The words for the index, and how many conditions are left for the sieve.
    fn planned(cql: &str) -> (Vec<String>, usize) {
        let condition = crate::cql::read(cql).unwrap();
        let split = Split::of(&condition);
        let tidy = |words: &String| words.split_whitespace().collect::<Vec<_>>().join(" ");
        (split.branches.iter().map(tidy).collect(), split.rest.len())
    }

    #[test]
    fn words_go_to_the_search_and_other_properties_to_the_sieve() {
        let (words, tried) =
            planned("AnyText = 'soil' AND (AnyText LIKE 'wood%' OR AnyText = 'heath') AND title = 'x'");
        assert_eq!(words, ["soil wood*", "soil heath"]);
        assert_eq!(tried, 1);
        assert_eq!(planned("AnyText = 'soil' AND NOT AnyText = 'salt marsh'").0, ["soil -\"salt marsh\""]);
    }

    #[test]
    fn an_alternative_that_is_not_about_words_goes_to_the_sieve_whole() {
        assert_eq!(planned("AnyText = 'soil' OR title = 'x'"), (vec![String::new()], 1));
    }
}
