//! An HTML tokenizer that borrows from its input and looks at attributes only when asked.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};

use super::blocks;
use super::name::Name;

pub enum Token<'a> {
    /// With no entity, no address and no white space to fold.
    PlainText(&'a str),
    Text(&'a str),
    /// Nothing but white space.
    Space,
    Start(Tag<'a>),
    End(Name),
}

pub struct Tag<'a> {
    pub name: Name,
    /// All between `<` and `>`.
    pub source: &'a str,
    name_length: usize,
    /// Whether a value holds a slash, dot or bracket, as every address, config and handler does.
    pub has_rich_value: bool,
}

pub struct Tokens<'a> {
    html: &'a str,
    at: usize,
}

const ENDS_NAME: u8 = 1;
const RICH: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        let ends_name = (byte as u8).is_ascii_whitespace() || matches!(byte as u8, b'/' | b'>');
        let is_rich = matches!(byte as u8, b'/' | b'.' | b'(' | b'{');
        classes[byte] = if ends_name { ENDS_NAME } else { 0 } | if is_rich { RICH } else { 0 };
        byte += 1;
    }
    classes
};

impl<'a> Tokens<'a> {
    pub fn new(html: &'a str) -> Self {
        Self { html, at: 0 }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// All up to the end tag of an element whose content is no markup.
    pub fn raw_text(&mut self, tag: &Tag) -> &'a str {
        let rest = &self.html.as_bytes()[self.at..];
        let name = tag.full_name().as_bytes();
        let closes = |at: &usize| {
            let after = rest[*at..].strip_prefix(b"</").unwrap_or_default();
            after.get(..name.len()).is_some_and(|found| found.eq_ignore_ascii_case(name))
                && after.get(name.len()).is_none_or(|byte| CLASSES[*byte as usize] & ENDS_NAME != 0)
        };
        let length = memchr_iter(b'<', rest).find(closes).unwrap_or(rest.len());
        self.take(length)
    }

    /// Whether an end tag comes next.
    pub fn is_at_end_tag(&self) -> bool {
        self.html.as_bytes()[self.at..].trim_ascii_start().starts_with(b"</")
    }

    fn take(&mut self, length: usize) -> &'a str {
        let text = self.html.get(self.at..self.at + length).unwrap_or_default();
        self.at += length;
        text
    }

    /// Reads the tag whose name starts at `start`.
    #[inline(always)]
    fn tag(&mut self, start: usize) -> Tag<'a> {
        let bytes = self.html.as_bytes();
        let (name, name_length) = blocks::name(bytes, start).unwrap_or_else(|| name_at(bytes, start));
        let (end, has_rich_value) = match start + name_length {
            at if bytes.get(at) == Some(&b'>') => (at, false),
            at => blocks::tag_end(bytes, at).unwrap_or_else(|| tag_end(bytes, at)),
        };
        self.at = bytes.len().min(end + 1);
        Tag { name, source: self.html.get(start..end).unwrap_or_default(), name_length, has_rich_value }
    }

    fn skip_past(&mut self, from: usize, end: &str) {
        let found = memmem::find(&self.html.as_bytes()[from..], end.as_bytes());
        self.at = found.map_or(self.html.len(), |at| from + at + end.len());
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = &self.html.as_bytes()[self.at..];
            match rest {
                [] => return None,
                [b'<', b'a'..=b'z' | b'A'..=b'Z', ..] => return Some(Token::Start(self.tag(self.at + 1))),
                [b'<', b'/', b'a'..=b'z' | b'A'..=b'Z', ..] => return Some(Token::End(self.tag(self.at + 2).name)),
                [b'<', b'!', b'-', b'-', ..] => self.skip_past(self.at + 2, "-->"),
                [b'<', b'!' | b'?' | b'/', ..] => self.skip_past(self.at + 1, ">"),
                [b'\n' | b'\r' | b'\t', ..] => {
                    self.at += rest.len() - rest.trim_ascii_start().len();
                    return Some(Token::Space);
                }
                [_, after @ ..] => {
                    return Some(match blocks::plain_text_end(rest, 0).filter(|length| *length > 0) {
                        Some(length) => Token::PlainText(self.take(length)),
                        None => Token::Text(self.take(1 + memchr(b'<', after).unwrap_or(after.len()))),
                    });
                }
            }
        }
    }
}

/// The name that starts at `start`, and its length.
#[cold]
fn name_at(bytes: &[u8], start: usize) -> (Name, usize) {
    let rest = &bytes[start..];
    let length = rest.iter().position(|byte| CLASSES[*byte as usize] & ENDS_NAME != 0).unwrap_or(rest.len());
    (Name::of(&rest[..length]), length)
}

/// Where a tag ends whose attributes start at `at`, and whether they are rich.
fn tag_end(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut seen = 0;
    while let Some(&byte) = bytes.get(at).filter(|byte| **byte != b'>') {
        at += 1;
        if byte == b'=' {
            let (value, next) = value_at(bytes, at);
            seen |= bytes[value].iter().fold(0, |seen, byte| seen | CLASSES[*byte as usize]);
            at = next;
        }
    }
    (at, seen & RICH != 0)
}

/// The place of the value that follows an `=`, and where the tag goes on.
#[inline]
fn value_at(bytes: &[u8], mut at: usize) -> (std::ops::Range<usize>, usize) {
    while bytes.get(at).is_some_and(u8::is_ascii_whitespace) {
        at += 1;
    }
    if let Some(&quote @ (b'"' | b'\'')) = bytes.get(at) {
        let end = memchr(quote, &bytes[at + 1..]).map_or(bytes.len(), |length| at + 1 + length);
        return (at + 1..end, bytes.len().min(end + 1));
    }
    let length = bytes[at..].iter().position(|byte| byte.is_ascii_whitespace() || *byte == b'>');
    let end = length.map_or(bytes.len(), |length| at + length);
    (at..end, end)
}

impl<'a> Tag<'a> {
    pub fn full_name(&self) -> &'a str {
        self.source.get(..self.name_length).unwrap_or_default()
    }

    /// Names and values as they are written.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let source = self.source;
        let mut at = self.name_length;
        let bytes = source.as_bytes();
        std::iter::from_fn(move || {
            at += bytes[at..].iter().position(|byte| !byte.is_ascii_whitespace() && *byte != b'/')?;
            let start = at;
            let length = bytes[at..].iter().position(|byte| byte.is_ascii_whitespace() || matches!(byte, b'=' | b'/'));
            at = length.map_or(bytes.len(), |length| at + length);
            let name = source.get(start..at)?;
            let gap = bytes[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            if bytes.get(at + gap) != Some(&b'=') {
                return Some((name, ""));
            }
            let (value, next) = value_at(bytes, at + gap + 1);
            at = next;
            Some((name, source.get(value)?))
        })
    }

    pub fn get(&self, wanted: &str) -> Option<Cow<'a, str>> {
        let (_, value) = self.attributes().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(htmlize::unescape_attribute(value.trim_ascii()))
    }
}
