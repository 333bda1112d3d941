//! A comparison as CSV, GeoJSON or JSON lines, written as its points come.

use std::io::{self, Write};

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::{Value, json};
use tables::spreadsheet_text;

use super::{Compared, PointComparison};
use crate::{Format, cell_text};

const POINT_COLUMNS: [&str; 5] = ["point", "lon", "lat", "class", "agreement"];
const LAYER_COLUMNS: [&str; 4] = ["value", "label", "class", "reason"];

pub struct ComparisonSheet<W> {
    out: W,
    format: Format,
    columns: Vec<String>,
    is_empty: bool,
}

/// A flat row, as a GIS wants it, with its columns in order.
struct Row<'a>(&'a [String], Vec<Value>);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.iter().zip(&self.1).try_for_each(|(column, cell)| map.serialize_entry(column, cell))?;
        map.end()
    }
}

pub fn comparison_format(format: Format) -> Result<Format, String> {
    (format != Format::Qgis).then_some(format).ok_or_else(|| "a comparison is written as csv, geojson or jsonl".into())
}

impl<W: Write> ComparisonSheet<W> {
    pub fn start(out: W, format: Format, layers: &[Compared]) -> io::Result<Self> {
        let mut columns: Vec<String> = POINT_COLUMNS.map(String::from).into();
        for (number, layer) in (1..).zip(layers) {
            let mut name = layer.short_name();
            if columns.contains(&format!("{name}_value")) {
                name = format!("{name}_{number}");
            }
            columns.extend(LAYER_COLUMNS.map(|column| format!("{name}_{column}")));
        }
        let mut sheet = Self { out, format, columns, is_empty: true };
        match format {
            Format::Csv => write!(sheet.out, "\u{feff}{}\r\n", sheet.columns.join(","))?,
            Format::GeoJson => write!(sheet.out, r#"{{"type":"FeatureCollection","features":["#)?,
            Format::JsonLines | Format::Qgis => {}
        }
        Ok(sheet)
    }

    pub fn write(&mut self, compared: &PointComparison) -> io::Result<()> {
        let PointComparison { point, class, agreement, layers } = compared;
        let own = [json!(point.point), json!(point.lon), json!(point.lat), json!(class), json!(agreement)];
        let readings =
            layers.iter().flat_map(|it| [json!(it.value), json!(it.label), json!(it.class), json!(it.reason)]);
        let row = Row(&self.columns, own.into_iter().chain(readings).collect());
        match self.format {
            Format::Csv => {
                let cell = |text: String| if text.parse::<f64>().is_ok() { text } else { spreadsheet_text(&text) };
                self.out.write_all(&crate::export::csv_line(row.1.iter().map(cell_text).map(cell))?)?;
            }
            Format::GeoJson => {
                let geometry = json!({"type": "Point", "coordinates": [point.lon, point.lat]});
                let (comma, properties) = (if self.is_empty { "" } else { "," }, serde_json::to_string(&row)?);
                write!(
                    self.out,
                    "{comma}\n{{\"type\":\"Feature\",\"geometry\":{geometry},\"properties\":{properties}}}"
                )?;
            }
            Format::JsonLines | Format::Qgis => writeln!(self.out, "{}", serde_json::to_string(compared)?)?,
        }
        self.is_empty = false;
        self.out.flush()
    }

    pub fn finish(mut self) -> io::Result<W> {
        if self.format == Format::GeoJson {
            writeln!(self.out, "\n]}}")?;
        }
        Ok(self.out)
    }
}
