//! One entry in the table of routes.

use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::Method;
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodFilter, MethodRouter, on};

use crate::shares::Work;
use crate::waiting::{Waiting, answer_soon};
use crate::{Access, Portal, envelope};

pub struct Route {
    pub method: Method,
    /// With `{name}` for a part that varies.
    pub path: &'static str,
    pub access: Access,
    pub(crate) work: Work,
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
        let work = match access {
            Access::Everyone | Access::Catalogue => Work::Ordinary,
            Access::Role(_) | Access::FilterKey => Work::Member,
        };
        Self { method, path, access, work, handler: on(filter, handler) }
    }

    /// For a route whose work grows with what is stored or sent. It then waits for others of its kind, not they for it.
    pub(crate) fn expensive(self) -> Self {
        Self { work: self.work.made_expensive(), ..self }
    }

    pub(crate) fn doing(self, work: Work) -> Self {
        Self { work, ..self }
    }

    /// For a route that waits for another server, which may hang.
    pub(crate) fn relayed(self) -> Self {
        Self { handler: self.handler.route_layer(from_fn_with_state(Waiting::default(), answer_soon)), ..self }
    }

    pub(crate) fn taking_files(self) -> Self {
        Self { handler: self.handler.layer(DefaultBodyLimit::max(envelope::MAX_FILE_BYTES)), ..self }.expensive()
    }
}
