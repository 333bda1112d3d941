//! What is asked to get from a page's pointer to services.

use scan::Pointer;

use super::{portal_items, supermap};
use crate::Seed;

pub(crate) fn ways_from(pointer: &Pointer) -> Vec<Seed> {
    let (component, interfaces) = match pointer {
        Pointer::PortalItem(item) => return Vec::from_iter(portal_items::data_of(item)),
        Pointer::SuperMapMaps(component) => (component, supermap::MAP_INTERFACES),
        Pointer::SuperMapData(component) => (component, supermap::DATA_INTERFACES),
    };
    supermap::usual_interfaces(component, interfaces).into_iter().chain(supermap::list_above(component)).collect()
}
