//! Scripts that keep to themselves, as menus and counters do: they name no service, load nothing, and share no
//! variable with other scripts. Leaving them out changes no finding, and makes the pages of a site alike.

use super::{Node, NodeId, Summary};
use crate::knowledge::Words;
use crate::knowledge::signs::Signs;
use crate::shape;

const WINDOWS: Words = Words::new("window self globalThis");
/// None of these can make a request for a map, or hand a value to code that does.
const HARMLESS_GLOBALS: Words = Words::new(
    "Array Boolean Date Error Infinity JSON Math NaN Number Object Promise RegExp String addEventListener \
     clearInterval clearTimeout console document encodeURI encodeURIComponent innerHeight innerWidth isNaN matchMedia \
     navigator parseFloat parseInt requestAnimationFrame scrollTo scrollY setInterval setTimeout \
     _gaq _paq dataLayer fbq gtag",
);

impl Summary {
    pub(super) fn keeps_to_itself(&self) -> bool {
        let is_window = |id: NodeId| matches!(self.node(id), Node::Global(name) if WINDOWS.has(self.text(name)));
        // A window that is not the object of a harmless member has been handed on.
        let mut loose_windows = 0;
        let mut is_harmless = |node: &Node| match *node {
            Node::Global(name) if WINDOWS.has(self.text(name)) => {
                loose_windows += 1;
                true
            }
            Node::Member { object, name } if is_window(object) => {
                loose_windows -= 1;
                HARMLESS_GLOBALS.has(self.text(name))
            }
            Node::Global(name) => HARMLESS_GLOBALS.has(self.text(name)),
            Node::Assign { target, .. } => !matches!(
                self.node(target),
                Node::Member { object, .. } | Node::Index { object, .. } if matches!(self.node(object), Node::This)
            ),
            Node::Import(_) | Node::Exports | Node::Modules(_) | Node::Require => false,
            _ => true,
        };
        let may_lead_on = |lead: &str| shape::is_promising(lead) || lead.contains(['.', '?']);
        !(self.is_config || self.is_module || self.is_broken)
            && self.nodes.iter().all(&mut is_harmless)
            && loose_windows == 0
            && !self.atoms.iter().any(|atom| atom.is_lead && may_lead_on(&atom.text))
            && Signs::of(self.source.as_bytes()) == Signs::default()
    }
}
