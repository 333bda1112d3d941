//! The catalogue's pages.

pub mod connect;
