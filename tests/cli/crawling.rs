//! The frontier, the focus and the traps.

use std::collections::HashSet;
use std::time::Duration;

use crate::support::*;

const WORDS: [&str; 8] = ["ash", "beech", "cedar", "elm", "fir", "oak", "pine", "yew"];

/// Text that differs from page to page in more than its numbers.
fn prose(number: usize) -> String {
    [number, number / 8, number / 64].map(|digit| WORDS[digit % 8]).join(" ")
}

/// Page n links to the next two, and every fifth is a map with a service of its own.
fn chain(pages: usize, pause: Duration) -> Site {
    Site::new(move |request| {
        std::thread::sleep(pause);
        let number = request.path().rsplit('/').next().unwrap().parse().unwrap_or(0);
        match request.path().split('/').nth(1).unwrap() {
            "service" => wms(request),
            "map" => map_page(&format!("/service/{number}")),
            "page" => {
                let next = (number + 1..pages).take(2).map(|next| format!("/page/{next}"));
                page(&prose(number), next.chain((number % 5 == 0).then(|| format!("/map/{number}"))))
            }
            _ => Reply::empty(404),
        }
    })
}

fn pages_fetched(site: &Site) -> Vec<String> {
    let paths = site.requests().into_iter().map(|request| request.path().to_owned());
    paths.filter(|path| path.starts_with("/page") || path.starts_with("/map")).collect()
}

