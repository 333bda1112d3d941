//! A layer as GDAL names it, and the calls that save it.

use ogc::{
    BBox, Bounds, Drawing, Kind, Layer, METRES_PER_DEGREE, PIXEL_METRES, TileBlock, query_string, with_parameters,
};
use quick_xml::escape::escape;
use store::StoredService;

use super::frame::{Frame, intersection, shared};
use super::saving::{Call, Program, Saving};

/// The side of the pictures that GDAL asks for by itself.
const BLOCK_PIXELS: u32 = 1024;
/// Stand for a tile's row and column in its address, and need no escaping.
const ROW: &str = "__row__";
const COLUMN: &str = "__column__";

/// Pixels on the ground, and how many of them one request brings.
struct Grid {
    bounds: Bounds,
    size: [f64; 2],
    block: [f64; 2],
}

/// A source that lies on the grid to save, and the part of it that is wanted, if not all.
struct Raster {
    source: String,
    window: Option<Bounds>,
}

pub fn of_pictures(service: &StoredService, layer: &Layer, drawing: &Drawing<'_>, frame: &Frame) -> Option<Saving> {
    let kind = service.endpoint.kind;
    if kind == Kind::OgcApi {
        return None;
    }
    let raster = |part: &Bounds| match drawing.level_near(frame.scale) {
        Some(level) => tiles(kind, layer, drawing, &level.over(*part)?, *part),
        None => Some(Raster {
            source: maps(kind, layer, drawing, &grid(layer, drawing, *part, frame.scale))?,
            window: None,
        }),
    };
    let rasters: Vec<Raster> = frame.parts.iter().filter_map(raster).collect();
    let (program, options) = match (frame.across, rasters.first()?.window) {
        (Some(area), _) => {
            // Longitudes run on past 180°, so that the picture is in one piece.
            let (pixel, east) = (frame.scale * PIXEL_METRES / METRES_PER_DEGREE, area.east + 360.0);
            let extent = format!("{} {} {east} {}", area.west, area.south, area.north);
            (Program::Warp, format!("-overwrite -ovr NONE -t_srs EPSG:4326 -te {extent} -tr {pixel:e} {pixel:e}"))
        }
        (None, Some([left, bottom, right, top])) => {
            (Program::Translate, format!("-projwin {left} {top} {right} {bottom}"))
        }
        (None, None) => (Program::Translate, String::new()),
    };
    let sources = rasters.into_iter().map(|raster| raster.source).collect();
    Some(Saving(vec![Call { program, options, sources, layer: None, file: "layer.tif" }]))
}

