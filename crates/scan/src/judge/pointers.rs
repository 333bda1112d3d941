//! The portal items and SuperMap services among the observations.

use foldhash::HashSet;

use crate::observation::{NamedItem, Observations};
use crate::pointer::Pointer;
use crate::program::Program;
use crate::shape::{self, Base, HOLE};

/// Each once, in the order in which they were met.
pub fn pointers(observations: &Observations, program: &Program) -> Vec<Pointer> {
    let by_id = |item: &NamedItem| {
        let portal = item.portal.and_then(|portal| program.page.resolve(portal));
        Pointer::of_item(portal.as_ref(), item.id)
    };
    let by_address = |text: &str| {
        let is_on_page_host = text.starts_with('/') && !observations.pieces.suffixes.contains(text);
        let is_whole = shape::is_absolute(text) || is_on_page_host;
        let known = text.split(HOLE).next().filter(|_| is_whole && Pointer::may_be_in(text))?;
        Pointer::of_address(&program.page.resolve(known)?)
    };
    // Other systems have ids of the same form, under the same names.
    let items = observations.items.iter().filter(|item| program.signs.has_portal() || item.portal.is_some());
    let addresses = observations.leads.iter().filter_map(|(text, _)| by_address(text.trim()));
    let mut seen = HashSet::default();
    items.filter_map(by_id).chain(addresses).filter(|pointer| seen.insert(pointer.clone())).collect()
}
