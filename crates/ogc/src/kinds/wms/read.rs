//! WMS 1.0.0 to 1.3.0.

use super::tile_sets;
use crate::read::fields::{self, MAX_LISTED};
use crate::read::{ReadError, check_layer_count};
use crate::xml::Element;
use crate::{BBox, Contact, Crs, Layer, OnlyMap, Service, crs};

/// Servers list thousands of systems. A layer keeps its first few, and those that every client knows.
const MAX_SYSTEMS: usize = 12;
const COMMON_SYSTEMS: [u32; 3] = [4326, 3857, 4258];
const MAX_SYSTEM_BYTES: usize = 100;
/// In degrees of longitude.
const HALF_THE_WORLD: f64 = 180.0;
const MAX_INHERITED_STYLES: usize = 4;
/// Inheritance copies text, so a small document could otherwise fill the memory.
const MAX_INHERITED_BYTES: usize = 200 << 20;
/// `ScaleHint` is the ground length of a pixel's diagonal, and a standard pixel is 0.28 mm.
const SCALE_PER_HINT: f64 = 1.0 / (std::f64::consts::SQRT_2 * 0.000_28);

pub fn read(root: Element<'_>) -> Result<Service, ReadError> {
    let mut service = root.child("Service").map(about).unwrap_or_default();
    let capability = root.child("Capability").unwrap_or(root);
    let operation = |names: [&str; 2]| names.into_iter().find_map(|name| capability.child("Request")?.child(name));
    let (map, info) = (operation(["GetMap", "Map"]), operation(["GetFeatureInfo", "FeatureInfo"]));
    service.formats = map.map(formats).unwrap_or_default();
    service.info_formats = info.map(formats).unwrap_or_default();
    let advertised = [map, operation(["GetCapabilities", "Capabilities"])].into_iter().flatten();
    service.advertised_url = advertised.filter_map(fields::operation_link).next().or(service.advertised_url);
    let exceptions = capability.child("Exception").map(formats).unwrap_or_default();
    service.exception_format = exceptions.into_iter().find(|format| format.to_lowercase().ends_with("xml"));
    let largest = |name| fields::side(fields::number_of(root.child("Service")?, name)?);
    service.max_size = [largest("MaxWidth"), largest("MaxHeight")];

    let epsg_order = root.is("WMS_Capabilities");
    let mut tree = Tree { layers: Vec::new(), epsg_order, inherited_bytes: 0 };
    // Some edited descriptions call the outermost layer `Layers`.
    for element in capability.all("Layer").chain(capability.all("Layers")) {
        tree.add(element, None)?;
    }
    service.layers = tree.layers;
    tile_sets::add(capability, &mut service);
    Ok(service)
}

const MAX_CONSTRAINTS: usize = 8;

/// The `Service` element, which WFS 1.0 and WCS 1.0 share with WMS.
pub fn about(element: Element<'_>) -> Service {
    // A licence may follow a code such as `otherRestrictions`, and a limit may follow the licence.
    let mut constraints = fields::texts(element.all("AccessConstraints").take(MAX_CONSTRAINTS));
    constraints.dedup();
    Service {
        title: fields::title(element, &["Title", "label"]),
        description: fields::description(element),
        keywords: fields::keywords(element),
        contact: contact(element),
        fees: fields::title(element, &["Fees"]),
        access_constraints: Some(constraints.join("; ")).filter(|text| !text.is_empty()),
        advertised_url: element.child("OnlineResource").and_then(fields::link),
        ..Service::default()
    }
}

pub fn contact(within: Element<'_>) -> Contact {
    let text = |names: &[&str]| names.iter().find_map(|name| within.find(name)?.text()).map(|t| fields::clip(t, 300));
    Contact {
        organisation: text(&["ContactOrganization", "ProviderName", "organisationName"]),
        person: text(&["ContactPerson", "IndividualName"]),
        email: text(&["ContactElectronicMailAddress", "ElectronicMailAddress"]),
        country: text(&["Country"]),
    }
}

