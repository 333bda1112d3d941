//! `/api/search`

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use catalogue::LayerSummary;
use ogc::Kind;
use search::{FacetCounts, Found, Hit, Query};
use serde::Serialize;
use store::public_id;
use url::Url;

use super::paging::Listing;
use super::refuse_unknown;
use crate::{BaseUrl, Parameters, Portal, Problem};

/// A result as the route and the command give it.
#[derive(Serialize)]
pub struct SearchResult {
    #[serde(flatten)]
    layer: LayerSummary,
    score: f32,
    folded_count: usize,
    folded: Vec<Folded>,
}

#[derive(Serialize)]
struct Folded {
    id: String,
    service: String,
    url: Url,
    kind: Kind,
    name: Option<String>,
    title: Option<String>,
    state: store::State,
}

#[derive(Serialize)]
pub struct Answer {
    #[serde(flatten)]
    listing: Listing<SearchResult>,
    corrected: Option<String>,
    partial: bool,
    hidden_samples: usize,
    facets: BTreeMap<&'static str, Vec<Count>>,
}

#[derive(Serialize)]
struct Count {
    value: String,
    count: usize,
}

impl From<Hit> for SearchResult {
    fn from(hit: Hit) -> Self {
        let brief = |Found { service, layer }: Found| Folded {
            id: public_id(layer.id),
            service: public_id(service.id),
            url: service.endpoint.url.clone(),
            kind: service.endpoint.kind,
            state: service.state_of(&layer),
            name: layer.layer.name,
            title: layer.layer.title,
        };
        Self {
            layer: LayerSummary::new(&hit.service, &hit.layer),
            score: hit.score,
            folded_count: hit.folded_count,
            folded: hit.folded.into_iter().map(brief).collect(),
        }
    }
}

pub async fn search(
    State(portal): State<Portal>,
    BaseUrl(base): BaseUrl,
    parameters: Parameters,
) -> Result<Json<Answer>, Problem> {
    refuse_unknown(&parameters, &Query::names().collect::<Vec<_>>())?;
    let answer = portal.blocking(move |portal| {
        let query = Query::from_pairs(parameters.pairs())?;
        let results = portal.index.search(&query)?;
        let counts = |FacetCounts { facet, values }| {
            (facet.as_str(), values.into_iter().map(|it| Count { value: it.value, count: it.count }).collect())
        };
        let hits = results.hits.into_iter().map(SearchResult::from).collect();
        Ok(Answer {
            listing: Listing::new(&format!("{base}/api/search"), &query, results.total, hits),
            corrected: results.corrected,
            partial: results.is_partial,
            hidden_samples: results.hidden_samples,
            facets: results.facets.into_iter().map(counts).collect(),
        })
    });
    answer.await.map(Json)
}
