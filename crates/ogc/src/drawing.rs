//! How to ask a service for a picture of a layer, in a system and at a scale that the layer supports.

use url::Url;

use crate::crs::{self, swap_axes};
use crate::requests::escape;
use crate::{BBox, Bounds, Crs, Endpoint, Kind, Layer, Service, TileMatrix, TileMatrixSet, with_parameters};

/// The size of a pixel by which the standards define scale.
pub(crate) const PIXEL_METRES: f64 = 0.000_28;
const MAX_TILES: f64 = 9.0;
/// The best first. Some servers leave the values out of their plain text.
const INFO_FORMATS: [&str; 6] = [
    "application/json",
    "application/geo+json",
    "application/geojson",
    "application/vnd.ogc.gml",
    "text/plain",
    "text/html",
];

/// One layer of a service that draws; `layer` is nameless where the service is drawn as a whole.
pub struct Drawing<'a> {
    pub crs: Crs,
    /// The time step to draw, in place of the layer's default.
    pub time: Option<&'a str>,
    endpoint: &'a Endpoint,
    service: &'a Service,
    layer: &'a Layer,
    tiles: Option<&'a TileMatrixSet>,
}

/// A request for an image, and the ground that it covers in the drawing's system.
#[derive(Debug)]
pub struct Picture {
    pub url: Url,
    pub bounds: Bounds,
}

impl<'a> Drawing<'a> {
    /// `None` for what gives data rather than pictures, or draws only in unknown systems.
    pub fn new(endpoint: &'a Endpoint, service: &'a Service, layer: &'a Layer) -> Option<Self> {
        let preference = |name: &str| [Some(3857), Some(4326)].iter().position(|c| *c == crs::code(name)).unwrap_or(2);
        let is_linked =
            |set: &&TileMatrixSet| endpoint.kind == Kind::ArcGis || layer.tile_matrix_sets.contains(&set.name);
        let usable = service.tile_matrix_sets.iter().filter(is_linked).filter(|set| Crs::named(&set.crs).is_some());
        let tiles = usable.min_by_key(|set| preference(&set.crs));
        let mut systems: Vec<&str> = match endpoint.kind {
            Kind::Wmts | Kind::ArcGis if tiles.is_some() => vec![&tiles?.crs],
            Kind::ArcGis if !endpoint.url.path().to_lowercase().ends_with("featureserver") => vec!["EPSG:3857"],
            Kind::Wms if layer.name.is_some() && layer.crs.is_empty() => vec!["EPSG:4326"],
            Kind::Wms if layer.name.is_some() => layer.crs.iter().map(String::as_str).collect(),
            Kind::OgcApi if layer.image_url.is_some() => vec!["CRS:84"],
            _ => return None,
        };
        systems.sort_by_key(|name| preference(name));
        Some(Self { crs: systems.into_iter().find_map(Crs::named)?, time: None, endpoint, service, layer, tiles })
    }

    /// The scale denominator of `bounds` drawn `size` pixels wide.
    pub fn scale(&self, bounds: Bounds, size: u32) -> f64 {
        (bounds[2] - bounds[0]) * self.crs.metres_per_unit() / f64::from(size) / PIXEL_METRES
    }

    /// A square around a point: `share` of the layer's extent, or the nearest size at which the layer draws.
    pub fn window(&self, centre: (f64, f64), share: f64, size: u32) -> Option<Bounds> {
        let whole = self.crs.bounds_of(self.layer.bbox.unwrap_or(BBox::WORLD).parts().first()?)?;
        let side = (whole[2] - whole[0]).max(whole[3] - whole[1]) * share;
        let (finest, coarsest) = (self.layer.min_scale.unwrap_or(0.0), self.layer.max_scale.unwrap_or(f64::INFINITY));
        let scale = self.scale([0.0, 0.0, side, side], size).max(500.0);
        let scale = match finest * 1.5 < coarsest / 1.5 {
            true => scale.max(finest * 1.5).min(coarsest / 1.5),
            false => (finest * coarsest).sqrt(),
        };
        let half = scale * PIXEL_METRES * f64::from(size) / self.crs.metres_per_unit() / 2.0;
        let (x, y) = self.crs.project(centre)?;
        Some(match self.crs.is_geographic() {
            true => [(x - half).max(-180.0), (y - half).max(-90.0), (x + half).min(180.0), (y + half).min(90.0)],
            false => [x - half, y - half, x + half, y + half],
        })
    }

    /// The images that together cover `bounds` at about `size` pixels, the most central first.
    pub fn pictures(&self, bounds: Bounds, size: u32) -> Vec<Picture> {
        match self.tiles {
            Some(set) => self.tiles_over(set, bounds, size).unwrap_or_default(),
            None => self.map_url(bounds, size).map(|url| Picture { url, bounds }).into_iter().collect(),
        }
    }

