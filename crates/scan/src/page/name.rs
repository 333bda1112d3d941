//! A tag's name as one number, so that the thousands of tags in a page are told apart without comparing text.

/// The name's bytes in lower case. No name that matters here is longer than eight, so all longer ones are equal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(u64);

const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);

pub const A: Name = Name::of(b"a");
pub const AREA: Name = Name::of(b"area");
pub const BASE: Name = Name::of(b"base");
pub const DIV: Name = Name::of(b"div");
pub const EMBED: Name = Name::of(b"embed");
pub const FRAME: Name = Name::of(b"frame");
pub const HTML: Name = Name::of(b"html");
pub const IFRAME: Name = Name::of(b"iframe");
pub const INPUT: Name = Name::of(b"input");
pub const LINK: Name = Name::of(b"link");
pub const META: Name = Name::of(b"meta");
pub const NOEMBED: Name = Name::of(b"noembed");
pub const OBJECT: Name = Name::of(b"object");
pub const SCRIPT: Name = Name::of(b"script");
pub const STYLE: Name = Name::of(b"style");
pub const TEXTAREA: Name = Name::of(b"textarea");
pub const TITLE: Name = Name::of(b"title");
/// Angular's usual root.
pub const APP_ROOT: Name = Name::of(b"app-root");
/// Any name of more than eight bytes, as those of custom elements are.
pub const LONG: Name = Name(0);

const INLINE: [Name; 12] = [
    A,
    Name::of(b"b"),
    Name::of(b"i"),
    Name::of(b"u"),
    Name::of(b"em"),
    Name::of(b"strong"),
    Name::of(b"span"),
    Name::of(b"font"),
    Name::of(b"sub"),
    Name::of(b"sup"),
    Name::of(b"mark"),
    Name::of(b"wbr"),
];

impl Name {
    pub const fn of(name: &[u8]) -> Self {
        let mut start = [0; 8];
        if name.len() <= start.len() {
            start.split_at_mut(name.len()).0.copy_from_slice(name);
        }
        Self::at_start_of(start, name.len())
    }

    /// The name of this length with which the bytes start.
    #[inline]
    pub const fn at_start_of(bytes: [u8; 8], length: usize) -> Self {
        let within = if length >= 1 && length <= 8 { u64::MAX >> (64 - 8 * length) } else { 0 };
        Self((u64::from_le_bytes(bytes) | LOWER_CASE) & within)
    }

    /// Whether the element may stand within a word.
    #[inline]
    pub fn is_inline(self) -> bool {
        INLINE.iter().fold(false, |found, name| found | (self == *name))
    }
}
