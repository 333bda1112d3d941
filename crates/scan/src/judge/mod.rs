//! From observations to candidates, by pure functions.

mod distinct;
mod finds;
mod pointers;
mod weighing;

pub use finds::judge;
