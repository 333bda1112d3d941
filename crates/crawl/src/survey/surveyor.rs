//! Starting and ending surveys.

use std::time::Duration;

use sites::Sites;
use sites::survey::Round;
use tokio_util::sync::CancellationToken;

use super::record::plant;

/// Few enough to leave most connections to the search for services, which would otherwise wait behind them.
const SURVEYS_AT_ONCE: usize = 64;
const BUSY_POLL: Duration = Duration::from_millis(100);
const IDLE_POLL: Duration = Duration::from_millis(500);
const AFTER_FAILURE: Duration = Duration::from_secs(10);

/// Feeds a running [`Crawler`](crate::Crawler) with surveys, and classifies what they bring.
pub struct Surveyor {
    pub sites: Sites,
    /// The hosts of the sites to survey; with none, all that are due.
    pub only: Vec<String>,
}

impl Surveyor {
    /// Blocks until nothing is due or under way, or `stop` is cancelled.
    pub fn run_once(&self, stop: &CancellationToken, mut report: impl FnMut(Round)) -> sites::Result<()> {
        while !stop.is_cancelled() {
            let round = self.sites.advance_surveys(SURVEYS_AT_ONCE, &self.only, plant)?;
            let is_classifying = round.classified > 0;
            let is_fetching = round.under_way > 0;
            report(round);
            match (is_classifying, is_fetching) {
                (false, false) => break,
                (false, true) => std::thread::sleep(BUSY_POLL),
                (true, _) => {}
            }
        }
        Ok(())
    }

    /// Runs until `stop` is cancelled.
    pub(crate) async fn run(self, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let pause = match tokio::task::block_in_place(|| self.run_once(&stop, drop)) {
                Ok(()) => IDLE_POLL,
                Err(error) => {
                    tracing::warn!("surveys are held up: {error}");
                    AFTER_FAILURE
                }
            };
            stop.run_until_cancelled(tokio::time::sleep(pause)).await;
        }
    }
}
