//! Requests for maps that are drawn on demand: WMS, ArcGIS and OGC API.

use url::Url;

use super::plan::{Drawing, Picture};
use super::way::Route;
use crate::crs::swap_axes;
use crate::{Bounds, Dimension, Kind, with_parameters};

impl Drawing<'_> {
    pub fn version(&self) -> &str {
        self.way.version.as_deref().or(self.service.version.as_deref()).unwrap_or("1.3.0")
    }

    pub fn is_wms_13(&self) -> bool {
        self.version() >= "1.3"
    }

    /// Whether a box is written with its northings first.
    pub fn is_north_first(&self) -> bool {
        self.endpoint.kind == Kind::Wms && (self.is_wms_13() && self.crs.north_first) != self.way.swaps_axes
    }

    /// The width and height nearest to `size` that the server draws.
    pub fn allowed_size(&self, size: u32) -> [u32; 2] {
        let side = |axis: usize| match (self.layer.fixed_size[axis], self.service.max_size[axis]) {
            (Some(fixed), _) => fixed,
            (None, largest) => size.min(largest.unwrap_or(size)),
        };
        [side(0), side(1)]
    }

    pub(super) fn map(&self, bounds: Bounds, size: u32) -> Option<Picture> {
        let bounds = self.layer.only_map.as_ref().map_or(bounds, |only| only.bounds);
        Some(Picture { url: self.map_url(bounds, self.allowed_size(size))?, bounds })
    }

    /// Where maps are asked for, with the parameters that other clients do not add by themselves.
    pub fn map_address(&self) -> Option<Url> {
        if self.endpoint.kind == Kind::ArcGis {
            let is_image = self.endpoint.url.path().to_lowercase().ends_with("imageserver");
            let url = self.endpoint.below(if is_image { "exportImage" } else { "export" });
            return Some(with_parameters(&url, &[("f", "image")]));
        }
        let stated = |dimension: &Dimension| Some((parameter_name(dimension), self.stated_value(dimension)?));
        let values: Vec<(String, String)> = self.layer.dimensions.iter().filter_map(stated).collect();
        let mut parameters = vec![("SERVICE", "WMS")];
        parameters.extend(values.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        parameters.extend((self.route == Route::Cache).then_some(("TILED", "true")));
        Some(with_parameters(&self.address()?, &parameters))
    }

    pub(super) fn map_url(&self, bounds: Bounds, size: [u32; 2]) -> Option<Url> {
        let bbox = joined(if self.is_north_first() { swap_axes(bounds) } else { bounds });
        let [width, height] = size.map(|side| side.to_string());
        match self.endpoint.kind {
            Kind::ArcGis => self.export_url(&bbox, &format!("{width},{height}")),
            Kind::OgcApi => {
                let mut parameters = vec![("bbox", &*bbox), ("width", &width), ("height", &height), ("f", "png")];
                parameters.extend(self.time().map(|time| ("datetime", time)));
                Some(with_parameters(&self.layer.image_url.as_ref()?.parse().ok()?, &parameters))
            }
            _ => self.get_map_url(&[("BBOX", &bbox), ("WIDTH", &width), ("HEIGHT", &height)]),
        }
    }

    fn export_url(&self, bbox: &str, size: &str) -> Option<Url> {
        let (system, format) = (self.crs.code.to_string(), self.format().to_lowercase());
        // Without this, a layer that is hidden at first stays hidden.
        let shown = self.layer.name.as_ref().map(|name| format!("show:{name}"));
        let mut parameters = vec![("bbox", bbox), ("bboxSR", &system), ("imageSR", &system), ("size", size)];
        parameters.extend([("format", format.as_str()), ("transparent", "true")]);
        parameters.extend(shown.as_deref().map(|layers| ("layers", layers)));
        Some(with_parameters(&self.map_address()?, &parameters))
    }

    fn get_map_url(&self, frame: &[(&str, &str)]) -> Option<Url> {
        let version = self.version();
        let mut parameters = match version.starts_with("1.0") {
            true => vec![("WMTVER", version), ("REQUEST", "map")],
            false => vec![("VERSION", version), ("REQUEST", "GetMap")],
        };
        parameters.extend([("LAYERS", self.layer.name.as_deref()?), ("STYLES", self.style())]);
        parameters.push((if self.is_wms_13() { "CRS" } else { "SRS" }, &self.crs.name));
        parameters.extend(frame);
        parameters.push(("FORMAT", self.format()));
        parameters.extend(self.is_transparent().then_some(("TRANSPARENT", "TRUE")));
        // Some servers write their errors into a picture unless they are asked for XML.
        let exceptions = match self.way.version {
            Some(_) => Some("application/vnd.ogc.se_xml"),
            None => self.service.exception_format.as_deref(),
        };
        parameters.extend(exceptions.map(|format| ("EXCEPTIONS", format)));
        Some(with_parameters(&self.map_address()?, &parameters))
    }
}

fn parameter_name(dimension: &Dimension) -> String {
    let name: String = dimension.name.chars().filter(|c| c.is_ascii_alphanumeric() || "_-.".contains(*c)).collect();
    let name = name.to_ascii_uppercase();
    if matches!(name.as_str(), "TIME" | "ELEVATION") || name.starts_with("DIM_") { name } else { format!("DIM_{name}") }
}

pub(super) fn joined(bounds: Bounds) -> String {
    bounds.map(|edge| edge.to_string()).join(",")
}
