//! The index, derived from the store: queries and ranking.
//!
//! A [`Query`] is parsed from name-value pairs, whoever asks. [`Index::catch_up`] follows the store's change feed, and
//! [`Index::search`] gives [`Results`].
//!
//! Writing: `document` turns a layer into weighted terms, and `writer` files them. Reading: `loader` makes a `snapshot`
//! of one commit, with its boxes and facets in memory; `syntax` and `plan` turn words into terms,
//! and those that `mentions` and `namesakes` take for places into what `placing` looks for; `collect` goes through what
//! `matching` and `area` let pass, with `filtering` and `counting` for the facets and `ranking` for the order. For
//! catalogue standards, a `sieve` on each layer's `attribute`s comes first, and `sorting` may take the place of ranking.

mod among;
mod area;
mod asked_area;
mod attribute;
mod backlog;
mod bits;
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
mod loader;
mod matching;
mod mentions;
mod namesakes;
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
mod sets;
mod sieve;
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
pub use period::Period;
pub use query::{DEFAULT_LIMIT, Group, MAX_LIMIT, Query, Sort};
pub use reading::{PlaceChoice, PlaceName, Reading};
pub use results::{FacetCounts, FacetValue, Found, Hit, Results};
pub use sieve::Sieve;
pub use sorting::{Direction, MAX_SORT_KEYS, SortKey};
