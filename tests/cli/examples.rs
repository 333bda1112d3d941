//! Searching, correcting and removing stored examples.

use serde_json::json;

use crate::support::console::Client;
use crate::support::*;
use crate::survey::{POKER, site_of, survey, with_profiles};

/// Each as its category and its text, sorted.
fn stored(deepsonde: &Deepsonde, arguments: &[&str]) -> Vec<String> {
    let found = deepsonde.json(&[&["examples", "list"], arguments].concat());
    let mut lines: Vec<String> =
        texts(&found, "category").iter().zip(texts(&found, "excerpt")).map(|(a, b)| format!("{a}: {b}")).collect();
    lines.sort();
    lines
}

fn editor() -> (Deepsonde, Served, Client) {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    (deepsonde, served, editor)
}

fn upload(editor: &Client, name: &str, rows: &str) -> serde_json::Value {
    editor.send("POST", &format!("/api/example-lists?name={name}"), format!("text,category\n{rows}")).json()
}

#[test]
fn examples_are_found_by_words_anywhere_in_them_and_removed_by_their_file() {
    let (deepsonde, _served, editor) = editor();
    let filler: String = (0..500).map(|number| format!("chess problem {number},games\n")).collect();
    upload(&editor, "old.csv", &format!("{} Größe der Würfel,games\nonion soup,food\n{filler}", "long ".repeat(200)));
    upload(&editor, "new.csv", "fish soup,food\n");
    assert_eq!(stored(&deepsonde, &["WÜRF", "größe"]).len(), 1);
    assert_eq!(stored(&deepsonde, &["soup", "--origin", "old.csv"]), ["food: onion soup"]);
    assert_eq!(editor.listed("/api/examples?q=soup&offset=1", "excerpt"), ["onion soup"]);
    assert_eq!(texts(&deepsonde.json(&["examples", "origins"]), "origin"), ["old.csv", "new.csv"]);

    assert!(deepsonde.ok(&["examples", "remove", "--origin", "old.csv"]).stderr.contains("502 examples"));
    assert_eq!(stored(&deepsonde, &[]), ["food: fish soup"]);
    deepsonde.fails(&["examples", "remove", "--origin", "old.csv"], 1, "no example has come from");
    editor.call("DELETE /api/examples", json!({})).refuses(400, "origin");
}

#[test]
fn a_file_that_has_grown_since_its_page_was_shown_is_not_removed() {
    let (deepsonde, _served, editor) = editor();
    upload(&editor, "a.csv", "dice,games\n");
    let page = editor.page("/console/examples?origin=a.csv");
    let version = page.split("data-version=\"").nth(1).unwrap().split('"').next().unwrap();
    upload(&editor, "a.csv", "soup,food\n");
    editor.with("if-match", version).send("DELETE", "/api/examples?origin=a.csv", "").refuses(412, "has changed");
    assert_eq!(stored(&deepsonde, &[]).len(), 2);
}

#[test]
fn a_corrected_label_replaces_the_old_one() {
    let (deepsonde, _served, editor) = editor();
    upload(&editor, "a.csv", "dice,food\ncake game,food\ncake game,games\nsoup,none\n");
    assert_eq!(upload(&editor, "a.csv", "dice,games\ncake game,food\ncake game,games\n")["replaced"], 1);
    editor.ok("POST /api/examples", json!({"text": "soup", "category": "food"}));
    assert_eq!(stored(&deepsonde, &[]), ["food: cake game", "food: soup", "games: cake game", "games: dice"]);
    assert_eq!(
        upload(&editor, "b.csv", "cake game,\"Games, Food\"\n"),
        json!({"added": 0, "by_category": {}, "replaced": 0})
    );

    let id = editor.get("/api/examples?q=soup")["results"][0]["id"].to_string();
    deepsonde.ok(&["examples", "set", &id, "--category", "games"]);
    assert_eq!(stored(&deepsonde, &["soup"]), ["games: soup"]);
    editor.call(&format!("DELETE /api/examples/{id}"), json!({})).refuses(404, "another label");
}

#[test]
fn examples_for_a_deleted_category_are_refused_and_none_of_the_file_is_stored() {
    let (deepsonde, _served, editor) = editor();
    deepsonde.ok(&["categories", "add", "games"]);
    deepsonde.ok(&["categories", "delete", "games"]);
    editor
        .send("POST", "/api/example-lists", "text,category\nsoup,food\ndice,Games\n")
        .refuses(400, "restore it first");
    assert!(stored(&deepsonde, &[]).is_empty());
}

#[test]
fn a_deleted_site_and_its_pages_are_no_examples_until_it_is_restored() {
    let deepsonde = with_profiles();
    survey(&deepsonde, &[&site_of(2, &[POKER; 2])]);
    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    editor.ok("PATCH /api/sites/127.0.0.2", json!({"categories": ["gambling"]}));
    let page = &editor.get("/api/pages")["results"][0]["id"];
    editor.ok(&format!("PUT /api/pages/{page}/example"), json!({"categories": ["gambling"]}));
    let taught = stored(&deepsonde, &[]);
    assert_eq!(taught.len(), 2);

    deepsonde.ok(&["sites", "delete", "127.0.0.2"]);
    assert!(stored(&deepsonde, &[]).is_empty());
    assert_eq!(editor.get("/api/categories/gambling")["examples"], 0);
    deepsonde.fails(&["train"], 1, "no category has 2 stored examples");
    deepsonde.ok(&["sites", "restore", "127.0.0.2"]);
    assert_eq!(stored(&deepsonde, &[]), taught);
}
