//! The portal's pages, its preview proxy and its safety. A browser tries them in `tests/real/test_portal.py`.

use std::io::Cursor;

use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::support::*;

pub const GERMANY: [f64; 4] = [10.0, 50.0, 12.0, 51.0];
const BRAZIL: [f64; 4] = [-60.0, -16.0, -52.0, -10.0];
pub const GREEN: [u8; 4] = [30, 120, 60, 255];
const BLUE: [u8; 4] = [20, 60, 200, 255];
/// The tile from 11.25° to 12.66° east and from 49.84° to 50.74° north.
pub const GERMAN_TILE: &str = "tiles/8/136/86";

/// A running portal, asked as a browser asks.
pub struct Portal {
    pub api: Served,
    pub store: Deepsonde,
}

type Answer = ureq::http::Response<Vec<u8>>;

impl Portal {
    pub fn start(deepsonde: Deepsonde, command: &[&str]) -> Self {
        Self { api: Served::by(&deepsonde, command), store: deepsonde }
    }

    /// With the one service at `/wms` of this site.
    pub fn of(site: &Site, settings: &str) -> Self {
        let deepsonde = Deepsonde::new();
        deepsonde.settings(&format!("[portal]\n{settings}"));
        deepsonde.ok(&["add", &site.url("/wms?SERVICE=WMS")]);
        deepsonde.ok(&["check"]);
        Self::start(deepsonde, &["serve"])
    }

    pub fn ask(&self, path: &str, accept: &str) -> Answer {
        let address = url::Url::parse(&format!("{}{path}", self.api.origin)).unwrap();
        let answer = self.api.agent.get(address.as_str()).header("accept", accept).call().unwrap();
        answer.map(|mut body| body.read_to_vec().unwrap())
    }

    #[track_caller]
    pub fn text(&self, path: &str, status: u16) -> String {
        let answer = self.ask(path, "text/html");
        let text = String::from_utf8(answer.body().clone()).unwrap();
        assert_eq!(answer.status(), status, "{path}: {text}");
        text
    }

    #[track_caller]
    pub fn tile(&self, path: &str) -> RgbaImage {
        let answer = self.ask(path, "*/*");
        assert_eq!(answer.status(), 200, "{path}: {}", String::from_utf8_lossy(answer.body()));
        image::load_from_memory(answer.body()).unwrap().into_rgba8()
    }

    /// The identifier of the first layer that the search page links to.
    pub fn layer(&self, words: &str) -> String {
        identifier(&self.text(&format!("/?q={words}"), 200), "/layers/")
    }
}

fn identifier(page: &str, path: &str) -> String {
    page.split_once(path).unwrap().1.chars().take(16).collect()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "\"{part}\" is missing from: {text}");
    }
}

