//! The editor's console: `pages` for people and `api` for programs.
//!
//! Pages only read. Each form names the route of the API that it calls, and `assets/console.js` sends it there, so
//! there is one way to make each change.

mod api;
mod caller;
mod pages;
mod routes;
mod versions;

use caller::Caller;
pub(crate) use routes::routes;
pub(crate) use versions::takes_versions;
