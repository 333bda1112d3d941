//! The names through which other scripts can hand a file a value, take one from it, or set it going.

use std::sync::Arc;

use foldhash::HashSet;

use super::detached::{HARMLESS_GLOBALS, WINDOWS};
use super::tree::{AtomId, Node, NodeId, Summary};

pub type SharedNames = HashSet<Box<str>>;

/// Hardly a script avoids all of so many.
const MAX_NAMES: usize = 500;

/// `None` if they are too many, or cannot be told.
pub fn shared_names(files: &[Arc<Summary>]) -> Option<Vec<Box<str>>> {
    let mut names = SharedNames::default();
    for file in files {
        let atoms = file.shared_atoms().filter(|_| !file.is_broken)?;
        for name in atoms.into_iter().map(|atom| file.text(atom)) {
            if !HARMLESS_GLOBALS.has(name) && !WINDOWS.has(name) && names.insert(name.into()) && names.len() > MAX_NAMES
            {
                return None;
            }
        }
    }
    Some(Vec::from_iter(names))
}

impl Summary {
    fn shared_atoms(&self) -> Option<Vec<AtomId>> {
        let is_window = |id: NodeId| matches!(self.node(id), Node::Global(name) if WINDOWS.has(self.text(name)));
        let is_this = |id: &NodeId| matches!(self.node(*id), Node::This);
        let mut atoms = Vec::new();
        let mut loose_windows = 0;
        let mut hands_this_on = false;
        for node in &self.nodes {
            match *node {
                Node::Global(name) if WINDOWS.has(self.text(name)) => loose_windows += 1,
                Node::Global(name) => atoms.push(name),
                Node::Member { object, name } if is_window(object) => {
                    loose_windows -= 1;
                    atoms.push(name);
                }
                Node::Index { object, .. } if is_window(object) => return None,
                Node::Call { arguments, .. } => hands_this_on |= self.list(arguments).iter().any(is_this),
                Node::Assign { target, .. } => match self.node(target) {
                    Node::Member { object, name } if is_this(&object) => atoms.push(name),
                    _ => {}
                },
                _ => {}
            }
        }
        // Once the window goes by another name, any word of the file may be a global.
        Some(if loose_windows != 0 || hands_this_on { (0..self.atoms.len() as AtomId).collect() } else { atoms })
    }
}
