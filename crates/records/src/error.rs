pub type Result<T, E = Error> = std::result::Result<T, E>;

/// So many records are read in about three seconds; QGIS waits for ten.
pub(crate) const MAX_TRIED: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "this constraint or order would be tried on {0} records, over the limit of {MAX_TRIED}; \
         narrow it with csw:AnyText or a box"
    )]
    TooManyToTry(usize),
    #[error(transparent)]
    Search(#[from] search::Error),
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        Self::Search(error.into())
    }
}

impl From<search::QueryError> for Error {
    fn from(error: search::QueryError) -> Self {
        Self::Search(error.into())
    }
}
