//! Uses of addresses, while the objects around them may still change. They end as observations.

use std::collections::BTreeMap;

use ogc::Kind;

use super::value::{ObjectId, Text, Value};
use crate::observation::{Origin, Usage};

pub struct Claim<'a> {
    pub address: &'a Text<'a>,
    pub usage: Usage,
    /// The objects that may hold its layers and parameters.
    pub options: Vec<ObjectId>,
}

#[derive(Default)]
pub struct Claims<'a> {
    pub all: Vec<Claim<'a>>,
    /// Library calls, and whether the address of each became known.
    pub calls: BTreeMap<Origin, bool>,
    /// Addresses that were given to a layer after it was made.
    pub later_addresses: Vec<Value<'a>>,
    /// The kind of the first layer that was made.
    pub layer_kind: Option<Kind>,
    /// The ids of the web maps that calls open.
    pub items: Vec<&'a str>,
}
