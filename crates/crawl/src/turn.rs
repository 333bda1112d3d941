//! A host's turn: its leased addresses, one after the other.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use store::{Db, Host, Queued};
use url::Url;

use crate::visit::{Context, Visit, visit};

/// After this long a host gives way to others.
const LONGEST_TURN: Duration = Duration::from_secs(10);
/// A longer pause is spent in the frontier, where it takes no connection's place.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Batch {
    pub visits: Vec<Visit>,
    /// Hosts whose turn has ended, with the time at which each may be asked again.
    pub released: Vec<(Host, i64)>,
    /// Origins with their robots.txt, for other workers.
    pub robots: Vec<(String, String)>,
}

/// Where turns leave their results for the next commit.
#[derive(Default)]
pub struct Inbox {
    batch: Mutex<Batch>,
    turn_ended: Condvar,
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
}

pub async fn take_turn(
    context: Arc<Context>,
    inbox: Arc<Inbox>,
    host: Host,
    addresses: Vec<Queued>,
    others_wait: bool,
) {
    let mut turn = Turn { context, inbox, host, current: None };
    let (context, start, size) = (turn.context.clone(), Instant::now(), addresses.len());
    for (count, queued) in addresses.into_iter().enumerate() {
        if count > 0 && (start.elapsed() > LONGEST_TURN || context.fetcher.ready_in(&turn.host.name) > LONGEST_WAIT) {
            break;
        }
        let is_page = queued.address.task == "page";
        let reserve =
            |reserved: u64| context.options.max_pages.is_none_or(|most| reserved < most).then_some(reserved + 1);
        if is_page && context.progress.reserved.fetch_update(Relaxed, Relaxed, reserve).is_err() {
            break;
        }
        let site = context.store.is_shared().then(|| Url::parse(&queued.address.url).ok()).flatten();
        // An idle connection keeps its buffers, and a host at the back of a queue will not need it soon.
        let hangs_up = others_wait && count + 1 == size;
        let visit = visit(&context, turn.current.insert(queued), hangs_up).await;
        turn.current = None;
        match visit.relevant {
            Some(relevant) => {
                turn.host.pages += 1;
                turn.host.relevant += u32::from(relevant);
                turn.host.finds += u32::from(!visit.finds.is_empty());
            }
            None if is_page => _ = context.progress.reserved.fetch_sub(1, Relaxed),
            None => {}
        }
        let robots = site.and_then(|site| Some((origin(&site), context.fetcher.take_fresh_robots(&site)?)));
        let mut batch = turn.inbox.batch.lock();
        batch.visits.push(visit);
        batch.robots.extend(robots);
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

impl Drop for Turn {
    fn drop(&mut self) {
        let mut batch = self.inbox.batch.lock();
        if let Some(queued) = self.current.as_ref().filter(|_| std::thread::panicking()) {
            // Otherwise the same address would be leased and fail for ever.
            batch.visits.push(Visit::failed(
                queued,
                "internal error".into(),
                "reading it failed; please report it".into(),
                None,
            ));
        }
        let ready_at = store::after(self.context.fetcher.ready_in(&self.host.name));
        batch.released.push((self.host.clone(), ready_at));
        self.inbox.turn_ended.notify_one();
    }
}