/// Coverages on their own grid, and features.
pub fn of_data(service: &StoredService, layer: &Layer, chosen: Option<BBox>) -> Option<Saving> {
    let (endpoint, name) = (&service.endpoint, layer.name.as_deref()?);
    let source = match endpoint.kind {
        Kind::Wcs => {
            // GDAL refuses a description in 1.0 that gives a coverage no label.
            let is_readable = |version: &&str| layer.title.is_some() || !version.starts_with("1.0");
            let version = service.about.version.as_deref().filter(is_readable).unwrap_or("2.0.1");
            format!("WCS:{}", with_parameters(&endpoint.url, &[("version", version), ("coverage", name)]))
        }
        Kind::Wfs => format!("WFS:{}", with_parameters(&endpoint.url, &[("TYPENAME", name)])),
        Kind::OgcApi if layer.offers.iter().any(|offer| offer == "features") => {
            format!("OAPIF:{}", endpoint.below(&format!("collections/{name}")))
        }
        Kind::ArcGis if endpoint.url.path().to_lowercase().ends_with("featureserver") => {
            let all = [("where", "1=1"), ("outFields", "*"), ("f", "json")];
            format!("ESRIJSON:{}", with_parameters(&endpoint.below(&format!("{name}/query")), &all))
        }
        _ => return None,
    };
    let call = |program, options, file| Call { file, ..Call::of(program, options, source.clone()) };
    let parts = chosen.and_then(|area| shared(&area, &layer.bbox.unwrap_or(BBox::WORLD))).map(|area| area.parts());
    let coverage = |part: &BBox, file| {
        let window = format!("{} {} {} {}", part.west, part.north, part.east, part.south);
        call(Program::Translate, format!("-projwin {window} -projwin_srs EPSG:4326"), file)
    };
    let features = |part: &BBox, mode: &str| {
        let window = format!("{} {} {} {}", part.west, part.south, part.east, part.north);
        call(Program::VectorTranslate, format!("{mode}-spat {window} -spat_srs EPSG:4326"), "layer.gpkg")
    };
    Some(Saving(match (endpoint.kind, parts.as_deref()) {
        (Kind::Wcs, Some([western, eastern])) => vec![coverage(western, "west.tif"), coverage(eastern, "east.tif")],
        (Kind::Wcs, Some([part])) => vec![coverage(part, "layer.tif")],
        (Kind::Wcs, _) => vec![call(Program::Translate, String::new(), "layer.tif")],
        (_, Some([western, eastern])) => vec![features(western, ""), features(eastern, "-append ")],
        (_, Some([part])) => vec![features(part, "")],
        _ => vec![call(Program::VectorTranslate, String::new(), "layer.gpkg")],
    }))
}

fn grid(layer: &Layer, drawing: &Drawing<'_>, part: Bounds, scale: f64) -> Grid {
    let block = drawing.allowed_size(BLOCK_PIXELS).map(f64::from);
    if let Some(only) = &layer.only_map {
        return Grid { bounds: only.bounds, size: block, block };
    }
    let pixel = drawing.pixel_at(scale);
    // To about a centimetre.
    let steps = if drawing.crs.is_geographic() { 1e7 } else { 1e2 };
    let mut bounds = part.map(|edge| (edge * steps).round() / steps);
    let mut size = [0, 1].map(|axis| ((bounds[axis + 2] - bounds[axis]) / pixel).round().max(1.0));
    // Only whole blocks can be had in a fixed size, and a point needs some ground around it.
    if layer.fixed_size != [None; 2] || intersection(bounds, bounds).is_none() {
        size = [0, 1].map(|axis| (size[axis] / block[axis]).ceil() * block[axis]);
        bounds = [bounds[0], bounds[1], bounds[0] + size[0] * pixel, bounds[1] + size[1] * pixel];
    }
    Grid { bounds, size, block }
}

