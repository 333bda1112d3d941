//! Whether a layer draws today.
//!
//! A search asks at several places, and in the other ways that the description offers, until a picture shows a map.

mod answer;
mod lead;
mod looks;
mod search;

pub use search::try_layer;
