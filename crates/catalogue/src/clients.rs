//! What other programs need in order to open a layer.

use ogc::{BBox, Drawing, Kind, with_parameters};
use quick_xml::escape::escape;
use serde::Serialize;
use store::{StoredLayer, StoredService};
use url::Url;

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

struct Source {
    gdal: String,
    is_raster: bool,
    provider: &'static str,
    qgis: String,
}

pub fn client_recipes(service: &StoredService, stored: &StoredLayer) -> ClientRecipes {
    let layer = &stored.layer;
    let drawing = Drawing::new(&service.endpoint, &service.about, layer);
    let extent = layer.bbox.unwrap_or(BBox::WORLD);
    let picture = |d: &Drawing<'_>| d.pictures(d.window(extent.point_at(0.5, 0.5), 1.0, 768)?, 768).into_iter().next();
    let map_url = drawing.as_ref().and_then(picture).map(|picture| picture.url);
    let Some(source) = source(service, stored, drawing.as_ref()) else {
        return ClientRecipes { map_url, ..ClientRecipes::default() };
    };

    // Both quotings keep a fetched name from becoming code.
    let shell = format!("'{}'", source.gdal.replace('\'', r"'\''"));
    let python = serde_json::Value::from(source.gdal.as_str());
    let (gdal_command, call) = match source.is_raster {
        true => (
            format!("gdal_translate -outsize 2048 0 {shell} layer.tif"),
            format!("gdal.Translate(\"layer.tif\", {python}, width=2048)"),
        ),
        false => (format!("ogr2ogr layer.gpkg {shell}"), format!("gdal.VectorTranslate(\"layer.gpkg\", {python})")),
    };
    let (shape, title) = (if source.is_raster { "raster" } else { "vector" }, escape(layer.label()));
    let (id, datasource, provider) = (store::public_id(stored.id), escape(source.qgis.as_str()), source.provider);
    let qgis_layer = format!(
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
    );
    let python = Some(format!("from osgeo import gdal\n\ngdal.UseExceptions()\n{call}"));
    ClientRecipes {
        map_url,
        gdal_source: Some(source.gdal),
        gdal_command: Some(gdal_command),
        python,
        qgis_layer: Some(qgis_layer),
    }
}

fn source(service: &StoredService, stored: &StoredLayer, drawing: Option<&Drawing<'_>>) -> Option<Source> {
    let (endpoint, layer) = (&service.endpoint, &stored.layer);
    let (url, name) = (&endpoint.url, layer.name.as_deref());
    let as_words = |pairs: &[(&str, &str)]| {
        pairs
            .iter()
            .map(|(key, value)| format!("{key}='{}'", value.replace('\\', r"\\").replace('\'', r"\'")))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (gdal, is_raster, provider, qgis) = match endpoint.kind {
        Kind::Wms | Kind::Wmts => {
            let (drawing, name) = (drawing?, name?);
            let (crs, format, style) =
                (drawing.crs.name.as_str(), drawing.format(), layer.styles.first().map_or("", |s| &s.name));
            let epsg = format!("EPSG:{}", drawing.crs.code);
            let mut pairs = vec![("crs", epsg.as_str()), ("format", format), ("layers", name)];
            let description = endpoint.description_url();
            let gdal = if let Some(set) = drawing.tile_matrix_set() {
                pairs.extend([("styles", style), ("tileMatrixSet", set), ("url", description.as_str())]);
                format!("WMTS:{description},layer={name},tilematrixset={set}")
            } else {
                pairs.extend([("styles", ""), ("IgnoreGetMapUrl", "1"), ("url", url.as_str())]);
                let bounds = drawing.crs.bounds_of(layer.bbox.unwrap_or(BBox::WORLD).parts().first()?)?;
                let bbox = bounds.map(|edge| edge.to_string()).join(",");
                // 1.1.1 has one axis order, whatever GDAL makes of the system.
                let request =
                    [("SERVICE", "WMS"), ("VERSION", "1.1.1"), ("REQUEST", "GetMap"), ("LAYERS", name), ("SRS", crs)];
                let image = [("BBOX", bbox.as_str()), ("FORMAT", format), ("TRANSPARENT", "TRUE")];
                format!("WMS:{}", with_parameters(url, &[&request[..], &image].concat()))
            };
            (gdal, true, "wms", ogc::query_string(&pairs))
        }
        Kind::Wcs => {
            let gdal = format!(
                "WCS:{}",
                with_parameters(url, &[("version", service.about.version.as_deref()?), ("coverage", name?)])
            );
            (gdal, true, "wcs", ogc::query_string(&[("identifier", name?), ("url", url.as_str())]))
        }
        Kind::Wfs => {
            let gdal = format!("WFS:{}", with_parameters(url, &[("TYPENAME", name?)]));
            (gdal, false, "WFS", as_words(&[("typename", name?), ("url", url.as_str()), ("version", "auto")]))
        }
        Kind::OgcApi if layer.offers.iter().any(|offer| offer == "features") => {
            let gdal = format!("OAPIF:{}", endpoint.below(&format!("collections/{}", name?)));
            (gdal, false, "OAPIF", as_words(&[("typename", name?), ("url", url.as_str())]))
        }
        Kind::ArcGis if drawing.is_some() => {
            let words = as_words(&[("format", "PNG32"), ("layer", name.unwrap_or_default()), ("url", url.as_str())]);
            (endpoint.description_url().into(), true, "arcgismapserver", words)
        }
        Kind::ArcGis => {
            let own = endpoint.below(name?);
            let query = with_parameters(
                &endpoint.below(&format!("{}/query", name?)),
                &[("where", "1=1"), ("outFields", "*"), ("f", "json")],
            );
            (format!("ESRIJSON:{query}"), false, "arcgisfeatureserver", as_words(&[("url", own.as_str())]))
        }
        _ => return None,
    };
    Some(Source { gdal, is_raster, provider, qgis })
}