/// WMS 1.0 writes formats as empty elements: `<Format><PNG/></Format>`.
fn formats(operation: Element<'_>) -> Vec<String> {
    let mut formats = fields::texts(operation.all("Format"));
    formats.extend(operation.all("Format").flat_map(Element::children).take(MAX_LISTED).map(|e| e.name().to_owned()));
    formats
}

struct Tree {
    layers: Vec<Layer>,
    epsg_order: bool,
    inherited_bytes: usize,
}

impl Tree {
    fn add(&mut self, element: Element<'_>, parent: Option<usize>) -> Result<(), ReadError> {
        check_layer_count(self.layers.len())?;
        let mut layer = fields::layer(element, &["Name"], &["Title"]);
        let (nothing, hint) = (Layer::default(), element.child("ScaleHint"));
        let above = parent.map_or(&nothing, |at| &self.layers[at]);
        let scale = |name, edge| {
            let hinted = || Some(fields::number(&hint?.attribute(edge)?)? * SCALE_PER_HINT);
            fields::number_of(element, name).or_else(hinted).filter(|scale| *scale > 0.0 && scale.is_finite())
        };
        layer.parent = parent;
        layer.bbox = geographic_box(element).or(above.bbox).or_else(|| self.projected_box(element));
        layer.crs = systems(element, &above.crs);
        layer.min_scale = scale("MinScaleDenominator", "min").or(above.min_scale);
        layer.max_scale = scale("MaxScaleDenominator", "max").or(above.max_scale);
        layer.queryable = element.attribute("queryable").map_or(above.queryable, |value| fields::is_true(&value));
        let fixed = |name, axis: usize| match element.attribute(name) {
            Some(pixels) => fields::number(&pixels).and_then(fields::side),
            None => above.fixed_size[axis],
        };
        layer.fixed_size = [fixed("fixedWidth", 0), fixed("fixedHeight", 1)];
        if element.attribute("noSubsets").map_or(above.only_map.is_some(), |value| fields::is_true(&value)) {
            layer.only_map = self.only_map(element, &layer, above);
        }
        if layer.bbox.is_some_and(|bbox| bbox.width() >= HALF_THE_WORLD) {
            layer.projected_bbox = self.regional_box(element).or(above.projected_bbox);
        }
        let attribution = element.child("Attribution").and_then(|credit| fields::title(credit, &["Title"]));
        layer.attribution = attribution.or_else(|| above.attribution.clone());
        layer.styles = fields::styles(element);
        let is_new = |name: &str| layer.styles.iter().all(|own| own.name != name);
        let inherited: Vec<_> = above.styles.iter().filter(|s| is_new(&s.name)).take(MAX_INHERITED_STYLES).collect();
        layer.styles.extend(inherited.into_iter().cloned());
        layer.dimensions = above.dimensions.clone();
        add_dimensions(element, &mut layer);

        self.inherited_bytes += inheritable_bytes(above);
        if self.inherited_bytes > MAX_INHERITED_BYTES {
            return Err(ReadError::TooLarge(format!("{} MiB of inherited text", MAX_INHERITED_BYTES >> 20)));
        }
        let at = self.layers.len();
        self.layers.push(layer);
        element.all("Layer").try_for_each(|child| self.add(child, Some(at)))
    }

    /// A layer that cannot be drawn in part must be asked for with one of its boxes, to the digit.
    fn only_map(&self, element: Element<'_>, layer: &Layer, above: &Layer) -> Option<OnlyMap> {
        let stated = element.all("BoundingBox").take(MAX_SYSTEMS).find_map(|stated| {
            let (crs, bounds) = (Crs::named(&system_of(stated)?)?, fields::bounds(stated)?);
            let bounds = if self.epsg_order && crs.north_first { crs::swap_axes(bounds) } else { bounds };
            Some(OnlyMap { crs: fields::clip(crs.name, MAX_SYSTEM_BYTES), bounds })
        });
        let inherited = || above.only_map.clone().filter(|_| layer.bbox == above.bbox);
        stated.or_else(inherited).or_else(|| {
            let crs = layer.crs.iter().filter_map(|name| Crs::named(name)).min_by_key(|crs| !crs.is_geographic())?;
            Some(OnlyMap { bounds: crs.bounds_of(&layer.bbox?)?, crs: crs.name })
        })
    }

