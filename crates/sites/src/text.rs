//! Texts are stored compressed, with a checksum.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
pub use topics::start_of;

use crate::Result;

/// What is kept of a page or an example.
const MAX_TEXT_BYTES: usize = 64 << 10;
/// A headline gains nothing, and starting the compressor would be most of the cost of storing it.
const SHORT_TEXT_BYTES: usize = 300;
/// The first byte of a stored text.
const PLAIN: u8 = 0;
const DEFLATED: u8 = 1;

pub fn kept(text: &str) -> &str {
    start_of(text.trim(), MAX_TEXT_BYTES)
}

pub fn checksum(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as i64
}

pub fn compress(text: &str) -> Vec<u8> {
    if text.len() < SHORT_TEXT_BYTES {
        return [&[PLAIN], text.as_bytes()].concat();
    }
    let mut compressed = vec![DEFLATED];
    // Reading from memory cannot fail.
    let _ = DeflateEncoder::new(text.as_bytes(), Compression::new(3)).read_to_end(&mut compressed);
    compressed
}

pub fn expand(compressed: &[u8]) -> Result<String> {
    let text = match compressed {
        [DEFLATED, deflated @ ..] => std::io::read_to_string(DeflateDecoder::new(deflated).take(MAX_TEXT_BYTES as u64)),
        plain => std::io::read_to_string(plain.get(1..).unwrap_or_default()),
    };
    Ok(text.map_err(|error| store::Error::Damaged(error.to_string()))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_long_texts_come_back_whole() {
        for text in [String::new(), "Größe".into(), "Größe ".repeat(1000)] {
            assert_eq!(expand(&compress(&text)).unwrap(), text);
        }
    }
}
