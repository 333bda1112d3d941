//! The one model that every kind of description is read into. Its JSON form is stored and shown.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{BBox, Bounds, Kind, WebTile};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Service {
    pub kind: Kind,
    pub version: Option<String>,
    pub title: Option<String>,
    #[serde(rename = "abstract")]
    pub description: Option<String>,
    pub keywords: Vec<String>,
    pub contact: Contact,
    pub fees: Option<String>,
    pub access_constraints: Option<String>,
    pub licence: Option<String>,
    pub language: Option<String>,
    /// The server software, where the description gives it away.
    pub server: Option<String>,
    /// The address that the description names, which need not be one that answers.
    pub advertised_url: Option<String>,
    pub formats: Vec<String>,
    pub bbox: Option<BBox>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub info_formats: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tile_matrix_sets: Vec<TileMatrixSet>,
    /// Where a WMTS takes requests for tiles by parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile_url: Option<String>,
    /// How a WMS spells XML among its formats of errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception_format: Option<String>,
    /// The largest width and height of a picture.
    #[serde(skip_serializing_if = "is_unlimited")]
    pub max_size: [Option<u32>; 2],
    /// The system of an ArcGIS service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native_crs: Option<String>,
    /// The side of an ArcGIS image service's pixel on the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixel_metres: Option<f64>,
    /// The times of an ArcGIS service that has no layers to hold them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Dimension>,
    /// Whether an ArcGIS service that has tiles also draws on demand.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exports_beside_tiles: bool,
    /// What a reader should know about the description itself, such as that its box is a guess.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// What lies behind this description: an ArcGIS folder's entries and a service's other protocols,
    /// or an OGC API's list of collections. Relative to the address asked.
    #[serde(skip)]
    pub leads: Vec<(Kind, String)>,
    /// Whether this only lists other services, as an ArcGIS folder does.
    #[serde(skip)]
    pub is_listing: bool,
    /// In document order, so a parent comes before its children.
    #[serde(skip)]
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contact {
    pub organisation: Option<String>,
    pub person: Option<String>,
    pub email: Option<String>,
    pub country: Option<String>,
}

/// A layer, feature type, coverage, collection, process or offering, with all that it inherits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layer {
    /// `None` for a mere group.
    pub name: Option<String>,
    pub title: Option<String>,
    pub bbox: Option<BBox>,
    /// The position of the enclosing layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    #[serde(rename = "abstract", skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub crs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub styles: Vec<Style>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dimensions: Vec<Dimension>,
    /// Scale denominators between which the layer draws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_scale: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metadata_urls: Vec<String>,
    /// Where the data behind it can be downloaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data_links: Vec<DataLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub licence: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub queryable: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formats: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tile_matrix_sets: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tile_limits: Vec<TileLimits>,
    /// The only width and height that a WMS draws it in, or those of its tiles.
    #[serde(skip_serializing_if = "is_unlimited")]
    pub fixed_size: [Option<u32>; 2],
    /// Of a WMS layer that cannot be drawn in part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_map: Option<OnlyMap>,
    /// Where `bbox` claims half the world or more, but a box in a projected system is much smaller: that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projected_bbox: Option<BBox>,
    /// A WMTS tile template, or the address of an OGC API collection's map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_url: Option<String>,
    /// Further tile templates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_image_urls: Vec<String>,
    /// What an OGC API collection offers: `features`, `records`, `tiles`, `map`, `coverage`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<String>,
    /// The legend, where the description gives it as data. In JSON, `classes` are those of its tags.
    #[serde(rename = "legend", skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Class>,
    /// The side of a pixel on the ground.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixel_metres: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bands: Vec<Band>,
    /// The names of its features' attributes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feature_count: Option<u64>,
    /// Where the data of tiles, files and their catalogues lie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// What lies there. For `stac`, that is an item or the way to one.
    pub kind: Kind,
    /// `None` for the service's own address. A reader gives it as written, which may be relative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Whether its tiles are Mapbox Vector Tiles.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_vector: bool,
    /// The first and the last level that has tiles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zooms: Option<(u8, u8)>,
    /// A tile that is likely to be there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<WebTile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataLink {
    pub url: secrets::Shown,
    /// A media type as a rule.
    pub format: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Band {
    pub name: Option<String>,
    /// Such as `uint8` or `float32`.
    pub data_type: Option<String>,
    pub unit: Option<String>,
}

