//! Tells how a table is laid out.
//!
//! Sniffing libraries look for the separator that gives every row as many cells. That goes wrong on what people bring
//! here: lists of one column, titles above the header, and web addresses with commas in them.

use std::cmp::Reverse;

use csv::StringRecord;

use crate::cells::{place_of, rows};

/// Of two that fit equally well, the earlier wins: beside a tab or a semicolon, a comma is mostly part of a cell.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// Titles and notes may stand above the header.
const HEADER_WITHIN: usize = 30;

pub struct Layout {
    pub separator: u8,
    pub header: Option<Header>,
}

#[derive(Default)]
pub struct Header {
    pub line: u64,
    pub cells: StringRecord,
}

/// A row that has some of these headings is the header, and decides. Without one, the separator is that which parts
/// the most lines, and for a list of one column a tab.
pub fn sniff(text: &str, headings: &[&str]) -> Layout {
    by_header(text, headings).unwrap_or_else(|| Layout { separator: by_lines(text), header: None })
}

fn by_header(text: &str, headings: &[&str]) -> Option<Layout> {
    let found = |cells: &StringRecord| headings.iter().filter(|heading| place_of(heading, cells).is_some()).count();
    let first_rows = SEPARATORS
        .into_iter()
        .flat_map(|separator| rows(text, separator).take(HEADER_WITHIN).map(move |row| (separator, row)));
    let (separator, (line, cells)) = first_rows
        .filter(|(_, (_, cells))| found(cells) > 0)
        .min_by_key(|(_, (line, cells))| (Reverse((found(cells), cells.len())), *line))?;
    Some(Layout { separator, header: Some(Header { line, cells }) })
}

fn by_lines(text: &str) -> u8 {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<&str> = lines.collect();
    SEPARATORS.into_iter().min_by_key(|separator| Reverse(lines_parted(&lines, *separator))).unwrap_or(SEPARATORS[0])
}

/// In how many lines the separator surely stands between cells.
fn lines_parted(lines: &[&str], separator: u8) -> usize {
    let separator = char::from(separator);
    let parted = lines.iter().filter(|line| surely_parts(line, separator)).count();
    // A title with a comma must not have a plain list of addresses cut at theirs.
    let addresses = || lines.iter().filter(|line| line.contains('/') && line.contains('.'));
    let is_seldom = addresses().filter(|line| line.contains(separator)).count() * 2 <= addresses().count();
    let cuts_an_address = || addresses().any(|line| may_be_in_address(line, separator));
    if is_seldom && cuts_an_address() { 0 } else { parted }
}

/// Not so in a query, before a path parameter, or as the comma within a number.
fn surely_parts(line: &str, separator: char) -> bool {
    line.split_once(separator).is_some_and(|(before, after)| {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_numeric =
            before.rsplit(|c: char| !c.is_alphanumeric()).next().is_some_and(|word| word.starts_with(is_digit));
        let is_in_number = separator == ',' && is_numeric && after.starts_with(is_digit);
        let is_in_query = before.contains('?') && !before.ends_with('"');
        let is_parameter = after.split_once('=').is_some_and(|(name, _)| name.chars().all(char::is_alphanumeric));
        separator == '\t' || !(is_in_number || is_in_query || is_parameter)
    })
}

fn may_be_in_address(line: &str, separator: char) -> bool {
    line.split_whitespace().any(|word| word.split_once('/').is_some_and(|(_, rest)| rest.contains(separator)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn separator(text: &str) -> char {
        sniff(text, &[]).separator.into()
    }

    #[test]
    fn the_header_decides_wherever_it_stands() {
        let layout = sniff("Sites, as of May\n\nname;Site;category\nA, B, C;a.org;news\n", &["site", "category"]);
        assert_eq!(layout.separator, b';');
        assert_eq!(layout.header.unwrap().line, 3);
    }

    #[test]
    fn without_a_header_the_lines_decide() {
        assert_eq!(separator("flood\nriver, dyke\nmud"), ',');
        assert_eq!(separator("Terms, with weights\nflood;1,5\nriver;2,5"), ';');
        assert_eq!(separator("Town; old,http://a.org/\nVillage,http://b.org/"), ',');
        assert_eq!(separator("\"http://a.org/?x=1\",Town\r\"http://b.org/?x=1\",Village"), ',');
    }

    #[test]
    fn the_commas_of_addresses_part_nothing() {
        assert_eq!(separator("http://a.org/?bbox=1,2,3,4\nhttp://b.org/map;jsessionid=7"), '\t');
        assert_eq!(separator("Seeds, May\nhttp://a.org/x,y\nhttp://b.org/\nhttp://c.org/"), '\t');
    }
}
