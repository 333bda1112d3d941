//! Services and layers as CSV, GeoJSON, JSON lines or QGIS connections, written as they come.

use std::collections::HashSet;
use std::io::{self, Write};
use std::str::FromStr;

use ogc::{BBox, Kind};
use quick_xml::escape::escape;
use serde_json::{Value, json};

use crate::{LayerSummary, ServiceSummary};

const SERVICE_COLUMNS: &str =
    "id kind url title version server layer_count state reason checked first_seen aliases found_in";
const LAYER_COLUMNS: &str =
    "id kind url name title abstract keywords service_title state checked land_cover classes product years themes";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Csv,
    GeoJson,
    JsonLines,
    Qgis,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Csv, Self::GeoJson, Self::JsonLines, Self::Qgis];

    pub fn as_str(self) -> &'static str {
        ["csv", "geojson", "jsonl", "qgis"][self as usize]
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Qgis { "xml" } else { self.as_str() }
    }

    pub fn media_type(self) -> &'static str {
        ["text/csv; charset=utf-8", "application/geo+json", "application/jsonl", "application/xml"][self as usize]
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|format| format.as_str().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("\"{text}\" is no export format; use csv, geojson, jsonl or qgis"))
    }
}

/// Keeps a spreadsheet from taking fetched text for a formula.
pub fn spreadsheet_text(text: &str) -> String {
    match text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        true => format!("'{text}"),
        false => text.to_owned(),
    }
}

/// The element of a QGIS connections file that holds a kind.
fn connection_type(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Wms | Kind::Wmts => Some("wms"),
        Kind::Wfs | Kind::OgcApi => Some("wfs"),
        Kind::Wcs => Some("wcs"),
        Kind::ArcGis => Some("arcgisfeatureserver"),
        Kind::Csw => Some("csw"),
        Kind::Wps | Kind::Sos => None,
    }
}

pub struct Exporter<W: Write> {
    out: W,
    format: Format,
    columns: &'static str,
    /// QGIS loads one type of connection from a file.
    connections: &'static str,
    names: HashSet<String>,
    written: usize,
}

impl<W: Write> Exporter<W> {
    /// `kind` chooses the type of a QGIS connections file; the default is WMS with WMTS.
    pub fn start(mut out: W, format: Format, of_services: bool, kind: Option<Kind>) -> io::Result<Self> {
        let columns = if of_services { SERVICE_COLUMNS } else { LAYER_COLUMNS };
        let connections = kind.and_then(connection_type).unwrap_or("wms");
        match format {
            // The byte-order mark makes Excel read UTF-8.
            Format::Csv => write!(out, "\u{feff}{},west,south,east,north\r\n", columns.replace(' ', ","))?,
            Format::GeoJson => write!(out, r#"{{"type":"FeatureCollection","features":["#)?,
            Format::Qgis => {
                writeln!(out, "<!DOCTYPE connections>\n<qgs{}Connections version=\"1.0\">", connections.to_uppercase())?
            }
            Format::JsonLines => {}
        }
        Ok(Self { out, format, columns, connections, names: HashSet::new(), written: 0 })
    }

    pub fn service(&mut self, service: &ServiceSummary) -> io::Result<()> {
        match self.format {
            Format::Qgis => self.connection(service.kind, &service.url, service.title.as_deref()),
            _ => self.row(serde_json::to_value(service)?, service.bbox),
        }
    }

    pub fn layer(&mut self, layer: &LayerSummary) -> io::Result<()> {
        match self.format {
            Format::Qgis => self.connection(layer.kind, &layer.url, layer.service_title.as_deref()),
            _ => self.row(serde_json::to_value(layer)?, layer.bbox),
        }
    }

    /// Gives the number of rows or connections written.
    pub fn finish(mut self) -> io::Result<usize> {
        match self.format {
            Format::GeoJson => writeln!(self.out, "\n]}}")?,
            Format::Qgis => writeln!(self.out, "</qgs{}Connections>", self.connections.to_uppercase())?,
            Format::Csv | Format::JsonLines => {}
        }
        self.out.flush().map(|()| self.written)
    }

    fn row(&mut self, record: Value, bbox: Option<BBox>) -> io::Result<()> {
        self.written += 1;
        match self.format {
            Format::Csv => {
                let texts = self.columns.split(' ').map(|column| spreadsheet_text(&cell(&record[column])));
                let edges = (0..4).map(|edge| cell(&record["bbox"][edge]));
                let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
                writer.write_record(texts.chain(edges))?;
                self.out.write_all(&writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
            }
            Format::GeoJson => {
                let feature = json!({"type": "Feature", "geometry": bbox.map(footprint), "properties": record});
                write!(self.out, "{}\n{feature}", if self.written > 1 { "," } else { "" })
            }
            _ => writeln!(self.out, "{record}"),
        }
    }

    fn connection(&mut self, kind: Kind, url: &url::Url, title: Option<&str>) -> io::Result<()> {
        if connection_type(kind) != Some(self.connections) || !self.names.insert(format!("{kind} {url}")) {
            return Ok(());
        }
        self.written += 1;
        // QGIS keys its settings by the name, in which a slash would start a group.
        let mut name = format!("{} ({})", title.unwrap_or(kind.label()), url.host_str().unwrap_or_default())
            .replace(['/', '\\'], "-");
        if !self.names.insert(name.clone()) {
            name = format!("{name} {}", self.written);
        }
        let endpoint = ogc::Endpoint { kind, url: url.clone() };
        let address = if kind == Kind::Wmts { endpoint.description_url() } else { endpoint.url };
        let version = if kind == Kind::OgcApi { "OGC_API_FEATURES" } else { "auto" };
        let (element, name, address) = (self.connections, escape(name), escape(address.as_str()));
        // Requests go to the address that answered, whatever the description advertises.
        let options = match element {
            "wms" => r#" ignoreGetMapURI="true" ignoreGetFeatureInfoURI="true" dpiMode="7""#.into(),
            "wfs" => format!(r#" version="{version}""#),
            _ => String::new(),
        };
        writeln!(self.out, r#"  <{element} name="{name}" url="{address}"{options}/>"#)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    }
}

/// GeoJSON wants a shape cut in two at the antimeridian.
fn footprint(bbox: BBox) -> Value {
    let ring = |b: &BBox| {
        json!([[[b.west, b.south], [b.east, b.south], [b.east, b.north], [b.west, b.north], [b.west, b.south]]])
    };
    json!({"type": "MultiPolygon", "coordinates": bbox.parts().iter().map(ring).collect::<Vec<_>>()})
}
