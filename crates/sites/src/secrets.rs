//! Keys, sessions and tokens. They are random and long, so a fast hash is enough to store them by.

use std::io;

use sha2::{Digest, Sha256};

/// The prefix tells what kind of secret it is, to people and to scanners for leaked ones.
pub fn random(prefix: &str) -> io::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)
        .map_err(|error| io::Error::other(format!("the system gives no random numbers: {error}")))?;
    Ok(format!("{prefix}{}", hex(&bytes)))
}

pub fn hash(secret: &str) -> String {
    hex(&Sha256::digest(secret))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
