//! All incoming requests: pages, JSON API, catalogue standards.
//!
//! A [`Portal`] serves the one table in [`routes`], where every entry states its [`Access`]. A handler answers with
//! data, a `ui::Page` or a `Problem`; `envelope` puts the limits before it, and the layout and security headers after.
//! Work that blocks runs in the share that `shares` keeps for its kind.

mod access;
mod api;
mod assets;
mod base_url;
mod blocked;
mod cache;
mod client;
mod connections;
mod console;
mod cookies;
mod cross_origin;
mod csw;
mod envelope;
mod exchange;
mod export;
mod feed;
mod figures;
mod guard;
mod login;
mod pages;
mod parameters;
mod portal;
mod problem;
mod proxy;
mod records;
mod route;
mod routes;
mod server;
mod settings;
mod shares;
mod site_list;
pub mod ui;
mod upload;
mod visitor;
mod waiting;
mod wording;
mod world;

pub use access::Access;
pub use base_url::BaseUrl;
pub use parameters::Parameters;
pub use portal::Portal;
pub use problem::Problem;
pub use route::Route;
pub use routes::routes;
pub use settings::Settings;
pub use store::Role;
pub use visitor::Visitor;
