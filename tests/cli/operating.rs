//! Removal, opting out, corrections, and what the catalogue says of copies and editions.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::console::Client;
use crate::support::*;

const BOX: [f64; 4] = [10.0, 50.0, 12.0, 51.0];

fn service_requests(site: &Site) -> usize {
    site.requests().iter().filter(|request| request.path().starts_with("/geo")).count()
}

#[test]
fn a_removed_service_is_not_shown_asked_or_found_again_until_it_is_restored() {
    let site = Site::new(|request| match request.path() {
        "/" => page("home", ["/a", "/b"]),
        "/a" | "/b" => map_page(&format!("/geo{}", request.path())),
        path if path.starts_with("/geo") => wms(request),
        _ => Reply::empty(404),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["crawl", &site.url("/")]);
    deepsonde.ok(&["categories", "add", "atlases"]);
    deepsonde.ok(&["sites", "add", &site.url("/"), "--category", "atlases"]);
    let before = deepsonde.json(&["services"]);
    assert_eq!(deepsonde.json(&["remove", &site.url("/geo/a")])[0]["services"], 1);
    assert_eq!(texts(&deepsonde.json(&["search", "roads"]), "url"), [site.url("/geo/b")]);

    deepsonde.ok(&["remove", "127.0.0.1"]);
    let asked = service_requests(&site);
    deepsonde.ok(&["crawl", &site.url("/"), "--again"]);
    deepsonde.ok(&["check", "--all"]);
    deepsonde.fails(&["add", &site.url("/geo/new")], 1, "remove --undo 127.0.0.1");
    assert_eq!(service_requests(&site), asked);
    for command in
        [&["services", "--json"][..], &["search", "roads", "--json"], &["export", "layers", "--format", "jsonl"]]
    {
        assert_eq!(deepsonde.ok(command).stdout, "", "{command:?}");
    }
    assert_eq!(deepsonde.json(&["sites", "list", "--category", "atlases"]).len(), 1);
    assert_eq!(deepsonde.json(&["why", &site.url("/geo/b")])[0]["addresses"][0]["cause"], "removed");

    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    assert_eq!(editor.send("GET", &format!("/services/{}", texts(&before, "id")[1]), "").status, 404);
    assert_eq!(editor.ok("DELETE /api/removals/127.0.0.1", json!({}))["services"], 1);
    deepsonde.ok(&["remove", "--undo", &site.url("/geo/a")]);
    assert_eq!(texts(&deepsonde.json(&["services"]), "id"), texts(&before, "id"));
    assert!(deepsonde.ok(&["check"]).stderr.contains("Checked 2 services"));
}

#[test]
fn a_group_that_names_deepsonde_bars_every_request_and_holds_while_the_file_cannot_be_read() {
    let text = |rules: &str| Reply::new("text/plain", rules);
    let robots = Arc::new(Mutex::new(text("User-agent: *\nDisallow: /")));
    let current = robots.clone();
    let site = Site::new(
        move |request| if request.path() == "/robots.txt" { current.lock().unwrap().clone() } else { wms(request) },
    );
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/geo")]);
    *robots.lock().unwrap() = Reply::empty(500);
    deepsonde.ok(&["check", "--all", "--strict"]);

    let asked = service_requests(&site);
    for answer in [text("User-agent: DeepSonde\nDisallow: /geo"), Reply::empty(503)] {
        *robots.lock().unwrap() = answer;
        deepsonde.fails(&["check", "--all"], 1, "Disallow: /geo");
    }
    let served = Served::new(&deepsonde);
    served.get(&format!("/preview/{}/tiles/0/0/0", texts(&deepsonde.json(&["search", "roads"]), "id")[0]));
    assert_eq!(
        (service_requests(&site), texts(&deepsonde.json(&["services"]), "state")),
        (asked, vec!["up".to_owned()])
    );

    *robots.lock().unwrap() = Reply::empty(404);
    deepsonde.ok(&["check", "--strict"]);
    assert!(service_requests(&site) > asked);
}

#[test]
fn a_copy_leaves_its_provider_its_record_and_editions_do_not_fold() {
    let site = Site::new(|request| {
        let (title, provider) = match request.path() {
            "/survey/public/wms" => ("Roads 2015", "Survey Office"),
            "/wms" => ("Roads 2015", "Reseller"),
            _ => ("Roads 2021", "Survey Office"),
        };
        let contact = format!(
            "<ContactInformation><ContactPersonPrimary><ContactOrganization>{provider}</ContactOrganization></ContactPersonPrimary></ContactInformation></Service>"
        );
        Reply::xml(capabilities("", title, &layer("roads", "Roads", BOX)).replace("</Service>", &contact))
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/survey/public/wms"), &site.url("/wms")]);
    assert_eq!(texts(&deepsonde.json(&["search", "\"survey office\""]), "url"), [site.url("/survey/public/wms")]);
    assert_eq!(deepsonde.json(&["search", "roads"]).len(), 1);
    deepsonde.ok(&["add", &site.url("/later/wms")]);
    assert_eq!(deepsonde.json(&["search", "roads"]).len(), 2);
}

#[test]
fn a_correction_outlasts_new_readings_and_only_a_changed_record_is_modified() {
    let title = Arc::new(Mutex::new("lyr_1"));
    let current = title.clone();
    let site = Site::new(move |_| {
        Reply::xml(capabilities("", "Atlas", &(layer("a", &current.lock().unwrap(), BOX) + &layer("b", "Rivers", BOX))))
    });
    let deepsonde = Deepsonde::new();
    let add = || drop(deepsonde.ok(&["add", &site.url("/wms")]));
    add();
    let [a, b] = ["lyr_1", "rivers"].map(|words| texts(&deepsonde.json(&["search", words]), "id").remove(0));
    deepsonde.change_store("UPDATE services SET changed_at = 0; UPDATE layers SET changed_at = 0");
    let served = Served::new(&deepsonde);
    let is_modified = |id: &str| {
        let record = Client::of(&served).page(&format!("/csw?service=CSW&version=2.0.2&request=GetRecordById&id={id}"));
        !record.contains("<dct:modified>1970")
    };
    *title.lock().unwrap() = "lyr_2";
    add();
    assert_eq!([is_modified(&a), is_modified(&b)], [true, false]);

    deepsonde.ok(&["correct", &a, "--title", "Hedgerows"]);
    deepsonde.ok(&["correct", &a, "--bbox", "-5,40,-4,41"]);
    assert!(!deepsonde.ok(&["check", "--layers", "0"]).stderr.contains("layer changed"));
    *title.lock().unwrap() = "lyr_3";
    add();
    assert_eq!(texts(&deepsonde.json(&["search", "hedgerows", "--bbox", "-6,39,-3,42"]), "id"), [a.as_str()]);

    let editor = Client::in_role(&deepsonde, &served, "editor");
    editor.call(&format!("PUT /api/corrections/{a}"), json!({"bbox": [0, 95, 1, 96]})).refuses(400, "from -90 to 90");
    editor.ok(&format!("DELETE /api/corrections/{a}"), json!({}));
    assert_eq!(served.json(&format!("/api/layers/{a}"))["title"], "lyr_3");
    let service = texts(&deepsonde.json(&["services"]), "id").remove(0);
    editor.ok(&format!("PUT /api/corrections/{service}"), json!({"title": "Farm atlas"}));
    deepsonde.ok(&["check", "--all", "--layers", "0"]);
    assert_eq!(texts(&deepsonde.json(&["services"]), "title"), ["Farm atlas"]);
}