    fn regional_box(&self, layer: Element<'_>) -> Option<BBox> {
        // A transform takes far longer than reading a layer, so only one box is tried.
        let is_regional = |system: &String| crs::code(system).is_some_and(|code| !COMMON_SYSTEMS.contains(&code));
        let mut boxes = layer.all("BoundingBox").take(MAX_SYSTEMS);
        let (system, element) = boxes.find_map(|it| Some((system_of(it).filter(is_regional)?, it)))?;
        let bbox = fields::projected_box(fields::bounds(element)?, &system, self.epsg_order)?;
        (bbox.width() < HALF_THE_WORLD / 4.0).then_some(bbox)
    }

    fn projected_box(&self, layer: Element<'_>) -> Option<BBox> {
        layer
            .all("BoundingBox")
            .take(MAX_SYSTEMS)
            .find_map(|element| fields::projected_box(fields::bounds(element)?, &system_of(element)?, self.epsg_order))
    }
}

fn system_of(bounding_box: Element<'_>) -> Option<String> {
    bounding_box.attribute("CRS").or_else(|| bounding_box.attribute("SRS"))
}

fn inheritable_bytes(layer: &Layer) -> usize {
    let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    let styles = layer.styles.iter().take(MAX_INHERITED_STYLES);
    length(&layer.attribution)
        + layer.crs.iter().map(String::len).sum::<usize>()
        + styles.map(|style| style.name.len() + length(&style.title) + length(&style.legend_url)).sum::<usize>()
        + layer
            .dimensions
            .iter()
            .map(|d| 100 + d.name.len() + d.values.len() + length(&d.default) + length(&d.units))
            .sum::<usize>()
}

fn geographic_box(layer: Element<'_>) -> Option<BBox> {
    let modern = layer.child("EX_GeographicBoundingBox").and_then(|element| {
        let edge = |name| fields::number_of(element, name);
        let (west, east) = (edge("westBoundLongitude")?, edge("eastBoundLongitude")?);
        Some([west, edge("southBoundLatitude")?, east, edge("northBoundLatitude")?])
    });
    BBox::repaired(modern.or_else(|| fields::bounds(layer.child("LatLonBoundingBox")?))?)
}

fn systems(layer: Element<'_>, inherited: &[String]) -> Vec<String> {
    let own = layer.children().filter(|child| child.is("CRS") || child.is("SRS"));
    let mut kept: Vec<String> = Vec::new();
    for name in own.flat_map(|e| e.raw_text().split_ascii_whitespace()).chain(inherited.iter().map(String::as_str)) {
        let is_common = || kept.len() < 2 * MAX_SYSTEMS && crs::code(name).is_some_and(|c| COMMON_SYSTEMS.contains(&c));
        if name.len() < MAX_SYSTEM_BYTES
            && (kept.len() < MAX_SYSTEMS || is_common())
            && !kept.iter().any(|known| known == name)
        {
            kept.push(name.to_owned());
        }
    }
    kept
}

/// WMS 1.1 declares a dimension in `Dimension` and gives its values in `Extent`, perhaps further down.
fn add_dimensions(element: Element<'_>, layer: &mut Layer) {
    for declared in element.children().filter(|child| child.is("Dimension") || child.is("Extent")).take(MAX_LISTED) {
        let Some(name) = declared.attribute("name") else { continue };
        let earlier = layer.dimensions.iter().position(|known| known.name.eq_ignore_ascii_case(&name));
        let units = earlier.and_then(|at| layer.dimensions.remove(at).units);
        let values: Vec<&str> = declared.raw_text().split(',').collect();
        let default = declared.attribute("default");
        layer.dimensions.push(fields::dimension(name, declared.attribute("units").or(units), default, &values));
    }
}
