//! Catalogues and sitemaps. Each page of one is an address in the frontier, so a harvest resumes like any crawl.

mod arcgis;
mod crop;
mod csw;
mod listings;
mod recognition;
mod sitemap;
mod visit;

pub(crate) use crop::items;
pub(crate) use recognition::{credited_by, offered_by, recognise, service_at};
pub(crate) use visit::visit;
