//! One round of analysis, as the child process does it.

mod analyst;
mod stages;

pub use analyst::Analyst;
