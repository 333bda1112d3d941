//! The text of one script or config, with what is cheap to know about it.

use xxhash_rust::xxh3::xxh3_128;

use crate::knowledge::signs::Signs;

pub type ContentHash = u128;

pub struct Source {
    pub text: String,
    pub hash: ContentHash,
    pub signs: Signs,
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { hash: xxh3_128(text.as_bytes()), signs: Signs::of(text.as_bytes()), text }
    }
}
