//! The scan of one page, as steps that its caller carries out: bring these files, run the analysis, done.

mod bystanders;
mod holdings;
mod plan;
mod round;
mod steps;
mod thrift;

pub use steps::{PageScan, Step};
