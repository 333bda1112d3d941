//! Stored services and layers, by what a user names.

use ogc::Kind;
use store::{Db, Store, StoredLayer, StoredService, parse_public_id};

/// The services by address, read one at a time. No `kinds` stand for all.
pub fn services(store: &Store, kinds: &[Kind]) -> store::Result<impl Iterator<Item = store::Result<StoredService>>> {
    let wanted = move |service: &StoredService| kinds.is_empty() || kinds.contains(&service.endpoint.kind);
    let read = move |id| store.read(|db| Ok(db.service(id)?.filter(wanted))).transpose();
    Ok(store.read(Db::service_ids)?.into_iter().filter_map(read))
}

pub fn find_service(db: &Db, public_id: &str) -> store::Result<Option<StoredService>> {
    parse_public_id(public_id).map_or(Ok(None), |id| db.service(id))
}

/// Also one that its service no longer lists.
pub fn find_layer(db: &Db, public_id: &str) -> store::Result<Option<(StoredService, StoredLayer)>> {
    let Some(layer) = parse_public_id(public_id).map_or(Ok(None), |id| db.layer(id))? else { return Ok(None) };
    Ok(db.service(layer.service)?.map(|service| (service, layer)))
}
