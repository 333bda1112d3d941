/// How long wrong passwords are remembered: a nuisance to one who mistypes, and a bar to one who guesses.
pub(crate) const PAUSE_MINUTES: i64 = 15;

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error("the name or the password is wrong; try again, or ask an administrator for a new password")]
    WrongPassword,
    #[error("there have been too many wrong passwords; wait {} minutes, then try again", PAUSE_MINUTES)]
    TooManyAttempts,
    #[error(transparent)]
    System(#[from] std::io::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
}

pub type Result<T, E = AccountError> = std::result::Result<T, E>;
