//! Verdicts on services that have tiles.

use std::io::Cursor;

use serde_json::json;

use super::rig::*;
use crate::support::*;

const HALF_WORLD: f64 = 20_037_508.342_789_244;
const TEMPLATE: &str = "HOME/tiles/{Style}/{TileMatrix}/{TileRow}/{TileCol}";

fn resolution(level: u32) -> f64 {
    HALF_WORLD / 128.0 / f64::from(1 << level)
}

fn description() -> String {
    let matrix = |level| {
        format!(
            "<TileMatrix><Identifier>{level}</Identifier><ScaleDenominator>{}</ScaleDenominator>\
             <TopLeftCorner>CORNER</TopLeftCorner><TileWidth>256</TileWidth><TileHeight>256</TileHeight>\
             <MatrixWidth>{count}</MatrixWidth><MatrixHeight>{count}</MatrixHeight></TileMatrix>",
            resolution(level) / 0.000_28,
            count = 1 << level,
        )
    };
    format!(
        r#"<Capabilities version="1.0.0"><OperationsMetadata><Operation name="GetTile"><Get href="HOME/kvp">
        <Constraint><Value>RESTful</Value></Constraint></Get></Operation></OperationsMetadata><Contents>
        <Layer><Identifier>soils</Identifier><Format>image/png</Format>
        <WGS84BoundingBox><LowerCorner>10 50</LowerCorner><UpperCorner>12 51</UpperCorner></WGS84BoundingBox>
        <Style><Identifier>old</Identifier></Style><Style isDefault="true"><Identifier>plain</Identifier></Style>
        <TileMatrixSetLink><TileMatrixSet>web</TileMatrixSet></TileMatrixSetLink>
        <ResourceURL resourceType="tile" template="{TEMPLATE}"/></Layer>
        <TileMatrixSet><Identifier>web</Identifier><SupportedCRS>EPSG:3857</SupportedCRS>{}</TileMatrixSet>
        </Contents></Capabilities>"#,
        (0..19).map(matrix).collect::<String>()
    )
}

/// A WMTS over the region. `draw` answers all but its description.
fn wmts(path: &'static str, document: String, draw: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Checked {
    let document = document.replace("CORNER", &format!("-{HALF_WORLD} {HALF_WORLD}"));
    let site = Site::new(move |request| match request.path() == path && request.parameter("request") != "GetTile" {
        true => Reply::xml(document.replace("HOME", &request.here(""))),
        false => draw(request),
    });
    Checked::at(site, path)
}

/// The level, row and column at the end of the path.
fn tile(request: &Request) -> Option<[u32; 3]> {
    let mut numbers = request.path().rsplit('/').map(|part| part.parse().ok());
    let [column, row, level] = [numbers.next()??, numbers.next()??, numbers.next()??];
    Some([level, row, column])
}

fn has_level(request: &Request, levels: std::ops::Range<u32>) -> bool {
    tile(request).is_some_and(|[level, ..]| levels.contains(&level))
}

#[test]
fn tiles_are_asked_for_in_the_declared_encoding_and_the_default_style() {
    let restful = wmts("/wmts", description(), |it| map_if(it.path().starts_with("/tiles/plain/"), Reply::empty(400)));
    assert_eq!((restful.state(), restful.site.hits("/kvp")), ("draws", 0));
    let by_parameters = edited(description(), &[("RESTful", "KVP")]);
    let checked = wmts("/capabilities.xml", by_parameters, |it| map_if(it.path() == "/kvp", Reply::empty(404)));
    assert_eq!((checked.state(), checked.preview(PREVIEW_TILE)), ("draws", GREEN));
}

#[test]
fn a_template_may_be_relative_or_name_the_server_behind_a_proxy() {
    for host in ["/tiles", "http://127.0.0.1:1/tiles"] {
        let document = edited(description(), &[("HOME/tiles", host)]);
        assert_eq!(wmts("/wmts", document, |it| map_if(tile(it).is_some(), Reply::empty(404))).state(), "draws");
    }
}

#[test]
fn only_tiles_within_the_declared_limits_are_asked_for() {
    let limits = "<TileMatrixSetLimits><TileMatrixLimits><TileMatrix>15</TileMatrix><MinTileRow>11000</MinTileRow>\
                  <MaxTileRow>11002</MaxTileRow><MinTileCol>17300</MinTileCol><MaxTileCol>17302</MaxTileCol>\
                  </TileMatrixLimits></TileMatrixSetLimits></TileMatrixSetLink>";
    let checked = wmts("/wmts", edited(description(), &[("</TileMatrixSetLink>", limits)]), |_| picture(GREEN));
    assert_eq!(checked.state(), "draws");
    assert_eq!(checked.site.requests().iter().filter_map(tile).collect::<Vec<_>>(), [[15, 11001, 17301]]);
}

#[test]
fn a_corner_with_its_northing_first_is_turned_round() {
    let checked = wmts("/wmts", description().replace("CORNER", &format!("{HALF_WORLD} -{HALF_WORLD}")), |request| {
        map_if(tile(request) == Some([7, 43, 67]), Reply::empty(404))
    });
    assert_eq!(checked.state(), "draws");
}

#[test]
fn a_bucket_needs_a_login_only_if_it_forbids_every_tile() {
    let sparse = wmts("/wmts", description(), |request| map_if(has_level(request, 9..19), Reply::empty(403)));
    assert_eq!((sparse.state(), sparse.preview(PREVIEW_TILE)), ("draws", [0; 4]));
    assert_eq!(wmts("/wmts", description(), |_| Reply::empty(403)).state(), "needs_login");
}

#[test]
fn webp_is_decoded_and_vector_tiles_are_left_untried() {
    let webp = wmts("/wmts", edited(description(), &[("image/png", "image/webp")]), |request| {
        let image =
            image::RgbaImage::from_fn(8, 8, |x, _| image::Rgba([x as u8, tile(request).unwrap()[0] as u8, 9, 255]));
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::WebP).unwrap();
        Reply::new("image/webp", bytes.into_inner())
    });
    let vectors = edited(description(), &[("image/png", "application/vnd.mapbox-vector-tile")]);
    assert_eq!([webp.state(), wmts("/wmts", vectors, |_| Reply::empty(404)).state()], ["draws", "untried"]);
}

#[test]
fn an_arcgis_cache_is_asked_at_its_own_levels_also_where_export_is_refused() {
    for capabilities in ["Map,TilesOnly", "Map"] {
        let site = Site::new(move |request| {
            let levels: Vec<_> =
                (0..19).map(|level| json!({"level": level, "resolution": resolution(level)})).collect();
            let origin = json!({"x": -HALF_WORLD, "y": HALF_WORLD});
            let description = json!({
                "currentVersion": 11.1, "capabilities": capabilities, "minLOD": 15, "maxLOD": 15,
                "fullExtent": {"xmin": 10, "ymin": 50, "xmax": 12, "ymax": 51, "spatialReference": {"wkid": 4326}},
                "tileInfo": {"rows": 256, "cols": 256, "origin": origin, "spatialReference": {"wkid": 3857}, "lods": levels},
            });
            match request.path().rsplit('/').next() {
                Some("MapServer") => Reply::json(&description),
                Some("export") => Reply::json(&json!({"error": {"code": 400, "message": "Not supported"}})),
                _ => map_if(has_level(request, 15..16), Reply::empty(404)),
            }
        });
        assert_eq!(Checked::at(site, "/arcgis/rest/services/Soils/MapServer").state(), "draws", "{capabilities}");
    }
}
