//! Logging in and out, with a limit on guessing.

use std::net::IpAddr;

use sites::secrets;
use store::{Credential, HOUR, MINUTE, User};

use crate::error::PAUSE_MINUTES;
use crate::handle::{find, folded};
use crate::users::set_password;
use crate::{AccountError, Accounts, Result, passwords};

pub const SESSION_PREFIX: &str = "dss_";
pub const SESSION_HOURS: i64 = 24;
/// Wrong passwords within the pause. The lowest limit is for a name and a client together, so that one stranger
/// cannot lock a user out.
const FOR_NAME_BY_CLIENT: i64 = 5;
const FOR_NAME: i64 = 50;
const BY_CLIENT: i64 = 100;

impl Accounts {
    /// Gives the secret of a new session.
    pub fn log_in(&self, name: &str, password: &str, client: IpAddr) -> Result<String> {
        let (proven, session) = (self.prove(name, password, client)?, secrets::random(SESSION_PREFIX)?);
        self.write(|db| {
            // The password may have been changed while the old one was being checked.
            let user = db.user_named(&proven.name)?.filter(|user| user.password_hash == proven.password_hash);
            let (user, now) = (user.ok_or(AccountError::WrongPassword)?, store::now());
            let (hash, expires_at) = (secrets::hash(&session), now + SESSION_HOURS * HOUR);
            db.add_credential(&Credential { id: 0, owner: user.id, hash, label: None, created_at: now, expires_at })?;
            Ok(db.save_user(&User { logged_in_at: Some(now), ..user })?)
        })?;
        Ok(session)
    }

    pub fn log_out(&self, session: &str) -> Result<()> {
        Ok(self.store.write(|db| db.remove_credential(&secrets::hash(session)))?)
    }

    /// The user of a session or token.
    pub fn holder_of(&self, secret: &str) -> Result<Option<User>> {
        Ok(self.store.read(|db| db.holder_of(&secrets::hash(secret), store::now()))?)
    }

    /// A user's own change, which ends their other sessions.
    pub fn change_password(&self, name: &str, [current, new]: [&str; 2], client: IpAddr, session: &str) -> Result<()> {
        let hash = passwords::hash(new)?;
        match self.prove(name, current, client) {
            Err(AccountError::WrongPassword) => {
                Err(AccountError::Invalid("the current password is wrong; try again".into()))
            }
            proven => {
                proven.and_then(|_| self.write(|db| set_password(db, name, &mut find(db, name)?, &hash, session)))
            }
        }
    }

    /// An attempt counts as failed until it has succeeded, so that many at once get no more guesses.
    fn prove(&self, name: &str, password: &str, client: IpAddr) -> Result<User> {
        let (name, client) = (folded(name), client.to_string());
        let name_hash = secrets::hash(&name);
        let user = self.write(|db| {
            let failed = db.login_attempts(&name_hash, &client, store::now() - PAUSE_MINUTES * MINUTE)?;
            if failed.for_name_by_client >= FOR_NAME_BY_CLIENT
                || failed.for_name >= FOR_NAME
                || failed.by_client >= BY_CLIENT
            {
                return Err(AccountError::TooManyAttempts);
            }
            db.add_login_attempt(&name_hash, &client, store::now())?;
            Ok(db.user_named(&name)?)
        })?;
        let is_right = passwords::matches(password, user.as_ref().map(|user| user.password_hash.as_str()));
        let user = user.filter(|_| is_right).ok_or(AccountError::WrongPassword)?;
        self.store.write(|db| db.forget_login_attempts(&name_hash, Some(&client)))?;
        Ok(user)
    }
}
