//! What people type or import is kept, found again, and refused in their own words.

use std::io::Write;

use serde_json::{Value, json};

use crate::console::{GAMBLING, surveyed};
use crate::search::{add, described};
use crate::support::console::Client;
use crate::support::*;

fn start(deepsonde: &Deepsonde) -> (Served, Client) {
    let served = Served::new(deepsonde);
    let client = Client::in_role(deepsonde, &served, "administrator");
    (served, client)
}

#[test]
fn headings_and_hashtags_in_a_list_of_terms_are_terms_and_a_header_is_mentioned() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde);
    root.ok("POST /api/categories", json!({"name": "money"}));
    let import = |list: &str| root.send("POST", "/api/categories/money/draft/terms", list).json();
    let typed = |profile: Value| texts(profile["typed"].as_array().unwrap(), "term");
    assert_eq!(typed(import("loan\nmortgage\nterm\ncredit")), ["credit", "loan", "mortgage", "term"]);
    assert_eq!(
        typed(import("weight\n#metoo\n# a comment")),
        ["#metoo", "credit", "loan", "mortgage", "term", "weight"]
    );
    assert!(import("Term\ndebt")["reasons"][0].as_str().unwrap().contains("line 1 is taken for the header"));
}

#[test]
fn a_cell_with_several_categories_puts_the_site_into_each_unless_it_is_one_name() {
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["categories", "add", "Food, drink"]);
    let rows =
        "a.example,\"Games, Gambling\"\nb.example,games;news\nc.example,\"food, drink\"\nnot a site,\"games, news\"";
    deepsonde.write("sites.csv", format!("site,category\n{rows}"));
    let imported = deepsonde.ok(&["sites", "import", "sites.csv"]);
    assert!(imported.stderr.contains("counts as several categories"), "{}", imported.stderr);
    assert_eq!(imported.stderr.matches("not a site").count(), 1);
    let hosts = |category| texts(&deepsonde.json(&["sites", "list", "--category", category]), "host");
    assert_eq!(hosts("games"), ["a.example", "b.example"]);
    assert_eq!([hosts("gambling"), hosts("news"), hosts("food, drink")], [["a.example"], ["b.example"], ["c.example"]]);
    assert_eq!(deepsonde.json(&["categories", "list"]).len(), 4);
}

#[test]
fn uploaded_examples_may_be_packed_and_name_several_categories_but_no_deleted_one() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(br#"{"text": "A game of chess", "category": "games"}"#).unwrap();
    assert_eq!(root.send("POST", "/api/example-lists?name=e.jsonl.gz", packed.finish().unwrap()).json()["added"], 1);

    let several = root.send("POST", "/api/example-lists", "text,category\nA game of poker,\"games, gambling\"").json();
    assert_eq!(several["by_category"], json!({"gambling": 1, "games": 1}));
    root.ok("DELETE /api/categories/gambling", json!({}));
    root.send("POST", "/api/example-lists", "text,category\nRoulette,gambling").refuses(400, "restore it first");
}

#[test]
fn a_ban_during_training_is_kept_and_fails_nothing() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde);
    let row = |number: usize| {
        let words = (0..60).map(|at| format!("kind{}word{}", number % 4, (number * 31 + at * 7) % 97));
        format!("{} {number},kind{}\n", words.collect::<Vec<_>>().join(" "), number % 4)
    };
    root.send("POST", "/api/example-lists", format!("text,category\n{}", (0..600).map(row).collect::<String>())).json();
    let is_learning = || root.get("/api/training")["step"].as_str().unwrap().starts_with("learning");
    let is_running = || root.get("/api/training")["running"] == true;
    // A training may be over before the ban arrives, which shows nothing.
    let overlapped = (0..20).find(|attempt| {
        root.ok("POST /api/training", json!({}));
        while is_running() && !is_learning() {}
        root.ok("PATCH /api/categories/kind1/draft", json!({"ban": [format!("banned{attempt}")]}));
        let overlaps = is_learning();
        wait_until("the training ends", || !is_running());
        overlaps
    });
    let training = root.get("/api/training");
    assert_eq!((&training["error"], training["trained"].as_array().unwrap().len()), (&Value::Null, 4));
    let profile = root.get("/api/categories/kind1/profile");
    assert!(profile["banned"].as_array().unwrap().contains(&json!(format!("banned{}", overlapped.unwrap()))));
    assert!(!profile["strongest"].as_array().unwrap().is_empty());
}

