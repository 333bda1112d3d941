//! Logging in and out.

use sites::secrets;
use store::{Credential, HOUR, User};

use crate::guessing::{Guesser, browser_mark, is_mark_of};
use crate::handle::{find, folded};
use crate::users::set_password;
use crate::{AccountError, Accounts, Client, Result, passwords};

pub const SESSION_PREFIX: &str = "dss_";
/// One login a working day.
pub const SESSION_HOURS: i64 = 24;

pub struct Login<'a> {
    pub name: &'a str,
    pub password: &'a str,
    pub client: Client,
    /// What an earlier login gave this browser.
    pub browser_mark: Option<&'a str>,
}

/// The secrets that a browser keeps after a login.
pub struct LoggedIn {
    pub session: String,
    pub browser_mark: String,
}

pub struct PasswordChange<'a> {
    pub current: &'a str,
    pub new: &'a str,
    /// The one that stays; `None` for a change made with an API token.
    pub session: Option<&'a str>,
}

impl Accounts {
    pub fn log_in(&self, login: &Login<'_>) -> Result<LoggedIn> {
        let name = folded(login.name);
        let named = self.store.read(|db| db.user_named(&name))?;
        let guesser = match login.browser_mark.filter(|mark| named.is_some_and(|user| is_mark_of(&user, mark))) {
            Some(mark) => Guesser::Acquainted(mark.into()),
            None => Guesser::Stranger(login.client),
        };
        let proven = self.prove(&name, login.password, &guesser)?;
        let session = secrets::random(SESSION_PREFIX)?;
        self.write(|db| {
            // The password may have been changed while the old one was being checked.
            let user = db.user_named(&name)?.filter(|user| user.password_hash == proven.password_hash);
            let user = user.ok_or(AccountError::WrongPassword)?;
            let now = store::now();
            db.add_credential(&Credential {
                id: 0,
                owner: user.id,
                hash: secrets::hash(&session),
                label: None,
                created_at: now,
                expires_at: now + SESSION_HOURS * HOUR,
            })?;
            Ok(db.save_user(&User { logged_in_at: Some(now), ..user })?)
        })?;
        Ok(LoggedIn { session, browser_mark: browser_mark(&proven, &secrets::random("")?) })
    }

    pub fn log_out(&self, session: &str) -> Result<()> {
        Ok(self.store.write(|db| db.remove_credential(&secrets::hash(session)))?)
    }

    /// The user of a session or token.
    pub fn holder_of(&self, secret: &str) -> Result<Option<User>> {
        Ok(self.store.read(|db| db.holder_of(&secrets::hash(secret), store::now()))?)
    }

    /// The change of a user who is logged in, which ends their other sessions.
    pub fn change_password(&self, name: &str, change: &PasswordChange<'_>) -> Result<()> {
        let hash = passwords::hash(change.new)?;
        // All of a user's sessions and tokens share one count, or each new token would bring new guesses.
        let guesser = Guesser::Acquainted(format!("logged in as {name}"));
        match self.prove(name, change.current, &guesser) {
            Err(AccountError::WrongPassword) => {
                Err(AccountError::Invalid("the current password is wrong; try again".into()))
            }
            Err(error) => Err(error),
            Ok(_) => self.write(|db| set_password(db, name, &mut find(db, name)?, &hash, change.session)),
        }
    }

    fn prove(&self, name: &str, password: &str, guesser: &Guesser) -> Result<User> {
        let user = self.write(|db| {
            guesser.begin_attempt(db, name)?;
            Ok(db.user_named(name)?)
        })?;
        let is_right = passwords::matches(password, user.as_ref().map(|user| user.password_hash.as_str()));
        let user = user.filter(|_| is_right).ok_or(AccountError::WrongPassword)?;
        self.store.write(|db| guesser.succeed(db, name))?;
        Ok(user)
    }
}
