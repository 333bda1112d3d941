//! All outgoing requests: limits, politeness, robots.txt, address checks.
//!
//! A [`Request`]'s [`Purpose`] decides which of these rules the [`Fetcher`] applies to it.

mod booking;
mod error;
mod fetcher;
mod guard;
mod message;
mod outage;
mod pace;
mod robots;

pub use booking::Register;
pub use error::FetchError;
pub use fetcher::{Fetcher, Settings};
pub use guard::PrivateAccess;
pub use message::{Purpose, Request, Response};
pub use robots::normalise_escapes;
