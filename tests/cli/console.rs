//! The console's work, through the API that its pages call.

use serde_json::{Value, json};

use crate::api::assert_described;
use crate::search::{add, described};
use crate::support::console::Client;
use crate::support::*;

pub const GAMBLING: &str = "gambling";
const POKER: &str = "Play poker and roulette in our casino tonight";
const SOUP: &str = "A recipe for soup with onions from the oven";
const MARKUP: &str = "&lt;script&gt;alert(1)&lt;/script&gt; is printed on the poker table";

/// 127.0.0.2 is clearly a casino; 127.0.0.3, with one page of each kind, gets no category.
pub fn surveyed() -> (Deepsonde, [Site; 2]) {
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["sites", "settings", "--least-precision", "0"]);
    deepsonde.ok(&["profiles", "edit", GAMBLING, "--add", "poker"]);
    deepsonde.ok(&["profiles", "edit", "food", "--add", "recipe"]);
    deepsonde.ok(&["profiles", "publish", GAMBLING, "food"]);
    let sites = [(2, [POKER, MARKUP]), (3, [POKER, SOUP])].map(|(host, [home, other])| {
        Site::on_host(host, move |request| match request.path() {
            "/" => Reply::html(format!("<title>Home</title><p>{home}</p><a href=\"/other\"></a>")),
            "/other" => Reply::html(format!("<title>{other}</title><p>{other}</p>")),
            _ => Reply::empty(404),
        })
    });
    deepsonde.ok(&["sites", "survey", &sites[0].url("/"), &sites[1].url("/")]);
    (deepsonde, sites)
}

fn start(deepsonde: &Deepsonde, role: &str) -> (Served, Client) {
    let served = Served::new(deepsonde);
    let client = Client::in_role(deepsonde, &served, role);
    (served, client)
}

/// The user, the subject, and the values before and after of an action's latest entry.
fn logged(client: &Client, action: &str) -> Value {
    let entry = &client.get(&format!("/api/audit?action={action}"))["results"][0];
    json!([entry["user"], entry["subject"], entry["before"], entry["after"]])
}

#[test]
fn a_correction_leaves_the_queue_becomes_an_example_and_can_be_taken_back() {
    let (deepsonde, _sites) = surveyed();
    let (_served, editor) = start(&deepsonde, "editor");
    assert_eq!(editor.listed("/api/review", "host"), ["127.0.0.3", "127.0.0.2"]);

    editor.ok("PATCH /api/sites/127.0.0.2", json!({"categories": ["food"]}));
    assert_eq!(editor.listed("/api/review", "host"), ["127.0.0.3"]);
    assert_eq!(editor.listed("/api/examples?category=food", "origin"), ["127.0.0.2"]);
    assert_eq!(editor.page("/api/site-lists?format=squid&category=food"), "127.0.0.2\n");
    let entry = logged(&editor, "site.change");
    assert_eq!(
        json!([entry[0], entry[2]["categories"], entry[3]["categories"]]),
        json!(["editor", [GAMBLING], ["food"]])
    );

    assert_eq!(editor.ok("DELETE /api/sites/127.0.0.2/decision", json!({}))["categories"], json!([GAMBLING]));
    assert!(editor.listed("/api/examples", "origin").is_empty());
}

#[test]
fn a_draft_changes_nothing_until_it_is_published_and_then_what_its_preview_said() {
    let (deepsonde, _sites) = surveyed();
    let (_served, editor) = start(&deepsonde, "editor");
    let profile =
        editor.send("POST", "/api/categories/food/draft/terms", "Term;Weight\nroulette;2,5\noven;ban\n").json();
    assert_eq!(json!([profile["typed"][1], profile["banned"]]), json!([{"term": "roulette", "weight": 2.5}, ["oven"]]));
    assert_eq!(
        editor.get("/api/categories/food/draft/preview")["gained"],
        json!([{"host": "127.0.0.3", "pages": 2, "before": 1, "after": 2}])
    );
    assert!(editor.listed("/api/sites?category=food", "host").is_empty());

    editor.ok("PATCH /api/categories/gambling/draft", json!({"threshold": 50}));
    editor.ok("DELETE /api/categories/gambling/draft", json!({}));
    assert_eq!(editor.ok("POST /api/drafts/publish", json!({}))["results"], json!(["food"]));
    wait_until("the portal classifies again", || editor.listed("/api/sites?category=food", "host") == ["127.0.0.3"]);
    assert_eq!(editor.listed("/api/sites?category=gambling", "host"), ["127.0.0.2"]);
}

