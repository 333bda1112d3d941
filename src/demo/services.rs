//! Three WMS and an ArcGIS map service, which answer as much of their protocols as a client needs to draw.

use std::collections::HashMap;
use std::io::Cursor;

use axum::extract::Query;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::json;
use url::Url;

use super::ABSTRACT;
use super::landscape::{CLASSES, Theme};

const EARTH_RADIUS: f64 = 6_378_137.0;
/// Each pixel is computed.
const MAX_SIDE: u32 = 2048;

struct Sample {
    path: &'static str,
    title: &'static str,
    bbox: [f64; 4],
    /// Name, title and theme; a layer without a theme has lost its data.
    layers: &'static [(&'static str, &'static str, Option<Theme>)],
}

const MAP_SERVICES: [Sample; 3] = [
    Sample {
        path: "/brazil/ows",
        title: "Mato Grosso land monitoring",
        bbox: [-60.0, -16.0, -52.0, -10.0],
        layers: &[
            ("lc_2010", "Land cover 2010", Some(Theme::Cover { year: 2010 })),
            ("lc_2020", "Land cover 2020", Some(Theme::Cover { year: 2020 })),
            ("lc_1990", "Land cover 1990", None),
            ("lc_annual", "Annual land cover", Some(Theme::Series { first: 2000, last: 2024 })),
            ("floresta", "Cobertura florestal 2020", Some(Theme::Forest)),
        ],
    },
    Sample {
        path: "/dienste/umwelt",
        title: "Umweltkarten Mitteldeutschland",
        bbox: [9.5, 49.5, 13.5, 52.0],
        layers: &[
            ("bodenbedeckung", "Bodenbedeckung 2018", Some(Theme::Cover { year: 2018 })),
            ("dgm", "Digitales Geländemodell", Some(Theme::Elevation)),
        ],
    },
    Sample {
        path: "/atlas/service",
        title: "四川地图集",
        bbox: [100.0, 27.0, 107.0, 33.0],
        layers: &[("tdfg2010", "土地覆盖 2010", Some(Theme::Cover { year: 2010 }))],
    },
];
const ARCGIS_SERVICE: Sample = Sample {
    path: "/arcgis/rest/services/Highlands/MapServer",
    title: "Kenya highlands",
    bbox: [35.0, -1.5, 38.5, 2.0],
    layers: &[("0", "Land use and land cover 2015", Some(Theme::Cover { year: 2015 }))],
};

/// With names in lower case.
struct Parameters(HashMap<String, String>);

pub fn routes(home: &Url) -> Router {
    let mut router = Router::new();
    for sample in &MAP_SERVICES {
        let address = format!("{}{}", home.origin().ascii_serialization(), sample.path);
        router = router.route(sample.path, get(async move |query| sample.answer(&address, &Parameters::of(query))));
    }
    let export = async |query| ARCGIS_SERVICE.export(&Parameters::of(query)).unwrap_or_else(exception);
    let identify = async |query| ARCGIS_SERVICE.identify(&Parameters::of(query)).unwrap_or_else(exception);
    router
        .route(ARCGIS_SERVICE.path, get(async || ARCGIS_SERVICE.as_json()))
        .route(&format!("{}/0", ARCGIS_SERVICE.path), get(async || ARCGIS_SERVICE.layer_as_json()))
        .route(&format!("{}/export", ARCGIS_SERVICE.path), get(export))
        .route(&format!("{}/identify", ARCGIS_SERVICE.path), get(identify))
        .route(&format!("{}/legend", ARCGIS_SERVICE.path), get(async || arcgis_legend()))
        .route("/legend.png", get(async || ([(CONTENT_TYPE, "image/png")], include_bytes!("site/legend.png"))))
}

impl Parameters {
    fn of(Query(query): Query<HashMap<String, String>>) -> Self {
        Self(query.into_iter().map(|(name, value)| (name.to_lowercase(), value)).collect())
    }

    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// A request to ArcGIS that names no system is in the service's own.
    fn names_mercator(&self, name: &str) -> bool {
        !matches!(self.get(name), "" | "4326")
    }

    fn numbers<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        self.get(name).split(',').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// The part of the world that a request shows.
struct Window {
    bbox: [f64; 4],
    size: [f64; 2],
    is_mercator: bool,
}

impl Window {
    fn of_wms(query: &Parameters) -> Option<Self> {
        let [a, b, c, d] = query.numbers("bbox")?;
        let [width] = query.numbers("width")?;
        let [height] = query.numbers("height")?;
        let bbox = if query.get("crs") == "EPSG:4326" { [b, a, d, c] } else { [a, b, c, d] };
        Some(Self { bbox, size: [width, height], is_mercator: query.get("crs") == "EPSG:3857" })
    }

    fn place(&self, column: f64, row: f64) -> (f64, f64) {
        let [west, south, east, north] = self.bbox;
        let (x, y) = (west + (east - west) * column / self.size[0], north - (north - south) * row / self.size[1]);
        degrees([x, y], self.is_mercator)
    }
}

fn degrees([x, y]: [f64; 2], is_mercator: bool) -> (f64, f64) {
    match is_mercator {
        true => ((x / EARTH_RADIUS).to_degrees(), (y / EARTH_RADIUS).sinh().atan().to_degrees()),
        false => (x, y),
    }
}

impl Sample {
    fn answer(&self, address: &str, query: &Parameters) -> Response {
        let theme =
            || self.layers.iter().find(|(name, ..)| *name == query.get("layers"))?.2?.in_time(query.get("time"));
        let answer = || match query.get("request").to_lowercase().as_str() {
            "getcapabilities" => Some(([(CONTENT_TYPE, "text/xml")], self.capabilities(address)).into_response()),
            "getmap" => self.draw(theme()?, &Window::of_wms(query)?),
            "getfeatureinfo" => {
                let [column] = query.numbers("i")?;
                let [row] = query.numbers("j")?;
                let cover = self.cover(theme()?, Window::of_wms(query)?.place(column, row));
                Some(cover.map(|(name, _)| format!("class = {name}")).unwrap_or_default().into_response())
            }
            _ => None,
        };
        answer().unwrap_or_else(exception)
    }

