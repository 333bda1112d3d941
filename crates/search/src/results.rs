//! What a search gives.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use store::{Db, StoredLayer, StoredService};

use crate::{Facet, Highlighter, Reading};

pub struct Results {
    /// Results on all pages: layers with their duplicates folded, or what else the query groups by.
    pub total: usize,
    pub hits: Vec<Hit>,
    /// Every facet, in the order of [`Facet::ALL`].
    pub facets: Vec<FacetCounts>,
    /// The words that were searched for instead, if the typed ones occur nowhere.
    pub corrected: Option<String>,
    pub reading: Reading,
    /// No layer has all the words, so these have only some.
    pub is_partial: bool,
    /// Sample layers of server software that match, and that `samples=true` would show.
    pub hidden_samples: usize,
    /// There is nothing to find yet, whatever the query.
    pub catalogue_is_empty: bool,
    pub highlighter: Highlighter,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub service: Arc<StoredService>,
    pub layer: StoredLayer,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub service: Arc<StoredService>,
    /// In a grouped search, the service's best.
    pub layer: StoredLayer,
    /// Falls from hit to hit; it means nothing beside the scores of another query.
    pub score: f32,
    /// The words alone would not have found it.
    pub by_meaning: bool,
    /// The best few of what is folded into this hit: the same layer in other services or, in a grouped search, the
    /// other matching layers of the service or product.
    pub folded: Vec<Found>,
    /// How many are folded in, listed or not.
    pub folded_count: usize,
    /// Where results are grouped by product: the year that this one stands for.
    pub year: Option<u16>,
}

impl Hit {
    /// Its own layer, then those that are listed as folded into it.
    pub fn members(&self) -> impl Iterator<Item = (&StoredService, &StoredLayer)> {
        let folded = self.folded.iter().map(|found| (&*found.service, &found.layer));
        std::iter::once((&*self.service, &self.layer)).chain(folded)
    }
}

pub struct FacetCounts {
    pub facet: Facet,
    /// The commonest first. Chosen values are always there.
    pub values: Vec<FacetValue>,
}

pub struct FacetValue {
    pub value: String,
    /// The total that the query would have with this value alone chosen for its facet.
    pub count: usize,
    pub is_chosen: bool,
}

/// A hit before the store is read.
#[derive(PartialEq)]
pub(crate) struct Ranked {
    pub layer: i64,
    pub score: f32,
    pub by_meaning: bool,
    pub folded: Vec<i64>,
    pub folded_count: usize,
    pub year: Option<u16>,
}

/// Layers that have gone since the index last caught up are left out.
pub(crate) fn load(db: &Db, ranked: &[Ranked]) -> store::Result<Vec<Hit>> {
    let mut services = HashMap::new();
    let mut find = |id: i64| -> store::Result<Option<Found>> {
        let Some(layer) = db.layer(id)?.filter(|layer| layer.gone_at.is_none()) else { return Ok(None) };
        let service = match services.entry(layer.service) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(db.service(layer.service)?.map(Arc::new)),
        };
        Ok(service.clone().map(|service| Found { service, layer }))
    };
    let mut hits = Vec::with_capacity(ranked.len());
    for one in ranked {
        if let Some(Found { service, layer }) = find(one.layer)? {
            let folded = one.folded.iter().filter_map(|id| find(*id).transpose()).collect::<store::Result<_>>()?;
            let Ranked { score, by_meaning, folded_count, year, .. } = *one;
            hits.push(Hit { service, layer, score, by_meaning, folded, folded_count, year });
        }
    }
    Ok(hits)
}
