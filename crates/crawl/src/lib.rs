//! What to fetch next: frontier, seed sources, harvesters, scheduler.
//!
//! Everything that is fetched is an address with a [`Task`] in the store's frontier. The [`Crawler`] leases
//! the best hosts, gives each a turn in which a few of its addresses are visited, and commits the visits.

mod address;
mod bookings;
mod engine;
mod focus;
mod harvest;
mod leasing;
mod ledger;
mod schedule;
mod scope;
mod seed;
mod seen;
mod sources;
mod status;
pub mod steering;
mod survey;
mod task;
mod traps;
mod turn;
mod visit;

pub use address::parse_typed;
pub use bookings::register_in;
pub use engine::{Crawler, Found, Options, Progress};
pub use focus::Focus;
pub use schedule::Jobs;
pub use scope::Scope;
pub use seed::{Seed, TYPED, Unread, plant, unread};
pub use sources::{Source, SourceError, SourceSettings};
pub use status::{Status, Yield, public_status, status};
pub use survey::Surveyor;
pub use task::Task;
pub use visit::as_file;
