//! How archives are packed: plain, with gzip or Zstandard, or several in a ZIP.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use super::zstd::{self, Frames};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// Whether a file that starts with these bytes is to be read as a web archive.
pub fn is_archive(start: &[u8]) -> bool {
    [b"WARC/", &GZIP_MAGIC[..], ZIP_MAGIC].iter().any(|magic| start.starts_with(magic)) || zstd::is_start(start)
}

/// The records of one WARC file.
pub fn unpacked<'a>(input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    Ok(match input.fill_buf()? {
        start if start.starts_with(&GZIP_MAGIC) => Box::new(MultiGzDecoder::new(input)),
        start if zstd::is_start(start) => Box::new(Frames::new(input)),
        _ => Box::new(input),
    })
}
