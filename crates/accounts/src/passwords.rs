//! Passwords, kept as Argon2id hashes.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use crate::{AccountError, Result};

/// Length is the only rule, since rules about digits and signs make passwords no harder to guess.
pub const MIN_PASSWORD_CHARACTERS: usize = 10;
const MAX_CHARACTERS: usize = 1000;

pub fn hash(password: &str) -> Result<String> {
    if !(MIN_PASSWORD_CHARACTERS..=MAX_CHARACTERS).contains(&password.chars().count()) {
        return Err(AccountError::Invalid(format!(
            "a password needs from {MIN_PASSWORD_CHARACTERS} to {MAX_CHARACTERS} characters; a few unrelated words make a good one"
        )));
    }
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.map(|hash| hash.to_string())
        .map_err(|error| std::io::Error::other(format!("the password cannot be hashed: {error}")).into())
}

/// Takes as long without a stored hash, so that the time does not tell which names exist.
pub fn matches(password: &str, stored: Option<&str>) -> bool {
    match stored.and_then(|stored| PasswordHash::new(stored).ok()) {
        Some(stored) => Argon2::default().verify_password(password.as_bytes(), &stored).is_ok(),
        None => {
            let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
            false
        }
    }
}
