//! XML read as data: an element is an object of its tag, attributes and children, or just its text.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::builder::Builder;
use super::tree::{Node, NodeId};

const MAX_DEPTH: usize = 64;

/// The property that holds an element's own name.
const TAG: &str = "tag";

#[derive(Default)]
struct Element<'a> {
    name: &'a str,
    entries: Vec<(&'a str, NodeId)>,
    content_start: usize,
}

impl<'a> Builder<'a> {
    pub fn xml(&mut self, source: &'a str) -> bool {
        self.summary.is_config = true;
        self.main(|this| {
            let root = this.elements(source);
            this.add(Node::Return(root))
        });
        true
    }

    fn elements(&mut self, source: &'a str) -> NodeId {
        let mut reader = Reader::from_str(source);
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().check_end_names = false;
        let mut open = vec![Element::default()];
        loop {
            let before = reader.buffer_position() as usize;
            let event = reader.read_event();
            let after = reader.buffer_position() as usize;
            match event {
                Ok(Event::Start(tag)) if open.len() < MAX_DEPTH => open.push(self.open_element(&tag, before, after)),
                Ok(Event::Empty(tag)) => {
                    open.push(self.open_element(&tag, before, after));
                    self.close_element(&mut open, "");
                }
                Ok(Event::End(_)) if open.len() > 1 => {
                    let start = open.last().map_or(before, |element| element.content_start);
                    self.close_element(&mut open, source.get(start..before).unwrap_or_default());
                }
                Ok(Event::Eof | Event::Start(_)) | Err(_) => break,
                Ok(_) => {}
            }
        }
        while open.len() > 1 {
            self.close_element(&mut open, "");
        }
        self.element_object(open.pop().unwrap_or_default())
    }

    fn open_element(&mut self, tag: &BytesStart, at: usize, content_start: usize) -> Element<'a> {
        let mut entries = Vec::new();
        for attribute in tag.html_attributes().with_checks(false).flatten() {
            let name = self.copy(attribute.key.local_name().as_ref());
            if attribute.key.as_namespace_binding().is_none() && !name.ends_with("chemaLocation") {
                let value = self.copy(attribute.value.as_ref());
                let within_tag = attribute.value.as_ptr().addr().saturating_sub(tag.as_ptr().addr());
                entries.push((name, self.text(value, (at + within_tag.min(content_start - at)) as u32)));
            }
        }
        Element { name: self.copy(tag.local_name().as_ref()), entries, content_start }
    }

    fn close_element(&mut self, open: &mut Vec<Element<'a>>, content: &'a str) {
        let Some(mut element) = open.pop() else { return };
        let content = content.trim();
        let text = match content.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
            Some(raw) => raw.trim(),
            None if content.contains('<') => "",
            None => self.copy(content),
        };
        let name = element.name;
        let text_node = self.text(text, element.content_start as u32);
        let value = if element.entries.is_empty() {
            text_node
        } else {
            if !text.is_empty() {
                element.entries.push((name, text_node));
            }
            self.element_object(element)
        };
        if let Some(parent) = open.last_mut() {
            parent.entries.push((name, value));
        }
    }

    /// Children of one name become an array.
    fn element_object(&mut self, mut element: Element<'a>) -> NodeId {
        element.entries.push((TAG, self.key(element.name)));
        element.entries.sort_by_key(|(name, _)| *name);
        let entries = self.list(|this| {
            for same in element.entries.chunk_by(|a, b| a.0 == b.0) {
                let value = match same {
                    [(_, only)] => *only,
                    _ => {
                        let items = this.list(|this| same.iter().for_each(|(_, id)| this.push(*id)));
                        this.add(Node::Array(items))
                    }
                };
                let key = this.key(same[0].0);
                this.push(key);
                this.push(value);
            }
        });
        self.add(Node::Object(entries))
    }

    fn copy(&self, raw: &str) -> &'a str {
        self.allocator.alloc_str(&htmlize::unescape_attribute(raw))
    }
}
