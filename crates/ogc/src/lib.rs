//! A map service's identity, its request addresses, and its description read into one model.
//!
//! [`read`] turns the bytes of any description into a [`Service`]. An [`Endpoint`] says where a service
//! is, and a [`Drawing`] how to ask it for a picture. Nothing here does I/O.

mod address;
mod bbox;
mod countries;
mod crs;
mod data_address;
mod drawing;
mod extent;
mod fingerprint;
mod kind;
pub mod kinds;
mod legends;
mod model;
pub mod mvt;
mod outline;
mod parameters;
mod parts;
mod products;
mod reach;
mod read;
mod requests;
mod time;
mod title;
mod unpack;
mod web_tile;
pub mod xml;

pub use address::Endpoint;
pub use bbox::{BBox, Relation};
pub use countries::Country;
pub use crs::{Bounds, Crs, METRES_PER_DEGREE, PIXEL_METRES};
pub use data_address::{serialize_address, written as written_address};
pub use drawing::{Aspect, Drawing, Picture, Place, Route, TileBlock, Way};
pub use fingerprint::{fingerprint, years_in};
pub use kind::{Family, Kind};
pub use kinds::arcgis::time_extent as arcgis_time;
pub use legends::{arcgis_legends, geoserver_legend};
pub use model::{
    Band, Class, Contact, DataLink, Dimension, Layer, LevelLimits, OnlyMap, PageHint, Service, Source, Style,
    TileLimits, TileMatrix, TileMatrixSet,
};
pub use parts::{Halt, Parts};
pub use products::{is_sample_layer, siblings};
pub use reach::Reach;
pub use read::{
    MAX_DESCRIPTION_BYTES, ReadError, Report, check_layer_count, file_kind, read, read_document, read_file,
};
pub use requests::{query_string, with_parameters};
pub use time::{Timeline, time_steps};
pub use title::likeness;
pub use web_tile::WebTile;

/// A 63-bit hash that stays the same from release to release, for identifiers and fingerprints.
pub fn stable_id(text: &str) -> i64 {
    (xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 1) as i64
}
