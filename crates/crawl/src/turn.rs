//! A host's turn: its leased addresses, one after the other.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use outcome::{Cause, Failure};
use parking_lot::{Condvar, Mutex};
use store::{Db, Host, Queued, Task};
use url::Url;

use crate::context::Context;
use crate::network::OwnOutage;
use crate::visit::{Connection, Visit, visit};

/// After this long a host gives way to others.
const LONGEST_TURN: Duration = Duration::from_secs(10);
/// A longer pause is spent in the frontier, where it takes no connection's place.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Batch {
    pub visits: Vec<Visit>,
    pub released: Vec<Released>,
    /// Origins with their robots.txt, for other workers.
    pub robots: Vec<(String, String)>,
}

/// A host whose turn has ended.
pub struct Released {
    pub host: Host,
    /// When it may be asked again.
    pub ready_at: i64,
}

/// Where turns leave their results for the next commit.
#[derive(Default)]
pub struct Inbox {
    batch: Mutex<Batch>,
    turn_ended: Condvar,
    outage: Mutex<Option<OwnOutage>>,
}

impl Inbox {
    pub fn wait(&self, longest: Duration) {
        let mut batch = self.batch.lock();
        if batch.released.is_empty() {
            self.turn_ended.wait_for(&mut batch, longest);
        }
    }

    pub fn take(&self) -> Batch {
        std::mem::take(&mut self.batch.lock())
    }

    pub fn take_outage(&self) -> Option<OwnOutage> {
        self.outage.lock().take()
    }
}

/// `at_end` says what becomes of the connection: an idle one keeps its buffers, and a host at the back of a long queue
/// will not need it soon.
pub async fn take_turn(
    context: Arc<Context>,
    inbox: Arc<Inbox>,
    host: Host,
    addresses: Vec<Queued>,
    at_end: Connection,
) {
    let mut turn = Turn { context: context.clone(), inbox, host, current: None };
    let start = Instant::now();
    let size = addresses.len();
    for (count, queued) in addresses.into_iter().enumerate() {
        if count > 0 && (start.elapsed() > LONGEST_TURN || context.fetcher.ready_in(&turn.host.name) > LONGEST_WAIT) {
            break;
        }
        // A page that is read again for its scripts has been paid for.
        let is_charged = queued.address.task == Task::Page && (queued.attempts == 0 || queued.checksum.is_none());
        let reserve = |reserved: u64| context.options.errand.allows_page_after(reserved).then_some(reserved + 1);
        if is_charged && context.progress.reserved.fetch_update(Relaxed, Relaxed, reserve).is_err() {
            break;
        }
        let connection = if count + 1 == size { at_end } else { Connection::Keep };
        let visit = visit(&context, turn.current.insert(queued), turn.host.given, connection).await;
        turn.current = None;
        if is_charged && visit.relevant.is_none() {
            context.progress.reserved.fetch_sub(1, Relaxed);
        }
        if visit.may_blame_wrongly()
            && let Some(outage) =
                Box::pin(context.network.outage(&turn.host.name, &context.store, &context.fetcher)).await
        {
            // The visit is dropped, so its address stays queued as it was.
            *turn.inbox.outage.lock() = Some(outage);
            break;
        }
        turn.hand_in(visit);
    }
}

fn origin(site: &Url) -> String {
    site.origin().ascii_serialization()
}

/// Spares a host that comes from another worker the request for its robots.txt.
pub fn adopt_robots(db: &Db, context: &Context, first: &Queued) -> store::Result<()> {
    let Some(site) = Url::parse(&first.address.url).ok().filter(|site| !context.fetcher.knows_robots(site)) else {
        return Ok(());
    };
    if let Some(text) = db.shared_robots(&origin(&site), store::now())? {
        context.fetcher.adopt_robots(&site, &text);
    }
    Ok(())
}

/// Releases the host however the turn ends.
struct Turn {
    context: Arc<Context>,
    inbox: Arc<Inbox>,
    host: Host,
    current: Option<Queued>,
}

impl Turn {
    fn hand_in(&mut self, visit: Visit) {
        if visit.relevant.is_some() {
            self.host.given += visit.host_yield();
            self.host.bonus = self.context.options.focus.host_bonus(self.host.given);
        }
        let site = self.context.store.is_shared().then(|| Url::parse(&visit.queued.address.url).ok()).flatten();
        let robots = site.and_then(|site| Some((origin(&site), self.context.fetcher.take_fresh_robots(&site)?)));
        let mut batch = self.inbox.batch.lock();
        batch.visits.push(visit);
        batch.robots.extend(robots);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut batch = self.inbox.batch.lock();
        if let Some(queued) = self.current.as_ref().filter(|_| std::thread::panicking()) {
            // Otherwise the same address would be leased and fail for ever.
            batch
                .visits
                .push(Visit::failed(queued, Failure::new(Cause::Internal, "reading it failed; please report it")));
        }
        let ready_at = store::after(self.context.fetcher.ready_in(&self.host.name));
        batch.released.push(Released { host: self.host.clone(), ready_at });
        self.inbox.turn_ended.notify_one();
    }
}
