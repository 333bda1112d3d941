//! ArcGIS REST: folders, map, feature and image services, and their layers.

use std::collections::HashMap;

use serde_json::Value;

use crate::crs::PIXEL_METRES;
use crate::read::fields::{self, json_list, json_text, json_texts};
use crate::read::{ReadError, check_layer_count};
use crate::xml::without_markup;
use crate::{BBox, Contact, Crs, Dimension, Kind, Layer, Service, TileMatrix, TileMatrixSet};

const SERVICE_TYPES: [&str; 3] = ["MapServer", "FeatureServer", "ImageServer"];
/// Members of which any one marks a service from before `currentVersion` existed.
const MARKS: [&str; 5] = ["currentVersion", "mapName", "serviceDescription", "geometryType", "singleFusedMapCache"];
/// Entries of `supportedExtensions`, with the kind that they offer.
const EXTENSIONS: [(&str, Kind); 3] = [("WMSServer", Kind::Wms), ("WFSServer", Kind::Wfs), ("WCSServer", Kind::Wcs)];

pub fn read(json: &Value) -> Result<Option<Service>, ReadError> {
    let is_listing = json["services"].is_array() && (json["folders"].is_array() || json["currentVersion"].is_number());
    let version = json_text(json, &["currentVersion"]).or_else(|| json_text(&json["layers"][0], &["currentVersion"]));
    if !(is_listing || version.is_some() || MARKS.iter().any(|mark| json.get(mark).is_some())) {
        return Ok(None);
    }
    let info = &json["documentInfo"];
    let bbox = extent(&json["fullExtent"], json).or_else(|| extent(&json["extent"], json));
    let cache = tile_cache(json);
    // Only the tiles' own format counts where there is nothing else: elevation and vector tiles are no pictures.
    let formats = match json_text(&json["tileInfo"], &["format"]).filter(|_| has_only_tiles(json)) {
        Some(format) => vec![format],
        None => json_texts(&json["supportedImageFormatTypes"]),
    };
    let native = [&json["spatialReference"], &json["extent"]["spatialReference"]].into_iter().find_map(system);
    Ok(Some(Service {
        kind: Kind::ArcGis,
        version,
        title: json_text(info, &["Title"]).or_else(|| json_text(json, &["mapName", "name"])),
        description: description(json),
        keywords: json_texts(&info["Keywords"]),
        contact: Contact { person: json_text(info, &["Author"]), ..Contact::default() },
        access_constraints: json_text(json, &["copyrightText"]),
        server: Some("ArcGIS Server".into()),
        formats,
        max_size: ["maxImageWidth", "maxImageHeight"].map(|name| json[name].as_f64().and_then(fields::side)),
        pixel_metres: native.as_ref().and_then(|crs| pixel_metres(json, crs, bbox?)),
        native_crs: native.filter(|crs| crs.code > 0).map(|crs| crs.authority_name()),
        time: time(json).filter(|_| json_list(&json["layers"]).is_empty()),
        exports_beside_tiles: cache.is_some() && !has_only_tiles(json),
        tile_matrix_sets: cache.into_iter().collect(),
        leads: if is_listing { entries(json) } else { other_protocols(json) },
        is_listing,
        layers: layers(json, bbox)?,
        bbox,
        ..Service::default()
    }))
}

fn pixel_metres(json: &Value, crs: &Crs, bbox: BBox) -> Option<f64> {
    // Mercator stretches a pixel by its distance from the equator.
    let latitude = if crs.code == 3857 { bbox.point_at(0.5, 0.5).1 } else { 0.0 };
    let metres = json["pixelSizeX"].as_f64()? * crs.metres_per_unit() * latitude.to_radians().cos();
    (metres.is_finite() && metres > 0.0).then_some(metres)
}

fn description(json: &Value) -> Option<String> {
    ["serviceDescription", "description"].iter().find_map(|name| without_markup(&json_text(json, &[name])?))
}

/// Paths below `…/rest/services/`; the names of services include their folder.
fn entries(json: &Value) -> Vec<(Kind, String)> {
    let folders = json_list(&json["folders"]).iter().filter_map(Value::as_str).map(str::to_owned);
    let services = json_list(&json["services"]).iter().filter_map(|service| {
        let kind = service["type"].as_str().filter(|kind| SERVICE_TYPES.contains(kind))?;
        Some(format!("{}/{kind}", service["name"].as_str()?))
    });
    folders.chain(services).map(|path| (Kind::ArcGis, path)).collect()
}

/// Paths below the service.
fn other_protocols(json: &Value) -> Vec<(Kind, String)> {
    let offered = json_texts(&json["supportedExtensions"]);
    let extensions = EXTENSIONS.into_iter().filter(|(name, _)| offered.iter().any(|own| own == name));
    let wmts = (json["singleFusedMapCache"] == true).then_some(("WMTS/1.0.0/WMTSCapabilities.xml", Kind::Wmts));
    extensions.chain(wmts).map(|(path, kind)| (kind, path.to_owned())).collect()
}

