//! One edition and year of a land-cover product, with the layers that offer it.

use std::collections::BTreeSet;

use catalogue::Rows;
use ogc::BBox;
use search::{Group, Hit, Query};
use serde::Serialize;
use topics::land_cover::Role;

use crate::SearchResult;
use crate::search_result::Folded;

pub const PRODUCT_ROWS: Rows = Rows {
    noun: Group::Product.noun(),
    columns: "product edition year land_cover classes resolution lies_in covers mirror_count mirror_ids mirror_urls \
              mirror_names bbox mirror_providers mirror_licences",
};

/// A result as the JSON API and the command give it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum ResultRow {
    Layer(Box<SearchResult>),
    Product(Box<ProductRow>),
}

impl ResultRow {
    pub fn new(query: &Query, hit: Hit) -> Self {
        match query.group {
            Group::Product => Self::Product(ProductRow::new(&hit).into()),
            Group::Layer | Group::Service => Self::Layer(Box::new(hit.into())),
        }
    }
}

/// Its classes, countries and box are those of all the listed mirrors together.
#[derive(Serialize)]
pub struct ProductRow {
    pub product: String,
    pub edition: Option<String>,
    pub year: Option<u16>,
    pub land_cover: Option<Role>,
    pub classes: BTreeSet<String>,
    /// The finest, in metres.
    pub resolution: Option<f64>,
    pub lies_in: BTreeSet<&'static str>,
    pub covers: BTreeSet<&'static str>,
    pub bbox: Option<BBox>,
    /// Listed or not.
    pub mirror_count: usize,
    /// The best first.
    pub(crate) mirrors: Vec<Folded>,
}

/// A cell holds no objects, so a file has the mirrors as lists in the same order too.
#[derive(Serialize)]
pub(crate) struct SheetRow<'a> {
    #[serde(flatten)]
    row: &'a ProductRow,
    mirror_ids: Vec<&'a str>,
    mirror_urls: Vec<&'a str>,
    mirror_names: Vec<&'a str>,
    mirror_providers: Vec<&'a str>,
    mirror_licences: Vec<&'a str>,
}

impl ProductRow {
    pub fn new(hit: &Hit) -> Self {
        let cover = &hit.layer.tags.cover;
        let layers = || hit.members().map(|(_, layer)| layer);
        let reaches: Vec<_> = hit.members().map(|(service, layer)| service.reach_of(&layer.layer)).collect();
        Self {
            product: cover.product.clone().unwrap_or_default(),
            edition: cover.edition.clone(),
            year: hit.year,
            land_cover: cover.land_cover,
            classes: layers().flat_map(|layer| layer.tags.cover.classes.clone()).collect(),
            resolution: layers().filter_map(|layer| layer.tags.cover.resolution).reduce(f64::min),
            lies_in: reaches.iter().flat_map(|reach| &reach.lies_in).map(|country| country.code).collect(),
            covers: reaches.iter().flat_map(|reach| &reach.covers).map(|country| country.code).collect(),
            bbox: layers().filter_map(|layer| layer.layer.bbox).reduce(|all, one| all.union(&one)),
            mirror_count: hit.folded_count + 1,
            mirrors: hit.members().map(|(service, layer)| Folded::new(service, layer)).collect(),
        }
    }

    /// The product's name, and for a layer of one cover its classes.
    pub fn title(&self) -> String {
        match self.land_cover {
            Some(Role::Related) => format!("{}: {}", self.product, Vec::from_iter(self.classes.clone()).join(", ")),
            _ => self.product.clone(),
        }
    }

    pub(crate) fn for_sheet(&self) -> SheetRow<'_> {
        let terms = || self.mirrors.iter().map(|mirror| &mirror.terms);
        SheetRow {
            row: self,
            mirror_ids: self.mirrors.iter().map(|mirror| mirror.id.as_str()).collect(),
            mirror_urls: self.mirrors.iter().map(|mirror| mirror.url.as_str()).collect(),
            mirror_names: self.mirrors.iter().map(|mirror| mirror.name.as_deref().unwrap_or_default()).collect(),
            mirror_providers: terms().map(|it| it.provider.as_deref().unwrap_or_default()).collect(),
            mirror_licences: terms()
                .map(|it| it.licence_id.as_deref().or(it.licence.as_deref()).unwrap_or_default())
                .collect(),
        }
    }
}
