//! Files as people really save, pack and copy them give the result of a clean one, or a message that names the cause.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::importing::gzip;
use crate::support::console::Client;
use crate::support::*;

const EXAMPLES: &str = "text,category\ngoal referee,sport\nreferee match,sport\ncrème brûlée,food\ngâteau crème,food\n";

fn learned(examples: impl AsRef<[u8]>) -> Vec<serde_json::Value> {
    let deepsonde = Deepsonde::on_sqlite();
    deepsonde.write("examples", examples);
    deepsonde.ok(&["train", "--examples", "examples"]);
    let profile = deepsonde.ok(&["profiles", "export", "food"]).stdout;
    let profile: serde_json::Value = serde_json::from_str(&profile).unwrap();
    profile["learned"].as_array().unwrap().clone()
}

#[test]
fn examples_teach_the_same_when_packed_fenced_or_with_their_accents_apart() {
    let clean = learned(EXAMPLES);
    assert!(clean.iter().any(|term| term[0] == "crem"), "{clean:?}");
    assert_eq!(learned(gzip(EXAMPLES)), clean);
    assert_eq!(learned(compress_to_vec(EXAMPLES.as_bytes(), CompressionLevel::Fastest)), clean);
    assert_eq!(learned(format!("```csv\n{EXAMPLES}```\n")), clean);
    let apart = [("è", "e\u{300}"), ("é", "e\u{301}"), ("û", "u\u{302}"), ("â", "a\u{302}")];
    assert_eq!(
        learned(apart.iter().fold(EXAMPLES.to_owned(), |text, (joined, apart)| text.replace(joined, apart))),
        clean
    );
}

#[test]
fn an_uploaded_file_of_examples_may_be_packed() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    editor.send("POST", "/api/example-lists", gzip(EXAMPLES));
    assert_eq!(deepsonde.json(&["examples", "list"]).len(), 4);
}

#[test]
fn seeds_may_be_packed_or_one_json_list() {
    let site = Site::new(|_| Reply::html("<p>A page"));
    let lines = format!("{}\n{}\n", site.url("/a"), site.url("/b"));
    let list = serde_json::json!([{"url": site.url("/a")}, {"url": site.url("/b")}]).to_string();
    for (round, seeds) in (1..).zip([gzip(lines), list.into_bytes()]) {
        let deepsonde = Deepsonde::on_sqlite();
        deepsonde.write("seeds", seeds);
        deepsonde.ok(&["crawl", "--seeds", "seeds"]);
        assert_eq!([site.hits("/a"), site.hits("/b")], [round, round]);
    }
}

#[test]
fn json_below_a_comment_or_a_fence_is_not_misread_as_a_list() {
    let deepsonde = Deepsonde::new();
    for remark in ["// saved in May", "```json"] {
        deepsonde.write("file.json", format!("{remark}\n{{\"name\": \"mine\"}}\n"));
        for command in [&["profiles", "import"][..], &["train", "--examples"], &["crawl", "--seeds"]] {
            deepsonde.fails(&[command, &["file.json"]].concat(), 1, &format!("remove the line \"{remark}\""));
        }
    }
}

#[test]
fn a_list_of_sites_that_is_packed_twice_is_refused_by_that_name() {
    let deepsonde = Deepsonde::new();
    deepsonde.write("sites.gz", gzip(gzip("poker.test\n")));
    deepsonde.fails(&["sites", "import", "sites.gz", "--category", "games"], 1, "packed twice");
}

#[test]
fn what_surrounds_a_copied_key_is_not_sent() {
    let site = Site::new(
        |request| if request.parameter("apikey") == "open-sesame" { wms(request) } else { Reply::empty(403) },
    );
    let deepsonde = Deepsonde::new();
    let mut command = deepsonde.command(&["keys", "set", &site.url("/"), "--parameter", "apikey"]);
    assert_eq!(Outcome::of(&mut command, "\u{feff} open-sesame \r".as_bytes()).status, Some(0));
    deepsonde.ok(&["add", &site.url("/wms")]);
}
