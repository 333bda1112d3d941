//! The files that `search` and `export` write.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use catalogue::{Exported, Exporter, Format, Sheet};
use search::{ModelSource, Query};
use store::Store;

use super::query::{current_index, explain, failure};
use crate::Usage;
use crate::output::{self, count};

#[derive(clap::Args)]
pub struct SheetArgs {
    /// csv, geojson, jsonl or qgis [default: by the file's extension; csv without one]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the date, deepsonde's version and the query in the file, so that it can be cited
    #[arg(long)]
    pub cite: bool,
}

impl SheetArgs {
    pub fn is_asked_for(&self) -> bool {
        self.has_form() || self.output.is_some()
    }

    /// Whether it says how the file is written, and not only where.
    pub fn has_form(&self) -> bool {
        self.format.is_some() || self.cite
    }

    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    pub fn format(&self) -> Result<Format, Usage> {
        format_of(self.format, self.file())
    }

    pub fn write_results(&self, store: &Store, model: ModelSource, query: &Query, format: Format) -> Result<()> {
        let index = current_index(store, model)?;
        let (results, hits) = index.stream(query).map_err(failure)?;
        let sheet = Sheet { marks_meaning: index.uses_meaning(query), ..records::sheet_for(query, format, self.cite) };
        self.write(sheet, |exporter| {
            for hit in hits {
                records::write_hit(exporter, store, query, &hit?)?;
            }
            Ok(())
        })?;
        explain(store, &index, query, &results)
    }

    /// Writes the rows that `fill` gives, and says how many they were.
    pub fn write(&self, sheet: Sheet, fill: impl FnOnce(&mut Exporter<&mut dyn Write>) -> Result<()>) -> Result<()> {
        let noun = if sheet.format == Format::Qgis { "connection" } else { sheet.rows.noun };
        let Exported { written, left_out } = output::to_file_or_stdout(self.file(), |out| {
            let mut exporter = Exporter::start(out, sheet)?;
            fill(&mut exporter)?;
            Ok(exporter.finish()?)
        })?;
        output::note(format_args!("Wrote {}.", count(written, noun)));
        if left_out > 0 {
            output::note(format_args!(
                "Left out {}: QGIS loads one kind from a file, which --kind chooses, and has no such file for some kinds.",
                count(left_out, "service")
            ));
        }
        Ok(())
    }
}

/// The format that is named, else that of the file's extension, else CSV.
pub fn format_of(named: Option<Format>, file: Option<&Path>) -> Result<Format, Usage> {
    let extension = file.and_then(Path::extension);
    let (None, Some(extension)) = (named, extension) else { return Ok(named.unwrap_or(Format::Csv)) };
    Format::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension())).ok_or_else(|| {
        Usage(format!(
            "no format ends in .{}; name the file .csv, .geojson, .jsonl or .xml (for QGIS), or give --format",
            extension.display()
        ))
    })
}
