//! The byte search that decides whether a file is worth parsing.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::viewers::VIEWERS;

/// Map libraries, by what their code or their callers' code holds.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("OpenLayers 2", &["OpenLayers."]),
    ("OpenLayers", &["ol.Map", "ol.source.", "ol.layer.", "ol-viewport", "ol/Map", "ol/source"]),
    ("Leaflet", &["L.map(", "L.Map(", "L.tileLayer", "L.TileLayer", "L.esri", "leaflet-", "\"leaflet\"", "'leaflet'"]),
    ("ArcGIS", &["esri/", "esri.Map", "esri.layers", "@arcgis/"]),
    ("Cesium", &["Cesium.", "cesium-"]),
    ("Mapbox", &["mapboxgl", "L.mapbox"]),
    ("MapLibre", &["maplibre"]),
    ("Google Maps", &["google.maps"]),
    ("deck.gl", &["deck.gl", "DeckGL"]),
    ("GeoExt", &["GeoExt"]),
];

const SERVICE_SIGNS: &[&str] = &[
    "wms",
    "WMS",
    "Wms",
    "wmts",
    "WMTS",
    "wfs",
    "WFS",
    "/wcs",
    "=WCS",
    "/csw",
    "=CSW",
    "/wps",
    "=WPS",
    "/sos",
    "=SOS",
    "/ows",
    "MapServer",
    "mapserv",
    "FeatureServer",
    "ImageServer",
    "rest/services",
    "geoserver",
    "etCapabilities",
    "etcapabilities",
    "ogcapi",
    "OGC API",
    "/ogc/",
    "geoapi",
    "LAYERS",
    "EPSG:",
];

/// Code that loads more code or data, where a map may yet be.
const LOADER_SIGNS: &[&str] = &[
    "import(",
    "import ",
    "import{",
    "import\"",
    "import*",
    "webpackChunk",
    "webpackJsonp",
    ".chunk.js",
    "require(",
    "require.config",
    "requirejs",
    "getScript",
    "ChunkLoadError",
    "Loading chunk",
    "onfig.json",
    "ayers.json",
];

#[derive(Clone, Copy)]
enum Meaning {
    Library(usize),
    Viewer(usize),
    Service,
    Loader,
}

/// Every sign, under its first three bytes.
struct Search {
    /// Turns away nearly every place at one look, several times faster than an automaton walks.
    may_start: Vec<bool>,
    signs: HashMap<[u8; 3], Vec<(&'static str, Meaning)>>,
}

fn slot(start: &[u8; 3]) -> usize {
    (u32::from_le_bytes([start[0], start[1], start[2], 0]).wrapping_mul(0x9E37_79B1) >> (32 - SLOT_BITS)) as usize
}

const SLOT_BITS: u32 = 14;

static SEARCH: LazyLock<Search> = LazyLock::new(|| {
    let libraries = LIBRARIES.iter().enumerate().map(|(index, (_, signs))| (*signs, Meaning::Library(index)));
    let viewers = VIEWERS.iter().enumerate().map(|(index, viewer)| (viewer.signs, Meaning::Viewer(index)));
    let groups = libraries.chain(viewers).chain([(SERVICE_SIGNS, Meaning::Service), (LOADER_SIGNS, Meaning::Loader)]);
    let mut search = Search { may_start: vec![false; 1 << SLOT_BITS], signs: HashMap::default() };
    for (sign, meaning) in groups.flat_map(|(signs, meaning)| signs.iter().map(move |sign| (*sign, meaning))) {
        if let Some(start) = sign.as_bytes().first_chunk() {
            search.may_start[slot(start)] = true;
            search.signs.entry(*start).or_default().push((sign, meaning));
        }
    }
    search
});

/// What a byte search saw in one file or several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signs {
    libraries: u16,
    viewers: u16,
    pub service: bool,
    pub loader: bool,
}

impl Signs {
    pub fn of(bytes: &[u8]) -> Self {
        let mut signs = Self::default();
        let (search, mut end) = (&*SEARCH, 0);
        let may_start = &search.may_start[..1 << SLOT_BITS];
        for (at, start) in bytes.array_windows().enumerate().filter(|(_, start)| may_start[slot(start)]) {
            let mut alike = search.signs.get(start).filter(|_| at >= end).into_iter().flatten();
            let Some((sign, meaning)) = alike.find(|(sign, _)| bytes[at..].starts_with(sign.as_bytes())) else {
                continue;
            };
            end = at + sign.len();
            match *meaning {
                Meaning::Library(index) => signs.libraries |= 1 << index,
                Meaning::Viewer(index) => signs.viewers |= 1 << index,
                Meaning::Service => signs.service |= !is_in_noise(bytes, at),
                Meaning::Loader => signs.loader = true,
            }
        }
        signs
    }

    pub fn of_library(name: &str) -> Self {
        let index = LIBRARIES.iter().position(|(library, _)| *library == name);
        Self { libraries: index.map_or(0, |index| 1 << index), ..Self::default() }
    }

    /// The viewers that a script's path gives away.
    pub fn of_viewers(path: &str) -> Self {
        Self { viewers: Self::of(path.as_bytes()).viewers, ..Self::default() }
    }

    pub fn libraries_only(self) -> Self {
        Self { libraries: self.libraries, ..Self::default() }
    }

    pub fn add(&mut self, other: Self) {
        self.libraries |= other.libraries;
        self.viewers |= other.viewers;
        self.service |= other.service;
        self.loader |= other.loader;
    }

    pub fn has_library(self) -> bool {
        self.libraries != 0 || self.viewers != 0
    }

    pub fn may_be_map(self) -> bool {
        self.has_library() || self.service
    }

    pub fn has_viewer(self, index: usize) -> bool {
        self.viewers & (1 << index) != 0
    }

    pub fn library_names(self) -> Vec<String> {
        let libraries = LIBRARIES.iter().enumerate().filter(|(index, _)| self.libraries & (1 << index) != 0);
        let viewers = VIEWERS.iter().enumerate().filter(|(index, _)| self.has_viewer(*index));
        libraries.map(|(_, (name, _))| *name).chain(viewers.map(|(_, viewer)| viewer.name)).map(String::from).collect()
    }
}

/// Base64 holds every three letters sooner or later.
fn is_in_noise(bytes: &[u8], at: usize) -> bool {
    let around = &bytes[at.saturating_sub(48)..bytes.len().min(at + 48)];
    around.len() > 90 && around.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
}
