//! A sentence model, and the vectors that it has made of texts.
//!
//! A [`Source`] says which model and where, and `hub` downloads it. [`Meaning`] holds the `model`, turns each [`Text`]
//! into one of the kept `vectors`, and a `question` into a [`Probe`]. `space` says what is usual among the vectors, and
//! `nearness` finds those close to a probe.

mod error;
mod hub;
mod meaning;
mod model;
mod nearness;
mod question;
mod source;
mod space;
mod text;
mod vectors;
mod wide;

pub use error::{Error, Result};
pub use hub::{Download, Fetched};
pub use meaning::Meaning;
pub use nearness::{Closeness, Probe};
pub use question::Familiarity;
pub use source::Source;
pub use text::Text;
pub use vectors::Vectors;
