//! Services and layers as CSV, GeoJSON, JSON lines or QGIS connections, written as they come.

use std::io::{self, Write};
use std::str::FromStr;

use ogc::{BBox, Endpoint, Kind};
use serde::Serialize;
use serde_json::{Value, json};

use crate::connections::Connections;
use crate::{LayerSummary, ServiceSummary};

// The fields of the JSON. The box takes a column for each edge.
const SERVICE_COLUMNS: &str = "id url kind title version server layer_count state reason checked first_seen aliases found_in bbox group private watched";
const LAYER_COLUMNS: &str = "id service url kind name title abstract keywords service_title state reason checked \
                             land_cover classes product years land_cover_reason themes sample bbox";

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

pub struct Exporter<W: Write> {
    out: W,
    format: Format,
    columns: &'static str,
    connections: Connections,
    written: usize,
}

pub struct Exported {
    /// Rows or connections.
    pub written: usize,
    /// Services that do not fit the type of a QGIS connections file.
    pub left_out: usize,
}

/// Unlike a `Value`, it keeps the properties in their order, which becomes that of a GIS's columns.
#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<T> {
    geometry: Option<Value>,
    properties: T,
}

impl<W: Write> Exporter<W> {
    /// `kinds` choose the type of a QGIS connections file; the default is WMS with WMTS.
    pub fn start(mut out: W, format: Format, of_services: bool, kinds: &[Kind]) -> io::Result<Self> {
        let columns = if of_services { SERVICE_COLUMNS } else { LAYER_COLUMNS };
        let connections = Connections::new(kinds);
        match format {
            // The byte-order mark makes Excel read UTF-8.
            Format::Csv => {
                write!(out, "\u{feff}{}\r\n", columns.replace("bbox", "west south east north").replace(' ', ","))?
            }
            Format::GeoJson => write!(out, r#"{{"type":"FeatureCollection","features":["#)?,
            Format::Qgis => writeln!(out, "{}", connections.opening())?,
            Format::JsonLines => {}
        }
        Ok(Self { out, format, columns, connections, written: 0 })
    }

    pub fn service(&mut self, service: &ServiceSummary) -> io::Result<()> {
        let endpoint = Endpoint { kind: service.kind, url: service.url.clone() };
        self.write(service, service.bbox, &endpoint, service.title.as_deref())
    }

    pub fn layer(&mut self, layer: &LayerSummary) -> io::Result<()> {
        let endpoint = Endpoint { kind: layer.kind, url: layer.url.clone() };
        self.write(layer, layer.bbox, &endpoint, layer.service_title.as_deref())
    }

    pub fn finish(mut self) -> io::Result<Exported> {
        match self.format {
            Format::GeoJson => writeln!(self.out, "\n]}}")?,
            Format::Qgis => writeln!(self.out, "{}", self.connections.closing())?,
            Format::Csv | Format::JsonLines => {}
        }
        self.out.flush()?;
        Ok(Exported { written: self.written, left_out: self.connections.left_out() })
    }

    fn write(
        &mut self,
        record: &impl Serialize,
        bbox: Option<BBox>,
        endpoint: &Endpoint,
        service_title: Option<&str>,
    ) -> io::Result<()> {
        match self.format {
            Format::Csv => self.out.write_all(&csv_row(self.columns, &serde_json::to_value(record)?)?)?,
            Format::GeoJson => {
                let feature = serde_json::to_string(&Feature { geometry: bbox.map(footprint), properties: record })?;
                write!(self.out, "{}\n{feature}", if self.written > 0 { "," } else { "" })?;
            }
            Format::JsonLines => writeln!(self.out, "{}", serde_json::to_string(record)?)?,
            Format::Qgis => {
                let Some(entry) = self.connections.entry(endpoint, service_title) else { return Ok(()) };
                writeln!(self.out, "{entry}")?;
            }
        }
        self.written += 1;
        Ok(())
    }
}

fn csv_row(columns: &str, record: &Value) -> io::Result<Vec<u8>> {
    let cells = columns.split(' ').flat_map(|column| match column {
        "bbox" => (0..4).map(|edge| cell(&record["bbox"][edge])).collect(),
        _ => vec![spreadsheet_text(&cell(&record[column]))],
    });
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(cells)?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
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
