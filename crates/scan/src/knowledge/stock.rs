//! Files and addresses that belong to libraries and third parties, not to the page.

use url::Url;

use super::signs::Signs;
use super::{entries, lists, occurs};

/// File or package names of map libraries, without version and `.min`.
const MAP_LIBRARIES: &[(&str, &str)] = &[
    ("OpenLayers 2", "openlayers"),
    ("OpenLayers", "ol ol3 ol-ext ol-layerswitcher ol3-layerswitcher ol-popup ol-geocoder olms olcesium"),
    (
        "Leaflet",
        "leaflet leaflet-providers esri-leaflet esri-leaflet-geocoder esri-leaflet-vector leaflet.markercluster \
         leaflet.draw leaflet-hash leaflet-measure leaflet-search leaflet-heat leaflet.wms leaflet.pattern \
         leaflet.rotatedmarker leaflet-control-geocoder.geocoder control.geocoder l.control.locate proj4leaflet",
    ),
    ("Cesium", "cesium"),
    ("Mapbox", "mapbox-gl mapbox-gl-geocoder mapbox-gl-draw"),
    ("MapLibre", "maplibre-gl"),
    ("deck.gl", "deck.gl deckgl"),
    ("GeoExt", "geoext"),
];

/// The names of each library that sites also give to the script that uses it.
const NAMESAKES: [&str; 3] = ["leaflet", "ol openlayers", "cesium"];

/// Hosts that serve one map library under any file name.
const MAP_LIBRARY_HOSTS: &[(&str, &str)] = &[
    ("ArcGIS", "js.arcgis.com serverapi.arcgisonline.com"),
    ("Google Maps", "maps.googleapis.com maps.google.com"),
    ("Mapbox", "api.mapbox.com api.tiles.mapbox.com"),
];

const OTHER_LIBRARIES: &str = "jquery jquery-ui jquery-migrate jquery.mobile jquery.datatables datatables bootstrap \
    popper modernizr html5shiv respond lodash underscore backbone moment angular react react-dom vue d3 chart plotly \
    highcharts highstock echarts three turf proj4 proj4js jsts ext-all ext-base require dojo polyfill polyfills axios \
    select2 handlebars mustache knockout papaparse jszip jspdf html2canvas xlsx fontawesome materialize semantic swiper \
    slick rbush labelgun autolinker htmlwidgets mathjax pdf pdf.worker tinymce ckeditor socket.io sw service-worker";

/// Words that mark a build of a library.
const BUILD_WORDS: &str = "min src debug bundle slim umd esm production development full pack packed compressed \
    combined latest custom light mobile dist";

/// Opening comments of libraries.
const BANNERS: &[&str] = &[
    "jQuery v",
    "jQuery JavaScript Library",
    "jQuery UI - v",
    "Bootstrap v",
    "Leaflet 1.",
    "Leaflet, a JavaScript library",
    "OpenLayers.js -- OpenLayers Map Viewer",
    "OpenLayers. See http",
    "OpenLayers 3. See http",
    "esri-leaflet - v",
    "MapLibre GL JS",
    "Cesium - https://github.com",
    "Ext JS Library",
    "@license AngularJS",
];

/// Hosts of packages, counters, advertising and base maps. Subdomains count too.
const THIRD_PARTIES: &str = "cdnjs.cloudflare.com unpkg.com jsdelivr.net esm.sh esm.run skypack.dev jspm.io \
    code.jquery.com bootstrapcdn.com aspnetcdn.com bootcss.com bootcdn.net staticfile.org polyfill.io datatables.net \
    fontawesome.com tailwindcss.com d3js.org plot.ly highcharts.com sencha.com sencha.io cachefly.net leafletjs.com \
    openlayers.org cesium.com cesiumjs.org ajax.googleapis.com maps.googleapis.com google.com gstatic.com \
    google-analytics.com googletagmanager.com googlesyndication.com doubleclick.net facebook.net twitter.com \
    addthis.com sharethis.com disqus.com hotjar.com cookiebot.com cookielaw.org cloudflareinsights.com youtube.com \
    mapbox.com maptiler.com cartocdn.com stadiamaps.com openfreemap.org maplibre.org virtualearth.net js.arcgis.com \
    basemaps.arcgis.com basemaps-api.arcgis.com cdn.arcgis.com static.arcgis.com arcgisonline.com api.map.baidu.com \
    webapi.amap.com api-maps.yandex.ru json-schema.org";

/// Hosts of namespaces, documentation and samples: nothing there is a service.
const NO_SERVICE_HOSTS: &str = "w3.org opengis.net opengeospatial.org ogc.org purl.org schema.org isotc211.org \
    wikipedia.org github.com gitlab.com stackoverflow.com stackexchange.com npmjs.com leafletjs.com openlayers.org \
    docs.geoserver.org developers.arcgis.com creativecommons.org mozilla.org apache.org reactjs.org react.dev \
    vuejs.org angular.io youtube.com facebook.com twitter.com linkedin.com unpkg.com jsdelivr.net cdnjs.cloudflare.com \
    tile.openstreetmap.org nominatim.openstreetmap.org api.mapbox.com www.esri.com www.mapinfo.com www.qgis.org \
    mapserver.gis.umn.edu";

