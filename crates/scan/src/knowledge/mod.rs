//! Tables of what libraries, viewers and programmers call things. Adding an entry touches no logic.

pub mod signs;
pub mod stock;
pub mod viewers;
pub mod words;

/// A table that is asked about every name in a script, and so can turn most away at a glance.
pub struct Words {
    table: &'static str,
    /// For each first letter, a bit for each length that a word with it has.
    lengths: [u32; 32],
}

impl Words {
    pub const fn new(table: &'static str) -> Self {
        let (bytes, mut lengths) = (table.as_bytes(), [0; 32]);
        let (mut start, mut at) = (0, 0);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                lengths[bytes[start] as usize % 32] |= 1 << ((at - start) % 32);
                start = at + 1;
            }
            at += 1;
        }
        Self { table, lengths }
    }

    pub fn has(&self, word: &str) -> bool {
        let fits = |first: u8| self.lengths[first as usize % 32] & (1 << (word.len() % 32)) != 0;
        word.bytes().next().is_some_and(fits) && lists(self.table, word)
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
fn entries(table: &str) -> impl Iterator<Item = &[u8]> {
    table.as_bytes().split(|byte| *byte == b' ').filter(|entry| !entry.is_empty())
}