fn layers(json: &Value, whole: Option<BBox>) -> Result<Vec<Layer>, ReadError> {
    let is_single = json["id"].is_number() && !json["layers"].is_array();
    let listed = if is_single { std::slice::from_ref(json) } else { json_list(&json["layers"]) };
    check_layer_count(listed.len())?;
    let mut positions: HashMap<i64, usize> = HashMap::new();
    let mut layers: Vec<Layer> = Vec::new();
    // Layers often share one extent, and a transform takes far longer than reading it.
    let mut boxes: HashMap<&Value, Option<BBox>> = HashMap::new();
    for own in listed {
        let Some(name) = json_text(own, &["id"]) else { continue };
        let parent = own["parentLayerId"].as_i64().or(own["parentLayer"]["id"].as_i64());
        // ArcGIS names scales, not denominators: its smallest scale is the largest denominator.
        let scale = |name: &str| own[name].as_f64().filter(|scale| *scale > 0.0);
        let parent = parent.and_then(|id| positions.get(&id).copied());
        // A layer draws only where its group does.
        let group: Option<&Layer> = parent.map(|at| &layers[at]);
        let min_scale = scale("maxScale").into_iter().chain(group.and_then(|it| it.min_scale)).reduce(f64::max);
        let max_scale = scale("minScale").into_iter().chain(group.and_then(|it| it.max_scale)).reduce(f64::min);
        layers.push(Layer {
            name: Some(name),
            title: json_text(own, &["name"]),
            description: description(own),
            bbox: boxes.entry(&own["extent"]).or_insert_with(|| extent(&own["extent"], json)).or(whole),
            parent,
            min_scale,
            max_scale,
            attribution: json_text(own, &["copyrightText"]),
            dimensions: time(own).or_else(|| time(json)).into_iter().collect(),
            queryable: true,
            ..Layer::default()
        });
        positions.extend(own["id"].as_i64().map(|id| (id, layers.len() - 1)));
    }
    Ok(layers)
}

fn system(reference: &Value) -> Option<Crs> {
    let by_code = |name| Crs::named(&format!("EPSG:{}", json_text(reference, &[name])?));
    let by_text = |name| Crs::of_wkt(&json_text(reference, &[name])?);
    ["latestWkid", "wkid"].into_iter().find_map(by_code).or_else(|| ["wkt", "wkt2"].into_iter().find_map(by_text))
}

fn extent(envelope: &Value, service: &Value) -> Option<BBox> {
    let edge = |name: &str| envelope[name].as_f64();
    let bounds = [edge("xmin")?, edge("ymin")?, edge("xmax")?, edge("ymax")?];
    let own = Some(&envelope["spatialReference"]).filter(|reference| reference.is_object());
    system(own.unwrap_or(&service["spatialReference"]))?.box_of(bounds)
}

fn time(json: &Value) -> Option<Dimension> {
    let moment = |at: usize| jiff::Timestamp::from_millisecond(json["timeInfo"]["timeExtent"][at].as_i64()?).ok();
    // A service of live data leaves its end open.
    let end = moment(1).map_or_else(|| "..".into(), |end| end.to_string());
    Some(Dimension { name: "time".into(), values: format!("{}/{end}", moment(0)?), ..Dimension::default() })
}

fn has_only_tiles(json: &Value) -> bool {
    json_texts(&json["capabilities"]).iter().any(|capability| capability.eq_ignore_ascii_case("TilesOnly"))
}

/// Whether the cache has a level of its scheme. It says so by number, or else by scale.
fn is_cached(level: &Value, json: &Value) -> bool {
    // The scales are rounded, and levels lie much further apart.
    const TOLERANCE: f64 = 1.01;
    let (number, scale) = (level["level"].as_f64().unwrap_or_default(), level["scale"].as_f64());
    let limit = |name: &str| scale.zip(json[name].as_f64().filter(|limit| *limit > 0.0));
    match (json["minLOD"].as_f64(), json["maxLOD"].as_f64()) {
        (Some(first), Some(last)) => (first..=last).contains(&number),
        _ => {
            limit("minScale").is_none_or(|(scale, coarsest)| scale <= coarsest * TOLERANCE)
                && limit("maxScale").is_none_or(|(scale, finest)| scale >= finest / TOLERANCE)
        }
    }
}

fn tile_cache(json: &Value) -> Option<TileMatrixSet> {
    let info = &json["tileInfo"];
    let crs = system(&info["spatialReference"]).filter(|crs| !crs.name.is_empty())?;
    let (x, y) = (info["origin"]["x"].as_f64()?, info["origin"]["y"].as_f64()?);
    let matrix = |level: &Value| {
        Some(TileMatrix {
            name: json_text(level, &["level"])?,
            scale: level["resolution"].as_f64()? * crs.metres_per_unit() / PIXEL_METRES,
            top_left: if crs.north_first { [y, x] } else { [x, y] },
            tile_size: [info["cols"].as_f64()?, info["rows"].as_f64()?],
            tiles: [f64::from(u32::MAX); 2],
        })
    };
    let levels = json_list(&info["lods"]).iter().take(fields::MAX_LISTED);
    let says_nothing = !levels.clone().any(|level| is_cached(level, json));
    let cached = levels.filter(|level| says_nothing || is_cached(level, json));
    let matrices = cached.filter_map(matrix).filter(TileMatrix::is_finite).collect();
    Some(TileMatrixSet { name: "cache".into(), crs: crs.name.clone(), matrices })
}