/// A WMS with these layers, whose other requests go to `answer`.
pub fn service(layers: String, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Site {
    let info = "<GetFeatureInfo><Format>text/html</Format></GetFeatureInfo></Request>";
    Site::new(move |request| match request.parameter("request").as_str() {
        "GetCapabilities" => {
            Reply::xml(capabilities(&request.here("/wms"), "Atlas", &layers).replace("</Request>", info))
        }
        _ => answer(request),
    })
}

fn atlas() -> Site {
    let layers = layer("de", "Land cover 2010", GERMANY) + &layer("br", "Roads of Mato Grosso", BRAZIL);
    service(layers, |_| picture(GREEN))
}

/// A queryable layer over Germany, with more elements.
pub fn layer_with(title: &str, elements: &str) -> String {
    layer("de", title, GERMANY).replace("<Layer>", "<Layer queryable=\"1\">").replace("</Layer>", elements) + "</Layer>"
}

#[test]
fn a_search_shows_marked_matches_their_state_and_the_ways_to_open_them() {
    let portal = Portal::of(&atlas(), "");
    let page = portal.text("/?q=land+cover&bbox=Germany", 200);
    let id = identifier(&page, "/layers/");
    assert_says(&page, &["<mark>Land cover</mark> 2010", ">Draws<", "1 layer<", r#"data-bbox="10,50,12,51""#]);
    assert_says(&page, &["/?q=land+cover&amp;bbox=Germany&amp;year=2010", &format!("/preview?layer={id}")]);
    assert!(!page.contains("Mato Grosso"));

    let layer = portal.text(&format!("/layers/{id}"), 200);
    assert_says(&layer, &["Why it is tagged as land cover", "REQUEST=GetMap", "REQUEST=GetCapabilities", "100%"]);
    let service = portal.text(&format!("/services/{}", identifier(&layer, "/services/")), 200);
    assert_says(&service, &["2 layers", "Roads of Mato Grosso", "WMS 1.3.0"]);
    assert_says(&portal.text("/?q=roads&group=service", 200), &["1 service<", "<mark>Roads</mark> of Mato Grosso"]);
}

#[test]
fn a_compound_is_marked_for_a_word_but_not_for_half_of_a_term() {
    let title = "Bodenbedeckung in Mitteldeutschland mit den Gewässern und der Stadtgrenze";
    let portal = Portal::of(&service(layer("de", title, GERMANY), |_| picture(GREEN)), "");
    assert_says(&portal.text("/?q=land+cover", 200), &["<mark>Bodenbedeckung</mark> in Mitteldeutschland"]);
    assert_says(&portal.text("/?q=land", 200), &["<mark>Mitteldeutschland</mark>"]);
}

#[test]
fn a_legend_that_does_not_load_is_told_apart_from_none() {
    for (status, answered, cause) in
        [(500, 502, "did not load"), (401, 502, "did not load (needs a login)"), (404, 404, "offers no legend")]
    {
        let portal = Portal::of(&service(layer("de", "Forest", GERMANY), move |_| Reply::empty(status)), "");
        portal.api.refuses(&format!("/preview/{}/legend", portal.layer("forest")), answered, cause);
    }
}

#[test]
fn the_history_of_a_service_has_times_like_all_others() {
    let portal = Portal::of(&atlas(), "");
    let service = portal.api.json(&format!("/api/services/{}", identifier(&portal.text("/", 200), "/services/")));
    assert_eq!(service["checks"][0]["at"], service["checked"]);
    assert!(service["events"][0]["at"].as_str().unwrap() >= service["first_seen"].as_str().unwrap());
}

#[test]
fn empty_states_say_what_to_do() {
    let empty = Portal::start(Deepsonde::new(), &["serve"]);
    assert_says(&empty.text("/", 200), &["The catalogue is still empty", "deepsonde crawl"]);
    assert_says(&empty.text("/overview", 200), &["Nothing to count yet"]);
    assert_says(&empty.text("/preview", 200), &["No layers on the map yet"]);

    let page = Portal::of(&atlas(), "").text("/?q=roads&bbox=Germany", 200);
    assert_says(&page, &["No layers found", r#"href="/?q=roads">Search everywhere"#]);
}

#[test]
fn a_bad_request_gets_its_cause_as_a_page_or_as_problem_details() {
    let portal = Portal::start(Deepsonde::new(), &["serve"]);
    assert_says(&portal.text("/?q=forest&bbox=1,2,3", 400), &["A box is four numbers", r#"value="forest""#]);
    assert_says(&portal.text("/?bbox=0,50,1,40", 400), &["lies above north"]);
    assert_says(&portal.text("/?limit=101", 400), &["1 to 100 results"]);
    assert_says(&portal.text(&format!("/?q={}", "a".repeat(501)), 400), &["longer than 500 characters"]);
    portal.api.refuses(&format!("/?q={}", "a".repeat(9000)), 400, "8192 bytes");
    portal.api.refuses("/export?format=pdf", 400, "use csv, geojson, jsonl or qgis");
    portal.api.refuses("/export?kidn=wms", 400, "no parameter \"kidn\"");
    portal.api.refuses("/preview/1/tiles/a/0/0", 400, "(a)");
    portal.api.refuses(&format!("/preview?{}", "layer=1&".repeat(9)), 400, "up to 8 layers");
    for path in ["/layers/1", "/layers/x/qgis", "/services/1", "/preview?layer=1", "/nowhere"] {
        assert_says(&portal.text(path, 404), &["<h1>Nothing here</h1>"]);
        portal.api.refuses(path, 404, "; ");
    }
}

#[test]
fn fetched_text_stays_text_on_every_page() {
    let title = "Forest &lt;script&gt;alert(1)&lt;/script&gt; \"x\" onload=\"y\" &lt;3";
    let link = r#"<MetadataURL><OnlineResource xlink:href="javascript:alert(2)"/></MetadataURL>"#;
    let site = service(layer_with(title, &format!("<Abstract>{title}</Abstract>{link}")), |request| {
        match request.parameter("request").as_str() {
            "GetFeatureInfo" => Reply::html("<table><tr><td>class</td> <td><b onclick=x>Forest</b></td></tr></table>"),
            _ => exception("&lt;img src=x onerror=y&gt;"),
        }
    });
    let portal = Portal::of(&site, "");
    let id = portal.layer("forest");
    let service = identifier(&portal.text("/", 200), "/services/");
    let searches = ["/?q=\"<img src=x>\" OR forest", "/?group=service"].map(String::from);
    let others = [format!("/layers/{id}"), format!("/preview?layer={id}"), format!("/services/{service}")];
    for path in searches.iter().chain(&others) {
        let page = portal.text(path, 200);
        assert_says(&page, &["&lt;script&gt;alert(1)", "onload=&quot;y&quot; &lt;3"]);
        for markup in ["<script>", "<img src=x", "href=\"javascript:", " style=", "<style"] {
            assert!(!page.contains(markup), "{path} holds {markup}");
        }
    }
    assert_eq!(portal.api.json(&format!("/preview/{id}/info?lon=11&lat=50.5&span=1")), json!(["class Forest"]));
}

#[test]
fn every_answer_carries_the_content_policy_which_admits_only_the_base_map() {
    let portal = Portal::of(&atlas(), "base_map = 'https://tiles.example/{z}/{x}/{y}.png'");
    for path in ["/", "/nowhere", "/robots.txt", "/export", "/api/search"] {
        let answer = portal.ask(path, "text/html");
        let policy = answer.headers()["content-security-policy"].to_str().unwrap();
        assert_says(
            policy,
            &["default-src 'none'", "script-src 'self';", "img-src 'self' data: https://tiles.example;"],
        );
        assert!(!policy.contains("unsafe"));
        assert_eq!(answer.headers()["x-content-type-options"], "nosniff");
    }
}

#[test]
fn a_service_without_web_mercator_is_warped_with_its_colours_and_places_exact() {
    // Green west of 12° east, and blue beyond it.
    let draw = |request: &Request| {
        let edges: Vec<f64> = request.parameter("bbox").split(',').map(|edge| edge.parse().unwrap()).collect();
        let longitude = |column| edges[1] + (edges[3] - edges[1]) * (f64::from(column) + 0.5) / 256.0;
        let image = RgbaImage::from_fn(256, 256, |column, _| Rgba(if longitude(column) < 12.0 { GREEN } else { BLUE }));
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        Reply::new("image/png", png.into_inner())
    };
    let site = Site::new(move |request| match request.parameter("crs").as_str() {
        "EPSG:4326" => draw(request),
        _ => Reply::xml(
            capabilities(&request.here("/wms"), "Atlas", &layer("de", "Forest", GERMANY))
                .replace("<CRS>EPSG:3857</CRS>", ""),
        ),
    });
    let portal = Portal::of(&site, "");
    let id = portal.layer("forest");
    let tile = portal.tile(&format!("/preview/{id}/{GERMAN_TILE}"));
    assert_eq!([0, 135, 137, 255].map(|column| tile.get_pixel(column, 100).0), [GREEN, GREEN, BLUE, BLUE]);

    let asked = site.requests().len();
    assert!(portal.tile(&format!("/preview/{id}/tiles/8/0/0")).pixels().all(|pixel| pixel[3] == 0));
    assert_eq!(site.requests().len(), asked, "a tile outside the layer costs its server nothing");
}

#[test]
fn the_proxy_asks_only_for_what_the_catalogue_offers() {
    let time = r#"<Dimension name="time" default="2020">2010/2020/P5Y</Dimension>"#;
    let site = service(layer_with("Forest", time), |request| match request.parameter("time").as_str() {
        "2015" => picture(BLUE),
        "2010" => Reply::html("<script>alert(1)</script>"),
        _ => picture(GREEN),
    });
    let portal = Portal::of(&site, "");
    let (id, elsewhere) = (portal.layer("forest"), Site::new(|_| picture(BLUE)));
    let tile = format!("/preview/{id}/{GERMAN_TILE}");
    assert_says(&portal.text(&format!("/preview?layer={id}@2015"), 200), &[r#"value="2015" selected"#]);
    assert_eq!(portal.tile(&format!("{tile}?time=2015")).get_pixel(9, 9).0, BLUE);
    assert_eq!(portal.tile(&format!("{tile}?url={}", elsewhere.url("/"))).get_pixel(9, 9).0, GREEN);
    assert!(elsewhere.requests().is_empty());

    portal.api.refuses(&format!("{tile}?time=2010"), 502, "no readable image");
    portal.api.refuses(&format!("{tile}?time=2016"), 400, "no such time step");
    portal.api.refuses(&format!("/preview/1/{GERMAN_TILE}"), 404, "no such layer");
    portal.api.refuses(&format!("/preview/{id}/tiles/2/4/0"), 404, "no such tile");
    portal.api.refuses(&format!("/preview/{id}/info?lon=NaN&lat=0&span=1"), 400, "not on the globe");
    portal.api.refuses(&format!("/preview/{id}/info?lon=11"), 400, "lat is missing");
}

#[test]
fn previews_obey_the_refusal_of_private_addresses() {
    let (site, deepsonde) = (atlas(), Deepsonde::new());
    deepsonde.ok(&["add", &site.url("/wms?SERVICE=WMS")]);
    let asked = site.requests().len();
    let portal = Portal::start(deepsonde, &["serve", "--allow-private=127.0.0.2"]);
    portal.api.refuses(&format!("/preview/{}/{GERMAN_TILE}", portal.layer("cover")), 502, "private address");
    assert_eq!(site.requests().len(), asked);
}

#[test]
fn previews_past_their_rate_are_refused_and_pages_still_answer() {
    let portal = Portal::of(&atlas(), "previews_per_minute = 2");
    let legend = format!("/preview/{}/legend", portal.layer("cover"));
    let answers: Vec<Answer> = (0..5).map(|_| portal.ask(&legend, "*/*")).collect();
    assert_eq!([answers[0].status(), answers[1].status()], [200, 200]);
    let refused = answers.iter().find(|answer| answer.status() == 429).unwrap();
    assert!(refused.headers().contains_key("retry-after"));
    portal.text("/", 200);
}

#[test]
fn an_arcgis_layer_has_its_own_legend_entries() {
    let dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    let site = Site::new(move |request| {
        let legend = |id, label| json!({"layerId": id, "legend": [{"label": label, "imageData": dot}]});
        let layers = json!([{"id": 0, "name": "Soils"}, {"id": 1, "name": "Woods"}]);
        Reply::json(&match request.path().ends_with("legend") {
            true => json!({"layers": [legend(0, "Loam"), legend(1, "Beech")]}),
            false => json!({"currentVersion": 10.9, "mapName": "Atlas", "capabilities": "Map", "layers": layers}),
        })
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/arcgis/rest/services/Atlas/MapServer")]);
    let portal = Portal::start(deepsonde, &["serve"]);
    let legend = portal.api.json(&format!("/preview/{}/legend", portal.layer("woods")));
    assert_eq!(texts(legend.as_array().unwrap(), "label"), ["Beech"]);
}

#[test]
fn an_export_holds_all_results_and_the_pager_reaches_the_last() {
    let wells: String = (0..620).map(|n| layer(&format!("w{n}"), &format!("Well {n}"), BRAZIL)).collect();
    let portal = Portal::of(&service(wells + &layer("de", "Forest", GERMANY), |_| picture(GREEN)), "");
    assert_says(
        &portal.text("/?q=well", 200),
        &["620 layers", "/?q=well&amp;offset=600", "/export?format=csv&amp;q=well"],
    );
    assert_eq!(portal.text("/?q=well&offset=600", 200).matches("<li class=\"hit\"").count(), 20);
    assert_says(&portal.text("/?q=well&offset=620", 200), &["The results end before this page"]);

    assert_eq!(portal.text("/export?format=csv&q=well&offset=20", 200).lines().count(), 1 + 620);
    assert_eq!(portal.api.json("/export?format=geojson&q=well")["features"].as_array().unwrap().len(), 620);
    assert_eq!(portal.api.json("/export?format=jsonl&q=well&group=service")["layer_count"], 621);
    assert_eq!(portal.text("/export?format=qgis&q=well", 200).matches("<wms ").count(), 1);
}

/// A MaxMind database whose one node puts every IPv4 address in this country.
fn ip_database(country: &str) -> Vec<u8> {
    let text = |text: &str| [&[0x40 | text.len() as u8], text.as_bytes()].concat();
    let map = |entries: &[(&str, Vec<u8>)]| {
        let content = entries.iter().flat_map(|(key, value)| [text(key), value.clone()].concat());
        std::iter::once(0xe0 | entries.len() as u8).chain(content).collect::<Vec<u8>>()
    };
    let short = |number: u8| vec![0xa1, number];
    let metadata = map(&[
        ("binary_format_major_version", short(2)),
        ("binary_format_minor_version", short(0)),
        ("build_epoch", vec![0x01, 0x02, 1]),
        ("database_type", text("Countries")),
        ("description", map(&[])),
        ("ip_version", short(4)),
        ("languages", vec![0x00, 0x04]),
        ("node_count", vec![0xc1, 1]),
        ("record_size", short(24)),
    ]);
    let record = map(&[("country", map(&[("iso_code", text(country))]))]);
    [&[0, 0, 17, 0, 0, 17][..], &[0; 16], &record, b"\xab\xcd\xefMaxMind.com", &metadata].concat()
}

#[test]
fn the_overview_says_where_its_server_locations_come_from() {
    let site = atlas();
    let page = Portal::of(&site, "").text("/overview", 200);
    assert_says(&page, &["by the contact country", "0 of 1 host could be placed", "WMS 1.3.0", "<strong>2</strong>"]);

    let files = Deepsonde::on_sqlite();
    let database = files.write("countries.mmdb", ip_database("KE"));
    let portal = Portal::of(&site, &format!("ip_database = '{}'", database.display()));
    wait_until("the host is located", || portal.text("/overview", 200).contains("Kenya: 1 host"));
    assert_says(&portal.text("/overview", 200), &["country of their IP address"]);
}

#[test]
fn what_is_added_while_the_portal_runs_is_found() {
    let (site, portal) = (atlas(), Portal::start(Deepsonde::new(), &["serve"]));
    portal.text("/", 200);
    portal.store.ok(&["add", &site.url("/wms?SERVICE=WMS")]);
    wait_until("the layer is found", || portal.text("/?q=roads", 200).contains("Mato Grosso"));
}

#[test]
fn mistakes_in_how_the_portal_is_started_name_their_cause() {
    let (deepsonde, taken) = (Deepsonde::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    deepsonde.fails(&["serve", "--listen", &taken.local_addr().unwrap().port().to_string()], 1, "choose another");
    deepsonde.fails(&["serve", "--listen", "everywhere"], 2, "such as 127.0.0.1:8080");
    for (setting, cause) in [
        ("base_map = 'https://tiles.example/'", "{z}/{x}/{y}"),
        ("public_url = 'https://example.org/maps'", "without a path"),
        ("ip_database = 'settings.toml'", "give a .mmdb file"),
    ] {
        deepsonde.settings(&format!("[portal]\n{setting}"));
        deepsonde.fails(&["serve", "--listen", "0"], 1, cause);
    }
}

#[test]
fn the_demo_ends_in_a_portal_whose_layers_draw() {
    let portal = Portal::start(Deepsonde::on_sqlite(), &["demo"]);
    let page = portal.text("/?q=land+cover", 200);
    assert_says(&page, &["Bodenbedeckung", "土地覆盖"]);
    let id = portal.layer("Bodenbedeckung+2018");
    assert_eq!(portal.tile(&format!("/preview/{id}/{GERMAN_TILE}")).get_pixel(9, 9)[3], 255);
    assert_says(&portal.text(&format!("/layers/{id}"), 200), &["How it was found", "karte.html"]);
    for (words, tile, page) in [("Castile", "7/62/47", "castile.html"), ("Deccan+plateau", "8/182/115", "deccan.html")]
    {
        let id = portal.layer(words);
        assert_eq!(portal.tile(&format!("/preview/{id}/tiles/{tile}")).get_pixel(128, 250)[3], 255, "{words}");
        assert_says(&portal.text(&format!("/layers/{id}"), 200), &["Draws", page]);
    }
    assert_eq!(portal.api.process.interrupt().status, Some(0));
}
