//! One request at a time for a host, with a pause between them, and a cap for each IP address.

use std::collections::HashMap;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

const REQUESTS_PER_ADDRESS: usize = 8;
const PREVIEWS_PER_HOST: usize = 4;

struct Gate {
    places: Arc<Semaphore>,
    opens_at: Mutex<Instant>,
}

struct Gates<K> {
    places: usize,
    /// The gates, and the number at which idle ones are next dropped.
    open: Mutex<(HashMap<K, Arc<Gate>>, usize)>,
}

impl<K: Hash + Eq> Gates<K> {
    fn new(places: usize) -> Self {
        Self { places, open: Mutex::default() }
    }

    async fn enter(&self, key: K) -> Pass {
        let gate = {
            let (gates, sweep_at) = &mut *self.open.lock();
            if gates.len() >= *sweep_at {
                gates.retain(|_, gate| Arc::strong_count(gate) > 1 || *gate.opens_at.lock() > Instant::now());
                *sweep_at = 2 * gates.len() + 1024;
            }
            let new = || Gate { places: Arc::new(Semaphore::new(self.places)), opens_at: Mutex::new(Instant::now()) };
            gates.entry(key).or_insert_with(|| Arc::new(new())).clone()
        };
        let place = gate.places.clone().acquire_owned().await.ok();
        let opens_at = *gate.opens_at.lock();
        if opens_at > Instant::now() {
            tokio::time::sleep_until(opens_at).await;
        }
        Pass { gate, _place: place }
    }
}

/// The right to make one request.
pub(crate) struct Pass {
    gate: Arc<Gate>,
    _place: Option<OwnedSemaphorePermit>,
}

impl Pass {
    /// Keeps the next request from starting for this long.
    pub fn pause(&self, pause: Duration) {
        *self.gate.opens_at.lock() = Instant::now() + pause;
    }
}

pub(crate) struct Pace {
    hosts: Gates<String>,
    previews: Gates<String>,
    addresses: Gates<IpAddr>,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            hosts: Gates::new(1),
            previews: Gates::new(PREVIEWS_PER_HOST),
            addresses: Gates::new(REQUESTS_PER_ADDRESS),
        }
    }

    pub async fn host(&self, host: &str) -> Pass {
        self.hosts.enter(host.into()).await
    }

    pub async fn preview(&self, host: &str) -> Pass {
        self.previews.enter(host.into()).await
    }

    pub async fn address(&self, address: IpAddr) -> Pass {
        self.addresses.enter(address).await
    }

    pub fn ready_in(&self, host: &str) -> Duration {
        let open = self.hosts.open.lock();
        open.0.get(host).map_or(Duration::ZERO, |gate| gate.opens_at.lock().saturating_duration_since(Instant::now()))
    }
}
