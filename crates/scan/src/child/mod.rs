//! The child process in which scripts are parsed and run.
//!
//! A parser or engine can overflow its stack or ignore a deadline, and neither can be caught. So the child
//! announces each file before it works on it: if it dies, the parent knows which file to leave out next time.

mod limits;
mod pool;
mod protocol;
mod worker;

pub use pool::{Breakdown, Pool};
pub use worker::run_worker;
