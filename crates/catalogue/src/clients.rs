//! What other programs need in order to open a layer.

use ogc::{BBox, Bounds, Drawing, Endpoint, Kind, Layer, query_string, with_parameters};
use quick_xml::escape::escape;
use serde::Serialize;
use store::{StoredLayer, StoredService};
use url::Url;

const SAMPLE_PIXELS: u32 = 768;
const SAVED_PIXELS: u32 = 2048;

#[derive(Default, Serialize)]
pub struct ClientRecipes {
    /// A request for a picture of the layer.
    pub map_url: Option<Url>,
    /// The name under which GDAL or OGR opens it.
    pub gdal_source: Option<String>,
    pub gdal_command: Option<String>,
    pub python: Option<String>,
    #[serde(skip)]
    pub qgis_layer: Option<String>,
}

/// A layer as GDAL and QGIS name it.
struct Source {
    gdal: String,
    is_raster: bool,
    /// The part of QGIS that reads it.
    provider: &'static str,
    qgis: String,
}

pub fn client_recipes(service: &StoredService, stored: &StoredLayer) -> ClientRecipes {
    let layer = &stored.layer;
    let drawing = Drawing::new(&service.endpoint, &service.about, layer);
    let map_url = drawing.as_ref().and_then(|drawing| sample(drawing, layer));
    let Some(source) = source(service, layer, drawing.as_ref()) else {
        return ClientRecipes { map_url, ..ClientRecipes::default() };
    };
    ClientRecipes {
        map_url,
        gdal_command: Some(source.command()),
        python: Some(source.python()),
        qgis_layer: Some(source.layer_definition(stored)),
        gdal_source: Some(source.gdal),
    }
}

fn sample(drawing: &Drawing<'_>, layer: &Layer) -> Option<Url> {
    let window = drawing.window(layer.bbox.unwrap_or(BBox::WORLD).point_at(0.5, 0.5), 1.0, SAMPLE_PIXELS)?;
    // Too many tiles for the large picture may still be few enough for a small one.
    let pictures = [SAMPLE_PIXELS, SAMPLE_PIXELS / 3].into_iter().flat_map(|size| drawing.pictures(window, size));
    pictures.map(|picture| picture.url).next()
}

// Each quoting keeps a fetched name from becoming code.
impl Source {
    fn command(&self) -> String {
        let source = format!("'{}'", self.gdal.replace('\'', r"'\''"));
        match self.is_raster {
            true => format!("gdal_translate -outsize {SAVED_PIXELS} 0 {source} layer.tif"),
            false => format!("ogr2ogr layer.gpkg {source}"),
        }
    }

    fn python(&self) -> String {
        let call = match self.is_raster {
            true => format!("gdal.Translate(\"layer.tif\", source, width={SAVED_PIXELS})"),
            false => "gdal.VectorTranslate(\"layer.gpkg\", source)".into(),
        };
        let source = serde_json::Value::from(self.gdal.as_str());
        format!("from osgeo import gdal\n\ngdal.UseExceptions()\nsource = {source}\n{call}")
    }

    fn layer_definition(&self, stored: &StoredLayer) -> String {
        let (shape, title) = (if self.is_raster { "raster" } else { "vector" }, escape(stored.layer.label()));
        let (id, datasource, provider) = (store::public_id(stored.id), escape(self.qgis.as_str()), self.provider);
        format!(
            r#"<!DOCTYPE qgis-layer-definition>
<qlr>
  <layer-tree-group name="" checked="Qt::Checked">
    <layer-tree-layer id="layer_{id}" name="{title}" providerKey="{provider}" source="{datasource}" checked="Qt::Checked"/>
  </layer-tree-group>
  <maplayers>
    <maplayer type="{shape}">
      <id>layer_{id}</id>
      <layername>{title}</layername>
      <datasource>{datasource}</datasource>
      <provider>{provider}</provider>
    </maplayer>
  </maplayers>
</qlr>
"#
        )
    }
}

fn source(service: &StoredService, layer: &Layer, drawing: Option<&Drawing<'_>>) -> Option<Source> {
    let (endpoint, name) = (&service.endpoint, layer.name.as_deref());
    let url = endpoint.url.as_str();
    let vector = |gdal, provider, pairs: &[_]| Some(Source { gdal, is_raster: false, provider, qgis: quoted(pairs) });
    match (endpoint.kind, drawing) {
        (Kind::Wms, Some(drawing)) => wms(endpoint, layer, drawing),
        (Kind::Wmts, Some(drawing)) => wmts(endpoint, layer, drawing),
        (Kind::ArcGis, Some(drawing)) => arcgis_map(endpoint, layer, drawing),
        (Kind::Wcs, _) => {
            // GDAL refuses a description in 1.0 that gives a coverage no label.
            let is_readable = |version: &&str| layer.title.is_some() || !version.starts_with("1.0");
            let version = service.about.version.as_deref().filter(is_readable).unwrap_or("2.0.1");
            let coverage = [("version", version), ("coverage", name?)];
            let gdal = format!("WCS:{}", with_parameters(&endpoint.url, &coverage));
            let qgis = query_string(&[("IgnoreGetMapUrl", "1"), ("identifier", name?), ("url", url)]);
            Some(Source { gdal, is_raster: true, provider: "wcs", qgis })
        }
        (Kind::Wfs, _) => {
            let gdal = format!("WFS:{}", with_parameters(&endpoint.url, &[("TYPENAME", name?)]));
            vector(gdal, "WFS", &[("typename", name?), ("url", url), ("version", "auto")])
        }
        (Kind::OgcApi, _) if layer.offers.iter().any(|offer| offer == "features") => {
            let gdal = format!("OAPIF:{}", endpoint.below(&format!("collections/{}", name?)));
            vector(gdal, "OAPIF", &[("typename", name?), ("url", url)])
        }
        (Kind::ArcGis, None) => {
            let all = [("where", "1=1"), ("outFields", "*"), ("f", "json")];
            let gdal = format!("ESRIJSON:{}", with_parameters(&endpoint.below(&format!("{}/query", name?)), &all));
            vector(gdal, "arcgisfeatureserver", &[("url", endpoint.below(name?).as_str())])
        }
        _ => None,
    }
}

