use fetch::FetchError;
use outcome::{Cause, Failure};

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(transparent)]
    Fetch(#[from] FetchError),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("its answer cannot be read: {0}")]
    Malformed(String),
    #[error("{0}")]
    Unusable(String),
}

impl From<serde_json::Error> for SourceError {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl SourceError {
    pub(crate) fn failure(&self) -> Failure {
        let cause = match self {
            Self::Fetch(error) => error.cause(),
            Self::Store(_) => Cause::Database,
            Self::Malformed(_) => Cause::UnreadableCatalogue,
            Self::Unusable(_) => Cause::BadRequest,
        };
        Failure::new(cause, self)
    }
}
