//! A map service's identity, its request addresses, and its description read into one model.

mod address;
mod kind;

pub use address::{Endpoint, is_secret_parameter};
pub use kind::Kind;
