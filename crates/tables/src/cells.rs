//! Text as rows of cells, once its separator is known.

use std::io::Read;

use crate::quotes::QuoteCheck;

/// A quote that is never closed is an error.
pub fn records<R: Read>(text: R, separator: u8) -> impl Iterator<Item = csv::Result<csv::StringRecord>> {
    unchecked_records(QuoteCheck::new(text, separator), separator)
}

fn unchecked_records<R: Read>(text: R, separator: u8) -> csv::StringRecordsIntoIter<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text).into_records()
}

/// The rows that are not empty, each with its line number and its trimmed cells. A quote that is never closed
/// takes all later rows, so call [`check_quotes`](crate::check_quotes) first where they count.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, csv::StringRecord)> {
    // Text that is already decoded, in rows of any length, cannot fail to be read.
    let records = unchecked_records(text.as_bytes(), separator).flatten();
    // The reader's own count of lines misses empty ones and some line endings.
    let mut line = 1;
    let mut counted = 0;
    records.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(move |row| {
        let bytes = text.as_bytes();
        let mut start = row.position().map_or(counted, |position| position.byte() as usize);
        start += bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        line += (counted..start).filter(ends_line).count() as u64;
        counted = start;
        (line, row)
    })
}

pub fn place_of(heading: &str, header: &csv::StringRecord) -> Option<usize> {
    let is_called = |cell: &str, name| cell.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(name);
    heading.split('|').find_map(|name| header.iter().position(|cell| is_called(cell, name)))
}

/// What stands above and below a text that was copied from a chat or a README.
pub fn is_code_fence(line: &str) -> bool {
    line.starts_with("```")
}
