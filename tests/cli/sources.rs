//! Seed sources, against servers that answer as each source's documentation says.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::*;

/// Every path is a WMS, but for `/map/N`, a page that hides `/geo/N`.
fn web() -> Site {
    Site::new(|request| match request.path().strip_prefix("/map/") {
        Some(number) => map_page(&format!("/geo/{number}")),
        None if request.path().starts_with("/geo/") => wms(request),
        None => Reply::empty(404),
    })
}

fn with_source(source: &Site) -> Deepsonde {
    let deepsonde = Deepsonde::new();
    let keys = ["registry", "layer_index", "searxng", "brave", "common_crawl"];
    let addresses: String = keys.map(|key| format!("{key}_url = \"{}\"\n", source.url(&format!("/{key}")))).concat();
    deepsonde.settings(&format!(
        "[sources]\n{addresses}brave_key = \"KEY\"\nqueries = 1\ncommon_crawl_domains = [\"example.org\"]"
    ));
    deepsonde
}

fn found(deepsonde: &Deepsonde) -> Vec<String> {
    deepsonde.service_urls().iter().map(|url| url.rsplit('/').next().unwrap().to_owned()).collect()
}

/// Refuses first with 429, then with 503, and only then answers.
fn overloaded(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Site {
    let asked = AtomicUsize::new(0);
    Site::on_host(2, move |request| match asked.fetch_add(1, SeqCst) {
        0 => Reply::empty(429).header("Retry-After", "0"),
        1 => Reply::empty(503).header("Retry-After", "0"),
        _ => answer(request),
    })
}

/// A Zstandard frame of one block that is stored as it is.
fn zstandard(text: &str) -> Vec<u8> {
    let block_header = (text.len() as u32 * 8 + 1).to_le_bytes();
    [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x58], &block_header[..3], text.as_bytes()].concat()
}

fn open_lists(web: &Site) -> Site {
    let portal = |number: u32, kind: &str, country: &str| {
        json!({
            "link": web.url(&format!("/map/{number}")), "catalog_type": kind, "status": "active",
            "coverage": [{"location": {"country": {"id": country}}}],
            "endpoints": [{"type": "wms130", "url": web.url(&format!("/geo/{number}e"))}],
        })
    };
    let portals = [portal(1, "Geoportal", "BR"), portal(2, "Geoportal", "DE"), portal(3, "Open data portal", "BR")];
    let registry = zstandard(&format!("{}\nno json\n{}\n{}\n", portals[0], portals[1], portals[2]));
    let source = |kind: &str, path: &str, country: &str| json!({"geometry": null, "properties": {"type": kind, "url": web.url(path), "country_code": country}});
    let index = json!({"features": [
        source("wms", "/geo/{switch:4,5}?SERVICE=WMS&REQUEST=GetMap&CRS={proj}&BBOX={bbox}", "BR"),
        source("wms_endpoint", "/geo/6", "DE"),
        source("tms", "/geo/7/{zoom}/{x}/{y}.png", "BR"),
    ]});
    overloaded(move |request| match request.path() {
        "/registry" => Reply::new("application/zstd", registry.clone()),
        "/layer_index" => Reply::json(&index),
        _ => Reply::empty(404),
    })
}

#[test]
fn given_nothing_a_crawl_starts_from_the_open_lists_and_credits_them() {
    let web = web();
    let deepsonde = with_source(&open_lists(&web));
    let said = deepsonde.ok(&["crawl"]).stderr;
    assert_eq!(found(&deepsonde), ["1", "1e", "2", "2e", "4", "6"]);
    assert!(said.contains("(CC BY 4.0)") && said.contains("(CC BY-SA 3.0)"), "{said}");
    assert!(said.contains("warning: SearXNG failed"), "one failing source stops no other: {said}");
    let by_source = deepsonde.json(&["status"])[0]["by_source"].clone();
    assert_eq!(texts(by_source.as_array().unwrap(), "name"), ["registry", "layer-index"]);
}

#[test]
fn the_open_lists_can_be_narrowed_to_a_country() {
    let web = web();
    let deepsonde = with_source(&open_lists(&web));
    deepsonde.fails(&["crawl", "--country", "Atlantis"], 2, "\"Atlantis\" is no country");
    deepsonde.ok(&["crawl", "--country", "brazil"]);
    assert_eq!(found(&deepsonde), ["1", "1e", "4"]);
}

