//! Which parameters of an address belong to one request. All others, such as MapServer's `map`, identify the service.

use url::Url;

use crate::Kind;

/// Whatever the kind: no service is told from another by these, and catalogues add them to links of any kind.
const OF_ANY_REQUEST: &str = "service request version acceptversions acceptformats sections updatesequence wmtver \
    layers layer styles style srs crs srsname bbox width height format transparent bgcolor exceptions time elevation \
    sld sld_body sld_version query_layers info_format feature_count tiled tilesorigin cql_filter filter \
    viewparams format_options legend_options dpi map_resolution tilematrixset tilematrix tilerow \
    tilecol typename typenames outputformat maxfeatures startindex propertyname featureid resulttype sortby \
    storedquery_id coverageid elementsetname outputschema maxrecords \
    startposition constraint constraintlanguage constraint_language_version observedproperty \
    responseformat datainputs namespace namespaces callback f _";

/// Everyday words, by which a script in front of another kind of server may well choose the service.
const OF_SOME_KINDS: &[(&str, &[Kind])] = &[
    // A pixel or tile, a legend's options, and GeoServer's options for drawing.
    ("i j x y z scale rule env buffer", &[Kind::Wms, Kind::Wmts]),
    ("count", &[Kind::Wfs, Kind::Wcs]),
    ("coverage subset", &[Kind::Wcs]),
    ("identifier identifiers", &[Kind::Wcs, Kind::Wps]),
    ("offering procedure", &[Kind::Sos]),
];

/// The operations that name a record by `id`. A stored query of WFS names a feature so.
const OPERATIONS_BY_ID: [&str; 2] = ["getrecordbyid", "getrepositoryitem"];

/// What an address asks for.
pub(crate) struct Asked {
    kind: Kind,
    /// The kind that the address itself names, which may be another at the same place.
    named_kind: Option<Kind>,
    is_by_id: bool,
}

impl Asked {
    pub fn at(address: &Url, kind: Kind, named_kind: Option<Kind>) -> Self {
        let is_by_id = address.query_pairs().any(|(name, value)| {
            let name = name.trim_start_matches("amp;");
            name.eq_ignore_ascii_case("storedquery_id")
                || name.eq_ignore_ascii_case("request") && OPERATIONS_BY_ID.contains(&value.to_lowercase().as_str())
        });
        Self { kind, named_kind, is_by_id }
    }

    pub fn owns(&self, name: &str) -> bool {
        let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        let is_asked = |kind: &Kind| *kind == self.kind || Some(*kind) == self.named_kind;
        match self.kind {
            // These name a service by its path, but QGIS Server names the project as it does for a WMS.
            Kind::ArcGis => true,
            Kind::OgcApi => !is_among("map"),
            _ if is_among("id") => self.is_by_id,
            _ => {
                is_among(OF_ANY_REQUEST)
                    || OF_SOME_KINDS.iter().any(|(names, kinds)| kinds.iter().any(is_asked) && is_among(names))
            }
        }
    }
}
