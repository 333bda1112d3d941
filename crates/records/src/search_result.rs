//! A result of a search, as the route and the command give it.

use catalogue::LayerSummary;
use ogc::Kind;
use search::{Found, Hit};
use serde::Serialize;
use store::public_id;
use url::Url;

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
