//! Politeness and the rules of the one door out.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crate::support::*;

fn gaps(requests: &[Request]) -> Vec<Duration> {
    requests.windows(2).map(|pair| pair[1].at - pair[0].at).collect()
}

fn with_robots(robots: Reply, links: &'static [&'static str]) -> Site {
    Site::new(move |request| match request.path() {
        "/robots.txt" => robots.clone(),
        "/" => page("home", links),
        "/map" => map_page("/geo/maps"),
        "/geo/maps" => wms(request),
        path => page(path, ["/"]),
    })
}

#[test]
fn private_addresses_are_refused_with_the_flag_that_allows_them() {
    let (deepsonde, site) = (Deepsonde::new(), Site::new(wms));
    for command in ["crawl", "add", "inspect", "scan"] {
        for url in [site.url("/wms"), site.url("/wms").replace("127.0.0.1", "localhost")] {
            let outcome = Outcome::of(deepsonde.command(&[command, &url]).env_remove("DEEPSONDE_ALLOW_PRIVATE"), b"");
            assert_eq!(outcome.status, Some(1), "{command} {url}");
            assert!(outcome.stderr.contains("--allow-private"), "{command} {url}: {}", outcome.stderr);
        }
    }
    assert!(site.requests().is_empty());
    deepsonde.ok(&["crawl", &site.url("/wms"), "--allow-private"]);
    // What was refused under either name is read once it is allowed.
    assert_eq!(deepsonde.service_urls(), [site.url("/wms"), site.url("/wms").replace("127.0.0.1", "localhost")]);
}

