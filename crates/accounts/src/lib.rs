//! Users and how they prove who they are: a password for a session, or an API token.
//!
//! [`Accounts`] serves the command line and the routes alike. Its methods block, and each change is written to the
//! audit log in its own transaction.

mod error;
mod guessing;
mod handle;
mod passwords;
mod sessions;
mod tokens;
mod users;

pub use error::{AccountError, Result};
pub use guessing::Client;
pub use handle::Accounts;
pub use passwords::MIN_PASSWORD_CHARACTERS;
pub use sessions::{LoggedIn, Login, PasswordChange, SESSION_HOURS, SESSION_PREFIX};
pub use store::Role;
pub use tokens::{IssuedToken, TOKEN_PREFIX, TokenView};
pub use users::{NewUser, UserChange, UserView};
