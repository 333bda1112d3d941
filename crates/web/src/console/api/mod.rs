//! The JSON API of the console, which `openapi.json` describes.

pub mod accounts;
pub mod administration;
pub mod categories;
pub mod curation;
pub mod examples;
pub mod lists;
pub mod operations;
pub mod policies;
pub mod profiles;
pub mod review;
pub mod sites;

use crate::Parameters;

/// What the audit log calls a file that was sent.
fn origin(parameters: &Parameters) -> String {
    crate::ui::shortened(parameters.get("name").unwrap_or("upload"), 200)
}
