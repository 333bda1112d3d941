//! Catalogues and sitemaps. Each page of one is an address in the frontier, so a harvest resumes like any crawl.

mod arcgis;
mod ckan;
mod crop;
mod csw;
mod dcat;
mod pointers;
mod portal_items;
mod protocol;
mod recognition;
mod records;
mod sitemap;
mod supermap;
mod visit;

pub(crate) use ckan::api_of as ckan_api_of;
pub(crate) use crop::items;
pub(crate) use pointers::ways_from;
pub(crate) use protocol::service_at;
pub(crate) use recognition::{credited_by, offered_by, recognise, shown_by};
pub(crate) use visit::visit;