    /// The request for what lies at the centre of `bounds`.
    pub fn info_url(&self, bounds: Bounds, size: u32) -> Option<Url> {
        let (name, centre) = (self.layer.name.as_deref()?, (size / 2).to_string());
        if self.endpoint.kind == Kind::ArcGis {
            let point = format!("{},{}", bounds[0].midpoint(bounds[2]), bounds[1].midpoint(bounds[3]));
            let (layers, display) = (format!("all:{name}"), format!("{size},{size},96"));
            let (extent, system) = (joined(bounds), self.crs.code.to_string());
            let place = [("geometry", &*point), ("sr", &system), ("mapExtent", &extent), ("imageDisplay", &display)];
            let rest =
                [("geometryType", "esriGeometryPoint"), ("tolerance", "3"), ("returnGeometry", "false"), ("f", "json")];
            return Some(with_parameters(
                &self.endpoint.below("identify"),
                &[&place[..], &rest, &[("layers", &layers)]].concat(),
            ));
        }
        let offered = |format: &&str| self.service.info_formats.iter().any(|own| own == format);
        let format = INFO_FORMATS.into_iter().find(offered)?;
        let [column, row] = if self.is_wms_13() { ["I", "J"] } else { ["X", "Y"] };
        let query = [("REQUEST", "GetFeatureInfo"), ("QUERY_LAYERS", name), ("INFO_FORMAT", format)];
        let url =
            with_parameters(&self.map_url(bounds, size)?, &[&query[..], &[(column, &centre), (row, &centre)]].concat());
        self.layer.queryable.then_some(url)
    }

    /// Legends to try in turn: the advertised one, then the same request at the address that answers.
    pub fn legend_urls(&self) -> Vec<Url> {
        let mut urls: Vec<Url> = self.layer.legend_url().and_then(|url| url.parse().ok()).into_iter().collect();
        if let (Kind::Wms, Some(name)) = (self.endpoint.kind, &self.layer.name) {
            let request = [("SERVICE", "WMS"), ("REQUEST", "GetLegendGraphic"), ("VERSION", "1.1.1")];
            let layer = [("LAYER", name.as_str()), ("FORMAT", "image/png")];
            urls.push(with_parameters(&self.endpoint.url, &[&request[..], &layer].concat()));
        }
        urls
    }

    /// PNG wherever it is offered: JPEG smears the colours of classes.
    pub fn format(&self) -> &str {
        let offered = if self.layer.formats.is_empty() { &self.service.formats } else { &self.layer.formats };
        let find =
            |start: &str| offered.iter().filter(|format| format.starts_with(start)).min_by_key(|format| format.len());
        ["image/png", "PNG", "image/gif", "GIF", "image/jp", "JPEG"]
            .into_iter()
            .find_map(find)
            .map_or("image/png", |f| f)
    }

    /// The name of the tile matrix set in use.
    pub fn tile_matrix_set(&self) -> Option<&str> {
        self.tiles.map(|set| set.name.as_str())
    }

    fn is_wms_13(&self) -> bool {
        self.service.version.as_deref().is_none_or(|version| version >= "1.3")
    }

    fn map_url(&self, bounds: Bounds, size: u32) -> Option<Url> {
        let (size, name) = (size.to_string(), self.layer.name.as_deref());
        let is_swapped = self.endpoint.kind == Kind::Wms && self.is_wms_13() && self.crs.north_first;
        let bbox = joined(if is_swapped { swap_axes(bounds) } else { bounds });
        let (shown, pixels) = (name.map(|name| format!("show:{name}")), format!("{size},{size}"));
        let (base, parameters) = match self.endpoint.kind {
            Kind::ArcGis => {
                let is_image = self.endpoint.url.path().to_lowercase().ends_with("imageserver");
                let mut parameters = vec![("bbox", &*bbox), ("bboxSR", "3857"), ("imageSR", "3857"), ("size", &pixels)];
                parameters.extend([("format", "png32"), ("transparent", "true"), ("f", "image")]);
                parameters.extend(shown.as_deref().map(|layers| ("layers", layers)));
                (self.endpoint.below(if is_image { "exportImage" } else { "export" }), parameters)
            }
            Kind::OgcApi => {
                let mut parameters = vec![("bbox", &*bbox), ("width", &size), ("height", &size), ("f", "png")];
                parameters.extend(self.time.map(|time| ("datetime", time)));
                (self.layer.image_url.as_ref()?.parse().ok()?, parameters)
            }
            _ => {
                let version = self.service.version.as_deref().unwrap_or("1.3.0");
                let mut parameters = match version.starts_with("1.0") {
                    true => vec![("SERVICE", "WMS"), ("WMTVER", version), ("REQUEST", "map")],
                    false => vec![("SERVICE", "WMS"), ("VERSION", version), ("REQUEST", "GetMap")],
                };
                parameters.extend([
                    ("LAYERS", name?),
                    ("STYLES", ""),
                    (if self.is_wms_13() { "CRS" } else { "SRS" }, &self.crs.name),
                ]);
                parameters.extend([("BBOX", &*bbox), ("WIDTH", &size), ("HEIGHT", &size)]);
                parameters.extend([("FORMAT", self.format()), ("TRANSPARENT", "TRUE")]);
                // Without a default, the standard makes the dimension compulsory.
                let latest =
                    self.layer.time().filter(|time| time.default.is_none()).and_then(|time| last_value(&time.values));
                parameters.extend(self.time.or(latest).map(|time| ("TIME", time)));
                (self.endpoint.url.clone(), parameters)
            }
        };
        Some(with_parameters(&base, &parameters))
    }