#[test]
fn searxng_is_paged_until_it_brings_nothing_and_each_reading_asks_something_new() {
    let web = web();
    let results: Vec<Value> = (1..=2).map(|number| json!([{"url": web.url(&format!("/map/{number}"))}])).collect();
    let engine = overloaded(move |request| {
        let page: usize = request.parameter("pageno").parse().unwrap();
        Reply::json(&json!({"results": results.get(page - 1).unwrap_or(&json!([])), "unresponsive_engines": []}))
    });
    let deepsonde = with_source(&engine);
    let mut queries = Vec::new();
    for _ in 0..3 {
        deepsonde.ok(&["crawl", "--source", "searxng", "--topic", "land-cover"]);
        let last = engine.requests().pop().unwrap();
        assert_eq!(
            [last.path(), &last.parameter("format"), &last.parameter("pageno")],
            ["/searxng/search", "json", "3"]
        );
        queries.push(last.parameter("q"));
    }
    assert_eq!(found(&deepsonde), ["1", "2"]);
    assert_eq!(queries[0], "WMS GetCapabilities \"land cover\"");
    assert!(queries[1].starts_with("OpenLayers \"CORINE"), "{queries:?}");
    assert!(queries[2].to_lowercase().contains("map"), "the third comes from the pages that yielded: {queries:?}");
}

#[test]
fn brave_gets_its_key_and_is_paged_while_it_has_more() {
    let web = web();
    let origin = web.url("");
    let engine = overloaded(move |request| {
        let page = request.parameter("offset");
        let results = json!({"results": [{"url": format!("{origin}/map/{page}")}]});
        let reply = Reply::json(&json!({"query": {"more_results_available": page == "0"}, "web": results}));
        if request.header("x-subscription-token") == "KEY" { reply } else { Reply::empty(422) }
    });
    let deepsonde = with_source(&engine);
    deepsonde.ok(&["crawl", "--source", "brave"]);
    assert_eq!(found(&deepsonde), ["0", "1"]);
    assert!(web.requests().iter().all(|request| request.header("x-subscription-token").is_empty()));
    let refused =
        Outcome::of(deepsonde.command(&["crawl", "--source", "brave"]).env("DEEPSONDE_BRAVE_KEY", "old"), b"");
    assert!(refused.stderr.contains("it refuses the key"), "{}", refused.stderr);
}

#[test]
fn common_crawl_gives_the_services_and_map_pages_of_a_domain() {
    let web = web();
    let capture = |path: &str| json!({"url": web.url(path), "status": "200", "mime": "text/html"}).to_string();
    let pages =
        [format!("{}\n{}\n", capture("/map/1"), capture("/news")), capture("/geo/2?service=WMS&request=GetMap")];
    let index = overloaded(move |request| match request.path() {
        "/common_crawl" => {
            Reply::json(&json!([{"cdx-api": request.here("/newest")}, {"cdx-api": request.here("/old")}]))
        }
        _ if request.parameter("url") != "*.example.org" => Reply::empty(400),
        _ if request.parameter("showNumPages") == "true" => Reply::json(&json!({"pages": 3})),
        _ => pages
            .get(request.parameter("page").parse::<usize>().unwrap())
            .map_or(Reply::empty(400), |it| Reply::new("text/x-ndjson", it.clone())),
    });
    let deepsonde = with_source(&index);
    deepsonde.ok(&["crawl", "--source", "common-crawl"]);
    assert_eq!((found(&deepsonde), web.hits("/news"), index.hits("/old")), (vec!["1".into(), "2".into()], 0, 0));
}

#[test]
fn common_crawl_is_asked_again_while_it_is_overloaded_and_a_failed_page_costs_no_other() {
    let web = web();
    let capture = json!({"url": web.url("/map/1"), "status": "200", "mime": "text/html"});
    let asked = AtomicUsize::new(0);
    let index = Site::on_host(2, move |request| match request.parameter("page").as_str() {
        _ if request.path() == "/common_crawl" => Reply::json(&json!([{"cdx-api": request.here("/index")}])),
        "" => Reply::json(&json!({"pages": 2})),
        "1" if asked.fetch_add(1, SeqCst) >= 6 => Reply::json(&capture),
        _ => Reply::empty(503).header("Retry-After", "0"),
    });
    let deepsonde = with_source(&index);
    let said = deepsonde.ok(&["crawl", "--source", "common-crawl"]).stderr;
    assert_eq!(found(&deepsonde), ["1"]);
    assert!(said.contains("status 503"), "{said}");
}

