//! Tables and lists as people type them or spreadsheets save them, for commands and for uploads alike.

pub mod labelled;
pub mod replace;
pub mod term_list;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
const MAX_BYTES: u64 = 1 << 30;
/// The start of a file, by which its encoding is told.
const SAMPLE_BYTES: u64 = 4 << 20;
/// Titles and notes may stand above the header.
const HEADER_WITHIN: usize = 30;

/// A file, or standard input for `-`, as a stream of UTF-8.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let name = path.display().to_string();
    let file: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(path).with_context(|| format!("cannot read {name}"))?),
    };
    decoded(file, &name)
}

/// The text of a file that is in memory.
pub fn decode(file: &[u8], name: &str) -> Result<String> {
    Ok(std::io::read_to_string(decoded(file, name)?)?)
}

fn decoded<R: Read>(mut file: R, name: &str) -> Result<impl Read + use<R>> {
    let (mut start, unreadable) = (Vec::new(), || format!("cannot read {name}"));
    let length = file.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start).with_context(unreadable)?;
    let is_workbook = start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0");
    ensure!(!is_workbook, "{name} is a workbook or an archive; save it as CSV or plain text");
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&start, (length as u64) < SAMPLE_BYTES);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(detector.guess(None, Utf8Detection::Allow))).bom_override(true).strip_bom(true);
    Ok(decoder.build(Cursor::new(start).chain(file)))
}

pub fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let length =
        open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(length as u64 <= MAX_BYTES, "{name} is over the limit of 1 GiB; split it");
    Ok(String::from_utf8(bytes)?)
}

pub fn records<R: Read>(text: R, separator: u8) -> csv::StringRecordsIntoIter<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text).into_records()
}

/// The rows that are not empty, each with its line number and its trimmed cells.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = (u64, csv::StringRecord)> {
    // Text that is already decoded, in rows of any length, cannot fail to be read.
    let records = records(text.as_bytes(), separator).flatten();
    // The reader's own count of lines misses empty ones and some line endings.
    let (mut line, mut counted) = (1, 0);
    records.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(move |row| {
        let bytes = text.as_bytes();
        let mut start = row.position().map_or(counted, |position| position.byte() as usize);
        start += bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        (line, counted) = (line + (counted..start).filter(ends_line).count() as u64, start);
        (line, row)
    })
}

/// The cells under these headings, with their line numbers. `"site|domain"` takes either heading.
pub fn columns<const N: usize>(text: &str, headings: [&str; N]) -> Result<Vec<(u64, [String; N])>> {
    let headers = SEPARATORS.into_iter().flat_map(|separator| {
        rows(text, separator).take(HEADER_WITHIN).map(move |(line, header)| (separator, line, header))
    });
    let fit = |header: &csv::StringRecord| {
        let found = headings.iter().filter(|heading| place_of(heading, header).is_some()).count();
        (found, header.len())
    };
    let best = headers.min_by_key(|(_, line, header)| (std::cmp::Reverse(fit(header)), *line));
    let Some((separator, header_line, header)) = best else { bail!("it is empty") };
    let mut places = [0; N];
    for (place, heading) in places.iter_mut().zip(headings) {
        let name = heading.split('|').next().unwrap_or(heading);
        *place =
            place_of(heading, &header).with_context(|| format!("it has no column \"{name}\"; add a header row"))?;
        let namesakes = header.iter().filter(|cell| cell.eq_ignore_ascii_case(&header[*place])).count();
        ensure!(namesakes == 1, "it has {namesakes} columns \"{name}\"; keep one");
    }
    let mut cells = Vec::new();
    for (line, row) in rows(text, separator).filter(|(line, row)| *line > header_line && *row != header) {
        if row[0].starts_with('#') && row.iter().skip(1).all(str::is_empty) {
            continue;
        }
        let fits = row.iter().skip(header.len()).all(str::is_empty);
        ensure!(fits, "line {line} has more cells than the header; put a cell with {:?} in quotes", separator as char);
        cells.push((line, places.map(|place| row.get(place).unwrap_or_default().to_owned())));
    }
    Ok(cells)
}

pub fn place_of(heading: &str, header: &csv::StringRecord) -> Option<usize> {
    let is_called = |cell: &str, name| cell.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(name);
    heading.split('|').find_map(|name| header.iter().position(|cell| is_called(cell, name)))
}