    fn export(&self, query: &Parameters) -> Option<Response> {
        let is_mercator = query.names_mercator("bboxsr");
        self.draw(
            self.layers.first()?.2?,
            &Window { bbox: query.numbers("bbox")?, size: query.numbers("size")?, is_mercator },
        )
    }

    fn identify(&self, query: &Parameters) -> Option<Response> {
        // The portal gives a point as two numbers, and QGIS as an object whose keys have no quotes.
        let numbers = query.get("geometry").split(|c: char| !c.is_ascii_digit() && !".-".contains(c));
        let mut numbers = numbers.filter_map(|number| number.parse().ok());
        let place = degrees([numbers.next()?, numbers.next()?], query.names_mercator("sr"));
        let (_, title, theme) = self.layers.first()?;
        let result = |(name, _)| json!({"layerId": 0, "layerName": title, "attributes": {"Class": name}});
        Some(Json(json!({"results": Vec::from_iter(self.cover((*theme)?, place).map(result))})).into_response())
    }

    fn cover(&self, theme: Theme, (longitude, latitude): (f64, f64)) -> Option<(&'static str, [u8; 3])> {
        let [west, south, east, north] = self.bbox;
        let is_inside = (west..=east).contains(&longitude) && (south..=north).contains(&latitude);
        is_inside.then(|| theme.at(longitude, latitude))?
    }

    fn draw(&self, theme: Theme, window: &Window) -> Option<Response> {
        let [width, height] = window.size.map(|side| (side as u32).clamp(1, MAX_SIDE));
        let image = RgbaImage::from_fn(width, height, |column, row| {
            let cover = self.cover(theme, window.place(f64::from(column) + 0.5, f64::from(row) + 0.5));
            Rgba(cover.map_or([0; 4], |(_, [red, green, blue])| [red, green, blue, 255]))
        });
        Some(([(CONTENT_TYPE, "image/png")], png(&image)?).into_response())
    }

    fn capabilities(&self, address: &str) -> String {
        let origin = address.trim_end_matches(self.path);
        let legend = format!(
            r#"<Style><Name>default</Name><Title>Default</Title><LegendURL><Format>image/png</Format>
            <OnlineResource xlink:href="{origin}/legend.png"/></LegendURL></Style>"#
        );
        let layer = |(name, title, theme): &(&str, &str, Option<Theme>)| {
            let style =
                if matches!(theme, Some(Theme::Cover { .. } | Theme::Series { .. })) { legend.as_str() } else { "" };
            let time = match theme {
                Some(Theme::Series { first, last }) => format!(
                    r#"<Dimension name="time" units="ISO8601" default="{last}-01-01">{first}-01-01/{last}-01-01/P1Y</Dimension>"#
                ),
                _ => String::new(),
            };
            format!(r#"<Layer queryable="1"><Name>{name}</Name><Title>{title}</Title>{time}{style}</Layer>"#)
        };
        let [west, south, east, north] = self.bbox;
        format!(
            include_str!("site/capabilities.xml"),
            title = self.title,
            about = ABSTRACT,
            address = address,
            west = west,
            south = south,
            east = east,
            north = north,
            layers = self.layers.iter().map(layer).collect::<String>()
        )
    }

    fn envelope(&self) -> serde_json::Value {
        let [xmin, ymin, xmax, ymax] = self.bbox;
        json!({"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax, "spatialReference": {"wkid": 4326}})
    }

    /// QGIS reads a layer's extent here.
    fn layer_as_json(&self) -> Response {
        let title = self.layers.first().map(|(_, title, _)| title);
        Json(json!({"id": 0, "name": title, "type": "Raster Layer", "extent": self.envelope()})).into_response()
    }

    fn as_json(&self) -> Response {
        let layers = self.layers.iter().enumerate().map(|(id, (_, title, _))| json!({"id": id, "name": title}));
        let description = json!({
            "currentVersion": 10.91,
            "mapName": self.title,
            "documentInfo": {"Title": self.title},
            "serviceDescription": ABSTRACT,
            "capabilities": "Map,Query",
            "supportedImageFormatTypes": "PNG32,PNG",
            "layers": layers.collect::<Vec<_>>(),
            "spatialReference": {"wkid": 4326},
            "fullExtent": self.envelope(),
        });
        Json(description).into_response()
    }
}

fn png(image: &RgbaImage) -> Option<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png).ok()?;
    Some(png.into_inner())
}

fn arcgis_legend() -> Response {
    let entry = |(label, [red, green, blue]): (&str, [u8; 3])| {
        let swatch = png(&RgbaImage::from_pixel(16, 16, Rgba([red, green, blue, 255]))).unwrap_or_default();
        json!({"label": label, "contentType": "image/png", "imageData": BASE64_STANDARD.encode(swatch)})
    };
    Json(json!({"layers": [{"layerId": 0, "legend": CLASSES.map(entry)}]})).into_response()
}

fn exception() -> Response {
    let report = "<ServiceExceptionReport><ServiceException>No data for this request</ServiceException></ServiceExceptionReport>";
    ([(CONTENT_TYPE, "text/xml")], report).into_response()
}
