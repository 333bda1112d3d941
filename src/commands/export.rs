use anyhow::Result;
use catalogue::{Format, LayerSummary, ServiceSummary};
use operations::sharing;
use search::{Facet, Group, Query};
use store::Store;

use super::changes;
use super::query::QueryArgs;
use super::sheet::SheetArgs;
use crate::Usage;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Write the services or layers as CSV, GeoJSON, JSON lines or QGIS connections, or the catalogue to share
#[derive(clap::Args)]
pub struct Args {
    /// What each row stands for [default: services; with --since or --group, layers]
    #[arg(value_enum)]
    subject: Option<Subject>,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    query: QueryArgs,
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
        let mut query = self.query.query()?;
        let is_of_layers = self.query.since.is_some() || self.query.is_grouped();
        let subject = self.subject.unwrap_or(if is_of_layers { Subject::Layers } else { Subject::Services });
        if subject == Subject::Services && self.query.since.is_some() {
            return Err(Usage("--since lists layers; use `export layers`".into()).into());
        }
        if subject == Subject::Catalogue {
            return self.share(settings, &query);
        }
        let takes_whole_services = names_only_kinds(&query);
        if subject == Subject::Services && query.group == Group::Layer {
            query.group = Group::Service;
        }
        let query = Query { limit: usize::MAX, unfolded: true, ..query };
        let format = self.sheet.format()?;
        let store = self.store.open(settings)?;
        match self.query.since {
            Some(since) => changes::write(&self.sheet, &store, &query, since, format),
            None if takes_whole_services => self.write_by_address(&store, &query, format),
            None => self.sheet.write_results(&store, settings.model(store.folder()), &query, format),
        }
    }

    fn share(&self, settings: &Settings, query: &Query) -> Result<()> {
        if self.sheet.has_form() || !names_only_kinds(query) || !query.filters.is_empty() || self.query.since.is_some()
        {
            let advice = "a shared catalogue has one format and all services; leave out --format, --cite and the query";
            return Err(Usage(advice.into()).into());
        }
        let store = self.store.open(settings)?;
        let file = self.sheet.file();
        let is_packed = file.and_then(|file| file.extension()).is_some_and(|it| it.eq_ignore_ascii_case("gz"));
        let export = if is_packed { sharing::export_packed } else { sharing::export };
        let written = output::to_file_or_stdout(file, |out| Ok(export(&store, out)?))?;
        output::note(format_args!("Wrote {}.", count(written, "service")));
        Ok(())
    }

    /// This needs no index.
    fn write_by_address(&self, store: &Store, query: &Query, format: Format) -> Result<()> {
        let sheet = records::sheet_for(query, format, self.sheet.cite);
        let kinds = sheet.kinds.clone();
        self.sheet.write(sheet, |exporter| {
            for service in catalogue::services(store, &kinds)? {
                let service = service?;
                if query.group == Group::Service {
                    exporter.service(&store.read(|db| ServiceSummary::load(db, &service))?)?;
                    continue;
                }
                let layers = store.read(|db| db.layers(service.id))?;
                for layer in layers.iter().filter(|layer| layer.listed && (query.with_samples || !layer.tags.sample)) {
                    exporter.layer(&LayerSummary::new(&service, layer))?;
                }
            }
            Ok(())
        })
    }
}

fn names_only_kinds(query: &Query) -> bool {
    query.to_pairs().iter().all(|(name, _)| [Facet::Kind.as_str(), "samples"].contains(name))
}
