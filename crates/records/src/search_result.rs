//! A result of a search, as the route and the command give it.

use catalogue::{LayerSummary, Terms};
use ogc::Kind;
use search::Hit;
use serde::Serialize;
use store::{StoredLayer, StoredService, public_id};
use url::Url;

#[derive(Serialize)]
pub struct SearchResult {
    #[serde(flatten)]
    layer: LayerSummary,
    score: f32,
    by_meaning: bool,
    folded_count: usize,
    folded: Vec<Folded>,
}

#[derive(Serialize)]
pub(crate) struct Folded {
    pub id: String,
    service: String,
    #[serde(serialize_with = "ogc::serialize_address")]
    pub url: Url,
    kind: Kind,
    pub name: Option<String>,
    title: Option<String>,
    state: store::State,
    #[serde(flatten)]
    pub terms: Terms,
}

impl Folded {
    pub fn new(service: &StoredService, layer: &StoredLayer) -> Self {
        Self {
            id: public_id(layer.id),
            service: public_id(service.id),
            url: service.endpoint.url.clone(),
            kind: service.endpoint.kind,
            state: service.state_of(layer),
            terms: Terms::of(service, Some(layer)),
            name: layer.layer.name.clone(),
            title: layer.layer.title.clone(),
        }
    }
}

impl From<Hit> for SearchResult {
    fn from(hit: Hit) -> Self {
        Self {
            layer: LayerSummary::new(&hit.service, &hit.layer),
            score: hit.score,
            by_meaning: hit.by_meaning,
            folded_count: hit.folded_count,
            folded: hit.folded.iter().map(|found| Folded::new(&found.service, &found.layer)).collect(),
        }
    }
}
