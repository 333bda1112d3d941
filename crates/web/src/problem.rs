//! Why a request failed: problem details (RFC 9457) for a program, an error page for a person.

use std::fmt::Display;
use std::time::Duration;

use accounts::AccountError;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

#[derive(Clone, Debug)]
pub struct Problem {
    pub status: StatusCode,
    /// What failed, why, and what to do next.
    pub detail: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Display) -> Self {
        Self { status, detail: detail.to_string() }
    }

    pub fn bad_request(detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn not_found(detail: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    /// The cause goes to the log alone, since it may name paths and hosts.
    pub fn internal(cause: impl Display) -> Self {
        eprintln!("A request failed: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the portal failed; try again, or ask its operator to see the log")
    }

    pub(crate) fn too_slow(deadline: Duration) -> Self {
        let detail =
            format!("there was no answer within {} seconds; ask for less, or try again later", deadline.as_secs());
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }

    fn title(&self) -> &'static str {
        self.status.canonical_reason().unwrap_or("Error")
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Refused(reason) => Self::bad_request(reason),
            store::Error::Moved(_) => Self::new(StatusCode::PRECONDITION_FAILED, error),
            store::Error::Interrupted => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
            store::Error::DiskFull => Self::new(StatusCode::INSUFFICIENT_STORAGE, "the portal's disk is full"),
            error => Self::internal(error),
        }
    }
}

impl From<search::QueryError> for Problem {
    fn from(error: search::QueryError) -> Self {
        Self::bad_request(error)
    }
}

impl From<search::Error> for Problem {
    fn from(error: search::Error) -> Self {
        match error {
            search::Error::Query(error) => error.into(),
            search::Error::Store(error) => error.into(),
            error => Self::internal(error),
        }
    }
}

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

impl From<sites::Error> for Problem {
    fn from(error: sites::Error) -> Self {
        match error {
            sites::Error::NotFound(_) => Self::not_found(error),
            sites::Error::Invalid(_) => Self::bad_request(error),
            sites::Error::Conflict(_) => Self::new(StatusCode::CONFLICT, error),
            sites::Error::BadKey => Self::new(StatusCode::UNAUTHORIZED, error),
            sites::Error::File { .. } => Self::internal(error),
            sites::Error::Store(error) => error.into(),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = serde_json::json!({
            "type": "about:blank", "title": self.title(), "status": self.status.as_u16(), "detail": self.detail,
        });
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        (self.status, content_type, axum::Extension(self), body.to_string()).into_response()
    }
}
