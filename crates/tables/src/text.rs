//! Files in any encoding as text.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A file that is read whole must fit in memory a few times over.
const MAX_BYTES: u64 = 1 << 30;
/// The start of a file, by which its encoding is told.
const SAMPLE_BYTES: u64 = 4 << 20;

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
    let mut start = Vec::new();
    let unreadable = || format!("cannot read {name}");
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
    let name = path.display();
    let mut bytes = Vec::new();
    let length =
        open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(length as u64 <= MAX_BYTES, "{name} is over the limit of 1 GiB; split it");
    Ok(String::from_utf8(bytes)?)
}
