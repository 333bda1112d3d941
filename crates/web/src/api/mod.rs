//! The JSON API of the map catalogue, which `openapi` describes.

pub mod catalogue;
pub mod changes;
pub mod compare;
pub mod health;
pub mod metrics;
pub mod openapi;
mod paging;
pub mod places;
pub mod search;

use crate::{Parameters, Problem};

/// A misspelled filter would otherwise give a wrong answer that looks right.
pub(crate) fn refuse_unknown(parameters: &Parameters, known: &[&str]) -> Result<(), Problem> {
    match parameters.pairs().find(|(name, _)| !known.contains(name)) {
        Some((name, _)) => {
            Err(Problem::bad_request(format!("there is no parameter \"{name}\"; use {}", known.join(", "))))
        }
        None => Ok(()),
    }
}
