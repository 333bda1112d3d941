use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use ogc::Endpoint;
use search::{FacetCounts, Hit, Index, Query, Results};

use crate::Usage;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// A shorter wait needs no explanation.
const SILENCE: Duration = Duration::from_secs(2);
const VALUES_SUGGESTED: usize = 8;

/// Search the layers by words, by a box, or both
#[derive(clap::Args)]
pub struct Args {
    /// Words, "phrases", beginnings* and OR; to exclude, quote the whole: 'forest -fire'
    words: Vec<String>,
    /// west,south,east,north in degrees, or a country's name
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<String>,
    /// How the layer's box stands to yours: intersects, contains (covers all of it) or within [default: intersects]
    #[arg(long)]
    relation: Option<String>,
    #[command(flatten)]
    filters: Filters,
    /// `service` gives one result for each service [default: layer]
    #[arg(long, value_name = "layer|service")]
    group: Option<String>,
    /// Include the sample layers that servers ship with
    #[arg(long)]
    samples: bool,
    /// How many results to print
    #[arg(long, default_value_t = search::DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
    /// How many results to pass over
    #[arg(long, default_value_t = 0, value_name = "N")]
    offset: usize,
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (repeat one to allow several values)")]
struct Filters {
    /// wms, wmts, wfs, wcs, csw, wps, sos, ogcapi or arcgis
    #[arg(long)]
    kind: Vec<String>,
    /// `map` for several classes of cover, `related` for one cover theme
    #[arg(long, value_name = "map|related")]
    land_cover: Vec<String>,
    /// A land-cover class, such as forest or cropland
    #[arg(long)]
    class: Vec<String>,
    /// A land-cover product, such as "ESA WorldCover"
    #[arg(long)]
    product: Vec<String>,
    /// One of your published profiles
    #[arg(long)]
    theme: Vec<String>,
    /// A year that the layer shows
    #[arg(long)]
    year: Vec<String>,
    /// The country that the layer lies in
    #[arg(long)]
    country: Vec<String>,
    /// How it answered last, such as draws or down
    #[arg(long)]
    state: Vec<String>,
    /// The service's host name
    #[arg(long)]
    host: Vec<String>,
    /// The service's id
    #[arg(long, value_name = "ID")]
    service: Option<String>,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let query = self.query()?;
        let index = Index::open(&self.store.open(settings)?)?;
        catch_up(&index)?;
        let (results, hits) = index.stream(&query)?;
        if self.json {
            for hit in hits {
                output::json(&records::SearchResult::from(hit?))?;
            }
        } else {
            print(&query, &results, &hits.collect::<Result<Vec<_>, _>>()?)?;
        }
        explain(&results);
        Ok(())
    }

    fn query(&self) -> Result<Query, Usage> {
        let words = [self.words.join(" ")];
        let filters = &self.filters;
        let values = [
            ("q", words.as_slice()),
            ("bbox", self.bbox.as_slice()),
            ("relation", self.relation.as_slice()),
            ("group", self.group.as_slice()),
            ("kind", &filters.kind),
            ("land_cover", &filters.land_cover),
            ("class", &filters.class),
            ("product", &filters.product),
            ("theme", &filters.theme),
            ("year", &filters.year),
            ("country", &filters.country),
            ("state", &filters.state),
            ("host", &filters.host),
            ("service", filters.service.as_slice()),
        ];
        let pairs = values.into_iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)));
        let query = Query::from_pairs(pairs).map_err(|error| match error.parameter.as_str() {
            "q" => Usage(format!("the words: {}", error.reason)),
            name => Usage(format!("{}: {}", flag(name), error.reason)),
        })?;
        Ok(Query { with_samples: self.samples, with_private: true, offset: self.offset, limit: self.limit, ..query })
    }
}

/// The first search after a large crawl indexes what it found, and must not look stuck.
fn catch_up(index: &Index) -> search::Result<()> {
    let (_working, finished) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if finished.recv_timeout(SILENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            output::note("Bringing the index up to date with the catalogue…");
        }
    });
    index.catch_up()
}

/// The table of results, and a line on how many there are.
pub fn print(query: &Query, results: &Results, hits: &[Hit]) -> Result<()> {
    let shown = hits.len();
    let found = count(results.total, if query.by_service { "service" } else { "layer" });
    if shown > 0 && query.by_service {
        let row = |Hit { service, layer, folded_count, .. }: &Hit| {
            let Endpoint { kind, url } = &service.endpoint;
            let matches = (folded_count + 1).to_string();
            [service.label().into(), matches, layer.layer.label().into(), kind.to_string(), url.to_string()]
        };
        output::table(["service", "matches", "best match", "kind", "address"], hits.iter().map(row))?;
    } else if shown > 0 {
        let row = |Hit { service, layer, folded_count, .. }: &Hit| {
            let Endpoint { kind, url } = &service.endpoint;
            let name = layer.layer.name.clone().unwrap_or_default();
            let copies = if *folded_count > 0 { format!(" (+{folded_count} alike)") } else { String::new() };
            let title = format!("{}{copies}", layer.layer.label());
            let state = service.state_of(layer).as_str();
            [title, name, kind.to_string(), state.into(), url.to_string()]
        };
        output::table(["title", "name", "kind", "state", "address"], hits.iter().map(row))?;
    }
    output::note(match results.total {
        0 if results.catalogue_is_empty => {
            "The catalogue is empty. `deepsonde crawl URL` finds services, `deepsonde add URL` adds one.".into()
        }
        0 => "Nothing found. Try fewer words, a larger box or fewer filters.".into(),
        total if total == shown => format!("{found}."),
        _ => format!("{shown} of {found}; --limit and --offset give others."),
    });
    Ok(())
}

/// Says where the results are not plainly what was asked for.
fn explain(results: &Results) {
    if let Some(words) = &results.corrected {
        output::note(format_args!(
            "Searched for \"{words}\" instead; put a word in double quotes to keep its spelling."
        ));
    }
    if results.total == 0 {
        results.facets.iter().for_each(suggest_values);
    }
    if results.is_partial {
        output::note("No layer has all the words; these have some of them.");
    }
    if results.hidden_samples > 0 {
        output::note(format_args!(
            "Left out {} that servers ship with; --samples includes them.",
            count(results.hidden_samples, "sample layer")
        ));
    }
}

/// Products, themes and hosts must be typed in full, and only the catalogue knows them.
fn suggest_values(FacetCounts { facet, values }: &FacetCounts) {
    let others = values.iter().filter(|it| it.count > 0).take(VALUES_SUGGESTED);
    let others: Vec<String> = others.map(|it| format!("\"{}\" ({})", it.value, it.count)).collect();
    if values.iter().any(|it| it.is_chosen) && !others.is_empty() {
        output::note(format_args!("{} finds some with {}.", flag(facet.as_str()), others.join(", ")));
    }
}

fn flag(parameter: &str) -> String {
    format!("--{}", parameter.replace('_', "-"))
}
