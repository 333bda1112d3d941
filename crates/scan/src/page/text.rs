//! Visible text, with entities decoded and white space folded.

#[derive(Default)]
pub struct Text {
    folded: String,
}

impl Text {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { folded: String::with_capacity(bytes) }
    }

    pub fn len(&self) -> usize {
        self.folded.len()
    }

    /// Adds text that has no entity and no white space to fold.
    #[inline]
    pub fn push_plain(&mut self, text: &str) {
        self.folded.push_str(if self.is_parted() { text.trim_ascii_start() } else { text });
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
        inner.contains("http")
    }

    fn push_words(&mut self, text: &str) {
        for (index, word) in text.split(|c: char| c.is_whitespace() || c.is_control()).enumerate() {
            if index > 0 {
                self.part();
            }
            self.folded.push_str(word);
        }
    }

    /// Parts words at a tag, unless it is one that may stand within a word.
    #[inline]
    pub fn part_at(&mut self, tag: &[u8]) {
        let is_inline = matches!(
            tag,
            b"a" | b"b" | b"i" | b"u" | b"em" | b"strong" | b"span" | b"font" | b"sub" | b"sup" | b"mark" | b"wbr"
        );
        if !is_inline {
            self.part();
        }
    }

    fn is_parted(&self) -> bool {
        matches!(self.folded.as_bytes().last(), None | Some(b' '))
    }

    fn part(&mut self) {
        if !self.is_parted() {
            self.folded.push(' ');
        }
    }

    pub fn since(&self, start: usize, max_bytes: usize) -> &str {
        let end = self.folded.floor_char_boundary(start + max_bytes);
        self.folded.get(start..end).unwrap_or_default().trim_ascii()
    }

    pub fn finish(mut self) -> String {
        self.folded.truncate(self.folded.trim_ascii_end().len());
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
