//! A change that names the version it saw is refused once that has moved.

use serde_json::{Value, json};

use crate::search::{add, described};
use crate::support::console::Client;
use crate::support::*;

fn version(client: &Client, subject: &str) -> String {
    client.get(&format!("/api/version?of={subject}"))["version"].as_str().unwrap().into()
}

#[test]
fn of_two_changes_from_one_version_the_second_is_refused_whatever_the_subject() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &[described("halls", "Halls", "")]);
    let layer = deepsonde.json(&["search", "halls"])[0]["id"].as_str().unwrap().to_owned();
    let served = Served::new(&deepsonde);
    let root = Client::in_role(&deepsonde, &served, "administrator");
    root.send("POST", "/api/site-lists?list=mine", "site,category\na.example,games").json();
    root.ok("POST /api/policies", json!({"name": "pupils"}));
    root.ok("POST /api/filters", json!({"name": "library"}));
    root.ok("POST /api/users", json!({"name": "anna", "role": "viewer", "password": "several plain words"}));
    let changes: [(&str, &str, Value); 15] = [
        ("site:a.example", "PATCH /api/sites/a.example", json!({"categories": ["games"]})),
        ("category:games", "PATCH /api/categories/games", json!({"description": "Play"})),
        ("draft:games", "PATCH /api/categories/games/draft", json!({"weights": {"chess": 1}})),
        ("drafts", "POST /api/drafts/publish", json!({})),
        ("examples:typed%20text", "POST /api/examples", json!({"text": "A game of chess", "category": "games"})),
        ("policy:pupils", "PATCH /api/policies/pupils", json!({"categories": ["games"]})),
        ("allow-entries", "POST /api/allow-entries", json!({"address": "a.example"})),
        ("list:mine", "DELETE /api/lists/mine", json!({})),
        ("filter:library", "PATCH /api/filters/library", json!({"batch_size": 5})),
        ("user:anna", "PATCH /api/users/anna", json!({"role": "editor"})),
        ("tags:LAYER", "PUT /api/layers/LAYER/tags", json!({"themes": ["sport"]})),
        ("correction:LAYER", "PUT /api/corrections/LAYER", json!({"title": "Sports halls"})),
        ("watches", "POST /api/watches", json!({"place": "one.example", "every": "1h"})),
        ("settings", "PATCH /api/survey-settings", json!({"depth": 1})),
        ("logged-actions", "PUT /api/audit/actions", json!({"logged": []})),
    ];
    for (subject, route, body) in changes {
        let (subject, route) = (subject.replace("LAYER", &layer), route.replace("LAYER", &layer));
        let seeing = root.with("if-match", &format!("\"{}\"", version(&root, &subject)));
        let first = seeing.call(&route, body.clone());
        first.json();
        assert_eq!(first.header("etag"), format!("\"{}\"", version(&root, &subject)), "{route}");
        let second = seeing.call(&route, body);
        // What is gone is refused before its version is looked at.
        assert!(second.status == 412 || subject == "list:mine" && second.status == 404, "{route}: {}", second.body);
    }
    root.with("if-match", "7").call("PATCH /api/survey-settings", json!({})).refuses(400, "no version");
    root.call("GET /api/version?of=site", json!({})).refuses(400, "site:NAME");
}

#[test]
fn of_many_changes_at_once_exactly_one_is_made() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    editor.ok("POST /api/categories", json!({"name": "games"}));
    let seeing = &editor.with("if-match", &version(&editor, "category:games"));
    let statuses = std::thread::scope(|scope| {
        let change = |share: u32| move || seeing.call("PATCH /api/categories/games", json!({"share": share})).status;
        [1, 2, 3, 4, 5, 6].map(|share| scope.spawn(change(share))).map(|thread| thread.join().unwrap())
    });
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    assert_eq!(statuses.iter().filter(|status| **status == 412).count(), 5);
    assert_eq!(editor.get("/api/categories/games")["share"], winner + 1);
}

#[test]
fn a_command_publishes_only_the_draft_whose_version_it_names() {
    let deepsonde = Deepsonde::new();
    let version = || deepsonde.ok(&["version-of", "draft:games"]).stdout.trim().to_owned();
    deepsonde.ok(&["profiles", "edit", "games", "--add", "chess"]);
    let seen = version();
    deepsonde.ok(&["profiles", "edit", "games", "--add", "school"]);
    let refused = deepsonde.run(&["profiles", "publish", "games", "--if-version", &seen]);
    assert_eq!(refused.status, Some(1));
    assert!(refused.stderr.contains("the draft of \"games\" has changed"), "{}", refused.stderr);
    assert_eq!(deepsonde.json(&["profiles", "list"])[0]["stage"], "draft");
    deepsonde.ok(&["profiles", "publish", "games", "--if-version", &version()]);
    assert_eq!(deepsonde.json(&["profiles", "list"])[0]["stage"], "published");
}
