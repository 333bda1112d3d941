//! Users and how they prove who they are: a password for a session, or an API token.
//!
//! [`Accounts`] serves the command line and the routes alike. Its methods block, and each change is written to the
//! audit log in its own transaction.

pub(crate) mod api;
pub(crate) mod login;
pub(crate) mod passwords;
mod sessions;
mod tokens;
mod users;
pub(crate) mod visitor;

use axum::http::StatusCode;
use sites::secrets;
use store::{Db, Store, User};

pub use tokens::{IssuedToken, TokenView};
pub use users::{NewUser, UserChange, UserView};

use crate::Problem;

#[derive(Clone)]
pub struct Accounts {
    store: Store,
}

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("the name or the password is wrong; try again, or ask an administrator for a new password")]
    WrongPassword,
    #[error("there have been too many wrong passwords; wait {} minutes, then try again", sessions::PAUSE_MINUTES)]
    TooManyAttempts,
    #[error(transparent)]
    System(#[from] std::io::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
}

type Result<T, E = AccountError> = std::result::Result<T, E>;

impl From<AccountError> for Problem {
    fn from(error: AccountError) -> Self {
        match error {
            AccountError::NotFound(_) => Self::not_found(error),
            AccountError::Invalid(_) => Self::bad_request(error),
            AccountError::WrongPassword => Self::new(StatusCode::UNAUTHORIZED, error),
            AccountError::TooManyAttempts => Self::new(StatusCode::TOO_MANY_REQUESTS, error),
            AccountError::System(_) => Self::internal(error),
            AccountError::Store(error) => error.into(),
        }
    }
}

impl Accounts {
    pub fn new(store: Store) -> Self {
        Self { store }
    }

    /// One transaction. `work` must refuse before it writes, since only a failure of the store rolls back.
    fn write<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        self.store.write(|db| match work(db) {
            Err(AccountError::Store(error)) => Err(error),
            outcome => Ok(outcome),
        })?
    }
}

/// Names are the same in any letter case.
fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

fn find(db: &Db, name: &str) -> Result<User> {
    let missing = || AccountError::NotFound(format!("there is no user {name:?}; `deepsonde users list` shows them"));
    db.user_named(&folded(name))?.ok_or_else(missing)
}