impl Source {
    pub(crate) fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

/// What one value of a raster means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Class {
    /// None where a legend gives only labels.
    pub value: Option<i64>,
    pub label: String,
    /// As `#rrggbb`.
    pub colour: Option<String>,
}

/// What a page says of the data that it shows, for data that says nothing of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PageHint {
    pub title: Option<String>,
    /// What the map calls the data.
    pub caption: Option<String>,
    /// What the page's map shows at first.
    pub view: Option<BBox>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    pub name: String,
    pub title: Option<String>,
    pub legend_url: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dimension {
    pub name: String,
    pub units: Option<String>,
    pub default: Option<String>,
    /// Values and `start/end/period` ranges, separated by commas.
    pub values: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileMatrixSet {
    pub name: String,
    pub crs: String,
    pub matrices: Vec<TileMatrix>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileMatrix {
    pub name: String,
    pub scale: f64,
    /// In the axis order of the document.
    pub top_left: [f64; 2],
    pub tile_size: [f64; 2],
    pub tiles: [f64; 2],
}

/// The levels of a tile matrix set that a layer has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TileLimits {
    pub set: String,
    pub levels: Vec<LevelLimits>,
}

/// Stored as five numbers, since a layer can have hundreds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[u32; 5]", into = "[u32; 5]")]
pub struct LevelLimits {
    /// The position of the matrix in its set.
    pub level: u32,
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OnlyMap {
    pub crs: String,
    pub bounds: Bounds,
}

impl From<[u32; 5]> for LevelLimits {
    fn from([level, top, bottom, left, right]: [u32; 5]) -> Self {
        Self { level, rows: top..=bottom, columns: left..=right }
    }
}

impl From<LevelLimits> for [u32; 5] {
    fn from(LevelLimits { level, rows, columns }: LevelLimits) -> Self {
        [level, *rows.start(), *rows.end(), *columns.start(), *columns.end()]
    }
}

fn is_unlimited(size: &[Option<u32>; 2]) -> bool {
    *size == [None; 2]
}

impl TileMatrix {
    /// JSON holds no other numbers.
    pub(crate) fn is_finite(&self) -> bool {
        self.top_left.iter().chain(&self.tiles).chain([&self.scale]).all(|number| number.is_finite())
    }
}

impl Service {
    pub fn box_of_layers(&self) -> Option<BBox> {
        self.layers.iter().filter_map(|layer| layer.bbox).reduce(|a, b| a.union(&b))
    }

    /// Of tiles or a file that are one layer, which shares the description.
    pub(crate) fn of_one(kind: Kind, layer: Layer) -> Self {
        Self {
            kind,
            title: layer.title.clone(),
            description: layer.description.clone(),
            licence: layer.licence.clone(),
            bbox: layer.bbox,
            layers: vec![layer],
            ..Self::default()
        }
    }

    /// The layer that stands for a service that has none, so that it too can be tagged, found and drawn.
    pub fn stand_in(&self) -> Layer {
        Layer {
            title: self.title.clone(),
            description: self.description.clone(),
            keywords: self.keywords.clone(),
            bbox: self.bbox,
            pixel_metres: self.pixel_metres,
            dimensions: self.time.iter().cloned().collect(),
            ..Layer::default()
        }
    }
}

impl Layer {
    /// What to call the layer in a list.
    pub fn label(&self) -> &str {
        self.title.as_deref().or(self.name.as_deref()).unwrap_or("Untitled")
    }

    /// The name without its workspace, which servers write in several ways or leave out.
    pub fn local_name(&self) -> Option<&str> {
        let name = self.name.as_deref()?;
        Some(name.split_once(':').or_else(|| name.split_once("__")).map_or(name, |(_, local)| local))
    }

    pub fn time(&self) -> Option<&Dimension> {
        self.dimensions.iter().find(|dimension| dimension.name.eq_ignore_ascii_case("time"))
    }

    pub fn legend_url(&self) -> Option<&str> {
        self.styles.iter().find_map(|style| style.legend_url.as_deref())
    }
}
