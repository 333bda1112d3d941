//! The one table of routes. Nothing is served that does not stand here with its access.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode};
use axum::middleware::from_fn_with_state;
use tower_http::compression::CompressionLayer;

use crate::Access::{Catalogue, Everyone, FilterKey};
use crate::shares::Work;
use crate::{
    Portal, Problem, Route, api, assets, blocked, console, cross_origin, csw, envelope, exchange, export, feed, guard,
    pages, proxy, records, shares,
};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::new(Method::GET, "/assets/{version}/{name}", Everyone, assets::serve),
        Route::new(Method::GET, "/robots.txt", Everyone, assets::robots),
        // Pages
        Route::new(Method::GET, "/", Catalogue, pages::search::page),
        Route::new(Method::GET, "/changes", Catalogue, pages::changes::page).expensive(),
        Route::new(Method::GET, "/compare", Catalogue, pages::compare::page),
        Route::new(Method::GET, "/connect", Catalogue, pages::connect::page),
        Route::new(Method::GET, "/export", Catalogue, export::results).doing(Work::Export),
        Route::new(Method::GET, "/feed", Catalogue, feed::feed),
        Route::new(Method::GET, "/layers/{id}", Catalogue, pages::layer::page),
        Route::new(Method::GET, "/layers/{id}/qgis", Catalogue, pages::layer::qgis_file),
        Route::new(Method::GET, "/overview", Catalogue, pages::overview::page).expensive(),
        Route::new(Method::GET, "/preview", Catalogue, pages::preview::page),
        Route::new(Method::GET, "/preview/{id}/file", Catalogue, proxy::file).relayed(),
        Route::new(Method::GET, "/preview/{id}/info", Catalogue, proxy::info).relayed(),
        Route::new(Method::GET, "/preview/{id}/legend", Catalogue, proxy::legend).relayed(),
        Route::new(Method::GET, "/preview/{id}/style", Catalogue, proxy::style).relayed(),
        Route::new(Method::GET, "/preview/{id}/tiles/{z}/{x}/{y}", Catalogue, proxy::tile).relayed(),
        Route::new(Method::GET, "/preview/{id}/vector/{z}/{x}/{y}", Catalogue, proxy::vector_tile).relayed(),
        Route::new(Method::GET, "/services/{id}", Catalogue, pages::service::page),
        // JSON API and catalogue standards
        Route::new(Method::GET, "/api/health", Everyone, api::health::health),
        Route::new(Method::GET, "/api/openapi.json", Everyone, api::openapi::description),
        Route::new(Method::GET, "/api/changes", Catalogue, api::changes::changes).expensive(),
        Route::new(Method::GET, "/api/compare", Catalogue, api::compare::compare),
        Route::new(Method::POST, "/api/compare", Catalogue, api::compare::compare),
        Route::new(Method::GET, "/api/layers/{id}", Catalogue, api::catalogue::layer),
        Route::new(Method::GET, "/api/overview", Catalogue, api::catalogue::overview).expensive(),
        Route::new(Method::GET, "/api/places", Catalogue, api::places::places),
        Route::new(Method::GET, "/api/search", Catalogue, api::search::search),
        Route::new(Method::GET, "/api/services", Catalogue, api::catalogue::services).expensive(),
        Route::new(Method::GET, "/api/services/{id}", Catalogue, api::catalogue::service),
        Route::new(Method::GET, "/api/services/{id}/layers", Catalogue, api::catalogue::layers),
        Route::new(Method::GET, "/metrics", Catalogue, api::metrics::metrics).doing(Work::Metrics),
        Route::new(Method::GET, "/csw", Catalogue, csw::get),
        Route::new(Method::POST, "/csw", Catalogue, csw::post),
        Route::new(Method::GET, "/records", Catalogue, records::landing_page),
        Route::new(Method::GET, "/records/", Catalogue, records::landing_page),
        Route::new(Method::GET, "/records/api", Catalogue, records::api),
        Route::new(Method::GET, "/records/conformance", Catalogue, records::conformance),
        Route::new(Method::GET, "/records/collections", Catalogue, records::collections),
        Route::new(Method::GET, "/records/collections/layers", Catalogue, records::collection),
        Route::new(Method::GET, "/records/collections/layers/queryables", Catalogue, records::queryables),
        Route::new(Method::GET, "/records/collections/layers/items", Catalogue, records::items::search),
        Route::new(Method::GET, "/records/collections/layers/items/{id}", Catalogue, records::items::one),
        // The exchange with filters
        Route::new(Method::GET, "/exchange/snapshot", FilterKey, exchange::snapshot),
        Route::new(Method::GET, "/exchange/changes", FilterKey, exchange::changes),
        Route::new(Method::POST, "/exchange/commit", FilterKey, exchange::commit),
        Route::new(Method::POST, "/exchange/unknown", FilterKey, exchange::unknown),
        Route::new(Method::POST, "/exchange/log", FilterKey, exchange::log).taking_files(),
        Route::new(Method::GET, "/exchange/lists/{format}", FilterKey, exchange::list).expensive(),
        Route::new(Method::GET, "/blocked", Everyone, blocked::page),
        Route::new(Method::POST, "/blocked", Everyone, blocked::ask).expensive(),
    ];
    routes.extend(console::routes());
    routes
}

pub(crate) fn router(portal: &Portal) -> Router {
    let add = |router: Router<Portal>, route: Route| {
        let guard = from_fn_with_state((portal.clone(), route.access), guard::guard);
        router.route(
            route.path,
            route.handler.route_layer(guard).route_layer(from_fn_with_state(route.work, shares::assign)),
        )
    };
    let wrong_method = async |method: Method| {
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("this address does not take {method}"))
    };
    let router = routes()
        .into_iter()
        .fold(Router::new(), add)
        .fallback(async || Problem::not_found("there is nothing at this address; check its spelling"))
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::max(envelope::MAX_BODY_BYTES))
        .layer(from_fn_with_state(portal.clone(), envelope::wrap))
        .layer(CompressionLayer::new().quality(tower_http::CompressionLevel::Fastest))
        .with_state(portal.clone());
    if portal.settings.allowed_origins.is_empty() {
        return router;
    }
    let is_public =
        |route: &Route| route.access == Catalogue || route.access == Everyone && route.path.starts_with("/api/");
    let public = routes().into_iter().filter(is_public).map(|route| route.path).collect();
    router.layer(cross_origin::layer(&portal.settings.allowed_origins, public))
}
