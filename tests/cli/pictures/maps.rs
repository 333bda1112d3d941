//! Verdicts on services that draw on demand.

use std::sync::atomic::{AtomicU32, Ordering};

use image::{Rgba, RgbaImage};
use serde_json::json;

use super::rig::*;
use crate::support::*;

const ONLY_DEGREES: (&str, &str) = ("<CRS>EPSG:3857</CRS>", "");

#[test]
fn the_advertised_address_is_asked_when_the_own_one_fails_and_previews_follow() {
    for advertised in ["HOME/render", "http://127.0.0.1:1/render"] {
        let checked = Checked::wms(&[("HOME/wms", advertised)], |it| map_if(it.path() == "/render", Reply::empty(404)));
        assert_eq!((checked.state(), checked.preview(PREVIEW_TILE)), ("draws", GREEN), "{advertised}");
    }
}

#[test]
fn an_advertised_address_passes_the_guard() {
    let elsewhere = Site::on_host(2, |_| picture(GREEN));
    let description = capabilities(&elsewhere.url("/render"), "Atlas", &layer("soils", "Soils", REGION));
    let site = Site::new(move |request| match request.parameter("request").as_str() {
        "GetCapabilities" => Reply::xml(description.clone()),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/wms")]);
    assert!(texts(&deepsonde.json(&["check", "--allow-private=127.0.0.1"]), "to").contains(&"down".into()));
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn several_refusals_are_overcome_one_by_one() {
    let (formats, style) = ("<Format>image/jpeg</Format><DCPType>", with("<Style><Name>plain</Name></Style>"));
    let checked = Checked::wms(&[("<DCPType>", formats), (LAYER, &style)], |request| match request {
        _ if request.parameter("crs") != "EPSG:4326" => exception("Invalid CRS"),
        _ if request.parameter("styles") != "plain" => exception("No such style"),
        _ => map_if(request.parameter("format") == "image/jpeg", exception("Unknown format")),
    });
    assert_eq!((checked.state(), checked.preview(PREVIEW_TILE)), ("draws", GREEN));
}

#[test]
fn a_server_may_mistake_the_axes_speak_an_older_version_or_refuse_transparency() {
    let swapped = Checked::wms(&[ONLY_DEGREES], |request| map_if(edges(request)[0] < 20.0, clear()));
    let older = Checked::wms(&[], |request| map_if(!request.parameter("srs").is_empty(), exception("No")));
    let opaque = Checked::wms(&[], |request| map_if(request.parameter("transparent").is_empty(), exception("No")));
    assert_eq!([swapped.state(), older.state(), opaque.state()], ["draws"; 3]);
}

#[test]
fn dimensions_without_a_default_are_named_and_a_blank_default_gives_way() {
    let required = with(r#"<Dimension name="elevation">0,500</Dimension><Dimension name="run">1,2</Dimension>"#);
    let checked = Checked::wms(&[(LAYER, &required)], |request| {
        map_if([request.parameter("elevation"), request.parameter("dim_run")] == ["500", "2"], exception("Missing"))
    });
    assert_eq!((checked.state(), checked.maps_asked()), ("draws", 2));

    let years = with(r#"<Dimension name="time" default="2020">2010/2020/P5Y</Dimension>"#);
    let checked = Checked::wms(&[(LAYER, &years)], |request| map_if(request.parameter("time") == "2015", clear()));
    assert_eq!((checked.state(), checked.preview(PREVIEW_TILE)), ("draws", GREEN));
}

#[test]
fn declared_sizes_and_a_layer_that_cannot_be_cut_are_respected() {
    let size = |request: &Request| [request.parameter("width"), request.parameter("height")];
    let small = [("</Service>", "<MaxWidth>200</MaxWidth><MaxHeight>100</MaxHeight></Service>")];
    let small = Checked::wms(&small, move |request| map_if(size(request) == ["200", "100"], exception("Too large")));
    let fixed = [("<Layer><Name>", r#"<Layer noSubsets="1" fixedWidth="512" fixedHeight="300"><Name>"#)];
    let fixed = Checked::wms(&fixed, move |request| {
        map_if(size(request) == ["512", "300"] && request.parameter("bbox") == "50,10,51,12", exception("No"))
    });
    assert_eq!([small.state(), fixed.state()], ["draws"; 2]);
}

#[test]
fn a_projected_box_tells_where_a_layer_that_claims_the_world_lies() {
    let native = r#"</EX_GeographicBoundingBox><BoundingBox CRS="EPSG:25832" minx="570000" miny="5540000" maxx="710000" maxy="5650000"/>"#;
    let world = [(">10<", ">-180<"), (">12<", ">180<"), (">50<", ">-90<"), (">51<", ">90<")];
    let checked =
        Checked::wms(&[&world[..], &[ONLY_DEGREES, ("</EX_GeographicBoundingBox>", native)]].concat(), |it| {
            map_if((48.0..51.0).contains(&edges(it)[0]) && (9.0..12.0).contains(&edges(it)[1]), clear())
        });
    assert_eq!(checked.state(), "draws");
}

#[test]
fn a_cache_that_takes_only_its_own_tiles_is_asked_for_them() {
    let grid = r#"<Capability><VendorSpecificCapabilities><TileSet><SRS>EPSG:4326</SRS>
        <BoundingBox minx="0" miny="40" maxx="16" maxy="56"/><Resolutions>0.0625 0.0078125</Resolutions>
        <Width>256</Width><Height>256</Height><Layers>soils</Layers></TileSet></VendorSpecificCapabilities>"#;
    let checked = Checked::wms(&[("<Capability>", grid)], |request| {
        map_if(edges(request).iter().all(|edge| (edge / 2.0 - (edge / 2.0).round()).abs() < 1e-6), exception("No"))
    });
    assert_eq!((checked.state(), checked.preview(PREVIEW_TILE)), ("draws", GREEN));
}

#[test]
fn a_picture_that_is_the_same_everywhere_is_no_map() {
    let notice = || png(&RgbaImage::from_fn(8, 8, |x, _| Rgba([20 * x as u8, 0, 0, 255])));
    let plain = || png(&RgbaImage::from_pixel(8, 8, Rgba(GREEN)));
    for checked in [Checked::wms(&[], move |_| notice()), Checked::wms(&[], move |_| plain())] {
        assert_eq!(checked.layer["reason"], "it gives the same picture for every place");
    }
    let touches = |request: &Request| edges(request)[1] < 12.0 && edges(request)[3] > 10.0;
    let lake = Checked::wms(&[ONLY_DEGREES], move |request| if touches(request) { plain() } else { clear() });
    assert_eq!((lake.state(), lake.maps_asked()), ("draws", 2));
    lake.deepsonde.ok(&["check", "--all"]);
    assert_eq!(lake.maps_asked(), 3, "a known picture needs no comparison");
}

#[test]
fn a_picture_that_could_not_be_compared_is_compared_at_the_next_check() {
    let notice = || png(&RgbaImage::from_fn(8, 8, |x, _| Rgba([20 * x as u8, 0, 0, 255])));
    let asked = AtomicU32::new(0);
    let checked =
        Checked::wms(
            &[],
            move |_| if asked.fetch_add(1, Ordering::SeqCst) == 1 { Reply::empty(500) } else { notice() },
        );
    assert_eq!(checked.state(), "draws");
    assert_eq!(texts(&checked.deepsonde.json(&["check", "--all"]), "to"), ["blank"]);
}

#[test]
fn errors_are_asked_for_as_xml() {
    let formats = [("</Request>", "</Request><Exception><Format>INIMAGE</Format><Format>XML</Format></Exception>")];
    let checked = Checked::wms(&formats, |it| map_if(it.parameter("exceptions").is_empty(), exception("No file")));
    assert_eq!(checked.state(), "exception");
}

#[test]
fn a_busy_server_says_nothing_of_its_layer() {
    let busy = || Reply::empty(429).header("Retry-After", "1");
    let once = AtFirst::new(1, busy());
    assert_eq!(Checked::wms(&[], move |_| once.then(picture(GREEN))).state(), "draws");
    let always = Checked::wms(&[], move |_| busy());
    assert_eq!((always.state(), always.maps_asked()), ("untried", 2));
}

#[test]
fn pictures_keep_the_delay_that_a_host_asks_of_all_crawlers() {
    let site = Site::new(|request| match request.path() {
        "/robots.txt" => Reply::new("text/plain", "User-agent: *\nCrawl-delay: 1\nDisallow: /"),
        _ => wms(request),
    });
    let checked = Checked::at(site, "/wms");
    let maps: Vec<_> = checked.site.requests().into_iter().filter(|it| it.parameter("request") == "GetMap").collect();
    assert_eq!(checked.state(), "draws");
    assert!((maps[1].at - maps[0].at).as_secs_f64() >= 0.9);
}

#[test]
fn a_layer_that_offers_many_ways_costs_a_bounded_number_of_requests() {
    let many = |at| format!(r#"<Style><Name>s{at}</Name></Style><Dimension name="d{at}">1,2,3,4</Dimension>"#);
    let elements = with(&(0..30).map(many).collect::<String>());
    let checked = Checked::wms(&[(LAYER, &elements)], |_| clear());
    assert_eq!((checked.state(), checked.maps_asked()), ("blank", 24));
}

#[test]
fn an_arcgis_layer_is_asked_for_at_a_scale_of_its_group() {
    let site = Site::new(|request| match request.path().ends_with("export") {
        true => map_if((700.0..2000.0).contains(&(edges(request)[2] - edges(request)[0])), clear()),
        false => Reply::json(&json!({
            "currentVersion": 11.1,
            "fullExtent": {"xmin": 10, "ymin": 50, "xmax": 12, "ymax": 51, "spatialReference": {"wkid": 4326}},
            "layers": [
                {"id": 0, "name": "Close up", "minScale": 25000, "maxScale": 10000},
                {"id": 1, "name": "Soils", "parentLayerId": 0},
            ],
        })),
    });
    let checked = Checked::at(site, "/arcgis/rest/services/Soils/MapServer");
    assert_eq!(
        texts(&checked.deepsonde.ok(&["export", "layers", "--format", "jsonl"]).objects(), "state"),
        ["draws"; 2]
    );
    assert_eq!(checked.site.hits("/arcgis/rest/services/Soils/MapServer/export"), 4);
}
