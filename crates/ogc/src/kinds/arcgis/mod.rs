//! The map, feature and image services of ArcGIS, and their folders.

pub mod read;

use url::Url;

use super::ogcapi::in_json;
use super::{Conventions, cut_path, through_last};
use crate::drawing::{cache_route, joined};
use crate::time::Moment;
use crate::{Bounds, Drawing, Endpoint, Family, Kind, Layer, Route, Service, with_parameters};

pub(super) const TYPES: [&str; 3] = ["mapserver", "featureserver", "imageserver"];

pub(super) const CONVENTIONS: Conventions = Conventions {
    cut: |url| cut_path(url, |path| through_last(path, &TYPES)),
    description_url: |service| in_json(&service.url),
    routes,
    ..Conventions::of(Kind::ArcGis, "arcgis", "ArcGIS", Family::Service)
};

/// `path` is in lower case.
pub(crate) fn is_service(path: &str) -> bool {
    path.contains("/rest/") && path.split('/').any(|segment| TYPES.contains(&segment))
}

/// The value of the parameter `time` for a year, a day or a moment. An instant alone would miss what lies between two.
pub fn time_extent(time: &str) -> Option<String> {
    let [first, last] = Moment::read(time)?.extent()?.map(|end| end.as_millisecond());
    Some(format!("{first},{last}"))
}

fn routes(endpoint: &Endpoint, service: &Service, layer: &Layer) -> Vec<Route> {
    match cache_route(endpoint, service, layer) {
        Some(cache) if !service.exports_beside_tiles => vec![cache],
        _ if endpoint.url.path().to_lowercase().ends_with("featureserver") => Vec::new(),
        cache => [Route::Own].into_iter().chain(cache).collect(),
    }
}

impl Endpoint {
    /// The name and the type, such as `MapServer`, of the ArcGIS service that this is or belongs to.
    pub(crate) fn arcgis_service(&self) -> Option<(&str, &str)> {
        let segments: Vec<&str> = self.url.path().split('/').collect();
        let at = segments.iter().rposition(|segment| TYPES.iter().any(|own| own.eq_ignore_ascii_case(segment)))?;
        let folders = &segments[..at];
        let is_arcgis =
            self.kind == Kind::ArcGis || folders.iter().any(|folder| folder.eq_ignore_ascii_case("services"));
        Some((*folders.last().filter(|_| is_arcgis)?, segments[at]))
    }
}

impl Drawing<'_> {
    pub(crate) fn export_address(&self) -> Url {
        let is_image = self.endpoint.url.path().to_lowercase().ends_with("imageserver");
        let url = self.endpoint.below(if is_image { "exportImage" } else { "export" });
        with_parameters(&url, &[("f", "image")])
    }

    pub(crate) fn export_url(&self, bbox: &str, size: &str) -> Option<Url> {
        let (system, format) = (self.crs.code.to_string(), self.format().to_lowercase());
        // Without this, a layer that is hidden at first stays hidden.
        let shown = self.layer.name.as_ref().map(|name| format!("show:{name}"));
        let mut parameters = vec![("bbox", bbox), ("bboxSR", &system), ("imageSR", &system), ("size", size)];
        parameters.extend([("format", format.as_str()), ("transparent", "true")]);
        parameters.extend(shown.as_deref().map(|layers| ("layers", layers)));
        Some(self.in_time(with_parameters(&self.map_address()?, &parameters)))
    }

    fn in_time(&self, url: Url) -> Url {
        self.time().and_then(time_extent).map_or_else(|| url.clone(), |time| with_parameters(&url, &[("time", &time)]))
    }

    pub(crate) fn identify_url(&self, name: &str, bounds: Bounds, size: u32) -> Url {
        let point = format!("{},{}", bounds[0].midpoint(bounds[2]), bounds[1].midpoint(bounds[3]));
        let (layers, display) = (format!("all:{name}"), format!("{size},{size},96"));
        let (extent, system) = (joined(bounds), self.crs.code.to_string());
        let place = [("geometry", &*point), ("sr", &system), ("mapExtent", &extent), ("imageDisplay", &display)];
        let rest =
            [("geometryType", "esriGeometryPoint"), ("tolerance", "3"), ("returnGeometry", "false"), ("f", "json")];
        self.in_time(with_parameters(
            &self.endpoint.below("identify"),
            &[&place[..], &rest, &[("layers", &layers)]].concat(),
        ))
    }
}