#[test]
fn all_drafts_are_previewed_with_their_authors_edits_and_joint_effect() {
    let (deepsonde, _sites) = surveyed();
    let (served, root) = start(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    editor.ok("PATCH /api/categories/food/draft", json!({"weights": {"roulette": 2.5}}));
    root.ok("PATCH /api/categories/gambling/draft", json!({"ban": ["poker"]}));

    let preview = &deepsonde.json(&["categories", "drafts"])[0];
    let drafts = preview["drafts"].as_array().unwrap().iter();
    assert_eq!(
        drafts.map(|it| json!([it["category"], it["authors"], it["changes"]])).collect::<Vec<_>>(),
        [
            json!(["food", ["editor"], ["terms set: roulette (2.5)"]]),
            json!([GAMBLING, ["administrator"], ["banned: poker"]])
        ]
    );
    assert_eq!(
        preview["effects"],
        json!([{"category": "food", "gained": ["127.0.0.3"], "lost": [], "waits_for_review": false}, {"category": GAMBLING, "gained": [], "lost": ["127.0.0.2"], "waits_for_review": false}])
    );
    root.ok("POST /api/drafts/publish", json!({}));
    wait_until("the sites follow", || root.listed("/api/sites?category=food", "host") == ["127.0.0.3"]);
    wait_until("the sites follow", || root.listed("/api/sites?category=gambling", "host").is_empty());
}

#[test]
fn an_international_name_is_shown_and_found_in_its_own_letters() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde);
    for site in ["bücher-müller.de", "buecher.de", "игры.рф", "аpple.com"] {
        root.ok("POST /api/sites", json!({"site": site}));
    }
    let found = |flag: &str, typed: &str| {
        let arguments: Vec<&str> = ["sites", "list", flag, typed].into_iter().filter(|it| !it.is_empty()).collect();
        texts(&deepsonde.json(&arguments), "unicode_name")
    };
    for (flag, typed) in [
        ("", "Müller"),
        ("", "*ülle*"),
        ("", "*ller.de"),
        ("", "b*cher-m"),
        ("--host", "BÜ"),
        ("", "bücher-müller.d"),
        ("", "https://www.bücher-müller.de/a"),
        ("", "shop.bücher-müller.de"),
    ] {
        assert_eq!(found(flag, typed), ["bücher-müller.de"], "{typed}");
    }
    assert_eq!([found("", "*.рф"), found("--host", "иг"), found("", "игры")], [["игры.рф"]; 3]);
    assert!(found("--host", "ü").is_empty());
    assert_eq!(found("", "*.de").len(), 2);
    for command in
        [&["sites", "show", "игры.рф"][..], &["policies", "allow", "игры.рф"], &["policies", "allowed"], &["audit"]]
    {
        assert!(deepsonde.ok(command).stdout.contains("игры.рф"), "{command:?}");
    }

    let page = root.page("/console/sites");
    assert!(page.contains(">bücher-müller.de<") && page.contains(">игры.рф<"));
    assert!(page.contains(">аpple.com (xn--pple-43d.com)<"), "a lookalike shows what it is");
    assert!(root.page("/console/sites/xn--c1ajz8b.xn--p1ai").contains(">игры.рф</h1>"));
}

