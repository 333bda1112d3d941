//! How near a way of asking has come to a map, and whether another comes nearer.

use fetch::FetchError;
use ogc::{Aspect, Way};
use outcome::Cause;
use store::State;

use super::answer::{Answer, Refusal};
use crate::Failure;

#[derive(Default)]
pub struct Lead {
    pub way: Way,
    pub standing: Standing,
    complaint: Option<String>,
    /// The first that stands against the layer.
    pub failure: Option<Failure>,
}

/// How near an answer comes to a map.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Standing {
    #[default]
    Unasked,
    /// No map server answered.
    Unheard,
    Complained,
    NoTile,
    Blank,
}

impl Lead {
    /// A picture here is one that shows no map.
    pub fn of(way: Way, answer: Answer) -> Self {
        let (standing, complaint, failure) = match answer {
            Answer::Refused(Refusal { failure, complaint: None }) => (Standing::Unheard, None, Some(failure)),
            Answer::Refused(Refusal { failure, complaint }) => (Standing::Complained, complaint, Some(failure)),
            Answer::NoTile { status: 403 } => (Standing::NoTile, None, Some(FetchError::Status(403).into())),
            Answer::NoTile { .. } => (Standing::NoTile, None, None),
            Answer::Blank | Answer::Picture(_) | Answer::Busy => (Standing::Blank, None, None),
        };
        Self { way, standing, complaint, failure }
    }

    pub fn blames(&self, aspect: Aspect) -> bool {
        self.complaint.as_ref().is_some_and(|complaint| aspect.is_named_in(complaint))
    }

    /// Whether no other request to the same address can fare better.
    pub fn concerns_address(&self) -> bool {
        let Some(failure) = self.failure.as_ref().filter(|_| self.standing == Standing::Unheard) else { return false };
        match failure.cause() {
            Cause::Timeout | Cause::BrokenAnswer | Cause::TooLarge | Cause::ServiceException => false,
            Cause::Status(status) => matches!(status, 404 | 410 | 502 | 503),
            _ => failure.state() != State::Exception,
        }
    }

    /// Another answer in the same way.
    pub fn add(&mut self, found: Self) {
        // A bucket that gives any picture wants no login.
        let is_open = self.standing == Standing::Blank || found.standing == Standing::Blank;
        let stands = |failure: &Failure| !(is_open && matches!(failure, Failure::Fetch(FetchError::Status(403))));
        self.failure = self.failure.take().filter(stands).or(found.failure.filter(stands));
        if found.standing > self.standing {
            (self.standing, self.complaint) = (found.standing, found.complaint);
        }
    }

    pub fn is_bettered_by(&self, found: &Self, aspect: Aspect) -> bool {
        let is_mended = self.blames(aspect) && !found.blames(aspect) && found.standing >= self.standing;
        // A broken layer is blank too where it is asked for another place or time, or not understood.
        let may_evade = found.standing == Standing::Blank
            && matches!(aspect, Aspect::Axes | Aspect::Dimension | Aspect::Version | Aspect::Cache);
        is_mended || (found.standing > self.standing && !may_evade)
    }

    pub fn give_way_to(&mut self, found: Self) {
        // That another address has no tile does not undo a failure.
        let earlier = self.failure.take().filter(|_| found.standing == Standing::NoTile);
        *self = Self { failure: earlier.or(found.failure), ..found };
    }
}
