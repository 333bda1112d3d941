use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write to the data folder {}: {reason}; name another with --data", path.display())]
    Folder { path: PathBuf, reason: String },
    #[error("the disk is full; free some room and run the same command again, nothing stored is lost")]
    DiskFull,
    #[error("the database cannot be reached: {0}; check --database and that the server runs")]
    Unreachable(String),
    #[error("the database failed: {0}")]
    Query(String),
    #[error("the store holds a value that cannot be read ({0}); restore a backup")]
    Damaged(String),
    #[error("the store has format {found}, and this deepsonde knows only up to {known}; install a newer one")]
    TooNew { found: i64, known: i64 },
    #[error("the work was ended, since nobody waits for its result")]
    Interrupted,
    /// A [`Proviso`](crate::Proviso) no longer holds.
    #[error("{0}, so nothing was saved; look at it again, then repeat your change")]
    Moved(String),
    #[error("{0}")]
    Refused(String),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, DiskFull, NotADatabase, SystemIoFailure};
        match error.sqlite_error_code() {
            Some(DiskFull) => Self::DiskFull,
            Some(SystemIoFailure) => Self::Query(format!("{error}; check that the disk has room, then run again")),
            Some(DatabaseCorrupt | NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Query(error.to_string()),
        }
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(reported) = error.as_db_error() else {
            let cause = std::error::Error::source(&error);
            return Self::Unreachable(cause.map_or_else(|| error.to_string(), ToString::to_string));
        };
        match reported.code().code() {
            "53100" => Self::DiskFull,
            // The server is stopping or starting, or has no connection to spare.
            "53300" | "57P01" | "57P02" | "57P03" => Self::Unreachable(reported.message().into()),
            _ => Self::Query(reported.message().into()),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
