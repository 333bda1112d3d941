//! Wrong passwords are counted, so that guessing gets nowhere and yet keeps nobody else out.

use std::net::IpAddr;

use sites::secrets;
use store::{Attempts, Db, MINUTE, User};

use crate::error::PAUSE_MINUTES;
use crate::{AccountError, Result};

/// Wrong passwords within the pause. The lowest limit is for a name and a client together, so that one stranger
/// cannot lock a user out.
const FOR_NAME_BY_CLIENT: i64 = 5;
/// Against one who guesses from many addresses.
const FOR_NAME: i64 = 50;
/// Against one who tries a password on many names. An office behind one address stays far below it.
const BY_CLIENT: i64 = 100;

/// Where a request comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Client {
    At(IpAddr),
    /// A proxy that does not say, so that it may be anyone.
    Unknown,
}

/// Whose attempts are counted together.
pub(crate) enum Guesser {
    Stranger(Client),
    /// One who has given this user's password before, by a secret that nobody else holds. No one else's mistakes
    /// count against them.
    Acquainted(String),
}

impl Guesser {
    fn key(&self) -> String {
        match self {
            Self::Stranger(Client::At(address)) => address.to_string(),
            Self::Stranger(Client::Unknown) => "unknown".into(),
            Self::Acquainted(secret) => secrets::hash(secret),
        }
    }

    fn may_try(&self, failed: &Attempts) -> bool {
        failed.for_name_by_client < FOR_NAME_BY_CLIENT
            && match self {
                Self::Stranger(Client::At(_)) => failed.for_name < FOR_NAME && failed.by_client < BY_CLIENT,
                Self::Stranger(Client::Unknown) => failed.for_name < FOR_NAME,
                Self::Acquainted(_) => true,
            }
    }

    /// An attempt counts as failed until it has succeeded, so that many at once get no more guesses.
    pub fn begin_attempt(&self, db: &Db, name: &str) -> Result<()> {
        let name_hash = secrets::hash(name);
        let failed = db.login_attempts(&name_hash, &self.key(), store::now() - PAUSE_MINUTES * MINUTE)?;
        if !self.may_try(&failed) {
            return Err(AccountError::TooManyAttempts);
        }
        Ok(db.add_login_attempt(&name_hash, &self.key(), store::now())?)
    }

    pub fn succeed(&self, db: &Db, name: &str) -> store::Result<()> {
        db.forget_login_attempts(&secrets::hash(name), Some(&self.key()))
    }
}

/// What a browser keeps to show that it has logged in as this user. It opens nothing, needs no row in the store, and
/// ends with the password, whose salted hash signs it.
pub(crate) fn browser_mark(user: &User, nonce: &str) -> String {
    format!("{nonce}.{}", secrets::hash(&format!("browser {nonce} {}", user.password_hash)))
}

pub(crate) fn is_mark_of(user: &User, mark: &str) -> bool {
    // Comparing hashes tells nothing by its time.
    mark.split_once('.').is_some_and(|(nonce, _)| secrets::hash(&browser_mark(user, nonce)) == secrets::hash(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mistakes_of_others_count_only_where_they_may_be_ones_own() {
        let guessers = [
            Guesser::Stranger(Client::At([192, 0, 2, 1].into())),
            Guesser::Stranger(Client::Unknown),
            Guesser::Acquainted("mark".into()),
        ];
        let may_try = |failed: Attempts| guessers.each_ref().map(|guesser| guesser.may_try(&failed));
        assert_eq!(may_try(Attempts { by_client: BY_CLIENT, ..Attempts::default() }), [false, true, true]);
        assert_eq!(may_try(Attempts { for_name: FOR_NAME, ..Attempts::default() }), [false, false, true]);
        assert_eq!(may_try(Attempts { for_name_by_client: FOR_NAME_BY_CLIENT, ..Attempts::default() }), [false; 3]);
    }
}
