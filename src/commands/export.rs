use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use catalogue::{Exporter, Format, LayerSummary, ServiceSummary};
use ogc::Kind;
use store::Store;

use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Write the services or layers as CSV, GeoJSON, JSON lines or QGIS connections
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_value_t = Subject::Services)]
    subject: Subject,
    /// csv, geojson, jsonl or qgis [default: by the output's extension, else csv]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only this kind of service. QGIS takes one kind from a file [default there: WMS with WMTS]
    #[arg(long)]
    kind: Option<Kind>,
    /// Include the sample layers that servers ship with
    #[arg(long)]
    demo: bool,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Subject {
    Services,
    Layers,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let store = self.store.open(settings)?;
        let extension = self.output.as_ref().and_then(|file| file.extension());
        let by_name = Format::ALL
            .into_iter()
            .find(|format| extension.is_some_and(|it| it.eq_ignore_ascii_case(format.extension())));
        let format = self.format.or(by_name).unwrap_or(Format::Csv);
        let written = output::to_file_or_stdout(self.output.as_deref(), |out| self.write(&store, format, out))?;
        let noun = match self.subject {
            _ if format == Format::Qgis => "connection",
            Subject::Services => "service",
            Subject::Layers => "layer",
        };
        output::note(format_args!("Wrote {}.", count(written, noun)));
        Ok(())
    }

    fn write(&self, store: &Store, format: Format, out: &mut dyn Write) -> Result<usize> {
        let mut exporter = Exporter::start(out, format, self.subject == Subject::Services, self.kind)?;
        for service in catalogue::services(store, self.kind)? {
            let service = service?;
            if self.subject == Subject::Services {
                exporter.service(&store.read(|db| ServiceSummary::load(db, &service))?)?;
                continue;
            }
            let layers = store.read(|db| db.layers(service.id))?;
            for layer in layers.iter().filter(|layer| layer.listed && (self.demo || !layer.tags.demo)) {
                exporter.layer(&LayerSummary::new(&service, layer))?;
            }
        }
        Ok(exporter.finish()?)
    }
}