#[test]
fn a_category_in_full_width_letters_is_the_same_category() {
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["categories", "add", "Games"]);
    deepsonde.ok(&["sites", "add", "chess.example", "--category", "Ｇａｍｅｓ"]);
    assert_eq!(texts(&deepsonde.json(&["sites", "list", "--category", "games"]), "host"), ["chess.example"]);
}

#[test]
fn the_audit_log_finds_a_subject_in_any_letter_case_and_spelling() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde);
    root.ok("POST /api/categories", json!({"name": "Éducation"}));
    root.ok("POST /api/sites", json!({"site": "bücher.de"}));
    let found = |subject| texts(&deepsonde.json(&["audit", subject]), "action");
    assert_eq!([found("éducation"), found("ÉDUCATION")], [["category.add"]; 2]);
    assert_eq!([found("Bücher.DE"), found("xn--bcher-kva.de")], [["site.add"]; 2]);
    assert_eq!(root.listed("/api/audit?user=Administrator", "action").len(), 2);
}

#[test]
fn a_value_of_the_wrong_sort_is_refused_in_plain_words() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &[described("halls", "Halls", "")]);
    let layer = deepsonde.json(&["search", "halls"])[0]["id"].as_str().unwrap().to_owned();
    let (_served, root) = start(&deepsonde);
    let refusals = [
        (
            "PUT /api/layers/ID/tags",
            json!({"years": [70000]}),
            "the field \"years\" cannot be 70000; give a whole number",
        ),
        (
            "PUT /api/corrections/ID",
            json!({"bbox": [1, 2, 3]}),
            "the field \"bbox\" has too few values; give four numbers",
        ),
        ("PUT /api/corrections/ID", json!({"bbox": [1, 2, 3, 4, 5]}), "the field \"bbox\" has too many values"),
        ("PUT /api/corrections/ID", json!({"bbox": ["west", 2, 3, 4]}), "cannot be \"west\"; give a number"),
        ("PATCH /api/survey-settings", json!({"depth": 1.5}), "the field \"depth\" cannot be 1.5; give a whole number"),
        ("POST /api/categories", json!({}), "the field \"name\" is missing"),
        ("POST /api/users", json!({"name": "a", "role": "boss", "password": ""}), "cannot be boss; give one of viewer"),
        ("GET /api/sites?min_rating=many", json!({}), "the field \"min_rating\" takes a whole number"),
        ("GET /api/pages/first", json!({}), "the address names nothing that can exist"),
    ];
    for (route, body, words) in refusals {
        let problem: Value = serde_json::from_str(&root.call(&route.replace("ID", &layer), body).body).unwrap();
        assert!(problem["detail"].as_str().unwrap().contains(words), "{route}: {problem}");
    }
}

#[test]
fn sending_back_an_address_as_it_is_shown_keeps_its_token() {
    let deepsonde = Deepsonde::new();
    let site = Site::on_host(2, |request| match request.parameter("token") == "s3cret" {
        true => Reply::html("<p>Play poker and roulette in our casino tonight</p>"),
        false => Reply::empty(404),
    });
    let (_served, root) = start(&deepsonde);
    let shown = root.ok("POST /api/sites", json!({"site": site.url("/start?token=s3cret")}))["address"].clone();
    assert!(!shown.to_string().contains("s3cret"));
    root.ok("PATCH /api/sites/127.0.0.2", json!({"address": shown, "annotation": "Members only"}));
    deepsonde.ok(&["sites", "survey", "127.0.0.2"]);
    assert_eq!(root.get("/api/sites/127.0.0.2")["pages"], 1);
}

#[test]
fn a_packed_list_of_terms_is_read_as_its_terms() {
    let deepsonde = Deepsonde::new();
    let (_served, root) = start(&deepsonde);
    root.ok("POST /api/categories", json!({"name": "money"}));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, b"loan\ncredit\n").unwrap();
    let profile = root.send("POST", "/api/categories/money/draft/terms", packed.finish().unwrap()).json();
    assert_eq!(texts(profile["typed"].as_array().unwrap(), "term"), ["credit", "loan"]);
}
