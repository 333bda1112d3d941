//! One entry in the table of routes.

use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};

use crate::{Access, Portal, envelope};

pub struct Route {
    pub method: Method,
    /// With `{name}` for a part that varies.
    pub path: &'static str,
    pub access: Access,
    pub(crate) handler: MethodRouter<Portal>,
}

impl Route {
    pub(crate) fn new<T: 'static>(
        method: Method,
        path: &'static str,
        access: Access,
        handler: impl Handler<T, Portal>,
    ) -> Self {
        let filter = MethodFilter::try_from(method.clone()).expect("the table holds only standard methods");
        Self { method, path, access, handler: on(filter, handler) }
    }

    pub(crate) fn taking_files(self) -> Self {
        Self { handler: self.handler.layer(DefaultBodyLimit::max(envelope::MAX_FILE_BYTES)), ..self }
    }
}
