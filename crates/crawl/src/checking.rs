//! Checks on demand. They go through the frontier like all other work, so any worker may make some of them.

use store::{Db, Error, HistoryMark, Place, Store};

/// Which services are checked.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    Due,
    All,
    /// Due or not.
    At(&'a [Place]),
}

/// Queues the checks for a crawler on [`Errand::Checks`](crate::Errand::Checks), and gives the mark from which their
/// results can be read.
pub fn queue_checks(store: &Store, selection: Selection<'_>) -> store::Result<HistoryMark> {
    store.write(|db| {
        let mark = db.history_mark()?;
        match selection {
            Selection::Due => db.queue_checks_due_by(mark.at).and_then(|()| db.queue_barred_checks()),
            Selection::All => db.queue_checks_due_by(i64::MAX),
            Selection::At(places) => places.iter().try_for_each(|place| queue_at(db, place)),
        }
        .map(|()| mark)
    })
}

fn queue_at(db: &Db, place: &Place) -> store::Result<()> {
    match db.services_at(place)?.as_slice() {
        [] => Err(Error::Refused(format!("the catalogue has no service at {place}; `deepsonde add` puts one in"))),
        services => db.queue_checks_of(services),
    }
}
