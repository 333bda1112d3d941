//! The query that `search` and `export` share.

use anyhow::Result;
use search::{FacetCounts, Index, ModelSource, Query, QueryError, Results};
use store::Store;

use crate::Usage;
use crate::output::{self, count};
use crate::progress;

const VALUES_SUGGESTED: usize = 8;

#[derive(clap::Args)]
pub struct QueryArgs {
    /// Words, "phrases", beginnings* and OR; to exclude, quote the whole: 'forest -fire'
    words: Vec<String>,
    /// west,south,east,north in degrees, or the name of a country, region or city
    #[arg(long, value_name = "W,S,E,N", allow_hyphen_values = true)]
    bbox: Option<String>,
    /// The place that a name among the words means, such as "Boston, England"; `none` takes all names as words
    #[arg(long, value_name = "PLACE|none")]
    place: Vec<String>,
    /// How the layer's box stands to yours: intersects, contains (covers all of it) or within [default: intersects]
    #[arg(long)]
    relation: Option<String>,
    /// One result for each service, or for each land-cover product, edition and year [default: layer]
    #[arg(long, value_name = "layer|service|product")]
    group: Option<String>,
    /// The best match first, or what was first seen last [default: best]
    #[arg(long, value_name = "best|newest")]
    sort: Option<String>,
    /// Leave out the layers that are only close in meaning
    #[arg(long)]
    words_only: bool,
    /// Only the layers that are like the one with this id, the likest first
    #[arg(long, value_name = "ID")]
    similar_to: Option<String>,
    /// Include the sample layers that servers ship with
    #[arg(long)]
    samples: bool,
    /// Only the layers that appeared, went or changed since this day or time in UTC, with old and new values
    #[arg(long, value_name = "DATE")]
    pub since: Option<records::Since>,
    #[command(flatten)]
    filters: Filters,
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
    /// A product's edition, such as v200 or "Collection 8"
    #[arg(long)]
    edition: Vec<String>,
    /// The side of a pixel, such as 30
    #[arg(long, value_name = "METRES")]
    resolution: Vec<String>,
    /// One of your published profiles
    #[arg(long)]
    theme: Vec<String>,
    /// A year that the layer shows, also within a period such as 2018-2021
    #[arg(long)]
    year: Vec<String>,
    /// A country that the layer lies in or covers
    #[arg(long)]
    country: Vec<String>,
    /// A country that the layer lies in, which leaves out maps of a continent or the world
    #[arg(long, value_name = "COUNTRY")]
    lies_in: Vec<String>,
    /// A country that the layer shows whole
    #[arg(long, value_name = "COUNTRY")]
    covers: Vec<String>,
    /// `open` for any open licence, or one such as CC-BY-4.0
    #[arg(long, alias = "license", value_name = "open|ID")]
    licence: Vec<String>,
    /// Only layers whose data can be downloaded, and not just drawn
    #[arg(long)]
    downloadable: bool,
    /// The organisation that offers it: its name, or words of its name
    #[arg(long, value_name = "NAME")]
    provider: Vec<String>,
    /// When it entered the catalogue: since a day, as in 2026-03-01; in 2026-03-01..2026-03-31; or in the last days, as in 7d
    #[arg(long, value_name = "WHEN")]
    first_seen: Option<String>,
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

impl QueryArgs {
    pub fn is_grouped(&self) -> bool {
        self.group.is_some()
    }

    pub fn query(&self) -> Result<Query, Usage> {
        let words = [self.words.join(" ")];
        let filters = &self.filters;
        let downloadable = filters.downloadable.then(|| true.to_string());
        let values = [
            ("q", words.as_slice()),
            ("similar_to", self.similar_to.as_slice()),
            ("place", &self.place),
            ("bbox", self.bbox.as_slice()),
            ("relation", self.relation.as_slice()),
            ("group", self.group.as_slice()),
            ("kind", &filters.kind),
            ("land_cover", &filters.land_cover),
            ("class", &filters.class),
            ("product", &filters.product),
            ("edition", &filters.edition),
            ("resolution", &filters.resolution),
            ("theme", &filters.theme),
            ("year", &filters.year),
            ("country", &filters.country),
            ("lies_in", &filters.lies_in),
            ("covers", &filters.covers),
            ("licence", &filters.licence),
            ("downloadable", downloadable.as_slice()),
            ("provider", &filters.provider),
            ("first_seen", filters.first_seen.as_slice()),
            ("sort", self.sort.as_slice()),
            ("state", &filters.state),
            ("host", &filters.host),
            ("service", filters.service.as_slice()),
        ];
        let pairs = values.into_iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)));
        let query = Query::from_pairs(pairs).map_err(mistake)?;
        Ok(Query { with_samples: self.samples, with_private: true, by_meaning: !self.words_only, ..query })
    }
}

fn mistake(error: QueryError) -> Usage {
    match error.parameter.as_str() {
        "q" => Usage(format!("the words: {}", error.reason)),
        name => Usage(format!("{}: {}", flag(name), error.reason)),
    }
}

/// Names the flag, where it is the query that the index has refused.
pub fn failure(error: search::Error) -> anyhow::Error {
    match error {
        search::Error::Query(error) => mistake(error).into(),
        error => error.into(),
    }
}

/// The first search after a large crawl indexes what it found, and must not look stuck.
pub fn current_index(store: &Store, model: ModelSource) -> Result<Index> {
    let index = Index::open(store, model)?;
    progress::during("Bringing the index up to date with the catalogue", |reached| {
        index.catch_up_telling(|layers| reached.set(output::count(layers, "layer")))
    })?;
    Ok(index)
}

/// Says where the results are not plainly what was asked for.
pub fn explain(store: &Store, index: &Index, query: &Query, results: &Results) -> Result<()> {
    super::places::explain(query, results);
    if let Some(words) = &results.corrected {
        output::note(format_args!(
            "Searched for \"{words}\" instead; put a word in double quotes to keep its spelling."
        ));
    }
    if let Some(words) = &results.reading.suggestion {
        output::note(format_args!("Did you mean \"{words}\"?"));
    }
    if results.total == 0 {
        results.facets.iter().for_each(suggest_values);
    }
    if results.is_partial {
        let or_close = if index.uses_meaning(query) { ", or are close in meaning" } else { "" };
        output::note(format_args!("No layer has all the words; these have some of them{or_close}."));
    }
    if results.hidden_samples > 0 {
        output::note(format_args!(
            "Left out {} that servers ship with; --samples includes them.",
            count(results.hidden_samples, "sample layer")
        ));
    }
    if query.may_use_meaning() && !results.catalogue_is_empty {
        super::model::tell_of_lack(store, index)?;
    }
    Ok(())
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
