//! What becomes of anything that is asked of a server, and the one policy for asking again.
//!
//! Whoever fails to read an address says why with a [`Failure`]. [`Outcome::of`] then decides, for every kind of task
//! alike, whether the address is barred, passed over, deferred or given up.

mod cause;
pub mod notice;
pub mod retry;

use std::fmt;
use std::time::Duration;

pub use cause::{Cause, Prospect};

/// Why an address gave nothing, or less than it should.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    /// For a person: what happened, and what to do about it.
    pub reason: String,
    /// The next try comes no sooner than this, for example because the server asked for a pause.
    pub least_pause: Duration,
}

impl Failure {
    pub fn new(cause: Cause, reason: impl fmt::Display) -> Self {
        Self { cause, reason: reason.to_string(), least_pause: Duration::ZERO }
    }

    pub fn not_before(self, least_pause: Duration) -> Self {
        Self { least_pause, ..self }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

/// How a visit to an address ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Read,
    /// A rule forbids the request.
    Barred(Failure),
    /// It is not worth reading, which is nobody's fault.
    PassedOver(Failure),
    Deferred {
        failure: Failure,
        pause: Duration,
    },
    GivenUp(Failure),
}

impl Outcome {
    /// The outcome of a failure that follows `earlier` others in a row.
    pub fn of(failure: Failure, earlier: u32, patience: retry::Patience) -> Self {
        match (failure.cause.prospect(), retry::pause(&failure, earlier, patience)) {
            (Prospect::Barred, _) => Self::Barred(failure),
            (Prospect::Pointless, _) => Self::PassedOver(failure),
            (_, Some(pause)) => Self::Deferred { failure, pause },
            (_, None) => Self::GivenUp(failure),
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Read => None,
            Self::Barred(failure)
            | Self::PassedOver(failure)
            | Self::Deferred { failure, .. }
            | Self::GivenUp(failure) => Some(failure),
        }
    }
}
