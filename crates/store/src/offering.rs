//! Who offers a layer, since when, and whether its data can be had.

use ogc::Kind;

use crate::{StoredLayer, StoredService};

const MAX_PROVIDER_BYTES: usize = 200;
/// What server software and templates fill in, in lower case.
const NO_PROVIDERS: &str = "the ancient geographes inc|the ancient geographers|the ancient geographers inc|osgeo|opengeo|\
                            geoserver|mapserver|pycsw|organization|organisation|organization name|organisation name|\
                            your organization|your company|my company|my organization|none|null|unknown|n/a|test";

impl StoredService {
    /// The organisation that it names as its contact.
    pub fn provider(&self) -> Option<&str> {
        let name = self.about.contact.organisation.as_deref()?;
        let is_filler = NO_PROVIDERS.split('|').any(|none| none.eq_ignore_ascii_case(name.trim_end_matches('.')))
            || name.starts_with(['{', '$', '['])
            || name.contains("://")
            || !name.contains(char::is_alphabetic);
        (!is_filler).then(|| topics::start_of(name, MAX_PROVIDER_BYTES).trim())
    }

    pub fn first_seen_of(&self, layer: &StoredLayer) -> i64 {
        layer.first_seen.max(self.first_seen)
    }

    /// Whether the features or values themselves can be fetched, and not only pictures of them.
    pub fn offers_data_of(&self, StoredLayer { layer, .. }: &StoredLayer) -> bool {
        let is_served = match self.endpoint.kind {
            Kind::Wfs | Kind::Wcs | Kind::Sos => layer.name.is_some(),
            Kind::Cog | Kind::GeoJson | Kind::Kml | Kind::FlatGeobuf | Kind::GeoParquet | Kind::PmTiles => true,
            Kind::Stac | Kind::Thredds => layer.name.is_some() || layer.source.is_some(),
            Kind::OgcApi => layer.offers.iter().any(|offer| ["features", "coverage"].contains(&offer.as_str())),
            Kind::ArcGis => {
                let path = self.endpoint.url.path().to_ascii_lowercase();
                path.ends_with("featureserver") || path.ends_with("imageserver")
            }
            Kind::Wms | Kind::Wmts | Kind::Csw | Kind::Wps => false,
            Kind::Xyz | Kind::TileJson | Kind::Style | Kind::Tiles3d => false,
        };
        is_served || !layer.data_links.is_empty()
    }
}