/// Services that libraries have built in as base maps or defaults, as the start of host and path.
const BUILT_IN_SERVICES: &str = "server.arcgisonline.com/ services.arcgisonline.com/ a.arcgisonline.com/ \
    .maptiles.arcgis.com/ basemaps-api.arcgis.com/ basemaps.arcgis.com/ elevation3d.arcgis.com/ \
    elevation.arcgis.com/ static.arcgis.com/ tiledbasemaps.arcgis.com/ worldwind25.arc.nasa.gov/ \
    worldwind26.arc.nasa.gov/ worldwind27.arc.nasa.gov/";

/// Geocoders, which viewers and libraries list among their services.
const GEOCODERS: &str = "nominatim //photon.";

/// Keys by which a plug-in's catalogue of base maps is known, wherever it is bundled.
pub const PROVIDER_CATALOGUE: [&str; 3] = ["OpenStreetMap", "OpenSeaMap", "Thunderforest"];

/// Parts of the paths of files that hold no layer definitions.
const IDLE_FILES: &str = "/node_modules/ /bower_components/ /locale /i18n/ /nls/ /lang/ /translations/ /package.json \
    manifest.json /tileset.json /sprite /sitemap /opensearch /feed.xml /rss .geo.json .topo.json worker. /workers/ \
    /tsconfig /schema";

pub fn is_under(hosts: &str, host: &str) -> bool {
    entries(hosts).any(|known| matches!(host.as_bytes().strip_suffix(known), Some([] | [.., b'.'])))
}

/// `Some` for a file that is not worth a request, with the map library that it is, if any.
pub fn by_address(url: &Url) -> Option<Signs> {
    let (host, path) = (url.host_str().unwrap_or_default(), url.path().to_ascii_lowercase());
    let name = library_name(path.rsplit('/').next().unwrap_or_default());
    let is_script = !path.ends_with(".json") && !path.ends_with(".xml");
    // This part of a package host serves people's own repositories.
    let is_foreign = is_under(THIRD_PARTIES, host) && !path.starts_with("/gh/");
    let is_named = |names: &str| {
        is_script && lists(names, &name) || is_foreign && path.split(['/', '@']).any(|part| lists(names, part))
    };
    let by_name = MAP_LIBRARIES.iter().find(|(_, names)| is_named(names));
    match by_name.or_else(|| MAP_LIBRARY_HOSTS.iter().find(|(_, hosts)| lists(hosts, host))) {
        Some((library, _)) => Some(Signs::of_library(library)),
        None => (is_foreign || is_named(OTHER_LIBRARIES)).then(Signs::default),
    }
}

/// `jquery-3.5.1.slim.min.js` is `jquery`.
fn library_name(file: &str) -> String {
    let mut name = file.strip_suffix(".js").unwrap_or(file);
    while let Some((rest, last)) = name.rsplit_once(['.', '-', '_']) {
        let is_version = last.len() < 5 && last.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit());
        if !is_version && !lists(BUILD_WORDS, last) {
            break;
        }
        name = rest;
    }
    name.to_owned()
}

/// Whether a file opens as a library does. A bundle may too, and hold a site's own code after it.
pub fn has_banner(source: &str) -> bool {
    let opening = &source.as_bytes()[..source.len().min(300)];
    BANNERS.iter().any(|banner| memchr::memmem::find(opening, banner.as_bytes()).is_some())
}

pub fn has_licence(source: &[u8]) -> bool {
    memchr::memmem::find(&source[..source.len().min(300)], b"Copyright").is_some()
}

/// Whether a script only bears the name of a map library, which the page has loaded already.
pub fn is_namesake<'u>(script: &Url, mut earlier: impl Iterator<Item = &'u Url>) -> bool {
    let file = |url: &'_ Url| url.path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let stem = script.path().rsplit('/').next().and_then(|file| file.strip_suffix(".js")).unwrap_or_default();
    NAMESAKES.iter().find(|names| lists(names, stem)).is_some_and(|names| {
        !is_under(THIRD_PARTIES, script.host_str().unwrap_or_default())
            && earlier.any(|other| lists(names, &library_name(&file(other))))
    })
}

pub fn is_idle_file(url: &Url) -> bool {
    occurs(IDLE_FILES, &url.path().to_ascii_lowercase())
}

pub fn hosts_no_service(host: &str) -> bool {
    is_under(NO_SERVICE_HOSTS, host)
}

pub fn is_built_in(url: &Url) -> bool {
    occurs(BUILT_IN_SERVICES, &format!("{}{}", url.host_str().unwrap_or_default(), url.path().to_ascii_lowercase()))
}

pub fn is_geocoder(url: &Url) -> bool {
    occurs(GEOCODERS, &url[..url::Position::AfterPath])
}

pub fn is_bundle_name(url: &Url) -> bool {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    occurs("app main bundle index all script site map", &name.to_ascii_lowercase())
}
