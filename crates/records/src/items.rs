//! The parameters of OGC API Records as a search.

use std::ops::RangeInclusive;

use ogc::Kind;
use search::{Area, Facet, Index, MAX_LIMIT, Query, QueryError, Result, resource_type};
use store::Store;

use crate::{Record, Selection};

/// The standard's own default.
pub const DEFAULT_ITEMS: usize = 10;
const CONDITIONS: [&str; 5] = ["q", "bbox", "datetime", "type", "ids"];
/// Older QGIS sends `startindex`, which counts from 1.
const PAGING: [&str; 3] = ["limit", "offset", "startindex"];
/// What an open end of an interval stands for.
const FIRST_YEAR: u16 = 1800;
const LAST_YEAR: u16 = 2200;

/// A request for a page of records.
pub struct Items {
    pub query: Query,
    /// Between commas. They stand in place of the query's conditions.
    ids: Option<String>,
}

impl Items {
    pub fn parameters() -> impl Iterator<Item = &'static str> {
        CONDITIONS.into_iter().chain(PAGING).chain(Facet::ALL.map(Facet::as_str))
    }

    pub fn from_pairs(pairs: &[(&str, &str)]) -> Result<Self, QueryError> {
        let all = |name: &'static str| pairs.iter().filter(move |(own, _)| *own == name).map(|(_, value)| *value);
        let first = |name| all(name).next();
        let number = |name| first(name).map(|value| whole_number(name, value)).transpose();
        if first("ids").is_some() && pairs.iter().any(|(name, _)| *name != "ids" && !PAGING.contains(name)) {
            return Err(QueryError::new("ids", "it names the records itself; leave the other conditions out"));
        }

        let terms: Vec<&str> = all("q").flat_map(|terms| terms.split(',')).filter(|it| !it.trim().is_empty()).collect();
        let words = terms.join(" OR ");
        let filters = pairs.iter().copied().filter(|(name, _)| Facet::named(name).is_some());
        let start = number("startindex")?.map(|start| start.saturating_sub(1));
        let mut query = Query {
            area: first("bbox").map(area).transpose()?,
            places: search::PlaceChoice::Countries,
            allows_partial: false,
            wants_counts: false,
            limit: number("limit")?.unwrap_or(DEFAULT_ITEMS).min(MAX_LIMIT),
            offset: number("offset")?.or(start).unwrap_or(0),
            ..Query::from_pairs(filters.chain([("q", words.as_str())]))?
        };
        if let Some(types) = first("type") {
            let has_type =
                |kind: &Kind| types.split(',').any(|it| it.trim().eq_ignore_ascii_case(resource_type(*kind)));
            query.narrow(Facet::Kind, Kind::ALL.into_iter().filter(has_type).map(|kind| kind.to_string()));
        }
        if let Some(time) = first("datetime") {
            query.narrow(Facet::Year, years(time)?.map(|year| year.to_string()));
        }
        Ok(Self { query, ids: first("ids").map(Into::into) })
    }

    pub fn is_expensive(&self) -> bool {
        let named = self.ids.as_ref().map_or(0, |ids| ids.split(',').count());
        Query { limit: self.query.limit.max(named), ..self.query.clone() }.is_expensive()
    }

    pub fn select(&self, store: &Store, index: &Index) -> Result<Selection> {
        let Some(ids) = &self.ids else {
            return index.search(&self.query).map(Selection::from);
        };
        let records = store.read(|db| Record::load_each(db, ids.split(',').map(str::trim)))?;
        let total = records.len();
        Ok(Selection { total, records: records.into_iter().skip(self.query.offset).take(self.query.limit).collect() })
    }
}

fn whole_number(name: &str, value: &str) -> Result<usize, QueryError> {
    value.trim().parse().map_err(|_| QueryError::new(name, format!("\"{value}\" is not a number of 0 or more")))
}

/// Without the heights that a box may have.
fn area(text: &str) -> Result<Area, QueryError> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    let area = match numbers.as_deref() {
        Ok(&[west, south, east, north] | &[west, south, _, east, north, _]) => {
            Area::of_window([west, south, east, north])
        }
        _ => text.parse(),
    };
    area.map_err(|reason| QueryError::new("bbox", reason))
}

fn years(time: &str) -> Result<RangeInclusive<u16>, QueryError> {
    let year = |text: &str, open: u16| match text {
        "" | ".." => Some(open),
        _ => text.split('-').next().filter(|year| year.len() == 4)?.parse().ok(),
    };
    let (start, end) = time.split_once('/').unwrap_or((time, time));
    let years = year(start, FIRST_YEAR).zip(year(end, LAST_YEAR)).filter(|(start, end)| start <= end);
    years.map(|(start, end)| start.max(FIRST_YEAR)..=end.min(LAST_YEAR)).ok_or_else(|| {
        QueryError::new("datetime", format!("\"{time}\" is no time; give one such as 2010-01-01 or 2000-01-01/.."))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_years_of_a_time_count() {
        assert_eq!(years("2010-06-01T00:00:00Z").unwrap(), 2010..=2010);
        assert_eq!(years("../2001-01-01").unwrap(), FIRST_YEAR..=2001);
        assert!(years("2010-01-01/2009-01-01").is_err() && years("yesterday").is_err());
    }

    #[test]
    fn commas_part_alternatives_and_a_start_index_counts_from_one() {
        let query =
            Items::from_pairs(&[("q", "soil,salt marsh"), ("startindex", "11"), ("limit", "5000")]).unwrap().query;
        assert_eq!(query.words, "soil OR salt marsh");
        assert_eq!([query.offset, query.limit], [10, MAX_LIMIT]);
    }
}
