//! CORS: the origins that may read the public routes.

use crate::support::console::Client;
use crate::support::*;

const VIEWER: &str = "https://viewer.example";
const ALLOWED: &str = "access-control-allow-origin";

#[test]
fn no_origin_may_read_by_default() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    let answer = Client::of(&served).with("origin", VIEWER).send("GET", "/api/search", "");
    assert_eq!((answer.status, answer.header(ALLOWED)), (200, ""));
}

#[test]
fn a_listed_origin_may_read_the_public_routes_and_others_may_not() {
    let deepsonde = Deepsonde::new();
    deepsonde.settings("[portal]\nallowed_origins = [\"https://Viewer.example:443/\"]");
    let served = Served::new(&deepsonde);
    let from = |origin: &str| Client::of(&served).with("origin", origin);
    for path in ["/api/search", "/api/search?limit=x", "/api/openapi.json", "/records", "/feed"] {
        let answer = from(VIEWER).send("GET", path, "");
        assert_eq!(answer.header(ALLOWED), VIEWER, "{path}");
        assert!(answer.headers.get_all("vary").iter().any(|it| it.to_str().unwrap().contains("origin")), "{path}");
    }
    for origin in ["http://viewer.example", "https://viewer.example.other.example", "null"] {
        assert_eq!(from(origin).send("GET", "/api/search", "").header(ALLOWED), "", "{origin}");
    }
    let preflight = from(VIEWER).with("access-control-request-method", "POST").send("OPTIONS", "/csw", "");
    assert_eq!((preflight.status, preflight.header(ALLOWED)), (200, VIEWER));
    assert!(!preflight.header("access-control-allow-headers").contains("authorization"));
}

#[test]
fn no_setting_opens_the_console_or_allows_credentials() {
    let deepsonde = Deepsonde::new();
    deepsonde.settings("[portal]\nallowed_origins = [\"*\"]");
    let served = Served::new(&deepsonde);
    let client = Client::in_role(&deepsonde, &served, "administrator").with("origin", VIEWER);
    for route in web::routes() {
        let is_public =
            route.access == web::Access::Catalogue || ["/api/health", "/api/openapi.json"].contains(&route.path);
        let path = route.path.replace(['{', '}'], "");
        for method in ["OPTIONS", "GET"] {
            let answer = client.send(method, &path, "");
            assert_eq!(answer.header(ALLOWED) == VIEWER, is_public, "{method} {path}");
            assert_eq!(answer.header("access-control-allow-credentials"), "", "{method} {path}");
        }
    }
}

#[test]
fn what_is_no_origin_is_refused_at_the_start() {
    for typed in ["viewer.example", "https://viewer.example/map", "https://*.example"] {
        let deepsonde = Deepsonde::new();
        deepsonde.settings(&format!("[portal]\nallowed_origins = [\"{typed}\"]"));
        let outcome = deepsonde.run(&["serve", "--listen", "127.0.0.1:0"]);
        assert!(
            outcome.stderr.contains(&format!("allowed_origins in [portal] holds \"{typed}\"")),
            "{}",
            outcome.stderr
        );
    }
}
