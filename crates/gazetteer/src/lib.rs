//! Places by their names in many languages, and which strings are words.
//!
//! The data is built in, and a look-up unpacks only the few kilobytes that it needs. README.md has its sources.

mod names;
mod place;
mod table;
mod words;

pub use names::{Namesake, USUAL_SUGGESTIONS, namesakes, starts_a_name, suggestions};
pub use place::{Kind, Place};
pub use words::is_word;
