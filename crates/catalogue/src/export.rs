//! Services and layers as CSV, GeoJSON, JSON lines or QGIS connections, written as they come.

use std::io::{self, Write};
use std::str::FromStr;

use ogc::{BBox, Endpoint, Kind};
use serde::Serialize;
use serde_json::Value;

use crate::connections::Connections;
use crate::footprint::footprint;
use crate::{LayerSummary, ServiceSummary};

// The fields of the JSON. The box takes a column for each edge.
const SERVICE_COLUMNS: &str = "id url kind title version server layer_count state reason checked first_seen aliases found_in bbox group \
                               private watched provider licence licence_origin licence_id open_licence";
const LAYER_COLUMNS: &str = "id service url kind name title abstract keywords service_title state reason checked \
                             land_cover classes product years land_cover_reason themes sample bbox edition resolution \
                             lies_in covers licence licence_origin constraints record_title record_origin record_url \
                             provider licence_id open_licence downloadable data_urls first_seen";
const CITATION_COLUMNS: &str = "exported exported_by query";

/// What the rows of an export stand for.
#[derive(Clone, Copy)]
pub struct Rows {
    pub noun: &'static str,
    /// The fields that a CSV file takes, between spaces.
    pub columns: &'static str,
}

impl Rows {
    pub const SERVICES: Self = Self { noun: "service", columns: SERVICE_COLUMNS };
    pub const LAYERS: Self = Self { noun: "layer", columns: LAYER_COLUMNS };
}

/// What an export looks like.
pub struct Sheet {
    pub format: Format,
    pub rows: Rows,
    /// They choose the type of a QGIS connections file; the default is WMS with WMTS.
    pub kinds: Vec<Kind>,
    pub citation: Option<Citation>,
    /// Whether each row says if it was found by meaning.
    pub marks_meaning: bool,
}

/// It stands in every row: CSV has no other place that all readers pass over, and rows get copied.
#[derive(Serialize)]
pub struct Citation {
    pub exported: String,
    pub exported_by: &'static str,
    /// As in an address of the portal.
    pub query: String,
}

impl Citation {
    pub fn now(query: String) -> Self {
        let exported_by = concat!("deepsonde ", env!("CARGO_PKG_VERSION"));
        Self { exported: store::date_time(store::now()), exported_by, query }
    }
}

#[derive(Serialize)]
struct Cited<'a, T> {
    #[serde(flatten)]
    record: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    by_meaning: Option<bool>,
    #[serde(flatten)]
    citation: Option<&'a Citation>,
}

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

pub struct Exporter<W: Write> {
    out: W,
    format: Format,
    columns: String,
    citation: Option<Citation>,
    by_meaning: Option<bool>,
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
    pub fn start(mut out: W, Sheet { format, rows, kinds, citation, marks_meaning }: Sheet) -> io::Result<Self> {
        let columns =
            [Some(rows.columns), marks_meaning.then_some("by_meaning"), citation.as_ref().map(|_| CITATION_COLUMNS)];
        let columns = columns.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let connections = Connections::new(&kinds);
        let cited = citation.as_ref().map(serde_json::to_string).transpose()?;
        match format {
            // The byte-order mark makes Excel read UTF-8.
            Format::Csv => {
                write!(out, "\u{feff}{}\r\n", columns.replace("bbox", "west south east north").replace(' ', ","))?
            }
            Format::GeoJson => {
                let member = cited.map(|cited| format!(r#""citation":{cited},"#)).unwrap_or_default();
                write!(out, r#"{{"type":"FeatureCollection",{member}"features":["#)?
            }
            Format::Qgis => {
                // A comment may not hold two hyphens in a row.
                cited.map_or(Ok(()), |cited| writeln!(out, "<!-- {} -->", cited.replace("--", "%2D%2D")))?;
                writeln!(out, "{}", connections.opening())?
            }
            Format::JsonLines => {}
        }
        Ok(Self { out, format, columns, citation, by_meaning: marks_meaning.then_some(false), connections, written: 0 })
    }

    /// Says of the next row whether it was found by meaning.
    pub fn mark(&mut self, by_meaning: bool) {
        self.by_meaning = self.by_meaning.map(|_| by_meaning);
    }

    pub fn service(&mut self, service: &ServiceSummary) -> io::Result<()> {
        let endpoint = Endpoint { kind: service.kind, url: service.url.clone() };
        self.row(service, service.bbox, &endpoint, service.title.as_deref())
    }

    pub fn layer(&mut self, layer: &LayerSummary) -> io::Result<()> {
        let endpoint = Endpoint { kind: layer.kind, url: layer.url.clone() };
        self.row(layer, layer.bbox, &endpoint, layer.service_title.as_deref())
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

    /// The box is its footprint in GeoJSON, and the service its connection for QGIS.
    pub fn row(
        &mut self,
        record: &impl Serialize,
        bbox: Option<BBox>,
        endpoint: &Endpoint,
        service_title: Option<&str>,
    ) -> io::Result<()> {
        let record = &Cited { record, by_meaning: self.by_meaning, citation: self.citation.as_ref() };
        match self.format {
            Format::Csv => self.out.write_all(&csv_row(&self.columns, &serde_json::to_value(record)?)?)?,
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
        "bbox" => (0..4).map(|edge| cell_text(&record["bbox"][edge])).collect(),
        _ => vec![tables::spreadsheet_text(&cell_text(&record[column]))],
    });
    csv_line(cells)
}

pub(crate) fn csv_line(cells: impl Iterator<Item = String>) -> io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(cells)?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A field as one cell of a table.
pub fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell_text).collect::<Vec<_>>().join("; "),
        Value::Object(members) => {
            members.iter().map(|(name, value)| format!("{name}: {}", cell_text(value))).collect::<Vec<_>>().join(" | ")
        }
        other => other.to_string(),
    }
}
