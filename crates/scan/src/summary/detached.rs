//! Code that keeps to itself, as menus and counters do: it names no service, loads nothing, and shares no variable
//! with other code. Leaving it out changes no finding, and makes the pages of a site alike.

use super::tree::{AtomId, Node, NodeId, Summary};
use crate::knowledge::Words;
use crate::knowledge::signs::Signs;
use crate::shape;

pub(super) const WINDOWS: Words = Words::new("window self globalThis");
/// By these a document loads a script, whose name may be in pieces.
const LOADING_MEMBERS: Words = Words::new("write writeln src");
/// None of these can make a request for a map, or hand a value to code that does.
pub(super) const HARMLESS_GLOBALS: Words = Words::new(
    "Array Boolean Date Error Infinity JSON Math NaN Number Object Promise RegExp String addEventListener \
     clearInterval clearTimeout console document encodeURI encodeURIComponent innerHeight innerWidth isNaN matchMedia \
     navigator parseFloat parseInt requestAnimationFrame scrollTo scrollY setInterval setTimeout \
     _gaq _paq dataLayer fbq gtag",
);

impl Summary {
    /// Drops the top-level statements that keep to themselves, and says whether that was all of them.
    pub(super) fn drop_detached(&mut self) -> bool {
        // Variables of a top-level block pass values between statements without being global.
        let main = self.functions.get(self.main as usize).filter(|main| self.is_classic() && main.slots == 0);
        let Some(body) = main.map(|main| main.body) else { return false };
        let statements = if let Node::Sequence(list) = self.node(body) { self.list(list).to_vec() } else { vec![body] };
        // A statement's nodes lie just before its own.
        let mut start = 0;
        let mut all = true;
        let mut is_telling = vec![None; self.atoms.len()];
        for end in statements.into_iter().map(|statement| statement as usize + 1) {
            let Some(nodes) = self.nodes.get(start..end).filter(|nodes| !nodes.is_empty()) else { return false };
            let mut tells = |atom: AtomId| *is_telling[atom as usize].get_or_insert_with(|| self.is_telling(atom));
            let mut is_silent = |node: &Node| match *node {
                Node::Text { atom, .. } | Node::Member { name: atom, .. } | Node::Local { name: atom, .. } => {
                    !tells(atom)
                }
                _ => true,
            };
            let is_detached = self.shares_nothing(nodes) && nodes.iter().all(&mut is_silent);
            if is_detached {
                self.nodes[end - 1] = Node::Unknown;
            }
            start = end;
            all &= is_detached;
        }
        all
    }

    fn is_telling(&self, id: AtomId) -> bool {
        let atom = self.atom(id);
        atom.is_lead && (shape::is_promising(&atom.text) || atom.text.contains(['.', '?']))
            || LOADING_MEMBERS.has(&atom.text)
            || Signs::of(atom.text.as_bytes()) != Signs::default()
    }

    /// Whether each global that the nodes use is harmless.
    fn shares_nothing(&self, nodes: &[Node]) -> bool {
        let is_window = |id: NodeId| matches!(self.node(id), Node::Global(name) if WINDOWS.has(self.text(name)));
        let may_use = |name: AtomId| HARMLESS_GLOBALS.has(self.text(name));
        // A window that is not the object of a member has been handed on.
        let mut loose_windows = 0;
        let is_contained = |node: &Node| match *node {
            Node::Global(name) if WINDOWS.has(self.text(name)) => {
                loose_windows += 1;
                true
            }
            Node::Member { object, name } if is_window(object) => {
                loose_windows -= 1;
                may_use(name)
            }
            Node::Global(name) => may_use(name),
            Node::Import(_) | Node::Exports | Node::Modules(_) | Node::Require => false,
            _ => true,
        };
        nodes.iter().all(is_contained) && loose_windows == 0 && !nodes.iter().any(|node| self.sets_this_text(node))
    }

    /// `this` may be the window. A function kept on it is the usual method, which holds no value.
    fn sets_this_text(&self, node: &Node) -> bool {
        let Node::Assign { target, value } = *node else { return false };
        let (Node::Member { object, .. } | Node::Index { object, .. }) = self.node(target) else { return false };
        matches!(self.node(object), Node::This) && !matches!(self.node(value), Node::Function(_))
    }
}
