use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The site, page, category or the like does not exist.
    #[error("{0}")]
    NotFound(String),
    /// What was asked for cannot be done as it stands.
    #[error("{0}")]
    Invalid(String),
    /// Doing it would wipe out what someone else has decided meanwhile.
    #[error("{0}")]
    Conflict(String),
    #[error("the key is unknown or revoked; make one with `deepsonde filters key`")]
    BadKey,
    #[error("cannot {verb} {}: {reason}", path.display())]
    File { verb: &'static str, path: PathBuf, reason: std::io::Error },
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |reason| Self::File { verb: "read", path: path.into(), reason }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |reason| Self::File { verb: "write", path: path.into(), reason }
    }
}

impl From<topics::ProfileError> for Error {
    fn from(error: topics::ProfileError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// Refuses a number outside its limits.
pub(crate) fn within(name: &str, value: u32, limits: std::ops::RangeInclusive<u32>) -> Result<u32> {
    let (least, most) = (limits.start(), limits.end());
    let refusal = || Error::Invalid(format!("{name} cannot be {value}; give a number from {least} to {most}"));
    limits.contains(&value).then_some(value).ok_or_else(refusal)
}

/// Trims a typed text, and refuses one that is too long.
pub(crate) fn at_most(name: &str, text: &str, characters: usize) -> Result<String> {
    match text.trim() {
        text if text.chars().count() <= characters => Ok(text.into()),
        _ => Err(Error::Invalid(format!("the {name} is over the limit of {characters} characters; shorten it"))),
    }
}
