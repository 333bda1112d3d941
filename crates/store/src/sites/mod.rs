//! The tables of site categorisation.

mod audit;
mod categories;
mod examples;
mod filters;
mod host_blocks;
mod listing;
mod lists;
mod pages;
mod postings;
mod records;
mod surveys;

pub use audit::{AuditEntry, AuditFilter};
pub use categories::{Category, MAX_CATEGORIES};
pub use examples::Example;
pub use filters::{Filter, FilterKey};
pub use listing::{Listing, Sort};
pub use pages::{MAX_PAGES, Page};
pub use postings::Words;
pub use records::{Decider, Site, Status};
pub use surveys::{Survey, SurveyKind};

use serde::Serialize;

use crate::sql::Value;

/// An enumeration, as it is stored: its name.
fn name_of(variant: &impl Serialize) -> Value<'static> {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name.into(),
        _ => Value::Null,
    }
}
