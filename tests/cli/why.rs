//! `why` says what became of an address, on the command line and in the console.

use serde_json::{Value, json};

use crate::support::console::Client;
use crate::support::*;

/// A crawled site with one of everything.
fn crawled() -> (Deepsonde, Site) {
    let site = Site::new(|request| match request.path() {
        "/robots.txt" => Reply::new("text/plain", "User-agent: *\nAllow: /open\nDisallow: /staff"),
        "/" => page("Town", ["/maps/", "/staff/list", "/news/1", "/plan.pdf"]),
        "/maps/" => page("Maps", ["flood", "soil", "broken"]),
        "/maps/flood" => page_with_script("flood.js"),
        "/maps/flood.js" => map_script("/geo/flood"),
        "/maps/soil" => map_page("/geo/gone"),
        "/maps/broken" => page_with_script("gone.js"),
        "/geo/flood" => wms(request),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--exclude", "/news/"]);
    (deepsonde, site)
}

fn why(deepsonde: &Deepsonde, subject: &str) -> Value {
    deepsonde.json(&["why", subject]).remove(0)
}

#[test]
fn a_page_has_its_way_its_answer_its_scripts_and_its_candidates() {
    let (deepsonde, site) = crawled();
    let page = &why(&deepsonde, &site.url("/maps/flood#top"))["addresses"][0];
    assert_eq!((&page["outcome"], &page["status"]), (&json!("read"), &json!(200)));
    assert_eq!(
        page["reached_from"],
        json!([{"url": site.url("/maps/"), "by": "link"}, {"url": site.url("/"), "by": "link"}])
    );
    assert_eq!(page["scripts"], json!([site.url("/maps/flood.js")]));
    assert_eq!(texts(page["candidates"].as_array().unwrap(), "url"), [site.url("/geo/flood")]);

    let told = deepsonde.ok(&["why", &site.url("/geo/gone?service=WMS&request=GetMap")]).stdout;
    for words in [
        "given up: the server answers with status 404",
        &format!("as a find on {}", site.url("/maps/soil")),
        "GetCapabilities",
    ] {
        assert!(told.contains(words), "{told}");
    }
}

#[test]
fn whatever_stopped_an_address_is_named() {
    let (deepsonde, site) = crawled();
    for (path, words) in [
        ("/staff/list", "line 3 says \"Disallow: /staff\""),
        ("/news/1", "the crawl's scope is --exclude /news/"),
        ("/maps/broken", "gone.js: the server answers with status 404"),
        ("/maps/gone.js", "It is a script or config that was not read."),
        ("/maps/flood.js", "It is a script or config that was read"),
        ("/plan.pdf", "links to such files"),
    ] {
        let told = deepsonde.ok(&["why", &site.url(path)]).stdout;
        assert!(told.contains(words), "{path}: {told}");
    }
}

#[test]
fn for_an_address_never_seen_the_nearest_one_is_named_and_a_host_is_summed_up() {
    let (deepsonde, site) = crawled();
    let unseen = why(&deepsonde, &site.url("/staff/list/maps"));
    assert_eq!((&unseen["seen"], &unseen["nearest"]["url"]), (&json!(false), &json!(site.url("/staff/list"))));
    assert_eq!(unseen["nearest"]["cause"], "robots.txt");
    let host = &why(&deepsonde, "127.0.0.1")["host"];
    assert_eq!(host["outcomes"], json!({"read": 6, "given_up": 1, "barred": 1, "outside_scope": 1}));
    assert_eq!(why(&deepsonde, "example.org")["seen"], false);
    deepsonde.fails(&["why", "not a host"], 2, "no address or host");
}

#[test]
fn a_link_that_the_focus_does_not_follow_is_explained() {
    let site = Site::new(|request| page("Soup and bread", [format!("{}x", request.path())]));
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/")]);
    let page = &why(&deepsonde, &site.url("/xxxx"))["addresses"][0];
    assert_eq!((&page["outcome"], &page["cause"]), (&json!("passed_over"), &json!("off topic")));
    deepsonde.ok(&["crawl", &site.url("/xxxx"), "--max-pages", "1"]);
    assert_eq!(site.hits("/xxxx"), 1);
}

#[test]
fn the_console_tells_the_same_to_those_who_are_logged_in() {
    let (deepsonde, site) = crawled();
    let served = Served::new(&deepsonde);
    let barred = site.url("/staff/list");
    assert_eq!(Client::of(&served).send("GET", &format!("/api/why?url={barred}"), "").status, 401);
    let viewer = Client::in_role(&deepsonde, &served, "viewer");
    assert_eq!(viewer.get(&format!("/api/why?url={barred}")), why(&deepsonde, &barred));
    assert!(viewer.page(&format!("/console/why?url={barred}")).contains("Disallow: /staff"));
    assert!(viewer.page("/console/crawl").contains("/console/why?url="));
    assert!(!Client::of(&served).page("/overview").contains("/staff/list"));
}
