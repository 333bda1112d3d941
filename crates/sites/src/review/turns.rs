//! Editors who review at the same time each get a site of their own.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use store::sites::Status;

use super::ReviewQuery;
use crate::{Result, SiteView, Sites};

/// Long enough to visit a site, and short enough that a closed window holds nobody up.
const KEPT_FOR: Duration = Duration::from_secs(5 * 60);
/// Of more editors at once, some may get the same site. The second one's decision is then refused.
const MAX_PASSED_OVER: usize = 100;

/// The host that each editor has been shown last, and when.
#[derive(Default)]
pub(crate) struct Desks(Mutex<BTreeMap<String, (String, Instant)>>);

/// The part of the queue that one editor sees.
pub struct Turn {
    /// Each with its place in the whole queue. The first is the one to decide on.
    pub sites: Vec<(usize, SiteView)>,
    /// The place of the site before these.
    pub previous: Option<usize>,
    /// A colleague who has the first site open too, since no other is left.
    pub shared_with: Option<String>,
}

impl Desks {
    /// The other editors, by the host that each has open.
    fn of_others(&self, user: &str) -> BTreeMap<String, String> {
        let mut desks = self.0.lock();
        desks.retain(|editor, (_, since)| editor != user && since.elapsed() < KEPT_FOR);
        desks.iter().take(MAX_PASSED_OVER).map(|(editor, (host, _))| (host.clone(), editor.clone())).collect()
    }
}

fn awaits_review(site: &SiteView) -> bool {
    match site.status {
        Status::Classified => true,
        Status::Approved => site.standing.held.is_some(),
        Status::Unreachable => site.standing.outcome.is_some(),
        _ => false,
    }
}

impl Sites {
    /// `length` sites from the query's offset on, without those that colleagues have open. A site that is named as
    /// `first` comes before them, while it waits for review.
    pub fn review_turn(&self, user: &str, query: &ReviewQuery, first: Option<&str>, length: usize) -> Result<Turn> {
        let taken = self.desks.of_others(user);
        let offset = query.offset.min(self.review_lengths(query)?.total().saturating_sub(1));
        let start = offset.saturating_sub(taken.len() + 1);
        let limit = Some(offset - start + taken.len() + length);
        let around = self.review_queue(&ReviewQuery { offset: start, limit, ..query.clone() })?.items;
        let (free, busy): (Vec<_>, Vec<_>) = (start..).zip(around).partition(|(_, it)| !taken.contains_key(&it.host));
        let mut sites = if free.is_empty() { busy } else { free };
        // If colleagues have all from the offset on, the last free site is the one to decide on.
        let passed = sites.partition_point(|(place, _)| *place < offset).min(sites.len().saturating_sub(1));
        let mut previous = sites.drain(..passed).next_back().map(|(place, _)| place);

        if let Some(site) = first.map(|name| self.site(name)).transpose()?.filter(awaits_review) {
            let own_place = sites.iter().position(|(_, it)| it.host == site.host).map(|at| sites.remove(at).0);
            previous = previous.filter(|_| own_place.is_some());
            sites.insert(0, (own_place.unwrap_or(offset), site));
        }
        sites.truncate(length);
        let host = sites.first().map(|(_, site)| site.host.clone());
        let shared_with = host.as_ref().and_then(|host| taken.get(host)).cloned();
        self.desks.0.lock().extend(host.map(|host| (user.to_owned(), (host, Instant::now()))));
        Ok(Turn { sites, previous, shared_with })
    }
}
