//! The items of ArcGIS portals that objects and calls name by their ids.

use super::heap::GLOBAL;
use super::machine::Machine;
use super::options::LAYER_DEPTH;
use super::stack::Call;
use super::value::{ObjectId, Value};
use crate::knowledge::portals::{self, ITEM_CALLS, PORTAL_OPTIONS};
use crate::observation::NamedItem;

impl<'a> Machine<'a> {
    pub fn notice_item_call(&mut self, call: Call<'a, '_>) {
        if ITEM_CALLS.contains(&call.name) {
            self.claims.items.extend(ids_in(call.argument(0)));
        }
    }

    pub fn named_items(&mut self) -> Vec<NamedItem<'a>> {
        let settings: Vec<_> = PORTAL_OPTIONS.iter().filter_map(|option| self.field(option)).collect();
        // The library's own default stands beside what the page sets.
        let mut portals = settings.into_iter().flat_map(|setting| self.addresses_of_portal(setting));
        let usual = portals.find(|portal| !portal.contains(".arcgis.com"));
        let mut items: Vec<_> = self.claims.items.iter().map(|id| NamedItem { id, portal: usual }).collect();
        for (object, holder) in self.heap.objects.iter().zip(0..) {
            for (name, value) in &object.properties {
                let is_named = |_: &&str| portals::names_item(if *name == "id" { object.label } else { name });
                let named = |id| NamedItem { id, portal: self.portal_around(holder).or(usual) };
                items.extend(ids_in(*value).filter(is_named).map(named));
            }
        }
        items
    }

    fn portal_around(&self, id: ObjectId) -> Option<&'a str> {
        let around = self.heap.outwards(id).take_while(|id| *id != GLOBAL).take(LAYER_DEPTH);
        let mut options = around.flat_map(|id| PORTAL_OPTIONS.map(|option| self.heap.own(id, option)));
        options.find_map(|option| self.addresses_of_portal(option).pop())
    }

    /// A portal is given as its address, or as an object with one.
    fn addresses_of_portal(&self, portal: Value<'a>) -> Vec<&'a str> {
        let address = portal.object().map_or(portal, |id| self.heap.own(id, "url"));
        address.texts().filter(|text| text.is_lead).filter_map(|text| text.whole()).collect()
    }
}

fn ids_in(value: Value<'_>) -> impl Iterator<Item = &str> {
    let choice = move |index: usize| value.choices()[index].text().map(|text| text.text);
    (0..value.choices().len()).filter_map(choice).filter(|text| portals::is_item_id(text))
}
