//! The results of `group=product`: one for each product, edition and year, with the layers that offer it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::counting::Counter;
use crate::ranking::Candidate;
use crate::results::Ranked;
use crate::schema::RELEASE_YEARS_SLOT;
use crate::snapshot::{Block, Snapshot};
use crate::{Facet, Query, Sort, bits};

/// Each costs a read of the store; further ones are only counted.
const MIRRORS_LISTED: usize = 50;

/// The columns that decide in which rows a layer stands.
const NAMING: [u8; 5] =
    [Facet::Product as u8, Facet::LandCover as u8, Facet::Class as u8, Facet::Edition as u8, RELEASE_YEARS_SLOT];

/// A layer's sets in the [`NAMING`] columns.
type Naming = [Option<u32>; NAMING.len()];

/// The matching layers of known products.
#[derive(Default)]
pub struct Inventory<'a>(HashMap<Naming, Vec<(Candidate, &'a Block)>>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Row<'a> {
    product: &'a str,
    /// Empty for a map. A product's layer of one cover is no mirror of its map.
    cover: Vec<&'a str>,
    /// With its length first, so that "Collection 10" follows "Collection 9".
    edition: Option<(usize, &'a str)>,
    /// With the number of its value.
    year: Option<(&'a str, usize)>,
}

impl<'a> Inventory<'a> {
    /// The block's layers in `word`.
    pub fn add(&mut self, block: &'a Block, word: u64, candidate: impl Fn(usize) -> Candidate) {
        if word == 0 {
            return;
        }
        let of_products = block.shares_in(Facet::Product as u8).fold(0, |layers, share| layers | share.layers);
        for layer in bits::layers(block.first(), word & of_products) {
            let share = |slot: u8| block.shares_in(slot).find(|share| share.layers & bits::of(layer) != 0);
            let naming = NAMING.map(|slot| share(slot).map(|share| share.set));
            self.0.entry(naming).or_default().push((candidate(layer), block));
        }
    }

    /// All rows that pass the filters, by name and year. Words put the product that fits them best first.
    pub fn rows(&self, snapshot: &Snapshot, query: &Query, counter: &mut Counter<'_>) -> Vec<Ranked> {
        let mut namings: BTreeMap<Row<'_>, Vec<&Naming>> = BTreeMap::new();
        for naming in self.0.keys() {
            rows_of(snapshot, *naming).for_each(|row| namings.entry(row).or_default().push(naming));
        }
        let mut best_scores: HashMap<&str, f32> = HashMap::default();
        let mut found = Vec::new();
        for (row, namings) in namings {
            let year = row.year.map(|(_, number)| number);
            counter.start_group();
            let mut layers = Vec::new();
            let mut first_seen = i64::MAX;
            for (candidate, block) in namings.into_iter().flat_map(|naming| &self.0[naming]) {
                if counter.count_in_year(block, bits::of(candidate.layer()), year) != 0 {
                    layers.push(*candidate);
                    first_seen = first_seen.min(block.first_seen(candidate.layer()));
                }
            }
            layers.sort_unstable_by_key(|candidate| Reverse(*candidate));
            let Some((best, others)) = layers.split_first() else { continue };
            let score = best_scores.entry(row.product).or_default();
            *score = score.max(if query.words.is_empty() { 1.0 } else { best.score() });
            let ranked = Ranked {
                by_meaning: false,
                layer: snapshot.id_of(*best),
                score: 0.0,
                folded: others.iter().take(MIRRORS_LISTED - 1).map(|other| snapshot.id_of(*other)).collect(),
                folded_count: others.len(),
                year: row.year.and_then(|(year, _)| year.parse().ok()),
            };
            found.push((row.product, first_seen, ranked));
        }
        found.sort_by(|a, b| match query.sort {
            Sort::Best => best_scores[b.0].total_cmp(&best_scores[a.0]),
            Sort::Newest => b.1.cmp(&a.1),
        });
        found.into_iter().map(|(product, _, row)| Ranked { score: best_scores[product], ..row }).collect()
    }
}

/// A layer with a time dimension stands in a row for each of its years.
fn rows_of(snapshot: &Snapshot, naming: Naming) -> impl Iterator<Item = Row<'_>> {
    let [product, roles, mut classes, edition, years] = naming.map(|set| {
        let numbers = set.into_iter().flat_map(|set| snapshot.sets.values(set));
        numbers.map(|number| (&*snapshot.values[number].text, number)).collect::<Vec<_>>()
    });
    let is_map = roles.iter().any(|(role, _)| *role == "map");
    classes.sort_unstable();
    let row = Row {
        product: product.first().map_or("", |(product, _)| product),
        cover: classes.into_iter().filter(|_| !is_map).map(|(class, _)| class).collect(),
        edition: edition.first().map(|(edition, _)| (edition.len(), *edition)),
        year: None,
    };
    let mut years: Vec<_> = years.into_iter().map(Some).collect();
    years.resize(years.len().max(1), None);
    years.into_iter().map(move |year| Row { year, ..row.clone() })
}
