//! A fixed-size memory of the links met, which spares the store most of its work. Forgetting is harmless.

use std::sync::atomic::{AtomicU64, Ordering};

const SLOTS: usize = 1 << 20;
const RANK_BITS: u64 = 0xff;

pub struct Seen(Vec<AtomicU64>);

impl Seen {
    pub fn new() -> Self {
        Self((0..SLOTS).map(|_| AtomicU64::new(0)).collect())
    }

    fn slot(&self, hash: u64) -> &AtomicU64 {
        &self.0[(hash >> 8) as usize % SLOTS]
    }

    /// Brings the slots into the processor's cache together, where one by one each would be waited for.
    pub fn warm(&self, hashes: &[u64]) {
        std::hint::black_box(hashes.iter().fold(0, |all, hash| all ^ self.slot(*hash).load(Ordering::Relaxed)));
    }

    /// Notes a link with the rank of the way to it; true if it was not met at such a rank or better before.
    pub fn is_news(&self, hash: u64, rank: u8) -> bool {
        let slot = self.slot(hash);
        let known = slot.load(Ordering::Relaxed);
        let new = hash & !RANK_BITS | u64::from(rank);
        let is_news = known & !RANK_BITS != hash & !RANK_BITS || known < new;
        if is_news {
            slot.store(new, Ordering::Relaxed);
        }
        is_news
    }
}
