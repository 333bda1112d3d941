//! Policies and allow entries in the helper, the block page, and requests to unblock.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::exchange::{ask_offline, helper, register};
use crate::sites::{hosts, import, site};
use crate::support::console::{Answer, Client};
use crate::support::*;

/// Runs a command whose words hold no spaces.
#[track_caller]
pub fn run(deepsonde: &Deepsonde, command: &str) -> Outcome {
    deepsonde.ok(&command.split(' ').collect::<Vec<_>>())
}

#[track_caller]
fn refuses(deepsonde: &Deepsonde, command: &str, cause: &str) {
    deepsonde.fails(&command.split(' ').collect::<Vec<_>>(), 1, cause);
}

/// Pupils have games, streaming and `.xxx` blocked, and staff only `.xxx`.
pub fn school() -> Deepsonde {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "games.test,games\nchess.test,games\nvideo.test,Streaming Services\nnews.test,news\n");
    deepsonde.ok(&[
        "policies",
        "add",
        "pupils",
        "--category",
        "games",
        "--category",
        "Streaming Services",
        "--suffix",
        "*.XXX",
    ]);
    run(&deepsonde, "policies add staff --suffix xxx");
    register(&deepsonde, "2");
    deepsonde
}

/// Brings the copy up to date, asks it with the server down, and gives what the helper said besides.
#[track_caller]
fn expect_answers(deepsonde: &Deepsonde, talk: &[(&str, &str)]) -> String {
    deepsonde.ok(&helper(&Served::new(deepsonde).origin, &["--once"]));
    let questions: String = talk.iter().map(|(question, _)| format!("{question}\n")).collect();
    let outcome = ask_offline(deepsonde, questions.as_bytes());
    let answers = outcome.stdout.lines().map(|line| line.split(" log=").next().unwrap());
    assert_eq!(talk.iter().map(|(question, _)| *question).zip(answers).collect::<Vec<_>>(), talk);
    outcome.stderr
}

#[test]
fn a_policy_blocks_its_categories_and_suffixes_except_what_is_allowed() {
    let deepsonde = school();
    run(&deepsonde, "policies allow https://www.chess.test/");
    run(&deepsonde, "policies allow maths.games.test --policy pupils");
    run(&deepsonde, "policies allow health.xxx --policy staff");
    let said = run(&deepsonde, "policies allow https://www.video.test/@school --policy Pupils").stdout;
    assert!(said.contains("only where the filter sees paths"), "{said}");
    let streaming = "OK message=Streaming%20Services";
    expect_answers(
        &deepsonde,
        &[
            ("games.test:443 pupils", "OK message=games"),
            ("games.test:443 staff", "ERR"),
            ("news.test pupils", "ERR"),
            ("www.never-seen.xxx pupils", "OK message=.xxx"),
            ("notxxx pupils", "ERR"),
            ("play.chess.test pupils", "ERR"),
            ("chess.test games", "ERR"),
            ("chess.test -", "ERR"),
            ("a.maths.games.test:443 pupils", "ERR"),
            ("maths.games.test games", "OK message=games"),
            ("notmaths.games.test pupils", "OK message=games"),
            ("health.xxx staff", "ERR"),
            ("health.xxx pupils", "OK message=.xxx"),
            ("http://video.test/@school/videos?page=2 pupils", "ERR"),
            ("http://www.video.test/%2540school pupils", "ERR"),
            ("http://video.test/@schoolboy pupils", streaming),
            ("http://video.test/@school/../watch pupils", streaming),
            ("www.video.test:443 pupils", streaming),
            ("video.test pupils", streaming),
        ],
    );

    run(&deepsonde, "policies disallow chess.test");
    run(&deepsonde, "policies set pupils --remove-suffix xxx --category news");
    let talk =
        [("chess.test pupils", "OK message=games"), ("a.xxx pupils", "ERR"), ("news.test pupils", "OK message=news")];
    expect_answers(&deepsonde, &talk);
}

