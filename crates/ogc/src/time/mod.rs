//! The values of a time dimension: reading them, finding one among millions, and keeping long lists short.

mod folding;
mod moment;
mod timeline;

pub(crate) use folding::folded;
pub(crate) use moment::Moment;
pub use timeline::{Timeline, time_steps};
