//! Catalogues and sitemaps. Each page of one is an address in the frontier, so a harvest resumes like any crawl.

mod arcgis;
mod ckan;
mod crop;
mod csw;
mod dcat;
mod protocol;
mod recognition;
mod records;
mod sitemap;
mod visit;

pub(crate) use ckan::api_of as ckan_api_of;
pub(crate) use crop::items;
pub(crate) use protocol::service_at;
pub(crate) use recognition::{credited_by, offered_by, recognise, shown_by};
pub(crate) use visit::visit;
