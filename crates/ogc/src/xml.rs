//! A forgiving XML tree. Elements are matched by local name, and no entity is ever loaded.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesRef, Event};
use quick_xml::{Reader, escape};

const MAX_DEPTH: usize = 200;
const MAX_ELEMENTS: usize = 6_000_000;
/// What a document's own entities may add in all. They are not expanded within each other.
const MAX_ENTITY_BYTES: usize = 1 << 20;
/// Within one title or abstract. More than fit into the text that is kept of it.
const MAX_MARKUP_ELEMENTS: usize = 1000;
/// These may stand within a word. Any other element, such as `br`, parts words.
const INLINE_MARKUP: &str = "a abbr b big code em font i mark s small span strong sub sup u";

#[derive(Debug, thiserror::Error, PartialEq)]
pub enum XmlError {
    #[error("it is not XML")]
    NotXml,
    #[error("it is incomplete: it ends or breaks inside <{0}>")]
    Incomplete(String),
    #[error("it is over the limit of {MAX_DEPTH} levels of elements")]
    TooDeep,
    #[error("it is over the limit of {MAX_ELEMENTS} elements")]
    TooLarge,
}

/// Decodes by byte-order mark, else the XML declaration, else the `charset` of the media type.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declaration = head.split_once("<?xml").and_then(|(_, rest)| rest.split('>').next());
    let declared = declaration.and_then(|text| text.split_once("encoding")?.1.split(['"', '\'']).nth(1));
    let sent = content_type.and_then(|text| text.split_once("charset=")?.1.split(';').next());
    let encoding = declared.or(sent).and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    encoding.map_or(UTF_8, Encoding::output_encoding).decode(bytes).0
}

struct Node<'a> {
    name: &'a str,
    attributes: &'a str,
    text: Cow<'a, str>,
    /// One past the last descendant; nodes lie in document order.
    end: usize,
    /// How much of its parent's text comes before it.
    place: usize,
    /// Whether white space that was not kept comes before it.
    follows_space: bool,
}

pub struct Document<'a> {
    nodes: Vec<Node<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a str) -> Result<Self, XmlError> {
        let source = source.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let mut reader = Reader::from_str(source);
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        let mut tree = Builder { entity_budget: MAX_ENTITY_BYTES, ..Builder::default() };
        while tree.nodes.is_empty() || !tree.open.is_empty() {
            let event = reader.read_event();
            // The tag just read, borrowed from the source rather than from the event.
            let tag = |length: usize, closer: usize| {
                let end = (reader.buffer_position() as usize).checked_sub(closer)?;
                source.get(end.checked_sub(length)?..end)
            };
            match event {
                Ok(Event::Start(start)) => tree.start(tag(start.len(), 1).unwrap_or_default())?,
                Ok(Event::Empty(start)) => {
                    tree.start(tag(start.len(), 2).unwrap_or_default())?;
                    tree.close_from(tree.open.len() - 1);
                }
                Ok(Event::End(end)) => tree.end(local_name(&end)),
                Ok(Event::Text(text)) => tree.text(text.into_inner()),
                Ok(Event::CData(text)) => tree.text(text.into_inner()),
                Ok(Event::GeneralRef(reference)) => tree.entity(&reference),
                Ok(Event::DocType(doctype)) => tree.declare_entities(&doctype),
                Ok(Event::Eof) | Err(_) => {
                    let inside = tree.open.last().map(|&at| tree.nodes[at].name.chars().take(40).collect());
                    return Err(inside.map_or(XmlError::NotXml, XmlError::Incomplete));
                }
                Ok(_) => {}
            }
        }
        Ok(Self { nodes: tree.nodes })
    }

    pub fn root(&self) -> Element<'_> {
        Element { nodes: &self.nodes, at: 0 }
    }
}

#[derive(Default)]
struct Builder<'a> {
    nodes: Vec<Node<'a>>,
    open: Vec<usize>,
    entities: HashMap<String, String>,
    entity_budget: usize,
    /// Indentation is not kept, as it would cost an allocation for each element with children.
    has_skipped_space: bool,
}

impl<'a> Builder<'a> {
    fn start(&mut self, tag: &'a str) -> Result<(), XmlError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(XmlError::TooDeep);
        }
        if self.nodes.len() >= MAX_ELEMENTS {
            return Err(XmlError::TooLarge);
        }
        let (name, attributes) = tag.split_at(tag.bytes().position(|b| b.is_ascii_whitespace()).unwrap_or(tag.len()));
        let place = self.open.last().map_or(0, |&parent| self.nodes[parent].text.len());
        let follows_space = std::mem::take(&mut self.has_skipped_space);
        self.open.push(self.nodes.len());
        self.nodes.push(Node { name: local_name(name), attributes, text: "".into(), end: 0, place, follows_space });
        Ok(())
    }

    /// An end tag also closes what was left open inside it; a stray one is ignored.
    fn end(&mut self, name: &str) {
        if let Some(depth) = self.open.iter().rposition(|&at| self.nodes[at].name == name) {
            self.close_from(depth);
        }
    }

    fn close_from(&mut self, depth: usize) {
        let end = self.nodes.len();
        for at in self.open.drain(depth..) {
            self.nodes[at].end = end;
        }
    }

    fn text(&mut self, piece: Cow<'a, str>) {
        let Some(&at) = self.open.last() else { return };
        let has_children = at + 1 < self.nodes.len();
        let text = &mut self.nodes[at].text;
        if text.is_empty() && piece.trim_ascii_start().is_empty() {
            self.has_skipped_space = true;
        } else if std::mem::take(&mut self.has_skipped_space) && has_children {
            text.to_mut().extend([" ", &piece]);
        } else if text.is_empty() {
            *text = piece;
        } else {
            text.to_mut().push_str(&piece);
        }
    }

    fn entity(&mut self, reference: &BytesRef<'_>) {
        let name: &str = reference;
        let text = if let Ok(Some(character)) = reference.resolve_char_ref() {
            character.to_string()
        } else if let Some(text) = escape::resolve_predefined_entity(name) {
            text.to_owned()
        } else if let Some(text) = self.entities.get(name).filter(|text| text.len() <= self.entity_budget) {
            self.entity_budget -= text.len();
            text.clone()
        } else {
            format!("&{name};")
        };
        self.text(Cow::Owned(text));
    }

    fn declare_entities(&mut self, doctype: &str) {
        for declaration in doctype.split("<!ENTITY").skip(1) {
            let mut parts = declaration.split(['"', '\'']);
            if let (Some(name), Some(value)) = (parts.next(), parts.next()) {
                // `SYSTEM` and `PUBLIC` stay part of the name, so that external entities never match.
                self.entities.insert(name.trim().to_owned(), value.to_owned());
            }
        }
    }
}

