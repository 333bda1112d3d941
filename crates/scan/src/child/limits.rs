//! A thread that ends the child process when the work in hand overruns its time or memory.

use std::sync::Arc;
use std::time::Duration;

use cpu_time::ProcessTime;
use parking_lot::{Condvar, Mutex};

const MAX_RESIDENT_BYTES: usize = 768 << 20;
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Time is processor time, so that a busy machine does not change what is found.
#[derive(Default)]
pub struct Watchdog {
    deadline: Mutex<Option<Duration>>,
    armed: Condvar,
}

impl Watchdog {
    pub fn start() -> Arc<Self> {
        let watchdog = Arc::new(Self::default());
        let watched = Arc::clone(&watchdog);
        std::thread::spawn(move || watched.watch());
        watchdog
    }

    pub fn allow(&self, time: Duration) {
        if self.deadline.lock().replace(used_time() + time).is_none() {
            self.armed.notify_one();
        }
    }

    pub fn rest(&self) {
        *self.deadline.lock() = None;
    }

    fn watch(&self) {
        loop {
            self.armed.wait_while(&mut self.deadline.lock(), |deadline| deadline.is_none());
            std::thread::sleep(CHECK_INTERVAL);
            let is_late = self.deadline.lock().is_some_and(|deadline| used_time() > deadline);
            if is_late || memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MAX_RESIDENT_BYTES) {
                std::process::exit(1);
            }
        }
    }
}

pub fn used_time() -> Duration {
    ProcessTime::try_now().map_or(Duration::ZERO, |time| time.as_duration())
}
