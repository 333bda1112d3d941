//! Pages of a crawl that share scripts: what is remembered from some must take nothing from the others.

use crate::support::*;

const SHOW_MAP: &str = "L.tileLayer.wms('/geo/found')";

/// Crawls a chain of eight ordinary pages and then one more, all with `/shared.js`, and expects `/geo/found`.
///
/// Other scripts and configs are there, and idle.
fn the_last_page_is_found(
    shared: &'static str,
    ordinary: &'static str,
    (last_path, last): (&'static str, &'static str),
    files: &'static [(&str, &str)],
) {
    let site = Site::new(move |request| {
        let path = request.path();
        let (markup, next) = match path.strip_prefix("/news/").and_then(|number| number.parse::<u32>().ok()) {
            Some(8) => (ordinary, last_path.to_owned()),
            Some(number) => (ordinary, format!("/news/{}", number + 1)),
            None if path == last_path => (last, String::new()),
            None if path == "/geo/found" => return wms(request),
            None if path == "/shared.js" => return Reply::new("text/javascript", shared),
            None if path.contains("js") => {
                let file = files.iter().find(|(name, _)| *name == path);
                return Reply::new("text/javascript", file.map_or("[]", |(_, content)| content));
            }
            None => return Reply::empty(404),
        };
        Reply::html(format!("<p>{path}</p><script src=/shared.js></script>{markup}<a href='{next}'>Next</a>"))
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/news/1"), "--topic", "none", "--max-depth", "20"]);
    assert_eq!(deepsonde.service_urls(), [site.url("/geo/found")]);
}

#[test]
fn a_page_may_name_another_file_for_a_shared_loader() {
    let (shared, last) = ("function load(file) { $.getScript(file) }", "<script>load('/map.js')</script>");
    the_last_page_is_found(shared, "<script>load('/menu.js')</script>", ("/last", last), &[("/map.js", SHOW_MAP)]);
}

#[test]
fn a_page_may_give_a_shared_loader_part_of_a_name() {
    let (shared, last) = ("function load(name) { import('/' + name + '.js') }", "<script>load('map')</script>");
    the_last_page_is_found(shared, "<script>load('menu')</script>", ("/last", last), &[("/map.js", SHOW_MAP)]);
}

#[test]
fn a_page_may_give_a_shared_loader_a_folder() {
    let (shared, last) =
        ("function load(folder) { $.getScript(folder + '/main.js') }", "<script>load('/map')</script>");
    the_last_page_is_found(shared, "<script>load('/menu')</script>", ("/last", last), &[("/map/main.js", SHOW_MAP)]);
}

#[test]
fn a_page_may_name_a_file_of_any_kind_that_is_loaded() {
    let (shared, last) = ("function load(file) { import(file) }", "<script>load('/map.mjs')</script>");
    the_last_page_is_found(shared, "<script>load('/menu.mjs')</script>", ("/last", last), &[("/map.mjs", SHOW_MAP)]);
}

#[test]
fn a_page_may_give_a_shared_loader_the_name_of_a_module() {
    let (shared, last) = ("function start(name) { require([name]) }", "<script>start('/map')</script>");
    the_last_page_is_found(shared, "<script>start('/menu')</script>", ("/last", last), &[("/map.js", SHOW_MAP)]);
}

#[test]
fn a_page_may_have_one_more_script_that_calls_a_shared_loader() {
    let files = &[("/own.js", "load('/map.js')"), ("/map.js", SHOW_MAP)];
    let last = ("/last", "<script src=/own.js></script>");
    the_last_page_is_found("function load(file) { $.getScript(file) }", "", last, files);
}

#[test]
fn another_folder_may_have_another_config() {
    let files = &[("/town/config.json", r#"{"type": "wms", "url": "/geo/found"}"#)];
    the_last_page_is_found("fetch('config.json')", "", ("/town/last", ""), files);
}

#[test]
fn a_shared_script_may_take_an_address_from_the_path_of_one_page() {
    let shared = r"var map = location.pathname.match(/map-(\w+)/); if (map) L.tileLayer.wms('/geo/' + map[1])";
    the_last_page_is_found(shared, "", ("/news/map-found", ""), &[]);
}

#[test]
fn a_page_may_have_a_layer_of_its_own_beside_idle_map_code() {
    let last = ("/last", "<script>new Layer({url: '/geo/found', layers: 'roads'})</script>");
    the_last_page_is_found("function show(at) { L.tileLayer.wms(at) }", "", last, &[]);
}

#[test]
fn a_page_may_add_a_viewer_to_idle_map_code() {
    let files = &[("/origo.js", "<html>"), ("/index.json", r#"{"type": "wms", "url": "/geo/found"}"#)];
    let last = ("/last", "<script src=/origo.js></script>");
    the_last_page_is_found("function show(at) { L.tileLayer.wms(at) }", "", last, files);
}

#[test]
fn a_script_that_many_pages_share_is_fetched_once() {
    let site = Site::new(|request| match request.path() {
        "/" => page("Maps", ["/a", "/b", "/c"]),
        "/shared.js" => Reply::new("text/javascript", "function show(at) { L.tileLayer.wms('/maps' + at); }"),
        path @ ("/a" | "/b" | "/c") => {
            Reply::html(format!("<script src=/shared.js></script><script>show('{path}')</script>"))
        }
        path if path.starts_with("/maps/") => wms(request),
        _ => Reply::empty(404),
    });
    let program = Deepsonde::new();
    program.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    assert_eq!((program.service_urls().len(), site.hits("/shared.js")), (3, 1));
}

#[test]
fn pages_that_share_their_scripts_still_give_what_is_their_own() {
    let site = Site::new(|request| {
        let own = match request.path() {
            "/" => return page("home", ["a/1", "a/2", "a/3", "a/4", "a/called", "a/set", "a/5?map=asked", "b/1"]),
            "/app.js" => {
                let code = r#"function show(name) { L.tileLayer.wms("/geo/" + name); }
                    L.tileLayer.wms("./near"); L.tileLayer.wms("/geo/" + window.chosen);
                    L.tileLayer.wms("/cgi" + location.search);"#;
                return Reply::new("text/javascript", code);
            }
            _ if request.parameter("request") == "GetCapabilities" => return wms(request),
            "/a/called" => r#"show("called")"#.into(),
            "/a/set" => r#"(function (w) { w.chosen = "set"; })(window)"#.into(),
            path => format!(r#"(function () {{ document.title = "{}"; }})()"#, path.replace('/', " ")),
        };
        Reply::html(format!(r#"<script>{own}</script><script src="/app.js"></script><script>{own}</script>"#))
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    let services = deepsonde.json(&["services"]);
    let known = serde_json::to_string(&services).unwrap();
    for path in ["/a/near", "/b/near", "/geo/called", "/geo/set", "/cgi?map=asked"] {
        assert!(known.contains(&format!("\"{}\"", site.url(path))), "{path} is not in {known}");
    }
    assert_eq!(services[0]["found_in"].as_array().unwrap().len(), 7);
}

#[test]
fn a_large_shared_script_may_choose_a_service_by_the_path() {
    let padding = "// A note.\n".repeat(13_000);
    let code = "var theme = {'/floods': 'found'}[location.pathname]; if (theme) L.tileLayer.wms('/geo/' + theme)";
    the_last_page_is_found(format!("{padding}{code}").leak(), "", ("/floods", ""), &[]);
}

#[test]
fn pages_that_differ_only_in_their_frame_are_no_copies() {
    const FRAMES: &str = "/applications/viewer/embedded/for/";
    let site = Site::new(|request| match request.path() {
        "/" => page("Districts", (0..80).map(|number| format!("/district/{number}"))),
        path if let Some(number) = path.strip_prefix("/district/") => {
            Reply::html(format!("<h1>District map</h1><iframe src={FRAMES}{number}></iframe>"))
        }
        path if let Some(number) = path.strip_prefix(FRAMES) => map_page(&format!("/geo/{number}")),
        path if path.starts_with("/geo/") => wms(request),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    assert_eq!(deepsonde.service_urls().len(), 80);
}
