pub mod console;
mod documents;
mod model;
mod program;
mod served;
mod site;
pub mod tls;

use std::time::{Duration, Instant};

pub use documents::*;
pub use model::*;
pub use program::*;
pub use served::*;
pub use site::*;

/// The limit only ends a test that would hang; it is no measure of speed.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
