//! `/api/search`

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use records::ResultRow;
use search::{FacetCounts, Query};
use serde::Serialize;

use super::paging::Listing;
use super::refuse_unknown;
use crate::{BaseUrl, Parameters, Portal, Problem};

#[derive(Serialize)]
pub struct Answer {
    #[serde(flatten)]
    listing: Listing<ResultRow>,
    corrected: Option<String>,
    reading: search::Reading,
    partial: bool,
    meaning: &'static str,
    hidden_samples: usize,
    facets: BTreeMap<&'static str, Vec<Count>>,
}

#[derive(Serialize)]
struct Count {
    value: String,
    count: usize,
}

pub async fn search(
    State(portal): State<Portal>,
    BaseUrl(base): BaseUrl,
    parameters: Parameters,
) -> Result<Json<Answer>, Problem> {
    refuse_unknown(&parameters, &Query::names().collect::<Vec<_>>())?;
    let query = Query::from_pairs(parameters.pairs())?;
    let answer = portal.searching(query.is_expensive(), move |portal| {
        let results = portal.index.search(&query)?;
        let counts = |FacetCounts { facet, values }| {
            (facet.as_str(), values.into_iter().map(|it| Count { value: it.value, count: it.count }).collect())
        };
        let hits = results.hits.into_iter().map(|hit| ResultRow::new(&query, hit)).collect();
        Ok(Answer {
            listing: Listing::new(&format!("{base}/api/search"), &query, results.total, hits),
            corrected: results.corrected,
            reading: results.reading,
            partial: results.is_partial,
            meaning: portal.index.meaning_state().as_str(),
            hidden_samples: results.hidden_samples,
            facets: results.facets.into_iter().map(counts).collect(),
        })
    });
    answer.await.map(Json)
}
