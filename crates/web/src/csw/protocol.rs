//! The version that is spoken, and how a request is refused in it.

use axum::http::StatusCode;

use crate::Problem;

pub const VERSION: &str = "2.0.2";
/// The namespace, which also names the one output schema.
pub const CSW: &str = "http://www.opengis.net/cat/csw/2.0.2";

/// An OWS exception.
#[derive(Debug)]
pub struct Exception {
    pub status: StatusCode,
    pub code: &'static str,
    pub locator: String,
    pub text: String,
}

impl Exception {
    pub fn new(code: &'static str, locator: &str, text: impl Into<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, code, locator: locator.into(), text: text.into() }
    }

    pub fn invalid(locator: &str, text: impl Into<String>) -> Self {
        Self::new("InvalidParameterValue", locator, text)
    }

    pub fn missing(locator: &str) -> Self {
        Self::new("MissingParameterValue", locator, format!("the request needs the parameter {locator}"))
    }
}

impl From<Problem> for Exception {
    fn from(problem: Problem) -> Self {
        match problem.status {
            StatusCode::BAD_REQUEST => Self::invalid("Constraint", problem.detail),
            status => Self { status, ..Self::new("NoApplicableCode", "", problem.detail) },
        }
    }
}
