//! From format 1 to format 2.

mod facts;

use super::Step;

pub const STEPS: &[Step] = &[Step::Rust(facts::move_to_tables)];
