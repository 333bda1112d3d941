//! Tables of what libraries, viewers and programmers call things. Adding an entry touches no logic.

pub mod signs;
pub mod stock;
pub mod viewers;
pub mod words;

/// Whether a table of words parted by spaces holds this one, in any letter case.
pub fn lists(table: &str, word: &str) -> bool {
    table.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Whether any word of the table occurs within a lower-case text.
pub fn occurs(table: &str, text: &str) -> bool {
    table.split(' ').any(|entry| text.contains(entry))
}
