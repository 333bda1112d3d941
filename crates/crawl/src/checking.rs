//! Checks on demand. They go through the frontier like all other work, so any worker may make some of them.

use store::{HistoryMark, Store};

/// Which services are checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    Due,
    All,
}

/// Queues the checks for a crawler on [`Errand::Checks`](crate::Errand::Checks), and gives the mark from which their
/// results can be read.
pub fn queue_checks(store: &Store, selection: Selection) -> store::Result<HistoryMark> {
    store.write(|db| {
        let mark = db.history_mark()?;
        db.queue_checks_due_by(if selection == Selection::All { i64::MAX } else { mark.at })?;
        db.queue_barred_checks().map(|()| mark)
    })
}
