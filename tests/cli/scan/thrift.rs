//! Which scripts a crawl asks for, and what becomes of those that it passes over.

use crate::support::*;

const SHOW_MAP: &str = "L.tileLayer.wms('/geo/found')";
const THEME: &str = "<script src=/menu.js></script><script src=/slider.js></script><script src=/town.js></script>";

fn article(markup: &str) -> Reply {
    Reply::html(format!("<p>{}</p>{markup}", "The council met on Monday. ".repeat(100)))
}

/// Serves `/` as an article with this markup, and `/more` as a page with a map of its own.
fn site_with(markup: impl Into<String>, main_script: &'static str) -> Site {
    let markup = markup.into();
    Site::new(move |request| match request.path() {
        "/" => article(&markup),
        "/twin" => article(THEME),
        "/more" => Reply::html("<script>L.tileLayer.wms('/geo/more')</script>"),
        "/town.js" => Reply::new("text/javascript", SHOW_MAP),
        "/main.js" => Reply::new("text/javascript", main_script),
        "/geo/found" | "/geo/more" => wms(request),
        path if path.ends_with(".js") => Reply::new("text/javascript", ""),
        _ => Reply::empty(404),
    })
}

fn crawl(site: &Site) -> Deepsonde {
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    deepsonde
}

#[test]
fn an_article_goes_without_its_scripts_and_why_says_so() {
    let site = site_with(THEME, "");
    let account = &crawl(&site).json(&["why", &site.url("/")])[0]["addresses"][0];
    assert_eq!(site.hits("/menu.js") + site.hits("/slider.js") + site.hits("/town.js"), 0);
    assert_eq!(account["outcome"], "read");
    assert_eq!(account["scripts_passed_over"][2], site.url("/town.js"));
}

#[test]
fn any_sign_of_a_map_earns_an_article_all_its_scripts() {
    for sign in [
        "<div id=map></div>",
        "<div class='wide town-karte'> </div>",
        "<div id=root></div>",
        "<app-root>Wait</app-root>",
        "<link rel=stylesheet href=/lib/leaflet.css>",
        "<script src=/lib/ol.js></script>",
        "<title>Map of the town</title>",
        "<script src=/main.js></script>",
    ] {
        let site = site_with(format!("{THEME}{sign}"), "new ol.Map()");
        assert_eq!(crawl(&site).service_urls(), [site.url("/geo/found")], "{sign}");
    }
}

#[test]
fn what_was_passed_over_is_taken_up_once_the_host_shows_a_map() {
    let site = site_with(format!("{THEME}<a href=/twin>Twin</a>"), "");
    let deepsonde = crawl(&site);
    assert_eq!(site.hits("/town.js"), 0);
    deepsonde.ok(&["crawl", &site.url("/more"), "--topic", "none"]);
    assert_eq!(deepsonde.service_urls(), [site.url("/geo/found"), site.url("/geo/more")]);
    assert_eq!([site.hits("/"), site.hits("/twin"), site.hits("/town.js")], [1, 1, 1]);
    assert_eq!(
        deepsonde.json(&["why", &site.url("/twin")])[0]["addresses"][0]["scripts_passed_over"],
        serde_json::json!([])
    );
}

#[test]
fn a_file_that_an_article_s_own_code_imports_is_taken_up_too() {
    let site = site_with(
        "<script src=/a.js></script><script src=/b.js></script><script>import('/town.js')</script><a href=/more>x</a>",
        "",
    );
    assert_eq!(crawl(&site).service_urls(), [site.url("/geo/found"), site.url("/geo/more")]);
}

#[test]
fn counters_and_requests_for_consent_are_not_fetched_even_beside_a_map() {
    let site = site_with(
        "<div id=map></div><script src=/js/matomo.js></script><script src=/cookieconsent.min.js></script>",
        "",
    );
    crawl(&site);
    assert_eq!(site.hits("/js/matomo.js") + site.hits("/cookieconsent.min.js"), 0);
}

#[test]
fn a_silent_third_party_holds_up_no_page() {
    let silent = std::net::TcpListener::bind("127.0.0.2:0").unwrap();
    let script = format!("http://{}/widget.js", silent.local_addr().unwrap());
    let site = site_with(format!("<div id=map></div><script src={script}></script>{THEME}"), "");
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none", "--timeout", "600"]);
    assert_eq!(deepsonde.service_urls(), [site.url("/geo/found")]);
    let account = &deepsonde.json(&["why", &site.url("/")])[0]["addresses"][0];
    assert_eq!([&account["outcome"], &account["warnings"][0]["subject"]], ["deferred", &script]);
}
