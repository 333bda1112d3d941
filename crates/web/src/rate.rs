//! How often one client may do a thing.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const MINUTE: Duration = Duration::from_secs(60);

pub struct RateLimit {
    per_minute: u32,
    /// When the current minute began, and what each client has used of it.
    used: Mutex<(Instant, HashMap<IpAddr, u32>)>,
}

impl RateLimit {
    pub fn per_minute(per_minute: u32) -> Self {
        Self { per_minute, used: Mutex::new((Instant::now(), HashMap::new())) }
    }

    /// Counts one use, or tells how long the client must wait.
    pub fn admit(&self, client: IpAddr) -> Result<(), Duration> {
        let (start, used) = &mut *self.used.lock();
        if start.elapsed() >= MINUTE {
            (*start, *used) = (Instant::now(), HashMap::new());
        }
        let uses = used.entry(subscriber(client)).or_default();
        *uses = uses.saturating_add(1);
        if *uses <= self.per_minute { Ok(()) } else { Err(MINUTE.saturating_sub(start.elapsed())) }
    }
}

/// The address by which a client is counted. One connection to the internet has a whole /64.
pub fn subscriber(client: IpAddr) -> IpAddr {
    match client.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
