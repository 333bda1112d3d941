//! What the scan of a page gives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::pointer::Pointer;
use crate::warning::Warning;

/// An address that is probably a service, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub endpoint: ogc::Endpoint,
    pub rule: String,
    /// The address of the file that holds it.
    pub found_in: String,
    pub line: u32,
    pub code: String,
    /// The layers that the page asks for.
    pub layers: Vec<String>,
    /// What the map calls each layer, by the layer's name. The empty name stands for the address as a whole.
    pub captions: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    pub candidates: Vec<Candidate>,
    pub pointers: Vec<Pointer>,
    /// What the map shows when it opens, unless that is the whole world.
    pub view: Option<ogc::BBox>,
    pub is_map: bool,
    pub libraries: Vec<String>,
    /// All that may have hidden a candidate.
    pub warnings: Vec<Warning>,
    /// The scripts and configs that were read, as they were asked for. Their addresses may hold secrets.
    pub files_read: Vec<Url>,
    /// If scripts were passed over for want of a sign of a map: those and the others, but for libraries and trackers.
    pub scripts_to_take_up: Vec<Url>,
}
