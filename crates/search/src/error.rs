use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Meaning(#[from] meaning::Error),
    #[error(
        "the search index in {} failed: {reason}; check that the disk has room, or delete that folder, which is then \
         rebuilt from the store",
        folder.display()
    )]
    Index { folder: PathBuf, reason: String },
}

/// For long loops within the index.
#[inline]
pub(crate) fn check_interrupt() -> tantivy::Result<()> {
    store::check_interrupt().map_err(|error| tantivy::TantivyError::InternalError(error.to_string()))
}

/// A mistake of whoever asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{parameter}: {reason}")]
pub struct QueryError {
    /// Its name in an address.
    pub parameter: String,
    pub reason: String,
}

impl QueryError {
    pub fn new(parameter: &str, reason: impl Into<String>) -> Self {
        Self { parameter: parameter.into(), reason: reason.into() }
    }
}
