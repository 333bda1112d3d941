//! Who may use a route.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;

use crate::{Portal, Problem, Settings, exchange};

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Viewer,
    Editor,
    Administrator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Everyone,
    /// Everyone, or viewers where the settings require a login.
    Catalogue,
    Role(Role),
    /// Only a filter with its key, whatever role a visitor has.
    FilterKey,
}

/// Who sent a request. Handlers get it as an `Extension`.
#[derive(Clone, Debug, Default)]
pub struct Visitor {
    /// `None` without a login.
    pub role: Option<Role>,
}

impl Access {
    pub(crate) fn admits(self, visitor: &Visitor, settings: &Settings) -> bool {
        match self {
            Self::Everyone => true,
            Self::Catalogue => !settings.require_login || visitor.role.is_some(),
            Self::Role(needed) => visitor.role >= Some(needed),
            Self::FilterKey => false,
        }
    }
}

/// Stands before every handler.
pub(crate) async fn guard(
    State((portal, access)): State<(Portal, Access)>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if access == Access::FilterKey {
        return exchange::guard(&portal, request, next).await;
    }
    let visitor = request.extensions().get::<Visitor>().cloned().unwrap_or_default();
    match (access.admits(&visitor, &portal.settings), visitor.role) {
        (true, _) => Ok(next.run(request).await),
        (false, None) => Err(Problem::new(StatusCode::UNAUTHORIZED, "this needs a login")),
        (false, Some(_)) => {
            Err(Problem::new(StatusCode::FORBIDDEN, "your role does not allow this; ask an administrator"))
        }
    }
}
