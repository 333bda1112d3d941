//! All outgoing requests: limits, politeness, robots.txt, address checks.
//!
//! A [`Request`]'s [`Purpose`] decides which of these rules the [`Fetcher`] applies to it. Below the rules, `transport`
//! makes one HTTP exchange, over what `connection` opens.

mod booking;
mod connection;
mod cookies;
mod error;
mod fetcher;
mod host_book;
mod keys;
mod mail;
mod memo;
mod message;
mod outage;
mod pace;
mod private;
mod robots;
mod settings;
mod transport;

pub use booking::Register;
pub use error::FetchError;
pub use fetcher::Fetcher;
pub use host_book::{HostBook, HostEntries};
pub use keys::Key;
pub use mail::Mail;
pub use message::{Purpose, Request, Response};
pub use private::PrivateAccess;
pub use robots::normalise_escapes;
pub use settings::{PROXY_SCHEMES, Settings};
