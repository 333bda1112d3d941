//! A crawl that goes on keeps its scope, and one that goes again reads what is due.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

const HOME_ONLY: [&str; 2] = ["--host", "127.0.0.1"];

/// A site whose two pages both link to another host.
fn home_and_other() -> (Site, Site) {
    let other = Site::on_host(2, |request| page(request.path(), ["#"]));
    let links = [other.url("/a"), other.url("/b")];
    let home = Site::new(move |request| match request.path() {
        "/" => page("home", ["/more", &links[0]]),
        "/more" => page("more", [&links[1]]),
        _ => Reply::empty(404),
    });
    (home, other)
}

#[test]
fn a_narrower_scope_holds_for_what_is_queued_and_a_wider_one_takes_it_up() {
    let (home, other) = home_and_other();
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &home.url("/"), "--max-pages", "1"]);
    let said = deepsonde.ok(&[&["crawl"], &HOME_ONLY[..]].concat()).stderr;
    assert!(said.contains("Waiting outside the scope --host 127.0.0.1: 2 addresses."), "{said}");
    assert_eq!((home.hits("/more"), other.requests().len()), (1, 0));
    deepsonde.ok(&["crawl", "--host", "127.0.0.1,127.0.0.2"]);
    assert_eq!([other.hits("/a"), other.hits("/b")], [1, 1]);
}

#[test]
fn a_bare_crawl_keeps_the_scope_and_new_seeds_without_flags_have_none() {
    let (home, other) = home_and_other();
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&[&["crawl", &home.url("/"), "--max-pages", "1"], &HOME_ONLY[..]].concat());
    deepsonde.ok(&["crawl"]);
    assert!(deepsonde.ok(&["crawl"]).stderr.contains("Nothing is due."));
    assert_eq!((home.hits("/more"), other.requests().len()), (1, 0));
    assert_eq!(deepsonde.json(&["status"])[0]["scope"], "--host 127.0.0.1");
    deepsonde.ok(&["crawl", &home.url("/")]);
    assert_eq!([other.hits("/a"), other.hits("/b")], [1, 1]);
}

#[test]
fn a_seed_is_read_outside_the_scope_that_it_comes_with_but_not_outside_a_later_one() {
    let (home, other) = home_and_other();
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &other.url("/early"), "--max-pages", "0"]);
    deepsonde.ok(&["crawl", &home.url("/"), "--include", "/more"]);
    assert_eq!((home.hits("/"), home.hits("/more"), other.requests().len()), (1, 1, 0));
}

/// Once it is changed, its redirect leads elsewhere and its map names another service.
fn changing_site() -> (Site, Arc<AtomicBool>) {
    let is_changed = Arc::new(AtomicBool::new(false));
    let state = is_changed.clone();
    let site = Site::new(move |request| {
        let age = if state.load(Ordering::SeqCst) { "new" } else { "old" };
        match request.path() {
            "/" => page("home", ["/map", "/latest", "/news"]),
            "/news" => page(&format!("The {age} news"), ["/"]),
            "/map" => map_page(&format!("/geo/{age}")),
            "/latest" => Reply::redirect(302, &format!("/edition/{age}")),
            path if path.starts_with("/edition") => page(path, ["/"]),
            path if path.starts_with("/geo") => wms(request),
            _ => Reply::empty(404),
        }
    });
    (site, is_changed)
}

#[test]
fn a_repeated_crawl_reads_what_is_due_and_redirects_too() {
    let (site, is_changed) = changing_site();
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/")]);
    is_changed.store(true, Ordering::SeqCst);
    let asked = site.requests().len();
    deepsonde.ok(&["crawl", &site.url("/")]);
    assert_eq!(site.requests().len(), asked);
    deepsonde.let_hours_pass(31 * 24);
    deepsonde.ok(&["crawl", &site.url("/")]);
    assert_eq!(deepsonde.service_urls(), [site.url("/geo/new"), site.url("/geo/old")]);
    assert_eq!(site.hits("/edition/new"), 1);
}

#[test]
fn again_reads_all_in_its_scope_and_says_what_changed() {
    let (site, is_changed) = changing_site();
    let other = Site::on_host(2, |_| page("other", ["#"]));
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/"), &other.url("/")]);
    is_changed.store(true, Ordering::SeqCst);
    let again = deepsonde.ok(&[&["crawl", "--again"], &HOME_ONLY[..]].concat());
    assert!(again.stdout.contains(&site.url("/geo/new")));
    let changed: Vec<&str> = again.stderr.lines().filter_map(|line| line.strip_prefix("changed: ")).collect();
    assert!(changed.contains(&&*format!("{}: its text or its links have changed", site.url("/news"))), "{changed:?}");
    assert!(
        changed.contains(&&*format!("{}: it redirects to {} now", site.url("/latest"), site.url("/edition/new"))),
        "{changed:?}"
    );
    assert_eq!(changed.len(), 2, "{changed:?}");
    assert_eq!([site.hits("/"), site.hits("/geo/old"), other.hits("/")], [2, 2, 1]);
}