#[test]
fn imported_examples_are_trained_in_the_background_into_drafts_with_a_curve() {
    let deepsonde = Deepsonde::new();
    let (_served, editor) = start(&deepsonde, "editor");
    let finished = || {
        wait_until("the training ends", || editor.get("/api/training")["running"] == false);
        editor.get("/api/training")
    };
    editor.ok("POST /api/training", json!({}));
    assert!(finished()["error"].as_str().unwrap().contains("stored examples"));

    let rows: String = (0..8).map(|number| format!("{POKER} {number};Bets/Odds\n{SOUP} {number};Küche\n")).collect();
    let table = format!("My examples\n\nText;Category\n{rows}");
    let added =
        editor.send("POST", "/api/example-lists?name=saved.csv", encoding_rs::WINDOWS_1252.encode(&table).0).json();
    assert_eq!(added, json!({"added": 16, "by_category": {"Bets/Odds": 8, "Küche": 8}, "replaced": 0}));
    editor.send("POST", "/api/example-lists", "text,category\nAn atlas,maps\n").refuses(400, "a topic of the crawl");
    assert_eq!(editor.ok("POST /api/training", json!({}))["running"], true);
    assert_eq!(texts(finished()["trained"].as_array().unwrap(), "category"), ["Bets/Odds", "Küche"]);
    let category = editor.get("/api/categories/Bets%2FOdds");
    assert_eq!(json!([category["draft"], category["published"]]), json!([true, false]));
    assert!(editor.page("/console/categories/Bets%2FOdds").contains("<polyline"));
}

#[test]
fn lists_are_imported_sorted_paged_and_refuse_what_they_do_not_understand() {
    let deepsonde = Deepsonde::new();
    let (served, editor) = start(&deepsonde, "editor");
    let imported = editor
        .send("POST", "/api/site-lists", "site,category\nb.example,news\nc.example,games\na.example,news\n?,news")
        .json();
    assert_eq!(json!([imported["added"], imported["skipped"]]), json!([3, 1]));
    let next = editor.get("/api/sites?limit=2&descending=true")["next"].as_str().unwrap().replace(&served.origin, "");
    assert_eq!((editor.listed(&next, "host"), &editor.get(&next)["next"]), (vec!["a.example".into()], &Value::Null));

    let refusals = [
        ("categroy=news", "no parameter"),
        ("sort=size", "sort"),
        ("since=soon", "no date"),
        ("limit=0", "limit from 1"),
    ];
    refusals
        .iter()
        .for_each(|(query, cause)| editor.send("GET", &format!("/api/sites?{query}"), "").refuses(400, cause));
    assert!(editor.page("/console/sites?since=soon").contains("is no date"));
    editor.send("POST", "/api/site-lists", "a.example\nb.example").refuses(400, "no column");
    editor.call("PATCH /api/sites/a.example", json!({"category": "games"})).refuses(422, "unknown field");
    editor.call("PATCH /api/sites/a.example", json!({"categories": ["sport"]})).refuses(404, "no category");
}

#[test]
fn an_editors_tags_are_searched_and_outlast_a_new_description_until_they_are_taken_back() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &[described("t42", "Table 42", "Not yet described.")]);
    let (_served, editor) = start(&deepsonde, "editor");
    let id = deepsonde.json(&["search", "table"])[0]["id"].as_str().unwrap().to_owned();
    let [set, reset] = ["PUT", "DELETE"].map(|method| format!("{method} /api/layers/{id}/tags"));
    editor.call(&set, json!({"land_cover": "map", "classes": ["jungle"]})).refuses(400, "no class");
    editor.ok(&set, json!({"land_cover": "related", "classes": ["wetland"], "years": [2019]}));
    assert_eq!(logged(&editor, "layer.change")[3]["classes"], json!(["wetland"]));

    add(&deepsonde, "one.example", &[described("t42", "Table 42 of 2001", "Described at last.")]);
    assert_eq!(deepsonde.json(&["search", "wetland"])[0]["years"], json!([2019]));
    assert_eq!(editor.listed("/api/edited-layers", "title"), ["Table 42 of 2001"]);
    assert_eq!(editor.ok(&reset, json!({}))["years"], json!([2001]));
    assert!(deepsonde.json(&["search", "wetland"]).is_empty());
}

#[test]
fn seeds_are_crawled_unless_they_are_removed_and_a_job_can_be_run_early() {
    let deepsonde = Deepsonde::new();
    deepsonde.settings("[sources]\nuse = []");
    let [kept, removed] = [2, 3].map(|host| Site::on_host(host, |_| Reply::html("<p>Maps</p>")));
    let (_served, editor) = start(&deepsonde, "editor");
    editor.call("POST /api/seeds", json!({"urls": [kept.url("/"), "not an address"]})).refuses(400, "no web address");
    editor.ok("POST /api/seeds", json!({"urls": [kept.url("/")]}));
    editor.ok("POST /api/seeds", json!({"urls": [removed.url("/")]}));
    editor.ok(&format!("DELETE /api/seeds/{}", editor.listed("/api/seeds", "id")[0]), json!({}));
    assert_eq!(logged(&editor, "seed.remove"), json!(["editor", removed.url("/"), {"state": "queued"}, null]));

    let _running = deepsonde.start(&["run", "--listen", "127.0.0.1:0"]);
    let check = || editor.get("/api/crawl")["jobs"][0].clone();
    wait_until("the seed is fetched", || editor.listed("/api/seeds", "state") == ["done"]);
    wait_until("the job has run", || check()["finished"].is_string());
    let first = check()["finished"].clone();
    editor.ok("POST /api/jobs/check/run", json!({}));
    wait_until("the job has run again", || check()["finished"] != first);
    assert_eq!((kept.hits("/"), removed.hits("/")), (1, 0));
}

