//! The crawler's second policy: breadth first within one site, to a depth and a budget of pages.
//!
//! `sites` decides which site is due and keeps its pages. A survey's addresses go through the same frontier as all
//! others, with the site's id as their source, and leave it when the survey ends.

mod record;
mod visit;

use std::time::Duration;

pub(crate) use record::record;
use sites::Sites;
use sites::survey::Round;
use store::Address;
use store::sites::Survey;
use tokio_util::sync::CancellationToken;
use url::Url;
pub(crate) use visit::{Surveyed, visit};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Task, address};

/// Few enough to leave most connections to the search for services, which would otherwise wait behind them.
const SURVEYS_AT_ONCE: usize = 64;
/// Above all other work: a filter lets the site through until its survey ends.
const PRIORITY: f64 = 5.0;
const FOR_EACH_LINK_AWAY: f64 = -0.05;
const FOR_EACH_EARLIER_ADDRESS: f64 = -1e-5;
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
            let (is_classifying, is_fetching) = (round.classified > 0, round.under_way > 0);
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
                    eprintln!("warning: surveys are held up: {error}");
                    AFTER_FAILURE
                }
            };
            stop.run_until_cancelled(tokio::time::sleep(pause)).await;
        }
    }
}

fn plant(db: &store::Db, survey: &Survey, start: &str) -> store::Result<()> {
    let start = Url::parse(start).ok().and_then(address::normalise);
    start.map_or(Ok(()), |url| db.enqueue(&[&entry(survey, &url, 0, 0)]))
}

/// The frontier's entry for the address that a survey meets after `earlier` others.
fn entry(survey: &Survey, url: &Url, depth: u32, earlier: usize) -> Address {
    let priority = PRIORITY + FOR_EACH_LINK_AWAY * f64::from(depth) + FOR_EACH_EARLIER_ADDRESS * earlier as f64;
    // A site and one of its subdomains may be surveyed at the same time.
    let id = address::host_key(url, xxh3_64_with_seed(url.as_str().as_bytes(), survey.site as u64));
    Address { id, depth, ..Task::Survey.at(url, &survey.site.to_string(), priority) }
}
