//! What stands between the profiles and the filters: verdicts are held back, queued, reviewed, and measured by that.

mod accuracy;
mod arrivals;
mod decisions;
mod queue;
mod ruling;
mod share;
mod turns;

pub use accuracy::{Accuracy, CategoryAccuracy};
pub use arrivals::{ArrivalQuery, ArrivalView};
pub(crate) use decisions::{
    forget_decision, published_versions, record_decision, restore_reviews, reviewed_precision, suffices,
};
pub use queue::{ReviewQuery, Standing};
pub(crate) use ruling::{Ruling, to_approve};
pub use share::Share;
pub(crate) use turns::Desks;
pub use turns::Turn;