fn local_name(name: &str) -> &str {
    name.bytes().rposition(|byte| byte == b':').and_then(|colon| name.get(colon + 1..)).unwrap_or(name).trim_ascii_end()
}

#[derive(Clone, Copy)]
pub struct Element<'d> {
    nodes: &'d [Node<'d>],
    at: usize,
}

impl<'d> Element<'d> {
    pub fn name(self) -> &'d str {
        self.nodes[self.at].name
    }

    pub fn is(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let nodes = self.nodes;
        let end = self.nodes[self.at].end;
        let within = move |at: usize| (at < end).then_some(at);
        std::iter::successors(within(self.at + 1), move |&at| within(nodes[at].end)).map(move |at| Self { nodes, at })
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.at + 1..self.nodes[self.at].end).map(move |at| Self { nodes: self.nodes, at })
    }

    /// The children of this name.
    pub fn all(self, name: &'d str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(name))
    }

    /// The first descendant of this name.
    pub fn find(self, name: &str) -> Option<Self> {
        self.descendants().find(|element| element.is(name))
    }

    /// The element's own text as written.
    pub fn raw_text(self) -> &'d str {
        &self.nodes[self.at].text
    }

    /// The element's own text, tidied; `None` if there is none.
    pub fn text(self) -> Option<String> {
        tidy(self.raw_text())
    }

    /// The text with that of any markup inside it, tidied. Of text with markup, little more is read than `bytes`.
    pub fn prose(self, bytes: usize) -> Option<String> {
        if self.children().next().is_none() {
            return self.text();
        }
        let mut prose = String::new();
        self.write_prose(&mut prose, bytes, self.at + MAX_MARKUP_ELEMENTS);
        tidy(&prose)
    }

    fn write_prose(self, prose: &mut String, bytes: usize, last_node: usize) {
        let push = |prose: &mut String, text: Option<&str>| {
            let text = text.unwrap_or_default();
            prose.push_str(text.split_at(text.floor_char_boundary(bytes.saturating_sub(prose.len()))).0);
        };
        let mut written = 0;
        // A bare `<` opens an element without a name, which swallows what follows.
        for child in self.children().take_while(|child| child.at <= last_node && !child.name().is_empty()) {
            let node = &self.nodes[child.at];
            push(prose, self.raw_text().get(written..node.place));
            written = node.place;
            let gap = if INLINE_MARKUP.split(' ').any(|name| child.is(name)) { "" } else { " " };
            prose.push_str(if node.follows_space { " " } else { gap });
            child.write_prose(prose, bytes, last_node);
            prose.push_str(gap);
        }
        push(prose, self.raw_text().get(written..));
    }

    /// The text of the first child, among these names in order, that has any.
    pub fn text_of(self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.children().filter(|child| child.is(name)).find_map(Self::text))
    }

    /// All attributes as written, namespace declarations included.
    pub fn raw_attributes(self) -> &'d str {
        self.nodes[self.at].attributes
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        let mut attributes = Attributes::html(self.raw_attributes(), 0);
        let mut readable = attributes.with_checks(false).map_while(Result::ok);
        let found = readable.find(|attribute| local_name(attribute.key.0).eq_ignore_ascii_case(name))?;
        tidy(&unescaped(&found.value))
    }
}

/// Trims, folds white space and drops control characters.
pub fn tidy(text: &str) -> Option<String> {
    let mut tidied = String::with_capacity(text.len());
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if !tidied.is_empty() {
            tidied.push(' ');
        }
        tidied.push_str(word);
    }
    (!tidied.is_empty()).then_some(tidied)
}

/// The text of a piece of HTML.
pub fn without_markup(html: &str) -> Option<String> {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
        match piece.split_once('>').filter(|_| is_tag) {
            Some((_, after)) => text.extend([" ", after]),
            None => text.extend(["<", piece]),
        }
    }
    let text = text.replace("&nbsp;", " ");
    tidy(&unescaped(&text))
}

/// Beside a bare `&` or an unknown entity, only `&amp;` is resolved.
fn unescaped(text: &str) -> Cow<'_, str> {
    escape::unescape(text).unwrap_or_else(|_| text.replace("&amp;", "&").into())
}
