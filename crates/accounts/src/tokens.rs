//! API tokens. A token has its user's role at the time of each request.

use serde::Serialize;
use serde_json::json;
use sites::{audit, secrets};
use store::{Credential, Db, User, date_time};

use crate::handle::find;
use crate::{AccountError, Accounts, Result};

pub const TOKEN_PREFIX: &str = "dst_";
const MAX_NAME_CHARACTERS: usize = 80;
/// Any viewer can make tokens, and must not be able to fill the store with them.
const MAX_TOKENS: usize = 100;

#[derive(Serialize)]
pub struct TokenView {
    pub id: i64,
    pub name: String,
    pub created: String,
}

/// The only time that a token can be seen.
#[derive(Serialize)]
pub struct IssuedToken {
    pub id: i64,
    pub name: String,
    pub token: String,
}

pub(crate) fn revoke(db: &Db, actor: &str, user: &User, tokens: &[Credential]) -> store::Result<()> {
    for Credential { id, hash, label, .. } in tokens {
        db.remove_credential(hash)?;
        audit::record(db, actor, "token.revoke", &user.name, json!({"token": id, "name": label}), ())?;
    }
    Ok(())
}

impl Accounts {
    pub fn tokens(&self, user: &str) -> Result<Vec<TokenView>> {
        let owner = self.store.read(|db| Ok(find(db, user)))??.id;
        let view = |Credential { id, label, created_at, .. }| TokenView {
            id,
            name: label.unwrap_or_default(),
            created: date_time(created_at),
        };
        Ok(self.store.read(|db| db.tokens_of(owner))?.into_iter().map(view).collect())
    }

    /// `name` says what the token is for.
    pub fn issue_token(&self, actor: &str, user: &str, name: &str) -> Result<IssuedToken> {
        let name = name.trim();
        let token = secrets::random(TOKEN_PREFIX)?;
        if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(AccountError::Invalid(format!(
                "a token needs a name of up to {MAX_NAME_CHARACTERS} characters that says what it is for"
            )));
        }
        self.write(|db| {
            let user = find(db, user)?;
            if db.tokens_of(user.id)?.len() >= MAX_TOKENS {
                return Err(AccountError::Invalid(format!("a user can have {MAX_TOKENS} tokens; revoke one first")));
            }
            let hash = secrets::hash(&token);
            let label = Some(name.into());
            let created_at = store::now();
            let id = db.add_credential(&Credential {
                id: 0,
                owner: user.id,
                hash,
                label,
                created_at,
                expires_at: i64::MAX,
            })?;
            audit::record(db, actor, "token.add", &user.name, (), json!({"token": id, "name": name}))?;
            Ok(IssuedToken { id, name: name.into(), token: token.clone() })
        })
    }

    /// Revokes one of a user's tokens, or all, and says how many.
    pub fn revoke_tokens(&self, actor: &str, user: &str, token: Option<i64>) -> Result<usize> {
        self.write(|db| {
            let user = find(db, user)?;
            let mut tokens = db.tokens_of(user.id)?;
            tokens.retain(|it| token.is_none_or(|id| id == it.id));
            if let Some(id) = token.filter(|_| tokens.is_empty()) {
                let name = &user.name;
                return Err(AccountError::NotFound(format!(
                    "the user {name} has no token {id}; it may be revoked already"
                )));
            }
            revoke(db, actor, &user, &tokens)?;
            Ok(tokens.len())
        })
    }
}
