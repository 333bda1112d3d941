//! The frontier: everything that is to be fetched, as addresses with a task, by host and priority.
//!
//! An [`Address`] is queued, leased with its host as [`Queued`], and closed with an [`Ending`]. What became of it can
//! be read back as a [`Trace`].

mod address;
mod checks;
mod counts;
mod endings;
mod hosts;
mod queue;
mod scope;
mod script_sets;
mod task;
mod traces;

pub use address::{Address, Lead, Queued, Standing};
pub use checks::CHECK_PRIORITY;
pub use counts::{Among, Backlog, CauseCount};
pub use endings::{Ending, Note};
pub use hosts::{Host, HostCounts, HostYield};
pub use queue::Aside;
pub use scope::ScopeRules;
pub use script_sets::ScriptSet;
pub use task::{Harvest, Paging, Task, host_key};
pub use traces::Trace;
