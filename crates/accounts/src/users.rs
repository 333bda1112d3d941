//! Adding, changing and removing users.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sites::{audit, secrets};
use store::{Db, Role, User, date_time};

use crate::handle::{find, folded};
use crate::{AccountError, Accounts, Result, passwords, tokens};

const MAX_NAME_CHARACTERS: usize = 64;

#[derive(Serialize)]
pub struct UserView {
    pub name: String,
    pub role: Role,
    pub created: String,
    pub logged_in: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: String,
    pub role: Role,
    pub password: String,
}

/// What is left out stays as it is.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserChange {
    pub role: Option<Role>,
    /// Also ends the user's sessions and API tokens.
    pub password: Option<String>,
}

impl From<User> for UserView {
    fn from(User { name, role, created_at, logged_in_at, .. }: User) -> Self {
        Self { name, role, created: date_time(created_at), logged_in: logged_in_at.map(date_time) }
    }
}

fn checked_name(name: &str) -> Result<String> {
    let name = folded(name);
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|it| it.is_alphanumeric() || "._-@".contains(it));
    if !is_plain || name.chars().count() > MAX_NAME_CHARACTERS {
        return Err(AccountError::Invalid(format!(
            "a user's name is up to {MAX_NAME_CHARACTERS} letters, digits and . _ - @, such as \"maria.silva\""
        )));
    }
    if name == sites::SYSTEM_USER {
        return Err(AccountError::Invalid(format!("the audit log calls the program {name:?}; choose another name")));
    }
    Ok(name)
}

fn keep_an_administrator(db: &Db, leaving: &User) -> Result<()> {
    let is_another = |user: &User| user.role == Role::Administrator && user.id != leaving.id;
    if leaving.role == Role::Administrator && !db.users()?.iter().any(is_another) {
        let name = &leaving.name;
        return Err(AccountError::Invalid(format!(
            "the user {name} is the only administrator; make another one first"
        )));
    }
    Ok(())
}

/// Ends the user's sessions but for `kept_session`, and lifts the pause after wrong passwords.
pub(crate) fn set_password(
    db: &Db,
    actor: &str,
    user: &mut User,
    hash: &str,
    kept_session: Option<&str>,
) -> Result<()> {
    user.password_hash = hash.into();
    db.save_user(user)?;
    db.end_sessions(user.id, &secrets::hash(kept_session.unwrap_or_default()))?;
    db.forget_login_attempts(&secrets::hash(&user.name), None)?;
    Ok(audit::record(db, actor, "user.change", &user.name, (), json!({"password": "changed"}))?)
}

impl Accounts {
    pub fn users(&self) -> Result<Vec<UserView>> {
        Ok(self.store.read(Db::users)?.into_iter().map(UserView::from).collect())
    }

    pub fn user(&self, name: &str) -> Result<UserView> {
        self.store.read(|db| Ok(find(db, name)))?.map(UserView::from)
    }

    pub fn add_user(&self, actor: &str, new: &NewUser) -> Result<UserView> {
        let name = checked_name(&new.name)?;
        let hash = passwords::hash(&new.password)?;
        self.write(|db| {
            if db.user_named(&name)?.is_some() {
                return Err(AccountError::Invalid(format!("the user {name} exists; choose another name")));
            }
            let user = User {
                id: db.next_user_id()?,
                name: name.clone(),
                role: new.role,
                password_hash: hash.clone(),
                created_at: store::now(),
                logged_in_at: None,
            };
            db.save_user(&user)?;
            audit::record(db, actor, "user.add", &name, (), json!({"role": user.role}))?;
            Ok(user.into())
        })
    }

    pub fn change_user(&self, actor: &str, name: &str, change: &UserChange) -> Result<UserView> {
        let hash = change.password.as_deref().map(passwords::hash).transpose()?;
        self.write(|db| {
            let mut user = find(db, name)?;
            if let Some(role) = change.role.filter(|role| *role != user.role) {
                keep_an_administrator(db, &user)?;
                audit::record(db, actor, "user.change", &user.name, json!({"role": user.role}), json!({"role": role}))?;
                user.role = role;
                db.save_user(&user)?;
            }
            if let Some(hash) = &hash {
                set_password(db, actor, &mut user, hash, None)?;
                // Whoever had taken the account over may have made tokens.
                tokens::revoke(db, actor, &user, &db.tokens_of(user.id)?)?;
            }
            Ok(user.into())
        })
    }

    /// With their sessions and tokens. The audit log keeps what they did.
    pub fn remove_user(&self, actor: &str, name: &str) -> Result<()> {
        self.write(|db| {
            let user = find(db, name)?;
            keep_an_administrator(db, &user)?;
            db.remove_user(user.id)?;
            Ok(audit::record(db, actor, "user.remove", &user.name, json!({"role": user.role}), ())?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_folded_and_cannot_pass_for_the_program() {
        assert_eq!(checked_name(" Maria.Silva ").unwrap(), "maria.silva");
        for name in ["", "-maria", "maria (command line)", "DeepSonde"] {
            assert!(checked_name(name).is_err(), "{name}");
        }
    }
}
