//! Which of a page's code the next round takes, and whether it needs a child process.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::bystanders;
use super::holdings::Holdings;
use super::round::{OwnCode, Round};
use crate::child::Breakdown;
use crate::job::{Aim, Outcome};
use crate::scanner::Scanner;
use crate::summary::SharedNames;

pub struct Plan<'a> {
    pub scanner: &'a Scanner,
    pub page: &'a Url,
    pub base: &'a Url,
    pub holdings: &'a Holdings,
    pub time_left: Duration,
}

impl Plan<'_> {
    pub fn round(&self, own_code: OwnCode) -> Round {
        Round::new(self.scanner, self.page, self.base, self.holdings, self.time_left, own_code)
    }

    /// The round with its outcome, if both are known from earlier pages.
    pub fn recall(&self) -> Option<(Round, Outcome)> {
        let round = match self.round_for_names() {
            _ if self.time_left.is_zero() => return None,
            Some(round) => self.scanner.recall_names(&round.job).map(|names| self.round_after(round, names))?,
            None => self.round(OwnCode::Sent),
        };
        self.scanner.recall(&round.job).map(|outcome| (round, outcome))
    }

    pub fn run(&self) -> (Round, Result<Outcome, Breakdown>) {
        let round = match self.round_for_names() {
            Some(round) => match self.scanner.list_names(&round.job, &round.sources) {
                Ok(names) => self.round_after(round, names),
                Err(breakdown) => return (round, Err(breakdown)),
            },
            None => self.round(OwnCode::Sent),
        };
        let result = self.scanner.run(&round.job, &round.sources);
        (round, result)
    }

    /// The round that lists the names of the page's files, if these decide whether its own code is needed.
    fn round_for_names(&self) -> Option<Round> {
        let mut round = self.holdings.is_own_code_mute().then(|| self.round(OwnCode::LeftOut))?;
        round.job.aim = Aim::Names;
        Some(round)
    }

    fn round_after(&self, mut for_names: Round, names: Option<Arc<SharedNames>>) -> Round {
        if names.is_none_or(|names| self.holdings.inline_sources().any(|own| bystanders::uses_any(own, &names))) {
            return self.round(OwnCode::Sent);
        }
        for_names.job.aim = Aim::Candidates;
        for_names
    }
}
