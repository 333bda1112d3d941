//! Taking services out of the catalogue, and putting them back. Nothing stored of them is deleted.

use outcome::Cause;
use serde::Serialize;
use serde_json::json;
use sites::{Error, Result, audit};
use store::{Place, Store, date_time};

#[derive(Serialize)]
pub struct RemovalView {
    pub place: Place,
    pub removed: String,
}

pub fn list(store: &Store) -> Result<Vec<RemovalView>> {
    let removals = store.read(store::Db::removals)?.into_iter();
    Ok(removals.map(|removal| RemovalView { place: removal.place, removed: date_time(removal.at) }).collect())
}

/// Gives the number of services that leave the catalogue.
pub fn remove(store: &Store, user: &str, place: &Place) -> Result<usize> {
    Ok(store.write(|db| {
        let count = db.services_at(place)?.len();
        db.add_removal(place, store::now())?;
        audit::record(db, user, "catalogue.remove", &place.to_string(), (), json!({"services": count})).map(|()| count)
    })?)
}

/// Gives the number of services that come back.
pub fn restore(store: &Store, user: &str, place: &Place) -> Result<usize> {
    let restored = store.write(|db| {
        if !db.end_removal(place)? {
            return Ok(None);
        }
        // What another removal still covers is barred again without a request.
        db.requeue_barred_by(Cause::Removed)?;
        db.resume_checks(Cause::Removed)?;
        let count = db.services_at(place)?.len();
        audit::record(db, user, "catalogue.restore", &place.to_string(), (), json!({"services": count}))?;
        Ok(Some(count))
    })?;
    restored.ok_or_else(|| {
        Error::NotFound(format!("{place} was not removed under that name; `deepsonde remove --list` shows what was"))
    })
}