#[test]
fn a_redirect_or_a_script_cannot_lead_outside_the_allowed_network() {
    let inner = Site::on_host(2, wms);
    let (target, script) = (inner.url("/wms"), inner.url("/app.js"));
    let site = Site::new(move |request| match request.path() {
        "/" => Reply::html(format!(r#"<script src="{script}"></script><a href="/away">x</a><a href="/map">x</a>"#)),
        "/map" => map_page("/service"),
        "/robots.txt" => Reply::empty(404),
        _ => Reply::redirect(302, &target),
    });
    let outcome = Deepsonde::new().ok(&["crawl", &site.url("/"), "--topic", "none", "--allow-private=127.0.0.1"]);
    assert_eq!((site.hits("/away"), site.hits("/service")), (1, 1));
    assert!(inner.requests().is_empty());
    assert!(outcome.stderr.contains("private address"), "{}", outcome.stderr);
}

#[test]
fn robots_txt_is_obeyed_by_our_own_group_and_the_longest_match() {
    let robots = "User-agent: *\nDisallow: /\n\nUser-agent: DeepSonde\nDisallow: /closed\nAllow: /closed/door\n\
                  Disallow: /*.php$\nDisallow: /%7Eann";
    let site =
        with_robots(Reply::new("text/plain", robots), &["/closed/a", "/closed/door", "/x.php", "/~ann", "/open"]);
    Deepsonde::new().ok(&["crawl", &site.url("/"), "--topic", "none"]);
    let mut asked: Vec<_> = site.requests().iter().map(|request| request.path().to_owned()).collect();
    asked.sort();
    assert_eq!(asked, ["/", "/closed/door", "/open", "/robots.txt"]);
}

#[test]
fn a_refusal_names_the_robots_txt_and_its_line() {
    let site = with_robots(Reply::new("text/plain", "User-agent: *\nDisallow: /a\nDisallow: /closed/"), &[]);
    let refusal = format!("{} does not allow it: line 3 says \"Disallow: /closed/\"", site.url("/robots.txt"));
    Deepsonde::new().fails(&["crawl", &site.url("/closed/door")], 1, &refusal);
}

#[test]
fn nothing_is_fetched_while_robots_txt_fails() {
    let site = with_robots(Reply::empty(503), &[]);
    Deepsonde::new().fails(&["crawl", &site.url("/")], 1, "robots.txt cannot be read (status 503)");
    assert_eq!(site.hits("/"), 0);
}

#[test]
fn a_named_service_is_asked_despite_robots_txt_unless_a_setting_says_otherwise() {
    let site = with_robots(Reply::new("text/plain", "User-agent: *\nDisallow: /geo"), &["/map"]);
    let strict = Deepsonde::new();
    strict.settings("[network]\nrobots_for_services = true");
    strict.ok(&["crawl", &site.url("/")]);
    assert_eq!(site.hits("/geo/maps"), 0);

    let usual = Deepsonde::new();
    usual.ok(&["crawl", &site.url("/")]);
    assert_eq!(usual.service_urls(), [site.url("/geo/maps")]);
}

#[test]
fn a_host_gets_its_delay_and_a_longer_crawl_delay() {
    for (robots, least) in [("", 200), ("User-agent: *\nCrawl-delay: 0.5", 500)] {
        let site = with_robots(Reply::new("text/plain", robots), &["/a", "/map"]);
        Deepsonde::new().ok(&["crawl", &site.url("/"), "--delay", "0.2", "--topic", "none"]);
        let gaps = gaps(&site.requests());
        assert_eq!(gaps.len(), 4);
        assert!(gaps.iter().all(|gap| gap.as_millis() >= least), "{gaps:?}");
    }
}

#[test]
fn a_host_keeps_its_delay_when_other_hosts_and_other_workers_want_its_scripts() {
    let scripts = Site::new(|_| Reply::new("text/javascript", "var colour = 'red';"));
    let page = |host: u8| {
        let tags =
            (0..3).map(|number| format!(r#"<script src="{}"></script>"#, scripts.url(&format!("/{host}-{number}.js"))));
        let page = Reply::html(tags.collect::<String>() + "<div id=map></div><script>L.map('map')</script>");
        Site::on_host(host, move |_| page.clone())
    };
    let (deepsonde, homes) = (Deepsonde::new(), [2, 3].map(|host| page(host).url("/")));
    let arguments = ["crawl", &homes[0], &homes[1], "--delay", "0.3", "--connections", "1"];
    let workers: Vec<_> = (0..=usize::from(deepsonde.is_on_postgres())).map(|_| deepsonde.start(&arguments)).collect();
    workers.into_iter().for_each(|worker| assert_eq!(worker.wait().status, Some(0)));
    let requests = scripts.requests();
    assert_eq!(requests.iter().filter(|request| request.path().ends_with(".js")).count(), 6);
    assert!(gaps(&requests).iter().all(|gap| gap.as_millis() >= 300), "{:?}", gaps(&requests));
}

#[test]
fn a_host_gets_one_request_at_a_time_while_other_hosts_go_on() {
    static AT_ONCE: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    static ELSEWHERE: AtomicUsize = AtomicUsize::new(0);
    let slow = Site::new(|request| {
        MOST.fetch_max(AT_ONCE.fetch_add(1, SeqCst) + 1, SeqCst);
        wait_until("the other host is crawled", || ELSEWHERE.load(SeqCst) >= 4);
        std::thread::sleep(Duration::from_millis(20));
        AT_ONCE.fetch_sub(1, SeqCst);
        page(request.path(), ["/a", "/b", "/c", "/d"])
    });
    let other = Site::on_host(2, |request| {
        ELSEWHERE.fetch_add(1, SeqCst);
        page(request.path(), ["/a", "/b"])
    });
    Deepsonde::new().ok(&["crawl", &slow.url("/"), &other.url("/"), "--topic", "none"]);
    assert_eq!((slow.requests().len(), MOST.load(SeqCst)), (6, 1));
}

#[test]
fn a_short_retry_after_is_waited_for_and_one_of_hours_defers_only_its_page() {
    let busy = AtomicUsize::new(0);
    let site = Site::new(move |request| match request.path() {
        "/" => page("home", ["/later", "/busy", "/open"]),
        "/later" => Reply::empty(503).header("Retry-After", "7200"),
        "/busy" if busy.fetch_add(1, SeqCst) == 0 => Reply::empty(429).header("Retry-After", "1"),
        path => page(path, ["/"]),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none"]);
    assert_eq!([site.hits("/later"), site.hits("/busy"), site.hits("/open")], [1, 2, 1]);
    let requests = site.requests();
    let refused = requests.iter().position(|request| request.path() == "/busy").unwrap();
    assert!(gaps(&requests)[refused] >= Duration::from_secs(1));
    assert_eq!(deepsonde.json(&["status"])[0]["deferred"], 1);
}

#[test]
fn compressed_pages_are_read_and_a_bomb_is_refused() {
    let packed = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        Reply::html(encoder.finish().unwrap()).header("Content-Encoding", "gzip")
    };
    let (home, bomb) = (packed(br#"<a href="/bomb">x</a><a href="/next">x</a>"#), packed(&vec![b' '; 17 << 20]));
    let site = Site::new(move |request| match request.path() {
        "/" => home.clone(),
        "/bomb" => bomb.clone(),
        _ => page("plain", ["/"]),
    });
    let outcome = Deepsonde::new().ok(&["crawl", &site.url("/"), "--topic", "none"]);
    assert_eq!(site.hits("/next"), 1);
    assert!(outcome.stderr.contains("too large (1)"), "{}", outcome.stderr);
}

#[test]
fn requests_go_through_the_proxy() {
    let (proxy, site) = (Site::on_host(2, wms), Site::new(wms));
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/wms"), "--proxy", &proxy.url("")]);
    assert_eq!(proxy.requests()[1].here("/wms"), site.url("/wms"));
    deepsonde.fails(&["add", &site.url("/wms"), "--proxy", &proxy.url(""), "--allow-private=none"], 1, "private");
    assert_eq!((proxy.hits("/wms"), site.requests().len()), (1, 0));
}

#[test]
fn an_unreachable_or_silent_host_gets_a_clear_error() {
    let deepsonde = Deepsonde::new();
    let silent = std::net::TcpListener::bind("127.0.0.9:0").unwrap();
    let url = format!("http://{}/", silent.local_addr().unwrap());
    deepsonde.fails(&["crawl", &url, "--timeout", "0.2"], 1, "no complete answer within 200ms");
    drop(silent);
    deepsonde.fails(&["crawl", &url], 1, &format!("cannot read {url}: no connection"));
}

#[test]
fn a_site_that_falls_silent_is_left_alone_but_slow_pages_do_not_stop_one_that_answers() {
    let crawl = |robots_answer: usize| {
        let robots = AtomicUsize::new(0);
        let site = Site::new(move |request| match request.path() {
            "/" => page("home", (0..6).map(|number| format!("/slow/{number}"))),
            "/robots.txt" if robots.fetch_add(1, SeqCst) < robots_answer => Reply::empty(404),
            _ => loop {
                std::thread::park();
            },
        });
        let deepsonde = Deepsonde::new();
        deepsonde.ok(&["crawl", &site.url("/"), "--topic", "none", "--timeout", "1"]);
        assert_eq!(deepsonde.json(&["status"])[0]["deferred"], 6);
        site.requests().iter().filter(|request| request.path().starts_with("/slow")).count()
    };
    assert_eq!((crawl(1), crawl(usize::MAX)), (3, 12));
}
