//! Visible text, with entities decoded and white space folded.

use super::name::Name;

#[derive(Default)]
pub struct Text {
    folded: String,
    /// Whether a space is due before the next word.
    is_parted: bool,
}

impl Text {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { folded: String::with_capacity(bytes), is_parted: false }
    }

    pub fn len(&self) -> usize {
        self.folded.len()
    }

    /// Adds text that has no entity and no white space to fold.
    #[inline]
    pub fn push_plain(&mut self, text: &str) {
        let before = text.starts_with(' ');
        let after = text.ends_with(' ');
        let words = text.get(usize::from(before)..text.len() - usize::from(after)).unwrap_or_default();
        self.is_parted |= before;
        if !words.is_empty() {
            if self.is_parted && !self.folded.is_empty() {
                self.folded.push(' ');
            }
            self.folded.push_str(words);
            self.is_parted = after;
        }
    }

    /// Adds raw text, and says whether an address may be printed in it.
    pub fn push(&mut self, raw: &str) -> bool {
        // Most texts that come here are plain but for their indentation or an entity.
        let inner = raw.trim_ascii();
        if raw.starts_with(|c: char| c.is_ascii_whitespace()) {
            self.part();
        }
        let text = htmlize::unescape(inner);
        if is_folded(text.as_bytes()) {
            self.push_plain(&text);
        } else {
            self.push_words(&text);
        }
        if raw.ends_with(|c: char| c.is_ascii_whitespace()) {
            self.part();
        }
        text.contains('/') && text.contains("http")
    }

    fn push_words(&mut self, text: &str) {
        for (index, word) in text.split(|c: char| c.is_whitespace() || c.is_control()).enumerate() {
            if index > 0 {
                self.part();
            }
            self.push_plain(word);
        }
    }

    /// Parts words at a tag, unless it is one that may stand within a word.
    #[inline]
    pub fn part_at(&mut self, tag: Name) {
        self.is_parted |= !tag.is_inline();
    }

    pub fn part(&mut self) {
        self.is_parted = true;
    }

    pub fn since(&self, start: usize, max_bytes: usize) -> &str {
        let end = self.folded.floor_char_boundary(start + max_bytes);
        self.folded.get(start..end).unwrap_or_default().trim_ascii()
    }

    pub fn finish(self) -> String {
        self.folded
    }
}

/// Whether the only white space is single spaces. Without an early end, the loops run on whole blocks.
fn is_folded(text: &[u8]) -> bool {
    let may_start_odd_space = |byte: u8| byte < b' ' || matches!(byte, 0x7F | 0xC2 | 0xE1..=0xE3);
    let pairs = text.iter().zip(text.iter().skip(1));
    !text.iter().fold(false, |found, byte| found | may_start_odd_space(*byte))
        && !pairs.fold(false, |found, (first, second)| found | (*first == b' ') & (*second == b' '))
}