/// The short form, an address, cannot name a style or the size of a block.
fn maps(kind: Kind, layer: &Layer, drawing: &Drawing<'_>, grid: &Grid) -> Option<String> {
    let (address, name) = (drawing.map_address()?, layer.name.as_deref());
    if kind == Kind::ArcGis {
        let shown = name.map(|name| format!("show:{name}")).unwrap_or_default();
        let (system, format) = (format!("EPSG:{}", drawing.crs.code), drawing.format().to_lowercase());
        let request = [("ServerUrl", address.as_str()), ("Layers", &shown), ("SRS", &system), ("ImageFormat", &format)];
        let time = drawing.time().and_then(ogc::arcgis_time);
        let time = time.as_deref().map(|time| ("TimeRange", time));
        return Some(described(
            "AGS",
            &[&request[..], &[("Transparent", "true")], time.as_slice()].concat(),
            drawing,
            grid,
        ));
    }
    let system = if drawing.is_wms_13() { "CRS" } else { "SRS" };
    let order = if drawing.is_north_first() { "yxYX" } else { "xyXY" };
    let transparent = if drawing.is_transparent() { "TRUE" } else { "FALSE" };
    let is_usual = drawing.style().is_empty() && grid.block == [f64::from(BLOCK_PIXELS); 2] && layer.only_map.is_none();
    if is_usual && drawing.crs.name == drawing.crs.authority_name() {
        let [left, bottom, right, top] = grid.bounds;
        let edges = if drawing.is_north_first() { [bottom, left, top, right] } else { grid.bounds };
        let (bbox, pixel) = (edges.map(|edge| edge.to_string()).join(","), (right - left) / grid.size[0]);
        let request = [("VERSION", drawing.version()), ("REQUEST", "GetMap"), ("LAYERS", name?)];
        let ground = [(system, drawing.crs.name.as_str()), ("BBOX", &bbox), ("BBOXORDER", order)];
        let pixel = format!("{pixel:.9e}");
        let image = [("MINRESOLUTION", pixel.as_str()), ("FORMAT", drawing.format()), ("TRANSPARENT", transparent)];
        return Some(format!("WMS:{}", with_parameters(&address, &[request, ground, image].concat())));
    }
    // GDAL puts these into its requests as they stand.
    let encoded = |value: &str| query_string(&[("", value)]).split_off(1);
    let [name, style, format] = [name?, drawing.style(), drawing.format()].map(encoded);
    let request =
        [("ServerUrl", address.as_str()), ("Version", drawing.version()), ("Layers", &name), ("Styles", &style)];
    let image =
        [(system, &*drawing.crs.name), ("BBoxOrder", order), ("ImageFormat", &format), ("Transparent", transparent)];
    Some(described("WMS", &[request, image].concat(), drawing, grid))
}

/// One level of tiles. GDAL's own client of WMTS could be told neither an address nor a time.
fn tiles(kind: Kind, layer: &Layer, drawing: &Drawing<'_>, tiles: &TileBlock<'_>, part: Bounds) -> Option<Raster> {
    let (block, counts) = (tiles.matrix.tile_size, tiles.counts());
    let grid = Grid { bounds: tiles.bounds(), size: [0, 1].map(|axis| counts[axis] as f64 * block[axis]), block };
    let window = intersection(part, grid.bounds);
    if kind == Kind::Wms {
        return Some(Raster { source: maps(kind, layer, drawing, &grid)?, window });
    }
    let address = drawing.tile_url(tiles.matrix, ROW, COLUMN)?.as_str().replace(ROW, "${y}").replace(COLUMN, "${x}");
    let first = format!("<TileX>{}</TileX><TileY>{}</TileY>", tiles.columns.start(), tiles.rows.start());
    let source = described("TMS", &[("ServerUrl", &address)], drawing, &grid)
        .replace("</DataWindow>", &format!("{first}<TileLevel>0</TileLevel><YOrigin>top</YOrigin></DataWindow>"))
        .replace("</GDAL_WMS>", "<ZeroBlockHttpCodes>204,403,404</ZeroBlockHttpCodes></GDAL_WMS>");
    Some(Raster { source, window })
}

/// The long form: a description in XML.
fn described(protocol: &str, request: &[(&str, &str)], drawing: &Drawing<'_>, grid: &Grid) -> String {
    let request: String = request.iter().map(|(name, value)| format!("<{name}>{}</{name}>", escape(*value))).collect();
    let Grid { bounds: [left, bottom, right, top], size: [width, height], block: [block_width, block_height] } = grid;
    format!(
        "<GDAL_WMS><Service name=\"{protocol}\">{request}</Service><DataWindow><UpperLeftX>{left}</UpperLeftX>\
         <UpperLeftY>{top}</UpperLeftY><LowerRightX>{right}</LowerRightX><LowerRightY>{bottom}</LowerRightY>\
         <SizeX>{width}</SizeX><SizeY>{height}</SizeY></DataWindow><Projection>{}</Projection>\
         <BlockSizeX>{block_width}</BlockSizeX><BlockSizeY>{block_height}</BlockSizeY>\
         <OverviewCount>0</OverviewCount><BandsCount>4</BandsCount></GDAL_WMS>",
        drawing.crs.authority_name()
    )
}
