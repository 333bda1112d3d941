//! Files that are built into the binary. Their addresses change with their content, so browsers keep them for good.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;

use crate::{Problem, world};

macro_rules! own {
    ($name:literal) => {
        ($name, include_bytes!(concat!("../assets/", $name)))
    };
}

macro_rules! from_npm {
    ($path:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/node_modules/", $path))
    };
}

static FILES: &[(&str, &[u8])] = &[
    own!("base-map.js"),
    own!("base.css"),
    own!("calls.js"),
    own!("catalogue.css"),
    own!("console.css"),
    own!("console.js"),
    own!("days.js"),
    own!("dom.js"),
    own!("drawings.js"),
    own!("feature-files.js"),
    own!("feature-info.js"),
    own!("geometry.js"),
    own!("icon.svg"),
    own!("input.js"),
    own!("layer-page.js"),
    own!("login.js"),
    own!("map-state.js"),
    own!("messages.js"),
    own!("missing-layers.js"),
    own!("overview-page.js"),
    own!("parts.css"),
    own!("parts.js"),
    own!("places.css"),
    own!("places.js"),
    own!("preview-page.js"),
    own!("preview.js"),
    own!("refresh.js"),
    own!("saving.js"),
    own!("search-area.js"),
    own!("search-form.js"),
    own!("search-page.js"),
    own!("search.css"),
    own!("stage.css"),
    own!("stage.js"),
    own!("status.js"),
    own!("styling.js"),
    own!("swipe.js"),
    own!("threshold.js"),
    own!("time-control.js"),
    own!("touch.css"),
    own!("training.js"),
    ("flatgeobuf.js", from_npm!("flatgeobuf/dist/flatgeobuf-geojson.min.js")),
    ("inter.woff2", from_npm!("@fontsource-variable/inter/files/inter-latin-wght-normal.woff2")),
    ("inter-extended.woff2", from_npm!("@fontsource-variable/inter/files/inter-latin-ext-wght-normal.woff2")),
    ("ol.css", from_npm!("ol/ol.css")),
    ("ol.js", from_npm!("ol/dist/ol.js")),
    ("olms.js", from_npm!("ol-mapbox-style/dist/olms.js")),
    ("proj4.js", from_npm!("proj4/dist/proj4.js")),
];

static BASE_MAP: LazyLock<String> = LazyLock::new(world::base_map);
static WORLD_IMAGE: LazyLock<String> = LazyLock::new(world::image);

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    (FILES, env!("CARGO_PKG_VERSION")).hash(&mut hasher);
    format!("{:08x}", hasher.finish() as u32)
});

pub(crate) fn href(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

pub(crate) async fn serve(Path((_, name)): Path<(String, String)>) -> Result<impl IntoResponse, Problem> {
    let bytes = match name.as_str() {
        "world.json" => Some(tokio::task::block_in_place(|| BASE_MAP.as_bytes())),
        "world.svg" => Some(WORLD_IMAGE.as_bytes()),
        _ => FILES.iter().find(|(own, _)| *own == name).map(|(_, bytes)| *bytes),
    };
    let bytes = bytes.ok_or_else(|| Problem::not_found("there is no such file; reload the page"))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "font/woff2",
    };
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes))
}

/// Previews cost other people's servers a request, and searches have no end.
pub(crate) async fn robots() -> &'static str {
    "User-agent: *\nDisallow: /?\nDisallow: /api/compare\nDisallow: /changes\nDisallow: /compare\nDisallow: /export\nDisallow: /preview\n"
}