#[test]
fn a_hidden_service_is_found_and_asked_once_however_many_pages_name_it() {
    let site = Site::new(|request| match request.path() {
        "/" => page("home", ["/one", "/two", "/decoy"]),
        "/one" | "/two" => map_page("/geo/maps"),
        "/decoy" => map_page("/geo/gone"),
        "/geo/maps" => wms(request),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    let outcome = deepsonde.ok(&["crawl", &site.url("/")]);
    assert!(outcome.stdout.contains(&site.url("/geo/maps")));
    assert!(outcome.stderr.contains("4 pages, 0 queued, 1 new service, 1 error"), "{}", outcome.stderr);
    let services = deepsonde.json(&["services"]);
    assert_eq!(texts(&services, "url"), [site.url("/geo/maps")]);
    assert_eq!(services[0]["found_in"], serde_json::json!([site.url("/one"), site.url("/two")]));
    assert_eq!(site.hits("/geo/maps"), 1);
    assert_eq!(texts(&deepsonde.json(&["services", "--failed"]), "reason"), ["the server answers with status 404"]);

    let status = &deepsonde.json(&["status"])[0];
    assert_eq!(status["by_source"], serde_json::json!([{"name": "user", "candidates": 2, "services": 1}]));
    assert_eq!(
        status["errors"],
        serde_json::json!([{"cause": "status 404", "addresses": 1, "examples": [site.url("/geo/gone")]}])
    );
}

#[test]
fn spellings_of_one_address_are_fetched_once() {
    let site = Site::new(|request| match request.path() {
        "/" => page("home", ["/~a", "/%7Ea#top", "x/../~a?utm_source=feed", "/~a?PHPSESSID=1", "/old"]),
        "/old" => Reply::redirect(301, "/~a"),
        _ => page("other", ["/"]),
    });
    let deepsonde = Deepsonde::new();
    for _ in 0..2 {
        deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    }
    assert_eq!((site.hits("/"), site.hits("/~a"), site.requests().len()), (1, 1, 4));
}

#[test]
fn a_crawl_with_a_budget_goes_on_where_it_stopped() {
    let (deepsonde, site) = (Deepsonde::new(), chain(20, Duration::ZERO));
    deepsonde.ok(&["crawl", &site.url("/page/0"), "--topic", "none", "--max-pages", "7"]);
    assert_eq!(pages_fetched(&site).len(), 7);
    deepsonde.ok(&["crawl", &site.url("/page/0"), "--topic", "none"]);
    assert_eq!(pages_fetched(&site).len(), 24);
    assert_eq!(deepsonde.service_urls().len(), 4);
}

#[test]
fn after_ctrl_c_or_a_kill_no_reported_service_is_lost_and_the_crawl_goes_on() {
    let (deepsonde, site) = (Deepsonde::new(), chain(60, Duration::from_millis(15)));
    let arguments = ["crawl", &site.url("/page/0"), "--topic", "none", "--json"];
    for end in [Running::interrupt, Running::kill] {
        let crawl = deepsonde.start(&arguments);
        wait_until("a service is reported", || crawl.stdout().contains('\n'));
        let (reported, stored) = (texts(&end(crawl).objects(), "url"), deepsonde.service_urls());
        assert!(reported.iter().all(|url| stored.contains(url)), "{reported:?} are not all in {stored:?}");
    }
    deepsonde.ok(&arguments);
    assert_eq!(deepsonde.service_urls().len(), 12);
    let fetched = pages_fetched(&site);
    assert_eq!(fetched.iter().collect::<HashSet<_>>().len(), 72);
    assert!(fetched.len() < 2 * 72, "the crawl started again");
}

#[test]
fn two_crawls_of_one_store_share_the_work_or_say_why_not() {
    let (deepsonde, site) = (Deepsonde::new(), chain(30, Duration::from_millis(10)));
    let arguments = ["crawl", &site.url("/page/0"), "--topic", "none", "--delay", "0.1"];
    let first = deepsonde.start(&arguments);
    wait_until("the first crawl has begun", || !site.requests().is_empty());
    if deepsonde.is_on_postgres() {
        deepsonde.ok(&arguments);
    } else {
        deepsonde.fails(&arguments, 1, "another deepsonde is crawling");
    }
    assert_eq!(first.wait().status, Some(0));
    assert_eq!((pages_fetched(&site).len(), site.hits("/robots.txt")), (36, 1));
    let requests = site.requests();
    assert!(requests.windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_millis(100)));
}

#[test]
fn pages_on_topic_come_first() {
    let [cooking, cover] = [(2, "Soup and bread"), (3, "Land cover from Landsat")].map(|(host, text)| {
        Site::on_host(host, move |request| {
            let number: usize = request.path().trim_start_matches("/page/").parse().unwrap_or(0);
            page(&format!("{text} {}", prose(number)), (1..40).map(|next| format!("/page/{next}")))
        })
    });
    let seeds = [cooking.url("/page/0"), cover.url("/page/0")];
    Deepsonde::new().ok(&["crawl", &seeds[0], &seeds[1], "--topic", "land-cover", "--max-pages", "30"]);
    assert!(pages_fetched(&cover).len() >= 24, "{:?}", pages_fetched(&cooking));
}

#[test]
fn a_repeated_faint_word_does_not_put_a_page_on_topic_and_detours_end() {
    let site = Site::new(|request| match request.path().strip_prefix("/page/").and_then(|n| n.parse::<usize>().ok()) {
        Some(0) => page("Land cover of the valley", ["/page/1"]),
        Some(number) => {
            page(&format!("{} {}", "forest map walk ".repeat(30), prose(number)), [format!("/page/{}", number + 1)])
        }
        None => Reply::empty(404),
    });
    Deepsonde::new().ok(&["crawl", &site.url("/page/0"), "--topic", "land-cover"]);
    assert_eq!(pages_fetched(&site), ["/page/0", "/page/1", "/page/2", "/page/3", "/page/4"]);
}

#[test]
fn a_map_behind_off_topic_pages_is_found_whatever_its_text() {
    let site = Site::new(|request| match request.path() {
        "/" => page("Town hall", ["/a"]),
        "/a" => page("Offices", ["/b"]),
        "/b" => page("Building", ["/c"]),
        "/c" => Reply::html(r#"<p>Permits</p><a href="/d">Geoportal</a><a href="/e">Forms</a>"#),
        "/d" => map_page("/geo"),
        "/geo" => wms(request),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "land-cover"]);
    assert_eq!((deepsonde.service_urls(), site.hits("/e")), (vec![site.url("/geo")], 0));
}

#[test]
fn scope_limits_pages_but_not_the_services_that_they_name() {
    let other = Site::on_host(2, |request| if request.path() == "/geo" { wms(request) } else { page("other", ["/"]) });
    let (elsewhere, service) = (other.url("/page"), other.url("/geo"));
    let site = Site::new(move |request| match request.path() {
        "/" => page("home", ["/map", "/news/1", "/deep", &elsewhere]),
        "/map" => map_page(&service),
        path => page(path, ["/deeper"]),
    });
    let deepsonde = Deepsonde::new();
    let scope = ["--host", "127.0.0.1", "--exclude", "/news/", "--max-depth", "1", "--topic", "none"];
    deepsonde.ok(&[&["crawl", &site.url("/")], &scope[..]].concat());
    assert_eq!([site.hits("/deep"), site.hits("/deeper"), site.hits("/news/1"), other.hits("/page")], [1, 0, 0, 0]);
    assert_eq!(deepsonde.service_urls(), [other.url("/geo")]);
}

#[test]
fn traps_use_up_a_budget_and_the_rest_of_the_host_is_still_crawled() {
    let site = Site::new(|request| {
        let (path, token) = (request.path(), fastrand::u64(..));
        match path.split('/').nth(1).unwrap() {
            "" => {
                page("home", ["/calendar?month=1", "/visit/1a2b3c4d5e6f7a8b", "/shop?a=1&b=1", "/lost/1", "/article/0"])
            }
            "calendar" => {
                let month: i64 = request.parameter("month").parse().unwrap();
                page(&format!("Events of month {month}"), [month - 1, month + 1].map(|it| format!("?month={it}")))
            }
            "visit" => page("Welcome", [format!("/visit/{token:016x}12")]),
            "shop" => {
                page(&format!("Offers {token:x}"), ["a", "b", "c"].map(|facet| format!("?{facet}={token}&sort=1")))
            }
            "lost" => page(&format!("Sorry, {path} was not found"), [format!("/lost/{token}")]),
            "article" => {
                let number: usize = path.rsplit('/').next().unwrap().parse().unwrap();
                page(&prose(number), [if number < 299 { format!("/article/{}", number + 1) } else { "/map".into() }])
            }
            "map" => map_page("/geo"),
            "geo" => wms(request),
            _ => Reply::empty(404),
        }
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    let drawn = |start: &str| site.requests().iter().filter(|request| request.path().starts_with(start)).count();
    for trap in ["/calendar", "/visit", "/shop", "/lost"] {
        assert!((2..=300).contains(&drawn(trap)), "{trap} drew {}", drawn(trap));
    }
    assert_eq!((drawn("/article"), deepsonde.service_urls()), (300, vec![site.url("/geo")]));
}

#[test]
fn seed_lists_are_read_as_people_save_them() {
    let site = Site::new(|request| page(request.path(), ["#"]));
    let (a, b) = (site.url("/a?bbox=1,2,3,4"), site.url("/b"));
    let utf16 = |text: String| [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let lists: [Vec<u8>; 7] = [
        format!("# my seeds\n\n  {a}  \n{} # the old portal\n", b.trim_start_matches("http://")).into(),
        format!("\u{feff}Portals;;\r\n;;\r\nName;URL;Contact\r\nA;{a};{}\r\nB;{b};\r\n", site.url("/c")).into(),
        format!("\"{a}\",First\r{b},Second\r").into(),
        format!("url\n\"{a}\"\n{b}").into(),
        format!("1. {a}\n2. <{b}>\n").into(),
        utf16(format!("Städte\tAdresse\r\nKöln\t{a}\r\nBonn\t{b}\r\n")),
        format!("{{\"url\": \"{a}\"}}\n{{\"url\": \"{b}\"}}\n").into(),
    ];
    for list in lists {
        let (deepsonde, before) = (Deepsonde::new(), site.requests().len());
        deepsonde.write("seeds", &list);
        deepsonde.ok(&["crawl", "--seeds", "seeds"]);
        let mut asked: Vec<String> = site.requests().drain(before..).map(|request| request.url.into()).collect();
        asked.sort();
        assert_eq!(asked, [a.clone(), b.clone(), site.url("/robots.txt")], "{}", String::from_utf8_lossy(&list));
    }
    let deepsonde = Deepsonde::new();
    deepsonde.write("names", "Cologne\nBonn\n");
    deepsonde.fails(&["crawl", "--seeds", "names"], 1, "names holds no web address");
    deepsonde.fails(&["crawl", "--seeds", "missing"], 1, "cannot read missing");
}

#[test]
fn a_site_whose_pages_are_all_addressed_by_a_query_is_no_trap() {
    let site = Site::new(|request| {
        let id: usize = request.parameter("id").parse().unwrap_or(0);
        page(
            &format!("{} {}", prose(id), "more ".repeat(id)),
            (id + 1..120).take(2).map(|next| format!("/index.php?id={next}")),
        )
    });
    Deepsonde::new().ok(&["crawl", &site.url("/index.php?id=0"), "--topic", "none"]);
    assert_eq!(site.hits("/index.php"), 120);
}

#[test]
fn a_redirect_that_starts_a_session_is_followed_and_an_endless_chain_is_not() {
    let site = Site::new(|request| match request.path() {
        "/java" => Reply::redirect(302, "/java;jsessionid=AB12"),
        "/java;jsessionid=AB12" => map_page("/geo/java"),
        "/cookie" if request.header("cookie") == "id=1" => map_page("/geo/cookie"),
        "/cookie" => Reply::redirect(302, "/cookie").header("Set-Cookie", "id=1; Path=/"),
        path if path.starts_with("/geo/") => wms(request),
        path if path.starts_with("/chain") => Reply::redirect(302, &format!("{path}x")),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    let said = deepsonde.ok(&["crawl", &site.url("/java"), &site.url("/cookie"), &site.url("/chain")]).stderr;
    assert_eq!(deepsonde.service_urls(), [site.url("/geo/cookie"), site.url("/geo/java")]);
    assert!(said.contains("redirect loop (1)"), "{said}");
    assert_eq!(site.requests().iter().filter(|request| request.path().starts_with("/chain")).count(), 9);
}

#[test]
fn what_failed_behind_a_seed_is_tried_again_when_the_cause_is_gone() {
    let inner = Site::on_host(2, wms);
    let (service, asked) = (inner.url("/geo"), std::sync::atomic::AtomicBool::new(false));
    let site = Site::new(move |request| match request.path() {
        "/" => Reply::redirect(301, "/en/"),
        "/en/" if asked.swap(true, std::sync::atomic::Ordering::SeqCst) => map_page(&service),
        _ => Reply::empty(404),
    });
    let (deepsonde, home) = (Deepsonde::new(), site.url("/"));
    deepsonde.fails(&["crawl", &home], 1, &format!("cannot read {home}: it leads to {home}en/: "));
    assert!(deepsonde.ok(&["crawl", &home, "--allow-private=127.0.0.1"]).stderr.contains("--allow-private"));
    deepsonde.ok(&["crawl", &home]);
    assert_eq!(deepsonde.service_urls(), [inner.url("/geo")]);
}

#[test]
fn a_seed_that_redirects_to_a_service_has_not_failed_though_pages_are_disallowed_there() {
    let server = Site::on_host(2, |request| match request.path() {
        "/robots.txt" => Reply::new("text/plain", "User-agent: *\nDisallow: /"),
        _ => wms(request),
    });
    let service = server.url("/geoserver/wms");
    let site = Site::new(
        move |request| if request.path() == "/go" { Reply::redirect(302, &service) } else { Reply::empty(404) },
    );
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/go")]);
    assert_eq!(deepsonde.service_urls(), [server.url("/geoserver/wms")]);
}

#[test]
fn a_script_that_several_sites_want_at_once_is_fetched_once() {
    let shared = Site::new(|_| {
        std::thread::sleep(Duration::from_millis(100));
        Reply::new("text/javascript", "var menu = 1;")
    });
    let page = Reply::html(format!(r#"<script src="{}"></script>"#, shared.url("/menu.js")));
    let sites =
        [2, 3, 4].map(|host| (host, page.clone())).map(|(host, page)| Site::on_host(host, move |_| page.clone()));
    Deepsonde::new().ok(&["crawl", &sites[0].url("/"), &sites[1].url("/"), &sites[2].url("/")]);
    assert_eq!(shared.hits("/menu.js"), 1);
}
