//! Requests that explain a picture: what lies at a point, and the legend.

use url::Url;

use super::plan::Drawing;
use crate::{Bounds, Kind, with_parameters};

/// The best first. Some servers leave the values out of their plain text.
const INFO_FORMATS: [&str; 6] = [
    "application/json",
    "application/geo+json",
    "application/geojson",
    "application/vnd.ogc.gml",
    "text/plain",
    "text/html",
];

impl Drawing<'_> {
    /// The format in which a WMS is asked what lies at a point.
    pub fn info_format(&self) -> Option<&'static str> {
        let offered = |format: &&str| self.service.info_formats.iter().any(|own| own == format);
        INFO_FORMATS.into_iter().find(offered).filter(|_| self.layer.queryable)
    }

    /// The request for what lies at the centre of `bounds`.
    pub fn info_url(&self, bounds: Bounds, size: u32) -> Option<Url> {
        let name = self.layer.name.as_deref()?;
        if self.endpoint.kind == Kind::ArcGis {
            return Some(self.identify_url(name, bounds, size));
        }
        let format = self.info_format()?;
        let size = self.allowed_size(size);
        let [column, row] = size.map(|side| (side / 2).to_string());
        let [across, down] = if self.is_wms_13() { ["I", "J"] } else { ["X", "Y"] };
        let query = [("REQUEST", "GetFeatureInfo"), ("QUERY_LAYERS", name), ("INFO_FORMAT", format)];
        Some(with_parameters(&self.map_url(bounds, size)?, &[&query[..], &[(across, &column), (down, &row)]].concat()))
    }

    /// Legends to try in turn: the advertised one, then the same request at the address that draws.
    pub fn legend_urls(&self) -> Vec<Url> {
        let of_style = self.layer.styles.iter().find(|style| self.way.style.as_ref() == Some(&style.name));
        let advertised = of_style.and_then(|style| style.legend_url.as_deref()).or(self.layer.legend_url());
        let mut urls: Vec<Url> = advertised.and_then(|url| url.parse().ok()).into_iter().collect();
        if let (Kind::Wms, Some(name), Some(address)) = (self.endpoint.kind, &self.layer.name, self.address()) {
            let mut parameters = vec![("SERVICE", "WMS"), ("REQUEST", "GetLegendGraphic"), ("VERSION", "1.1.1")];
            parameters.extend([("LAYER", name.as_str()), ("FORMAT", "image/png")]);
            parameters.extend(self.way.style.as_deref().map(|style| ("STYLE", style)));
            urls.push(with_parameters(&address, &parameters));
        }
        urls
    }
}
