//! The catalogue's pages.

pub mod changes;
pub mod compare;
pub mod connect;
mod data_facts;
pub mod labels;
mod land_cover;
pub mod layer;
mod locator;
mod offering;
pub mod overview;
pub mod preview;
mod provenance;
pub mod search;
pub mod service;
mod similar;
mod stage;
mod time_field;
mod world_maps;

use store::{StoredLayer, StoredService, public_id};

use crate::{Parameters, Portal, Problem};

/// Blocks.
pub fn find_layer(portal: &Portal, id: &str) -> Result<(StoredService, StoredLayer), Problem> {
    let found = portal.store.read(|db| catalogue::find_layer(db, id))?;
    found.ok_or_else(|| Problem::not_found("the catalogue has no such layer; search for it by its title"))
}

fn layer_href(id: i64) -> String {
    format!("/layers/{}", public_id(id))
}

fn service_href(id: i64) -> String {
    format!("/services/{}", public_id(id))
}

/// The search for all that has this value.
fn search_href(name: &str, value: impl ToString) -> String {
    Parameters::default().with(name, value).href("/")
}

fn query_href(query: &::search::Query) -> String {
    format!("/?{}", query.to_query_string()).trim_end_matches('?').into()
}
