//! The secrets of sessions and tokens. They are random and long, so a fast hash is enough to store them by.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::{AccountError, Result};

/// The prefix tells what kind of secret it is, to people and to scanners for leaked ones.
pub fn random(prefix: &str) -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| AccountError::System(error.to_string()))?;
    Ok(format!("{prefix}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
}

pub fn hash(secret: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

/// What a session's pages send with each change. Neither the stored hash nor another site can give it.
pub fn csrf_token(session: &str) -> String {
    hash(&format!("csrf {session}"))
}