#[test]
fn the_audit_log_gets_a_seed_without_its_login_and_token() {
    let deepsonde = Deepsonde::new();
    let (_served, editor) = start(&deepsonde, "editor");
    editor.ok("POST /api/seeds", json!({"urls": ["http://me:hush@maps.example/x?token=hush&page=2"]}));
    editor.ok(&format!("DELETE /api/seeds/{}", editor.listed("/api/seeds", "id")[0]), json!({}));
    for action in ["seed.add", "seed.remove"] {
        assert_eq!(logged(&editor, action)[1], "http://maps.example/x?page=2");
    }
}

#[test]
fn an_administrator_chooses_what_is_logged_and_that_choice_always_is() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde, "administrator");
    root.ok("PUT /api/audit/actions", json!({"logged": ["site.delete"]}));
    root.ok("POST /api/sites", json!({"site": "a.example"}));
    root.ok("DELETE /api/sites/a.example", json!({}));
    assert_eq!(root.listed("/api/audit?user=administrator", "action"), ["site.delete", "audit.change"]);
}

#[test]
fn every_page_shows_with_fetched_markup_as_text_and_offers_a_viewer_no_change() {
    let (deepsonde, _sites) = surveyed();
    add(&deepsonde, "one.example", &[described("t42", "Table 42", MARKUP)]);
    let (served, root) = start(&deepsonde, "administrator");
    let viewer = Client::in_role(&deepsonde, &served, "viewer");
    let page = root.get("/api/pages?q=printed")["results"][0]["id"].to_string();
    root.ok("POST /api/examples", json!({"text": "<script>alert(1)</script>", "category": GAMBLING}));
    let example = root.get("/api/examples")["results"][0]["id"].to_string();
    let layer = deepsonde.json(&["search", "table"])[0]["id"].as_str().unwrap().to_owned();
    for route in web::routes().iter().filter(|it| it.method == "GET" && it.path.starts_with("/console")) {
        let id = [("layers", &layer), ("examples", &example)].into_iter().find(|(kind, _)| route.path.contains(kind));
        let id = id.map_or(&page, |(_, id)| id);
        let path = route.path.replace("{host}", "127.0.0.2").replace("{name}", GAMBLING).replace("{id}", id);
        assert!(!root.page(&path).contains("<script>alert"), "{path}");
        let shown = viewer.send("GET", &path, "").body;
        let mut buttons =
            shown.split("data-call=").skip(1).filter(|form| form.split("</form>").next().unwrap().contains("<button"));
        assert!(buttons.all(|form| form.split('"').nth(1).unwrap().contains("/api/account")), "{path}");
    }
    let shown = viewer.page(&format!("/console/pages/{page}"));
    assert!(shown.contains("&lt;script&gt;alert") && shown.contains(">poker</mark>"));
}

#[test]
fn the_openapi_description_has_every_route_with_its_role_and_its_fields() {
    let (deepsonde, _sites) = surveyed();
    let (_served, root) = start(&deepsonde, "administrator");
    root.ok("POST /api/filters", json!({"name": "library"}));
    root.ok("POST /api/seeds", json!({"urls": ["http://maps.example/"]}));
    root.send("POST", &format!("/api/site-lists?list={GAMBLING}"), "site,category\n127.0.0.2,food");
    root.ok("POST /api/examples", json!({"text": SOUP, "category": "food"}));
    let (document, page) = (root.get("/api/openapi.json"), root.get("/api/pages")["results"][0]["id"].to_string());
    for route in web::routes().iter().filter(|route| route.path.starts_with("/api/")) {
        let web::Access::Role(role) = route.access else { continue };
        let operation = &document["paths"][route.path][route.method.as_str().to_lowercase()];
        assert_eq!(operation["description"], format!("Needs the role {}.", role.as_str()), "{}", route.path);
        let schema = &operation["responses"]["200"]["content"]["application/json"]["schema"];
        if route.method == "GET" && schema.is_object() {
            let path = route.path.replace("{host}", "127.0.0.2").replace("{name}", GAMBLING).replace("{id}", &page);
            let path = if route.path == "/api/examples/{id}" { "/api/examples/1".into() } else { path };
            let path = path.replace("/api/why", "/api/why?url=http://maps.example/");
            let path = path.replace("/api/version", "/api/version?of=settings");
            assert_described(&document, schema, &root.get(&path), route.path);
        }
    }
}
