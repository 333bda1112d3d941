//! Texts are stored compressed, with a checksum.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

use crate::Result;

/// What is kept of a page or an example.
const MAX_TEXT_BYTES: usize = 64 << 10;

pub fn start_of(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or_default()
}

pub fn kept(text: &str) -> &str {
    start_of(text.trim(), MAX_TEXT_BYTES)
}

pub fn checksum(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as i64
}

pub fn compress(text: &str) -> Vec<u8> {
    let mut compressed = Vec::new();
    // Reading from memory cannot fail.
    let _ = DeflateEncoder::new(text.as_bytes(), Compression::default()).read_to_end(&mut compressed);
    compressed
}

pub fn expand(compressed: &[u8]) -> Result<String> {
    let text = std::io::read_to_string(DeflateDecoder::new(compressed).take(MAX_TEXT_BYTES as u64));
    Ok(text.map_err(|error| store::Error::Damaged(error.to_string()))?)
}