#[test]
fn an_allow_entry_ends_in_a_helper_that_has_lost_its_server() {
    let deepsonde = school();
    let end = &deepsonde.json(&["policies", "allow", "games.test", "--until", "2h"])[0]["until"];
    assert!(end.is_string());
    expect_answers(&deepsonde, &[("games.test pupils", "ERR")]);
    let copy = std::fs::read_to_string(deepsonde.path("copy/sites.jsonl")).unwrap();
    let passed = regex::Regex::new(r#""until":\d+"#).unwrap().replace_all(&copy, r#""until":1"#);
    deepsonde.write("copy/sites.jsonl", &*passed);
    assert!(ask_offline(&deepsonde, b"games.test pupils\n").stdout.starts_with("OK"));
}

#[test]
fn allowing_changes_no_site_and_teaches_nothing() {
    let (deepsonde, _sites) = crate::console::surveyed();
    let state = || (site(&deepsonde, "127.0.0.2"), deepsonde.json(&["categories", "list"]));
    let before = state();
    run(&deepsonde, "policies allow 127.0.0.2");
    assert_eq!(state(), before);
    assert_eq!(texts(&deepsonde.json(&["audit", "--action", "allow.add"]), "subject"), ["127.0.0.2"]);
}

#[test]
fn an_acl_that_names_nothing_fails_aloud_and_other_spellings_match() {
    let deepsonde = school();
    deepsonde.ok(&["categories", "delete", "news"]);
    let said = expect_answers(
        &deepsonde,
        &[
            ("video.test Streaming_Services", "OK message=Streaming%20Services"),
            ("video.test streaming-services", "OK message=Streaming%20Services"),
            ("unknown.test gamez", "BH message=the%20filter%20names%20no%20category%20or%20policy%3A%20gamez"),
            ("games.test adlut games", "OK message=games"),
            ("video.test adlut games", "ERR"),
            ("news.test news", "ERR"),
        ],
    );
    for complaint in ["\"gamez\", which is no category", "\"adlut\", which is no category", "deleted category \"news\""]
    {
        assert_eq!(said.matches(complaint).count(), 1, "{said}");
    }
}

#[test]
fn former_names_go_on_blocking_in_acls_policies_addresses_and_folders() {
    let deepsonde = school();
    expect_answers(&deepsonde, &[]);
    run(&deepsonde, "sites export --format ut1 -o lists");
    run(&deepsonde, "categories rename games play");
    deepsonde.ok(&["categories", "merge", "Streaming Services", "news"]);
    import(&deepsonde, "dice.test,play\n");
    let said = expect_answers(
        &deepsonde,
        &[
            ("dice.test games", "OK message=play"),
            ("dice.test pupils", "OK message=play"),
            ("video.test Streaming_Services", "OK message=news"),
            ("video.test pupils", "OK message=news"),
        ],
    );
    assert!(!said.contains("an ACL names"), "{said}");

    run(&deepsonde, "sites export --format ut1 -o lists");
    let domains = |name| std::fs::read_to_string(deepsonde.path(&format!("lists/{name}/domains"))).unwrap();
    let due = ["chess.test\ndice.test\ngames.test\n", "news.test\nvideo.test\n"];
    assert_eq!(["games", "Streaming_Services"].map(domains), due);
    let served = Served::new(&deepsonde);
    let filter = Client::of(&served).bearing(std::fs::read_to_string(deepsonde.path("key")).unwrap().trim());
    let list = |name| filter.page(&format!("/exchange/lists/domains?category={name}"));
    assert_eq!(["games", "Streaming_Services"].map(list), due);
    run(&deepsonde, "policies set pupils --remove-category news");
    assert_eq!(deepsonde.json(&["policies", "list"])[0]["categories"], json!(["play"]));
}

#[test]
fn a_running_helper_reports_a_wrong_name_and_takes_it_once_it_exists() {
    let deepsonde = school();
    let portal = Served::new(&deepsonde);
    let mut command = deepsonde.command(&helper(&portal.origin, &["--every", "1"]));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut ask = |question: &str| {
        let mut answer = String::new();
        writeln!(child.stdin.as_mut().unwrap(), "{question}").unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut answer).unwrap();
        answer
    };
    wait_until("the helper refuses the name", || ask("games.test guests").starts_with("BH"));
    wait_until("it is reported", || deepsonde.json(&["filters", "list"])[0]["unknown_names"] == json!(["guests"]));
    run(&deepsonde, "policies add guests --category games --suffix bet");
    wait_until("the helper has the policy", || ask("games.test guests").starts_with("OK"));
    ask("blocked-anyway.bet guests");
    ask("example.org guests");
    wait_until("a site is reported", || !hosts(&deepsonde, &["--status", "new"]).is_empty());
    assert_eq!(hosts(&deepsonde, &["--status", "new"]), ["example.org"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_copy_from_before_there_were_policies_gets_them() {
    let deepsonde = school();
    expect_answers(&deepsonde, &[]);
    let copy = std::fs::read_to_string(deepsonde.path("copy/sites.jsonl")).unwrap();
    deepsonde.write("copy/sites.jsonl", copy.replace("\"rules\":", "\"unread\":"));
    assert_eq!(ask_offline(&deepsonde, b"games.test games\na.xxx staff\n").stdout, "OK message=games log=games\nERR\n");
    expect_answers(&deepsonde, &[("a.xxx staff", "OK message=.xxx")]);
}

#[test]
fn mistakes_in_a_policy_or_an_entry_are_refused_with_their_cause() {
    let deepsonde = school();
    for (command, cause) in [
        ("policies add PUPILS", "exists"),
        ("policies add Games", "is a category"),
        ("policies add ../x", "letters, digits"),
        ("policies add guests --category gamez", "no category"),
        ("policies add guests --suffix video.test/x", "is no suffix"),
        ("policies set staff --remove-category games", "does not name the category"),
        ("policies allow games.test --policy guests", "there is no policy"),
        ("policies allow github.io", "public suffix"),
        ("policies allow games.test/#/maths", "never sees what follows the #"),
        ("policies allow games.test/?#maths", "never sees what follows the #"),
        ("policies allow games.test/maths/..", "no plain path"),
        ("policies allow games.test --until 2020-01-01", "has passed"),
        ("policies allow games.test --until 01/02/2099", "is no end"),
        ("policies disallow games.test", "has no allow entry"),
    ] {
        refuses(&deepsonde, command, cause);
    }
    assert_eq!(texts(&deepsonde.json(&["policies", "list"]), "name"), ["pupils", "staff"]);
    assert!(deepsonde.json(&["policies", "allowed"]).is_empty());
}

#[test]
fn a_form_keeps_deleted_categories_and_never_overwrites_a_later_change() {
    let deepsonde = school();
    let served = Served::new(&deepsonde);
    let root = Client::in_role(&deepsonde, &served, "administrator");
    run(&deepsonde, "categories delete games");
    let change = json!({"categories": ["news"], "suffixes": []});
    let seeing = root.with("if-match", root.get("/api/version?of=policy:pupils")["version"].as_str().unwrap());
    let changed = seeing.ok("PATCH /api/policies/pupils", change.clone());
    assert_eq!([&changed["categories"], &changed["deleted_categories"]], [&json!(["news"]), &json!(["games"])]);
    seeing.call("PATCH /api/policies/pupils", change).refuses(412, "has changed");
    assert!(root.page("/console/policies").contains("Deleted categories block nothing: games."));

    root.ok("POST /api/allow-entries", json!({"address": "news.test", "policy": "pupils"}));
    let for_all = root.ok("POST /api/allow-entries", json!({"address": "chess.test"}));
    assert_eq!(root.listed("/api/allow-entries?policy=staff", "address"), ["chess.test"]);
    root.ok("DELETE /api/policies/pupils", json!({}));
    root.ok(&format!("DELETE /api/allow-entries/{}", for_all["id"]), json!({}));
    assert!(root.listed("/api/allow-entries", "address").is_empty());
}

fn ask_to_unblock(client: &Client, url: &str, message: &str) -> Answer {
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    let form = form.extend_pairs([("url", url), ("policy", "pupils"), ("message", message)]).finish();
    client.with("content-type", "application/x-www-form-urlencoded").send("POST", "/blocked", form)
}

fn requests(deepsonde: &Deepsonde) -> Vec<Value> {
    deepsonde.json(&["policies", "requests"])
}

#[test]
fn the_block_page_gives_the_reason_and_tells_nothing_else_of_a_site() {
    let deepsonde = school();
    import(&deepsonde, "games.test,secret-category\n");
    let served = Served::new(&deepsonde);
    let page = |query: &str| Client::of(&served).page(&format!("/blocked?{query}"));
    for query in ["policy=pupils&url=http://a.games.test/x", "url=games.test", "category=games&url=games.test:443"] {
        let page = page(query);
        assert!(
            page.contains("This site is blocked") && page.contains(">games<") && !page.contains("secret-"),
            "{page}"
        );
    }
    for query in ["policy=staff&url=a.xxx", "category=.xxx&url=a.xxx"] {
        assert_eq!(page(query).matches("Its name ends in .xxx").count(), 1, "{query}");
    }
    for query in ["policy=staff&url=games.test", "url=news.test", "category=news&url=games.test"] {
        assert!(page(query).contains("is not blocked here"), "{query}");
    }
    run(&deepsonde, "policies allow games.test --policy pupils");
    for query in ["policy=pupils&url=games.test", "url=games.test"] {
        assert!(page(query).contains("has been allowed"), "{query}");
    }
    let checked = deepsonde.json(&["policies", "check", "chess.test"]);
    assert_eq!(checked.iter().map(|it| it["blocked"].as_bool().unwrap()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_request_to_unblock_waits_in_the_review_queue_until_it_is_answered() {
    let deepsonde = school();
    let served = Served::new(&deepsonde);
    let (pupil, editor) = (Client::of(&served), Client::in_role(&deepsonde, &served, "editor"));
    for (url, message) in [
        ("http://www.video.test/watch?v=1&t=5", "<b>For biology</b>"),
        ("video.test/watch?v=1&amp;t=5", "Me too"),
        ("http://chess.test/club?access_token=abcdef0123456789abcdef", ""),
        ("games.test:443", ""),
    ] {
        assert!(ask_to_unblock(&pupil, url, message).body.contains("Your request is sent"));
    }
    ask_to_unblock(&pupil, "news.test", "kept words").refuses(400, "kept words");
    ask_to_unblock(&pupil, "games.test", &"x".repeat(301)).refuses(400, "300 characters");
    let waiting = requests(&deepsonde);
    let mut addresses = texts(&waiting, "address");
    addresses[1..].sort();
    assert_eq!(addresses, ["video.test/watch?v=1&t=5", "chess.test", "games.test"]);
    assert_eq!(json!([waiting[0]["times"], waiting[0]["reasons"]]), json!([2, ["Streaming Services"]]));
    assert!(editor.page("/console/review").contains("&lt;b&gt;For biology"));

    let granted = editor.ok("POST /api/allow-entries", json!({"address": "video.test/watch?v=1", "policy": "pupils"}));
    assert_eq!(granted["answered_requests"], 1);
    run(&deepsonde, "policies allow chess.test --policy staff");
    run(&deepsonde, "policies decline games.test");
    assert_eq!(texts(&requests(&deepsonde), "address"), ["chess.test"]);
    editor.ok(&format!("DELETE /api/unblock-requests/{}", requests(&deepsonde)[0]["id"]), json!({}));
    assert!(!editor.page("/console/review").contains("to unblock"));
}

#[test]
fn requests_are_bounded_by_site_by_client_and_in_all() {
    let deepsonde = school();
    let served = Served::new(&deepsonde);
    let client = |number: usize| Client::of(&served).with("x-forwarded-for", &format!("192.0.2.{number}"));
    let statuses: Vec<u16> =
        (0..61).map(|n| ask_to_unblock(&client(1), &format!("s{n}.games.test"), "").status).collect();
    assert_eq!((statuses[9], statuses[10], statuses[60]), (200, 400, 429));
    assert_eq!(requests(&deepsonde).len(), 10);

    deepsonde.change_store(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 990)
         INSERT INTO unblock_requests SELECT i, 'other.test', asked_at, record
         FROM n, (SELECT * FROM unblock_requests LIMIT 1) AS one",
    );
    ask_to_unblock(&client(2), "new.xxx", "").refuses(400, "oo many requests are waiting");
    deepsonde.change_store("UPDATE unblock_requests SET asked_at = 1");
    assert_eq!(ask_to_unblock(&client(2), "new.xxx", "").status, 200);
    assert_eq!(texts(&requests(&deepsonde), "address"), ["new.xxx"]);
}
