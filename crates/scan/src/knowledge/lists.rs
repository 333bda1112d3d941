//! Looking words up in lists that are parted by spaces.

/// A bit for each first letter, last letter and length that a word has. It turns most other words away.
#[derive(Clone, Copy)]
pub struct Glance([u64; 32]);

impl Glance {
    pub const EMPTY: Self = Self([0; 32]);

    pub const fn with(mut self, word: &[u8]) -> Self {
        self.0[word[0] as usize % 32] |= Self::bit(word);
        self
    }

    #[inline]
    pub fn may_have(&self, word: &str) -> bool {
        word.bytes().next().is_some_and(|first| self.0[first as usize % 32] & Self::bit(word.as_bytes()) != 0)
    }

    /// The remainder by 32 is the same in both letter cases.
    const fn bit(word: &[u8]) -> u64 {
        1 << ((word[word.len() - 1] as usize % 32 + 7 * word.len()) % 64)
    }
}

/// A list that is asked about every name in a script.
pub struct Words {
    table: &'static str,
    glance: Glance,
}

impl Words {
    pub const fn new(table: &'static str) -> Self {
        let mut glance = Glance::EMPTY;
        let mut rest = table.as_bytes();
        while !rest.is_empty() {
            let mut length = 0;
            while length < rest.len() && rest[length] != b' ' {
                length += 1;
            }
            let (word, after) = rest.split_at(length);
            glance = glance.with(word);
            rest = after.trim_ascii_start();
        }
        Self { table, glance }
    }

    pub fn has(&self, word: &str) -> bool {
        self.glance.may_have(word) && lists(self.table, word)
    }
}

/// Whether a table of words parted by spaces holds this one, in any letter case.
pub fn lists(table: &str, word: &str) -> bool {
    entries(table).any(|entry| entry.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether any word of the table occurs within a lower-case text.
pub fn occurs(table: &str, text: &str) -> bool {
    let starts = |entry: &[u8], at: usize| text.as_bytes()[at..].starts_with(entry);
    let letters = |bytes: &[u8]| bytes.iter().fold(0_u32, |letters, byte| letters | 1 << (byte % 32));
    let in_text = letters(text.as_bytes());
    let mut possible = entries(table).filter(|entry| letters(entry) & !in_text == 0);
    possible.any(|entry| memchr::memchr_iter(entry[0], text.as_bytes()).any(|at| starts(entry, at)))
}

/// As bytes, since splitting a string by a character is several times slower.
pub fn entries(table: &str) -> impl Iterator<Item = &[u8]> {
    table.as_bytes().split(|byte| *byte == b' ').filter(|entry| !entry.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_listed_whole_and_occurs_anywhere() {
        let words = Words::new("get getJSON");
        assert!(words.has("getjson") && words.has("GET") && !words.has("getJ") && !words.has(""));
        assert!(occurs("legend logo", "getlegendgraphic") && !occurs("legend logo", "leg"));
    }
}
