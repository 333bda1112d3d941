//! What WMTS adds to OWS Common: tile templates and tile matrix sets.

use super::fields::{self, MAX_LISTED};
use super::ows;
use crate::xml::Element;
use crate::{Layer, TileMatrix, TileMatrixSet};

const MAX_SETS: usize = 200;

pub fn layer(element: Element<'_>) -> Layer {
    let dimensions = element.all("Dimension").take(MAX_LISTED).filter_map(|dimension| {
        let values: Vec<&str> = dimension.all("Value").map(Element::raw_text).collect();
        let (units, default) = (dimension.text_of(&["UOM"]), dimension.text_of(&["Default"]));
        Some(fields::dimension(dimension.text_of(&["Identifier"])?, units, default, &values))
    });
    let templates = element.all("ResourceURL").filter(|e| e.attribute("resourceType").is_some_and(|t| t == "tile"));
    let best = templates.min_by_key(|template| template.attribute("format").is_none_or(|format| format != "image/png"));
    Layer {
        bbox: ows::extent(element),
        styles: fields::styles(element),
        dimensions: dimensions.collect(),
        formats: fields::texts(element.all("Format")),
        tile_matrix_sets: fields::texts(element.all("TileMatrixSetLink").filter_map(|e| e.child("TileMatrixSet"))),
        image_url: best.and_then(|template| template.attribute("template")).and_then(fields::web_address),
        ..fields::layer(element, &["Identifier"], &["Title"])
    }
}

pub fn tile_matrix_sets(root: Element<'_>) -> Vec<TileMatrixSet> {
    let set = |element: Element<'_>| {
        let matrices = element.all("TileMatrix").take(MAX_LISTED).filter_map(tile_matrix).collect();
        let (name, crs) = (fields::title(element, &["Identifier"])?, fields::title(element, &["SupportedCRS"])?);
        Some(TileMatrixSet { name, crs, matrices })
    };
    root.all("Contents").flat_map(|contents| contents.all("TileMatrixSet")).take(MAX_SETS).filter_map(set).collect()
}

fn tile_matrix(element: Element<'_>) -> Option<TileMatrix> {
    let positive = |name| fields::number_of(element, name).filter(|value| *value > 0.0);
    Some(TileMatrix {
        name: fields::title(element, &["Identifier"])?,
        scale: positive("ScaleDenominator")?,
        top_left: fields::position(element.child("TopLeftCorner")?)?,
        tile_size: [positive("TileWidth")?, positive("TileHeight")?],
        tiles: [positive("MatrixWidth")?, positive("MatrixHeight")?],
    })
}
