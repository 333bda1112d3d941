//! What an operator does to the map catalogue, and learns of it. Commands and routes call the same functions, and each
//! change goes into the audit log.

pub mod corrections;
pub mod keys;
pub mod metrics;
pub mod removals;
pub mod report;
pub mod sharing;
pub mod watches;
