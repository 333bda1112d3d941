//! Tokens are fetched with, and shown nowhere; what is stored is its owner's alone.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::console::Client;
use crate::support::*;

const SECRET: &str = "s3cr3tvalue";

#[test]
fn the_token_of_a_page_is_sent_to_its_host_and_appears_in_no_output() {
    let site = Site::new(|request| match request.path() {
        "/map" if request.parameter("token") == SECRET => {
            Reply::html(format!("<script>L.tileLayer.wms('/geo?authToken={SECRET}', {{layers: 'roads'}})</script>"))
        }
        "/geo" => wms(request),
        "/old" => Reply::redirect(302, &format!("/gone?api_key={SECRET}")),
        _ => Reply::empty(404),
    });
    let seeds = [site.url(&format!("/map?z=4&token={SECRET}")), site.url(&format!("/old?access_token={SECRET}"))];
    let deepsonde = Deepsonde::new();
    let mut shown = vec![deepsonde.ok(&["crawl", "-v", &seeds[0], &seeds[1]]).stderr];
    assert_eq!(deepsonde.json(&["services"])[0]["found_in"], json!([site.url("/map?z=4")]));
    for command in [&["status"][..], &["export", "services"], &["why", &seeds[1]], &["why", "127.0.0.1"]] {
        shown.push(deepsonde.ok(command).stdout);
    }
    let served = Served::new(&deepsonde);
    let viewer = Client::in_role(&deepsonde, &served, "viewer");
    let service = format!("/services/{}", texts(&deepsonde.json(&["services"]), "id")[0]);
    shown.extend(["/api/seeds", "/api/crawl", "/console/crawl", &service].map(|path| viewer.page(path)));
    for text in shown {
        assert!(text.contains("127.0.0.1") && !text.contains(SECRET), "{text}");
    }
    assert_eq!(deepsonde.json(&["why", &site.url("/map?z=4")])[0]["addresses"][0]["outcome"], "read");
}

#[test]
fn the_tokens_of_a_site_and_its_pages_are_not_shown() {
    let site = Site::new(|request| {
        page(&format!("Some words on the page {} of this site", request.path()), [format!("/more?token={SECRET}")])
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["sites", "survey", &site.url(&format!("/?token={SECRET}"))]);
    for command in [&["sites", "show", "127.0.0.1"][..], &["sites", "list", "--json"], &["audit", "--json"]] {
        let shown = deepsonde.ok(command).stdout;
        assert!(shown.contains("127.0.0.1") && !shown.contains(SECRET), "{shown}");
    }
}

#[test]
fn the_data_folder_and_a_backup_are_private_even_in_place_of_an_open_file() {
    let deepsonde = Deepsonde::on_sqlite();
    let old = deepsonde.write("old", "readable");
    std::fs::set_permissions(&old, PermissionsExt::from_mode(0o644)).unwrap();
    deepsonde.ok(&["backup", "new"]);
    deepsonde.ok(&["backup", "old"]);
    for name in ["data", "data/deepsonde.sqlite", "new", "old"] {
        assert_eq!(deepsonde.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}
