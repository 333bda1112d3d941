//! What users stored with a release opens, whole, in every later one.
//!
//! Each folder in `tests/fixtures` holds what `tests/make_fixture.py` stored of one format.

use std::io::Read;

use serde_json::{Map, Value};

use crate::support::console::Client;
use crate::support::*;

/// Later releases may add fields.
fn holds_all_of(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => then.iter().all(|(name, then)| holds_all_of(&now[name], then)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds_all_of(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn the_data_folder_of_every_format_opens_whole_and_restores_as_a_backup() {
    for release in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap() {
        let read = |name: &str| std::fs::read(release.as_ref().unwrap().path().join(name)).unwrap();
        let mut printed: Map<String, Value> = serde_json::from_slice(&read("printed.json")).unwrap();
        // Format 1 gave a draft the figures of its training even after a ban, when they no longer held.
        let profiles = printed["profiles list --json"].as_array_mut().unwrap();
        for draft in profiles.iter_mut().filter(|profile| profile["stage"] == "draft") {
            (draft["precision"], draft["recall"]) = (Value::Null, Value::Null);
        }
        let mut database = Vec::new();
        flate2::read::GzDecoder::new(&read("deepsonde.sqlite.gz")[..]).read_to_end(&mut database).unwrap();

        let (opened, restored) = (Deepsonde::on_sqlite(), Deepsonde::new());
        opened.write("data/deepsonde.sqlite", &database);
        restored.write("backup", &database);
        restored.ok(&["restore", "backup"]);
        for deepsonde in [opened, restored] {
            deepsonde.write("texts.jsonl", r#"{"id": "1", "text": "a recipe for soup"}"#);
            for (command, then) in &printed {
                let mut run = deepsonde.command(&command.split(' ').collect::<Vec<_>>());
                let now = Value::from(Outcome::of(run.env("USER", "editor"), b"").objects());
                assert!(holds_all_of(&now, then), "`{command}` printed {then}, and now {now}");
            }
            assert_eq!(texts(&deepsonde.json(&["search", "Geländemodell"]), "name"), ["dgm"]);

            deepsonde.ok(&["sites", "add", "example.com", "--category", "cooking"]);
            assert_eq!(deepsonde.json(&["sites", "list", "--category", "cooking"]).len(), 2);
            let served = Served::new(&deepsonde);
            let (anyone, token) = (Client::of(&served), String::from_utf8(read("token.txt")).unwrap());
            for editor in [anyone.bearing(&token), anyone.logged_in("keeper")] {
                assert_eq!(editor.send("GET", "/api/sites", "").status, 200);
            }
        }
    }
}