    fn tiles_over(&self, set: &TileMatrixSet, bounds: Bounds, size: u32) -> Option<Vec<Picture>> {
        let distance = |matrix: &TileMatrix| (matrix.scale / self.scale(bounds, size)).ln().abs();
        let matrix = set.matrices.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let [first, second] = matrix.top_left;
        // Many servers write longitude first whatever the system says.
        let is_swapped = self.crs.north_first && !(self.crs.is_geographic() && first.abs() > 90.0 && first < 0.0);
        let (left, top) = if is_swapped { (second, first) } else { (first, second) };
        let [width, height] =
            matrix.tile_size.map(|pixels| pixels * matrix.scale * PIXEL_METRES / self.crs.metres_per_unit());
        // The margin keeps a shared edge from pulling in the neighbouring tiles.
        let range =
            |from: f64, to: f64, count: f64| ((from + 1e-3).floor().max(0.0), (to - 1e-3).floor().min(count - 1.0));
        let columns = range((bounds[0] - left) / width, (bounds[2] - left) / width, matrix.tiles[0]);
        let rows = range((top - bounds[3]) / height, (top - bounds[1]) / height, matrix.tiles[1]);
        let count = (columns.1 - columns.0 + 1.0) * (rows.1 - rows.0 + 1.0);
        if !(columns.0 <= columns.1 && rows.0 <= rows.1 && count <= MAX_TILES) {
            return None;
        }
        let mut pictures = Vec::new();
        for row in rows.0 as u32..=rows.1 as u32 {
            for column in columns.0 as u32..=columns.1 as u32 {
                let (x, y) = (left + f64::from(column) * width, top - f64::from(row) * height);
                let url = self.tile_url(&set.name, &matrix.name, &row.to_string(), &column.to_string())?;
                pictures.push(Picture { url, bounds: [x, y - height, x + width, y] });
            }
        }
        let off_centre =
            |own: Bounds| (own[0] + own[2] - bounds[0] - bounds[2]).hypot(own[1] + own[3] - bounds[1] - bounds[3]);
        pictures.sort_by(|a, b| off_centre(a.bounds).total_cmp(&off_centre(b.bounds)));
        Some(pictures)
    }

    fn tile_url(&self, set: &str, matrix: &str, row: &str, column: &str) -> Option<Url> {
        if self.endpoint.kind == Kind::ArcGis {
            return Some(self.endpoint.below(&format!("tile/{matrix}/{row}/{column}")));
        }
        let (name, style) = (self.layer.name.as_deref()?, self.layer.styles.first().map_or("", |style| &style.name));
        let mut parameters = vec![("Layer", name), ("Style", style), ("TileMatrixSet", set), ("TileMatrix", matrix)];
        parameters.extend([("TileRow", row), ("TileCol", column)]);
        for dimension in &self.layer.dimensions {
            let chosen = self.time.filter(|_| dimension.name.eq_ignore_ascii_case("time"));
            let value = chosen.or(dimension.default.as_deref()).or_else(|| last_value(&dimension.values));
            parameters.push((&dimension.name, value.unwrap_or("default")));
        }
        let is_rest =
            self.endpoint.url.path().to_lowercase().ends_with(".xml") || self.service.advertised_url.is_none();
        match self.layer.image_url.as_deref().filter(|_| is_rest) {
            Some(template) => fill(template, &parameters).parse().ok(),
            None => {
                parameters.extend([
                    ("SERVICE", "WMTS"),
                    ("REQUEST", "GetTile"),
                    ("VERSION", "1.0.0"),
                    ("FORMAT", self.format()),
                ]);
                let advertised =
                    self.service.advertised_url.as_deref().filter(|_| is_rest).and_then(|url| url.parse().ok());
                Some(with_parameters(advertised.as_ref().unwrap_or(&self.endpoint.url), &parameters))
            }
        }
    }
}

fn joined(bounds: Bounds) -> String {
    bounds.map(|edge| edge.to_string()).join(",")
}

/// The last value of a list, or the end of its last range.
fn last_value(values: &str) -> Option<&str> {
    values.rsplit(',').next()?.split('/').take(2).last().filter(|value| !value.is_empty())
}

fn fill(template: &str, parameters: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        let value =
            parameters.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value);
        filled += &(escape(value) + rest);
    }
    filled
}
