//! One file reduced to what bears on the values of strings. A summary depends on no page.
//!
//! Scripts, JSON and XML all become the same small tree of [`Node`]s with variables resolved to slots,
//! so that one interpreter and one set of rules serve them all.

mod builder;
mod bundles;
mod cache;
mod detached;
mod expressions;
mod files;
mod functions;
mod names;
mod plain;
mod reading;
mod statements;
mod table;
mod tree;
mod xml;
mod yaml;

pub use cache::Summaries;
pub use names::{SharedNames, shared_names};
pub use reading::{Reading, summarise};
pub use tree::{Atom, BUNDLE_BYTES, CallForm, Comparison, Function, List, Node, NodeId, Summary, UNKNOWN, Visited};
