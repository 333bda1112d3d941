//! The one table of routes. Nothing is served that does not stand here with its access.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::http::{Method, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodFilter, MethodRouter, on};
use tower_http::compression::CompressionLayer;

use crate::Access::{self, Catalogue, Everyone};
use crate::{Portal, Problem, access, assets, envelope, pages};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/assets/{version}/{name}", Everyone, assets::serve),
        Route::new(Method::GET, "/robots.txt", Everyone, assets::robots),
        // Pages
        Route::new(Method::GET, "/", Catalogue, pages::connect::page),
        // JSON API and catalogue standards

        // Accounts, sites and the console
    ]
}

pub struct Route {
    pub method: Method,
    /// With `{name}` for a part that varies.
    pub path: &'static str,
    pub access: Access,
    handler: MethodRouter<Portal>,
}

impl Route {
    fn new<T: 'static>(method: Method, path: &'static str, access: Access, handler: impl Handler<T, Portal>) -> Self {
        let filter = MethodFilter::try_from(method.clone()).expect("the table holds only standard methods");
        Self { method, path, access, handler: on(filter, handler) }
    }
}

pub(crate) fn router(portal: &Portal) -> Router {
    let add = |router: Router<Portal>, route: Route| {
        let guard = from_fn_with_state((portal.clone(), route.access), access::guard);
        router.route(route.path, route.handler.route_layer(guard))
    };
    let wrong_method = async |method: Method| {
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("this address does not take {method}"))
    };
    routes()
        .into_iter()
        .fold(Router::new(), add)
        .fallback(async || Problem::not_found("there is nothing at this address; check its spelling"))
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::max(envelope::MAX_BODY_BYTES))
        .layer(from_fn_with_state(portal.clone(), envelope::wrap))
        .layer(CompressionLayer::new().quality(tower_http::CompressionLevel::Fastest))
        .with_state(portal.clone())
}
