//! All incoming requests: pages, JSON API, catalogue standards.
//!
//! A [`Portal`] serves the one table in [`routes`], where every entry states its [`Access`]. A handler answers with
//! data, a `ui::Page` or a `Problem`; `envelope` puts the limits before it, and the layout and security headers after.

mod access;
mod accounts;
mod api;
mod assets;
mod cache;
mod connections;
mod console;
mod csw;
mod envelope;
mod exchange;
mod export;
mod extract;
mod pages;
mod portal;
mod problem;
mod proxy;
mod rate;
mod records;
mod routes;
mod settings;
pub mod ui;
mod world;

pub use access::Access;
pub use accounts::visitor::Visitor;
pub use accounts::{AccountError, Accounts, IssuedToken, NewUser, TokenView, UserChange, UserView};
pub use api::search::SearchResult;
pub use extract::{BaseUrl, Parameters};
pub use portal::Portal;
pub use problem::Problem;
pub use routes::{Route, routes};
pub use settings::Settings;
pub use store::Role;