fn wms(endpoint: &Endpoint, layer: &Layer, drawing: &Drawing<'_>) -> Option<Source> {
    let (name, format, epsg) = (layer.name.as_deref()?, drawing.format(), format!("EPSG:{}", drawing.crs.code));
    let crs = if layer.crs.contains(&epsg) { &epsg } else { &drawing.crs.name };
    let bbox = bounds(layer, drawing)?.map(|edge| edge.to_string()).join(",");
    // 1.1.1 has one axis order, whatever GDAL makes of the system.
    let request = [("SERVICE", "WMS"), ("VERSION", "1.1.1"), ("REQUEST", "GetMap"), ("LAYERS", name), ("SRS", crs)];
    let image = [("BBOX", bbox.as_str()), ("FORMAT", format), ("TRANSPARENT", "TRUE")];
    let gdal = format!("WMS:{}", with_parameters(&endpoint.url, &[&request[..], &image].concat()));
    // Requests go to the address that answered, whatever the description advertises.
    let address = [("IgnoreGetFeatureInfoUrl", "1"), ("IgnoreGetMapUrl", "1"), ("url", endpoint.url.as_str())];
    let picture = [("crs", crs.as_str()), ("format", format), ("layers", name), ("styles", "")];
    Some(Source { gdal, is_raster: true, provider: "wms", qgis: query_string(&[&picture[..], &address].concat()) })
}

fn wmts(endpoint: &Endpoint, layer: &Layer, drawing: &Drawing<'_>) -> Option<Source> {
    let (name, set, description) = (layer.name.as_deref()?, drawing.tile_matrix_set()?, endpoint.description_url());
    let (crs, style) = (format!("EPSG:{}", drawing.crs.code), layer.styles.first().map_or("", |style| &style.name));
    let picture = [("crs", crs.as_str()), ("format", drawing.format()), ("layers", name), ("styles", style)];
    let qgis = query_string(&[&picture[..], &[("tileMatrixSet", set), ("url", description.as_str())]].concat());
    let gdal = format!("WMTS:{description},layer={name},tilematrixset={set}");
    Some(Source { gdal, is_raster: true, provider: "wms", qgis })
}

fn arcgis_map(endpoint: &Endpoint, layer: &Layer, drawing: &Drawing<'_>) -> Option<Source> {
    let (crs, name) = (format!("EPSG:{}", drawing.crs.code), layer.name.as_deref());
    let qgis = quoted(&[
        ("crs", &crs),
        ("format", "PNG32"),
        ("layer", name.unwrap_or_default()),
        ("url", endpoint.url.as_str()),
    ]);
    // GDAL opens a tiled service by its address, and any other only by a description in XML.
    let gdal = if drawing.tile_matrix_set().is_some() {
        endpoint.description_url().into()
    } else {
        let is_image = endpoint.url.path().to_lowercase().ends_with("imageserver");
        // Without a query, GDAL adds a path of its own.
        let url = with_parameters(&endpoint.below(if is_image { "exportImage" } else { "export" }), &[("f", "image")]);
        let (url, shown) = (escape(url.as_str()), escape(name.map(|name| format!("show:{name}")).unwrap_or_default()));
        let [left, bottom, right, top] = bounds(layer, drawing)?;
        let height = (f64::from(SAVED_PIXELS) * (top - bottom) / (right - left).max(1.0)).ceil().max(1.0);
        format!(
            "<GDAL_WMS><Service name=\"AGS\"><ServerUrl>{url}</ServerUrl><Layers>{shown}</Layers><SRS>{crs}</SRS>\
             <ImageFormat>png32</ImageFormat><Transparent>true</Transparent></Service><DataWindow>\
             <UpperLeftX>{left}</UpperLeftX><UpperLeftY>{top}</UpperLeftY><LowerRightX>{right}</LowerRightX>\
             <LowerRightY>{bottom}</LowerRightY><SizeX>{SAVED_PIXELS}</SizeX><SizeY>{height}</SizeY></DataWindow>\
             <BandsCount>4</BandsCount></GDAL_WMS>"
        )
    };
    Some(Source { gdal, is_raster: true, provider: "arcgismapserver", qgis })
}

/// The layer's extent in the system that it is drawn in, to about a centimetre.
fn bounds(layer: &Layer, drawing: &Drawing<'_>) -> Option<Bounds> {
    let exact = drawing.crs.bounds_of(layer.bbox.unwrap_or(BBox::WORLD).parts().first()?)?;
    let steps = if drawing.crs.is_geographic() { 1e7 } else { 1e2 };
    Some(exact.map(|edge| (edge * steps).round() / steps))
}

/// `key='value' …`, the other form in which QGIS writes a source.
fn quoted(pairs: &[(&str, &str)]) -> String {
    let pair = |(key, value): &(&str, &str)| format!("{key}='{}'", value.replace('\\', r"\\").replace('\'', r"\'"));
    pairs.iter().map(pair).collect::<Vec<_>>().join(" ")
}