#[test]
fn a_private_address_in_a_sources_answer_is_refused() {
    let inner = Site::on_host(3, wms);
    let [index, service] = ["/index", "/geo/1"].map(|path| inner.url(path));
    let source = Site::on_host(2, move |request| match request.path() {
        "/common_crawl" => Reply::json(&json!([{"cdx-api": index}])),
        _ => Reply::json(&json!({"features": [{"properties": {"type": "wms_endpoint", "url": service}}]})),
    });
    let deepsonde = with_source(&source);
    let mut crawl = deepsonde.command(&["crawl", "--source", "common-crawl,layer-index"]);
    let said = Outcome::of(crawl.env("DEEPSONDE_ALLOW_PRIVATE", "127.0.0.1/32"), b"").stderr;
    assert!(said.contains("Common Crawl index failed") && said.contains("1 seed from"), "{said}");
    assert!(inner.requests().is_empty());
}

#[test]
fn an_empty_answer_is_no_error_and_an_error_is_never_no_results() {
    let answers = |source: &'static str, reply: Reply| {
        let server = Site::on_host(2, move |request| match request.path() {
            "/common_crawl" => Reply::json(&json!([{"cdx-api": request.here("/index")}])),
            _ => reply.clone(),
        });
        with_source(&server).run(&["crawl", "--source", source])
    };
    for (source, empty) in [
        ("layer-index", Reply::json(&json!({"features": []}))),
        ("searxng", Reply::json(&json!({"results": []}))),
        ("brave", Reply::json(&json!({"query": {}}))),
        ("common-crawl", Reply::json(&json!({"message": "No Captures found for: *.example.org"})).status(404)),
    ] {
        let outcome = answers(source, empty);
        assert!(outcome.status == Some(0) && outcome.stderr.contains("0 seeds from"), "{source}: {}", outcome.stderr);
    }
    let quota = Reply::empty(429).header("Retry-After", "0").header("X-RateLimit-Remaining", "1, 0");
    let mut failures = vec![
        ("searxng", Reply::empty(403), "add json to search.formats"),
        ("searxng", Reply::json(&json!({"results": [], "unresponsive_engines": [["a", "timeout"]]})), "did not answer"),
        ("brave", quota, "quota is used up"),
    ];
    for source in ["registry", "layer-index", "searxng", "brave", "common-crawl"] {
        failures.push((source, Reply::html("<html>Maintenance"), "cannot be read"));
        failures.push((source, Reply::empty(500).header("Retry-After", "0"), "status 500"));
    }
    for (source, reply, cause) in failures {
        let outcome = answers(source, reply);
        assert!(outcome.status == Some(1) && outcome.stderr.contains(cause), "{source}: {}", outcome.stderr);
    }
}

#[test]
fn run_renews_seeds_crawls_checks_and_serves_and_takes_a_killed_job_up_again() {
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let web = web();
    let index = json!({"features": [{"properties": {"type": "wms_endpoint", "url": web.url("/geo/1")}}]});
    let lists = Site::on_host(2, move |request| {
        if request.path() == "/layer_index" && ASKED.fetch_add(1, SeqCst) == 0 {
            wait_until("the job is run again", || ASKED.load(SeqCst) > 1);
        }
        Reply::json(&index)
    });
    let deepsonde = with_source(&lists);
    let arguments = ["run", "--source", "registry,layer-index", "--listen", "127.0.0.1:0"];
    let job = |name: &str| {
        let jobs = deepsonde.json(&["status"])[0]["jobs"].take();
        jobs.as_array().unwrap().iter().find(|job| job["name"] == name).cloned().unwrap_or_default()
    };
    let first = deepsonde.start(&arguments);
    wait_until("the job has begun", || ASKED.load(SeqCst) == 1);
    assert_eq!(job("seeds layer-index")["running"], true);
    first.kill();

    let second = deepsonde.start(&arguments);
    wait_until("the service is found", || found(&deepsonde) == ["1"]);
    wait_until("its layer is tried", || web.requests().iter().any(|it| it.parameter("request") == "GetMap"));
    wait_until("the other source has failed", || job("seeds registry")["outcome"].to_string().contains("failed"));
    let portal = second.stderr().split_whitespace().find(|word| word.starts_with("http")).unwrap().to_owned();
    let search =
        || ureq::get(format!("{portal}api/search?q=roads")).call().unwrap().body_mut().read_to_string().unwrap();
    wait_until("the portal lists it", || search().contains(&web.url("/geo/1")));
    assert_eq!(second.interrupt().status, Some(0));
}
