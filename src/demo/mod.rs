//! The sample web of `deepsonde demo`: map pages that hide their services, and services that draw made-up land.

mod landscape;
mod services;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use url::Url;

const FILES: [(&str, &str, &str); 9] = [
    ("/", "text/html", include_str!("site/index.html")),
    ("/brazil.html", "text/html", include_str!("site/brazil.html")),
    ("/js/brazil.js", "text/javascript", include_str!("site/brazil.js.txt")),
    ("/karte.html", "text/html", include_str!("site/karte.html")),
    ("/kenya.html", "text/html", include_str!("site/kenya.html")),
    ("/sichuan.html", "text/html", include_str!("site/sichuan.html")),
    ("/config/atlas.json", "application/json", include_str!("site/atlas.json")),
    ("/about.html", "text/html", include_str!("site/about.html")),
    ("/robots.txt", "text/plain", "User-agent: *\nDisallow: /staff/\n"),
];

/// Serves until the runtime ends, and gives the home page's address.
pub async fn serve() -> anyhow::Result<Url> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let home: Url = format!("http://{}/", listener.local_addr()?).parse()?;
    let mut router: Router = services::routes(&home);
    for (path, media_type, text) in FILES {
        let answer = ([(CONTENT_TYPE, format!("{media_type}; charset=utf-8"))], text);
        router = router.route(path, get(async move || answer));
    }
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(home)
}
