use anyhow::Result;
use catalogue::Terms;
use ogc::Endpoint;
use search::{Group, Hit, ModelSource, Query, Results};
use store::Store;

use super::changes;
use super::query::{QueryArgs, current_index, explain, failure};
use super::sheet::SheetArgs;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Search the layers by words, by a box, or both
#[derive(clap::Args)]
pub struct Args {
    /// How many results to give [default: 20; in a file or format, all]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How many results to pass over
    #[arg(long, default_value_t = 0, value_name = "N")]
    offset: usize,
    /// Print a JSON object a line
    #[arg(long, conflicts_with_all = ["format", "output", "cite"])]
    json: bool,
    /// Print the newest results as an Atom feed; its entries lead to the portal if `public_url` is set
    #[arg(long, conflicts_with_all = ["json", "format", "output", "cite", "since"])]
    feed: bool,
    #[command(flatten)]
    sheet: SheetArgs,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    query: QueryArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let usual_limit = if self.sheet.is_asked_for() { usize::MAX } else { search::DEFAULT_LIMIT };
        let query = Query { offset: self.offset, limit: self.limit.unwrap_or(usual_limit), ..self.query.query()? };
        let format = self.sheet.format()?;
        let store = self.store.open(settings)?;
        let model = settings.model(store.folder());
        if self.feed {
            let portal = settings.portal.public_url.as_ref().map(|url| url.origin().ascii_serialization());
            let feed = records::Feed::of(query, self.limit)
                .document(&current_index(&store, model)?, portal.as_deref())
                .map_err(failure)?;
            return output::to_file_or_stdout(None, |out| Ok(out.write_all(feed.as_bytes())?));
        }
        match (self.query.since, self.sheet.is_asked_for()) {
            (Some(since), true) => changes::write(&self.sheet, &store, &query, since, format),
            (Some(since), false) => changes::print(&store, &query, since, self.json),
            (None, true) => self.sheet.write_results(&store, model, &query, format),
            (None, false) => self.print_results(&store, model, &query),
        }
    }

    fn print_results(&self, store: &Store, model: ModelSource, query: &Query) -> Result<()> {
        let index = current_index(store, model)?;
        let (results, hits) = index.stream(query).map_err(failure)?;
        if self.json {
            for hit in hits {
                output::json(&records::ResultRow::new(query, hit?))?;
            }
        } else {
            print(query, &results, &hits.collect::<Result<Vec<_>, _>>()?)?;
        }
        explain(store, &index, query, &results)
    }
}

/// The table of results, and a line on how many there are.
pub fn print(query: &Query, results: &Results, hits: &[Hit]) -> Result<()> {
    let shown = hits.len();
    let found = count(results.total, query.group.noun());
    if shown > 0 && query.group == Group::Product {
        let row = |hit: &Hit| {
            let row = records::ProductRow::new(hit);
            let year = row.year.map(|year| year.to_string()).unwrap_or_default();
            let resolution = row.resolution.map(|metres| format!("{metres} m")).unwrap_or_default();
            let address = hit.service.endpoint.address();
            [row.title(), row.edition.unwrap_or_default(), year, resolution, row.mirror_count.to_string(), address]
        };
        output::table(["product", "edition", "year", "resolution", "mirrors", "best address"], hits.iter().map(row))?;
    } else if shown > 0 && query.group == Group::Service {
        let row = |hit @ Hit { service, folded_count, .. }: &Hit| {
            let Endpoint { kind, url } = &service.endpoint;
            let matches = (folded_count + 1).to_string();
            [service.label().into(), matches, marked(hit), kind.to_string(), ogc::written_address(url)]
        };
        output::table(["service", "matches", "best match", "kind", "address"], hits.iter().map(row))?;
    } else if shown > 0 {
        let row = |hit @ Hit { service, layer, folded_count, .. }: &Hit| {
            let Endpoint { kind, url } = &service.endpoint;
            let name = layer.layer.name.clone().unwrap_or_default();
            let copies = if *folded_count > 0 { format!(" (+{folded_count} alike)") } else { String::new() };
            let recorded = layer.statements.first().filter(|_| catalogue::is_code(&layer.layer));
            let recorded = recorded.and_then(|it| Some(format!(" [{}: {}]", it.origin.label(), it.title.as_ref()?)));
            let title = format!("{}{}{copies}", marked(hit), recorded.unwrap_or_default());
            let state = service.state_of(layer).as_str();
            let Terms { provider, licence, licence_id, .. } = Terms::of(service, Some(layer));
            let licence = licence_id.or(licence.map(|_| "other".into())).unwrap_or_default();
            let provider = provider.unwrap_or_default();
            [title, name, kind.to_string(), state.into(), licence, provider, ogc::written_address(url)]
        };
        output::table(["title", "name", "kind", "state", "licence", "provider", "address"], hits.iter().map(row))?;
    }
    output::note(match results.total {
        0 if results.catalogue_is_empty => {
            "The catalogue is empty. `deepsonde crawl URL` finds services, `deepsonde add URL` adds one.".into()
        }
        0 if query.group == Group::Product => {
            "No layer of a known product was found; --land-cover map without --group lists all maps.".into()
        }
        0 => "Nothing found. Try fewer words, a larger box or fewer filters.".into(),
        total if total == shown => format!("{found}."),
        _ => format!("{shown} of {found}; --limit and --offset give others."),
    });
    if hits.iter().any(|hit| hit.by_meaning) {
        output::note("≈ marks what is close in meaning; --words-only leaves it out.");
    }
    Ok(())
}

fn marked(hit: &Hit) -> String {
    [if hit.by_meaning { "≈ " } else { "" }, hit.layer.layer.label()].concat()
}
