use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use catalogue::{Exported, Exporter, Format, LayerSummary, ServiceSummary};
use ogc::Kind;
use operations::sharing;
use store::Store;

use crate::Usage;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Write the services or layers as CSV, GeoJSON, JSON lines or QGIS connections, or the catalogue to share
#[derive(clap::Args)]
pub struct Args {
    /// What each row stands for
    #[arg(value_enum, default_value_t = Subject::Services)]
    subject: Subject,
    /// csv, geojson, jsonl or qgis [default: by the file's extension; csv without one]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only services of this kind; repeat it for several. A QGIS file holds one [default there: wms with wmts]
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Include the sample layers that servers ship with
    #[arg(long)]
    samples: bool,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Subject {
    Services,
    Layers,
    /// All public services with their descriptions, for `deepsonde merge`; packed if the file ends in .gz
    Catalogue,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        if self.subject == Subject::Catalogue {
            return self.share(settings);
        }
        let format = self.format()?;
        let store = self.store.open(settings)?;
        let Exported { written, left_out } =
            output::to_file_or_stdout(self.output.as_deref(), |out| self.write(&store, format, out))?;
        let noun = match self.subject {
            _ if format == Format::Qgis => "connection",
            Subject::Layers => "layer",
            Subject::Services | Subject::Catalogue => "service",
        };
        output::note(format_args!("Wrote {}.", count(written, noun)));
        if left_out > 0 {
            output::note(format_args!(
                "Left out {}: QGIS loads one kind from a file, which --kind chooses, and neither wps nor sos.",
                count(left_out, "service")
            ));
        }
        Ok(())
    }

    fn share(&self, settings: &Settings) -> Result<()> {
        if self.format.is_some() || !self.kind.is_empty() {
            return Err(
                Usage("a shared catalogue has one format and all kinds; leave out --format and --kind".into()).into()
            );
        }
        let store = self.store.open(settings)?;
        let is_packed =
            self.output.as_ref().and_then(|file| file.extension()).is_some_and(|it| it.eq_ignore_ascii_case("gz"));
        let export = if is_packed { sharing::export_packed } else { sharing::export };
        let written = output::to_file_or_stdout(self.output.as_deref(), |out| Ok(export(&store, out)?))?;
        output::note(format_args!("Wrote {}.", count(written, "service")));
        Ok(())
    }

    fn format(&self) -> Result<Format, Usage> {
        let extension = self.output.as_ref().and_then(|file| file.extension());
        let (None, Some(extension)) = (self.format, extension) else { return Ok(self.format.unwrap_or(Format::Csv)) };
        Format::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension())).ok_or_else(|| {
            Usage(format!(
                "no format ends in .{}; name the file .csv, .geojson, .jsonl or .xml (for QGIS), or give --format",
                extension.display()
            ))
        })
    }

    fn write(&self, store: &Store, format: Format, out: &mut dyn Write) -> Result<Exported> {
        let mut exporter = Exporter::start(out, format, self.subject == Subject::Services, &self.kind)?;
        for service in catalogue::services(store, &self.kind)? {
            let service = service?;
            if self.subject == Subject::Services {
                exporter.service(&store.read(|db| ServiceSummary::load(db, &service))?)?;
                continue;
            }
            let layers = store.read(|db| db.layers(service.id))?;
            for layer in layers.iter().filter(|layer| layer.listed && (self.samples || !layer.tags.sample)) {
                exporter.layer(&LayerSummary::new(&service, layer))?;
            }
        }
        Ok(exporter.finish()?)
    }
}
