//! One catalogue is exported, and merged into another.

use serde_json::json;

use crate::support::console::add_user;
use crate::support::*;

#[test]
fn a_newcomer_starts_from_a_shared_catalogue_and_keeps_what_is_their_own() {
    let site = Site::new(wms);
    let [a, b, c] = ["/a/wms", "/b/wms", "/c/wms"].map(|path| site.url(path));
    let giver = Deepsonde::new();
    add_user(&giver, "keeper", "editor");
    giver.ok(&["add", &a, &b, &c]);
    giver.ok(&["export", "catalogue", "-o", "maps.jsonl.gz"]);
    assert!(!giver.ok(&["export", "catalogue"]).stdout.contains("keeper"));
    let packed = std::fs::read(giver.path("maps.jsonl.gz")).unwrap();
    let shelf = Site::on_host(2, move |_| Reply::new("application/gzip", packed.clone()));

    let taker = Deepsonde::new();
    taker.ok(&["add", &a]);
    taker.ok(&["remove", &c]);
    let asked = site.requests().len();
    assert_eq!(taker.json(&["merge", &shelf.url("/maps.jsonl.gz")]), [json!({"added": 1, "known": 1, "removed": 1})]);
    let services = taker.json(&["services"]);
    assert_eq!(texts(&services, "state"), ["up", "untried"]);
    assert_eq!(texts(&services, "id"), texts(&giver.json(&["services"]), "id")[..2]);
    assert_eq!((taker.json(&["search", "roads", "--group", "service"]).len(), site.requests().len()), (2, asked));
    assert!(taker.ok(&["check"]).stderr.contains("(up 2) and 2 layers (draws 2)"));
}

#[test]
fn a_file_that_is_untidy_is_read_and_one_that_is_broken_is_named() {
    let deepsonde = Deepsonde::new();
    let service = |url: &str| {
        let layers = json!([{"name": "a", "title": "Loop", "parent": 0, "bbox": [0, 0, 1e300, 1]}]);
        json!({"url": url, "description": {"kind": "wms"}, "layers": layers})
    };
    let good = service("https://ann:pw@example.org/wms?token=T");
    deepsonde.write(
        "windows",
        format!("\u{feff}{{\"deepsonde_catalogue\": 1}}\r\n\r\n{good}\r\n{}\r\n", service("file:///etc/x")),
    );
    deepsonde.fails(&["merge", "windows"], 1, "line 4 cannot be read (its address is not HTTP or HTTPS)");
    let hit = deepsonde.json(&["search", "loop"]).remove(0);
    assert_eq!((&hit["url"], &hit["bbox"]), (&json!("https://example.org/wms"), &json!(null)));
    deepsonde.write("table", "url,title\n");
    deepsonde.fails(&["merge", "table"], 1, "`deepsonde export catalogue` writes one");
}
