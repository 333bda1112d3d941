//! The index, derived from the store: queries and ranking.
//!
//! A [`Query`] is parsed from name-value pairs, whoever asks. [`Index::catch_up`] follows the store's change feed, and
//! [`Index::search`] gives [`Results`].
//!
//! Writing: `document` turns a layer into weighted terms, `writer` files them, and `learning` gives each text its vector.
//! Reading: `loader` makes a `snapshot` of one commit, with its boxes and facets in memory. `syntax` and `plan` turn words
//! into terms, and those that `mentions` and `namesakes` take for places into what `placing` looks for. `candidates` are
//! what `matching` or `nearby` finds within the `area`, and `scoring` says what each is worth. `collect` goes through them,
//! with `filtering` and `counting` for the facets and `ranking` for the order. For catalogue standards, a `sieve` on each
//! layer's `attribute`s comes first, and `sorting` may take the place of ranking.

mod among;
mod area;
mod asked_area;
mod attribute;
mod backlog;
mod bits;
mod candidates;
mod collect;
mod counting;
mod document;
mod error;
mod facet;
mod files;
mod filtering;
mod footprint;
mod highlight;
mod index;
mod inventory;
mod language;
mod learning;
mod loader;
mod matching;
mod meanings;
mod mentions;
mod namesakes;
mod nearby;
mod ordering;
mod period;
mod phrase;
mod placing;
mod plan;
mod query;
mod ranking;
mod reading;
mod results;
mod schema;
mod scoring;
mod sets;
mod sieve;
mod similar;
mod snapshot;
mod sorting;
mod spelling;
mod syntax;
mod writer;

pub use asked_area::Area;
pub use attribute::{Attribute, link_address, link_protocol, resource_type};
pub use error::{Error, QueryError, Result};
pub use facet::{Facet, OPEN_LICENCE};
pub use highlight::Highlighter;
pub use index::Index;
pub use meaning::Source as ModelSource;
pub use meanings::MeaningState;
pub use period::Period;
pub use query::{DEFAULT_LIMIT, Group, MAX_LIMIT, Query, Sort};
pub use reading::{PlaceChoice, PlaceName, Reading};
pub use results::{FacetCounts, FacetValue, Found, Hit, Results};
pub use sieve::Sieve;
pub use sorting::{Direction, MAX_SORT_KEYS, SortKey};
