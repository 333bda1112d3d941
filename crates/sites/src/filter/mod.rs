//! The filter's end of the exchange.
//!
//! A table holds the verdicts in memory, and a journal keeps the batches that made it on disk. A [`Follower`]
//! keeps both in step with a [`Server`], while [`answer_squid`] only ever reads the table, and so never waits.

mod follower;
mod journal;
mod squid;
mod table;

use std::collections::HashSet;

use parking_lot::{Mutex, RwLock};

pub use follower::{Follower, Server};
pub use squid::answer_squid;

use crate::Host;

/// Further ones are reported when they are next asked for.
const MAX_UNREPORTED: usize = 50_000;

/// What the thread that answers shares with the one that follows the server.
#[derive(Default)]
pub struct LocalCopy {
    table: RwLock<table::Table>,
    /// Sites that were asked for and are not known, until they are reported.
    unknown: Mutex<HashSet<Host>>,
}

impl LocalCopy {
    pub fn sites(&self) -> usize {
        self.table.read().len()
    }

    fn note_unknown(&self, site: Host) {
        let mut unknown = self.unknown.lock();
        if unknown.len() < MAX_UNREPORTED {
            unknown.insert(site);
        }
    }
}
