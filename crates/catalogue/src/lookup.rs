//! Stored services and layers, by what a user names.

use ogc::Kind;
use store::{Audience, Db, Store, StoredLayer, StoredService, parse_public_id};

/// The services by address, read one at a time. No `kinds` stand for all.
pub fn services(store: &Store, kinds: &[Kind]) -> store::Result<impl Iterator<Item = store::Result<StoredService>>> {
    let wanted = move |service: &StoredService| kinds.is_empty() || kinds.contains(&service.endpoint.kind);
    let read = move |id| store.read(|db| Ok(db.service(id)?.filter(wanted))).transpose();
    Ok(store.read(|db| db.service_ids(Audience::Operator))?.into_iter().filter_map(read))
}

/// For the portal, which knows no private service.
pub fn find_service(db: &Db, public_id: &str) -> store::Result<Option<StoredService>> {
    parse_public_id(public_id).map_or(Ok(None), |id| public_service(db, id))
}

fn public_service(db: &Db, id: i64) -> store::Result<Option<StoredService>> {
    Ok(db.service(id)?.filter(|service| !service.is_private))
}

/// For the portal; also one that its service no longer lists.
pub fn find_layer(db: &Db, public_id: &str) -> store::Result<Option<(StoredService, StoredLayer)>> {
    let Some(layer) = parse_public_id(public_id).map_or(Ok(None), |id| db.layer(id))? else { return Ok(None) };
    Ok(public_service(db, layer.service)?.map(|service| (service, layer)))
}
