//! Users, their sessions and API tokens, and attempts to log in.

use serde::{Deserialize, Serialize};

use crate::sql::{Row, values};
use crate::{Db, Result};

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Viewer,
    Editor,
    Administrator,
}

#[derive(Clone)]
pub struct User {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub password_hash: String,
    pub created_at: i64,
    pub logged_in_at: Option<i64>,
}

/// A session or an API token. Its secret is known only by its hash.
#[derive(Clone)]
pub struct Credential {
    pub id: i64,
    pub owner: i64,
    pub hash: String,
    /// `None` for a session.
    pub label: Option<String>,
    pub created_at: i64,
    pub expires_at: i64,
}

/// Recent failed logins.
#[derive(Default)]
pub struct Attempts {
    pub for_name: i64,
    pub by_client: i64,
    pub for_name_by_client: i64,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Viewer, Self::Editor, Self::Administrator];

    pub fn as_str(self) -> &'static str {
        ["viewer", "editor", "administrator"][self as usize]
    }
}

fn read_user(row: &mut Row) -> Result<User> {
    Ok(User {
        id: row.get("id")?,
        name: row.get("name")?,
        role: row.named("role")?,
        password_hash: row.get("password_hash")?,
        created_at: row.get("created_at")?,
        logged_in_at: row.get("logged_in_at")?,
    })
}

fn read_credential(row: &mut Row) -> Result<Credential> {
    Ok(Credential {
        id: row.get("id")?,
        owner: row.get("owner")?,
        hash: row.get("hash")?,
        label: row.get("label")?,
        created_at: row.get("created_at")?,
        expires_at: row.get("expires_at")?,
    })
}

impl Db {
    pub fn users(&self) -> Result<Vec<User>> {
        self.list("SELECT * FROM users ORDER BY name", &[], read_user)
    }

    pub fn user_named(&self, name: &str) -> Result<Option<User>> {
        self.first("SELECT * FROM users WHERE name = $1", &values![name], read_user)
    }

    pub fn next_user_id(&self) -> Result<i64> {
        self.next_id("users")
    }

    pub fn save_user(&self, user: &User) -> Result<()> {
        let sql = "INSERT INTO users VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id) DO UPDATE
                   SET role = excluded.role, password_hash = excluded.password_hash, logged_in_at = excluded.logged_in_at";
        let User { id, name, role, password_hash, created_at, logged_in_at } = user;
        self.execute(sql, &values![*id, name, role.as_str(), password_hash, *created_at, *logged_in_at])
    }

    pub fn remove_user(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM credentials WHERE owner = $1", &values![id])?;
        self.execute("DELETE FROM users WHERE id = $1", &values![id])
    }

    /// Gives the credential its id, and clears away the sessions that have run out.
    pub fn add_credential(&self, credential: &Credential) -> Result<i64> {
        let Credential { owner, hash, label, created_at, expires_at, .. } = credential;
        let id = self.take_numbers("credentials", 1)?;
        self.execute("DELETE FROM credentials WHERE expires_at <= $1", &values![*created_at])?;
        let row = values![id, *owner, hash, label.as_ref(), *created_at, *expires_at];
        self.execute("INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6)", &row).map(|()| id)
    }

    /// The user whose session or token this is, while it lasts.
    pub fn holder_of(&self, hash: &str, now: i64) -> Result<Option<User>> {
        let sql = "SELECT users.* FROM credentials JOIN users ON users.id = owner WHERE hash = $1 AND expires_at > $2";
        self.first(sql, &values![hash, now], read_user)
    }

    pub fn tokens_of(&self, owner: i64) -> Result<Vec<Credential>> {
        let sql = "SELECT * FROM credentials WHERE owner = $1 AND label IS NOT NULL ORDER BY id";
        self.list(sql, &values![owner], read_credential)
    }

    pub fn remove_credential(&self, hash: &str) -> Result<()> {
        self.execute("DELETE FROM credentials WHERE hash = $1", &values![hash])
    }

    pub fn end_sessions(&self, owner: i64, except_hash: &str) -> Result<()> {
        let sql = "DELETE FROM credentials WHERE owner = $1 AND label IS NULL AND hash <> $2";
        self.execute(sql, &values![owner, except_hash])
    }

    /// Those since a time; earlier ones are forgotten.
    pub fn login_attempts(&self, name_hash: &str, client: &str, since: i64) -> Result<Attempts> {
        self.execute("DELETE FROM login_attempts WHERE at < $1", &values![since])?;
        let sql = "SELECT COUNT(CASE WHEN name_hash = $1 THEN 1 END) AS for_name,
                   COUNT(CASE WHEN client = $2 THEN 1 END) AS by_client,
                   COUNT(CASE WHEN name_hash = $1 AND client = $2 THEN 1 END) AS for_name_by_client FROM login_attempts";
        let read = |row: &mut Row| {
            Ok(Attempts {
                for_name: row.get("for_name")?,
                by_client: row.get("by_client")?,
                for_name_by_client: row.get("for_name_by_client")?,
            })
        };
        Ok(self.first(sql, &values![name_hash, client], read)?.unwrap_or_default())
    }

    pub fn add_login_attempt(&self, name_hash: &str, client: &str, now: i64) -> Result<()> {
        let row = values![self.next_id("login_attempts")?, name_hash, client, now];
        self.execute("INSERT INTO login_attempts VALUES ($1, $2, $3, $4)", &row)
    }

    /// Those of one client, or of all.
    pub fn forget_login_attempts(&self, name_hash: &str, client: Option<&str>) -> Result<()> {
        let sql = "DELETE FROM login_attempts WHERE name_hash = $1 AND client = COALESCE($2, client)";
        self.execute(sql, &values![name_hash, client])
    }
}
