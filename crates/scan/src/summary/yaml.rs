//! YAML read as data.

use foldhash::HashMap;
use saphyr_parser::{Event, Parser};

use super::builder::Builder;
use super::tree::{Node, NodeId, UNKNOWN};

/// As for XML. It bounds the interpreter's stack.
const MAX_DEPTH: usize = 64;

impl<'a> Builder<'a> {
    pub fn yaml(&mut self, source: &'a str) -> bool {
        let Some(root) = self.first_document(source) else { return false };
        self.data(root);
        true
    }

    fn first_document(&mut self, source: &'a str) -> Option<NodeId> {
        let line_starts = line_starts(source);
        // The members of the lists and mappings whose end has not come yet.
        let mut open: Vec<Vec<NodeId>> = vec![Vec::new()];
        // Only strings are repeated for an alias: lists of aliases to lists would grow without bound.
        let mut anchored: HashMap<usize, NodeId> = HashMap::default();
        for event in Parser::new_from_str(source) {
            let (event, span) = event.ok()?;
            let node = match event {
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    open.push(Vec::new());
                    (open.len() <= MAX_DEPTH).then_some(())?;
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let members = open.pop()?;
                    let members = self.list(|this| members.into_iter().for_each(|member| this.push(member)));
                    self.add(if event == Event::SequenceEnd { Node::Array(members) } else { Node::Object(members) })
                }
                Event::Scalar(text, _, anchor, _) => {
                    let at = line_starts.get(span.start.line().saturating_sub(1))? + span.start.col();
                    let node = self.text(self.allocator.alloc_str(&text), at.max(1) as u32);
                    anchored.insert(anchor, node);
                    node
                }
                Event::Alias(anchor) => anchored.get(&anchor).copied().unwrap_or(UNKNOWN),
                Event::DocumentEnd => break,
                _ => continue,
            };
            open.last_mut()?.push(node);
        }
        Some(open.first()?.first().copied().unwrap_or(UNKNOWN))
    }
}

pub fn line_starts(source: &str) -> Vec<usize> {
    [0].into_iter().chain(memchr::memchr_iter(b'\n', source.as_bytes()).map(|end| end + 1)).collect()
}
