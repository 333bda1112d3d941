//! Taking changes to sites back, and editors who work side by side.

use serde_json::{Value, json};

use crate::sites::{export, hosts, import, site};
use crate::support::console::{Client, add_user, token};
use crate::support::*;
use crate::survey::{POKER, SOUP, site_of, survey, with_profiles, with_unmeasured_profiles};

const CASINO: &str = "127.0.0.2";

/// All that commands tell of a site.
fn everything(deepsonde: &Deepsonde, host: &str) -> Value {
    let listings: [&[&str]; 5] = [
        &["sites", "arrivals"],
        &["sites", "arrivals", "--state", "rejected"],
        &["sites", "accuracy"],
        &["examples", "list"],
        &["categories", "list"],
    ];
    json!([site(deepsonde, host), hosts(deepsonde, &["--review"]), listings.map(|it| deepsonde.json(it))])
}

fn editor(deepsonde: &Deepsonde, served: &Served, name: &str) -> Client {
    add_user(deepsonde, name, "editor");
    Client::of(served).bearing(&token(deepsonde, name))
}

#[test]
fn many_steps_are_undone_one_by_one_and_each_restores_exactly_what_was_there() {
    let deepsonde = with_unmeasured_profiles();
    survey(&deepsonde, &[&site_of(2, &[POKER; 2])]);
    import(&deepsonde, "127.0.0.2,news\n");
    deepsonde.ok(&["examples", "against", "food", "--site", CASINO]);
    let changes: [&[&str]; 8] = [
        &["set", "--category", "food"],
        &["set", "--annotation", "ask the owner"],
        &["set", "--category", "gambling", "--category", "news"],
        &["delete"],
        &["restore"],
        &["release"],
        &["release"],
        &["set", "--category", "none"],
    ];
    let mut states = Vec::new();
    for change in changes {
        states.push(everything(&deepsonde, CASINO));
        deepsonde.ok(&[&["sites"], change, &[CASINO]].concat());
    }
    assert_eq!(deepsonde.json(&["sites", "undo", "--list"])[0]["change"], "approved without a category");
    for (change, state) in changes.iter().zip(states).rev() {
        deepsonde.ok(&["sites", "undo"]);
        assert_eq!(everything(&deepsonde, CASINO), state, "{change:?}");
    }
    assert_eq!(site(&deepsonde, CASINO)["held"], json!(["gambling"]));
    deepsonde.fails(&["sites", "undo"], 1, "no change to a site that could be undone");
    assert_eq!(deepsonde.json(&["audit", "--action", "site.undo"]).len(), changes.len());
}

#[test]
fn undo_wipes_out_no_decision_of_a_colleague_or_a_list() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "a.test,news\nb.test,news\nc.test,games\n");
    let served = Served::new(&deepsonde);
    let [first, second] = ["first", "second"].map(|name| editor(&deepsonde, &served, name));
    let games = json!({"categories": ["games"]});
    for host in ["c.test", "b.test", "a.test"] {
        first.ok(&format!("PATCH /api/sites/{host}"), games.clone());
    }
    second.ok("PATCH /api/sites/a.test", games.clone());
    deepsonde.write("newer.csv", "site,category\nb.test,malware\n");
    deepsonde.ok(&["sites", "import", "newer.csv"]);

    first.call("POST /api/sites/a.test/undo", json!({})).refuses(409, "second has changed it since");
    first.call("POST /api/sites/b.test/undo", json!({})).refuses(409, "newer");
    assert_eq!(export(&deepsonde, "squid", "games"), ".a.test\n.b.test\n.c.test\n");
    assert_eq!(first.listed("/api/undo-steps", "host"), ["c.test"]);
    second.call("POST /api/sites/c.test/undo", json!({})).refuses(404, "you have made no change");
    first.call("POST /api/sites/c.test/undo?step=999", json!({})).refuses(409, "is now another");
    assert_eq!(first.ok("POST /api/sites/c.test/undo", json!({}))["decided_by"], "list");
}

#[test]
fn undo_keeps_what_a_survey_has_found_since_and_follows_a_merge() {
    let (deepsonde, casino) = (with_profiles(), site_of(2, &[POKER; 2]));
    deepsonde.ok(&["categories", "add", "soups"]);
    deepsonde.ok(&["sites", "add", &casino.url("/")]);
    deepsonde.ok(&["sites", "set", CASINO, "--category", "soups"]);
    deepsonde.ok(&["sites", "set", CASINO, "--category", "none"]);
    survey(&deepsonde, &[]);
    deepsonde.ok(&["categories", "merge", "soups", "food"]);

    assert_eq!(deepsonde.json(&["sites", "undo"])[0]["categories"], json!(["food"]));
    assert_eq!(texts(&deepsonde.json(&["examples", "list"]), "category"), ["food"]);
    let left = &deepsonde.json(&["sites", "undo"])[0];
    assert_eq!(json!([left["status"], left["categories"], left["pages"]]), json!(["classified", ["gambling"], 2]));
    assert!(deepsonde.json(&["examples", "list"]).is_empty());
}

#[test]
fn an_added_site_goes_again_and_a_removed_list_does_not_come_back() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "a.test,news\n");
    deepsonde.ok(&["sites", "release", "a.test"]);
    deepsonde.ok(&["sites", "add", "b.test", "--category", "news"]);
    deepsonde.ok(&["lists", "remove", "list"]);
    import(&deepsonde, "c.test,news\n");
    deepsonde.ok(&["sites", "undo"]);
    deepsonde.ok(&["sites", "undo"]);
    assert_eq!(export(&deepsonde, "squid", "news"), ".c.test\n");
    assert!(!hosts(&deepsonde, &[]).contains(&"b.test".into()));
}

#[test]
fn a_site_that_is_approved_while_its_category_is_deleted_has_it_again_when_that_is_restored() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "listed.test,games\nother.test,news\n");
    deepsonde.ok(&["sites", "add", "decided.test", "--category", "games"]);
    deepsonde.ok(&["categories", "delete", "games"]);
    deepsonde.ok(&["sites", "set", "decided.test", "--category", "news"]);
    deepsonde.ok(&["sites", "set", "listed.test", "--category", "none"]);
    assert_eq!(site(&deepsonde, "decided.test")["categories"], json!(["news"]));
    deepsonde.ok(&["categories", "restore", "games"]);
    assert_eq!(export(&deepsonde, "squid", "games"), ".decided.test\n.listed.test\n");
    assert_eq!(site(&deepsonde, "decided.test")["categories"], json!(["games", "news"]));
}

#[test]
fn two_editors_get_different_sites_to_review_while_there_are_any() {
    let deepsonde = with_profiles();
    survey(&deepsonde, &[&site_of(2, &[POKER; 2]), &site_of(3, &[SOUP; 2])]);
    let served = Served::new(&deepsonde);
    let [first, second] = ["first", "second"].map(|name| editor(&deepsonde, &served, name));
    assert!(first.page("/console/review").contains("<title>Review 127.0.0.2"));
    assert!(second.page("/console/review").contains("<title>Review 127.0.0.3"));
    assert!(first.page("/console/review?offset=500").contains("<title>Review 127.0.0.2"));
    second.ok("PATCH /api/sites/127.0.0.3", json!({"categories": ["food"]}));
    assert!(second.page("/console/review").contains("first has this site open too"));
}

#[test]
fn undo_leaves_an_example_that_a_colleague_has_relabelled() {
    let (deepsonde, casino) = (with_profiles(), site_of(2, &[POKER; 2]));
    survey(&deepsonde, &[&casino]);
    deepsonde.ok(&["sites", "set", CASINO, "--category", "gambling"]);
    let id = deepsonde.json(&["examples", "list"])[0]["id"].to_string();
    let relabel = ["examples", "set", &id, "--category", "food"];
    assert_eq!(Outcome::of(deepsonde.command(&relabel).env("USER", "colleague"), b"").status, Some(0));
    deepsonde.fails(&["sites", "undo"], 1, "colleague");
    assert_eq!(texts(&deepsonde.json(&["examples", "list"]), "category"), ["food"]);
}

#[test]
fn a_decision_is_no_review_of_a_deleted_category_and_training_refuses_examples_for_one() {
    let (deepsonde, casino) = (with_profiles(), site_of(2, &[POKER; 2]));
    survey(&deepsonde, &[&casino]);
    deepsonde.ok(&["categories", "delete", "gambling"]);
    deepsonde.write("more.csv", format!("text,category\n\"{POKER}\",gambling\n\"{SOUP}\",food\n"));
    assert!(deepsonde.run(&["train", "--examples", "more.csv"]).stderr.contains("deleted"));

    deepsonde.ok(&["sites", "set", CASINO, "--category", "food"]);
    deepsonde.ok(&["categories", "restore", "gambling"]);
    assert_eq!(texts(&deepsonde.json(&["examples", "list"]), "category"), ["food"]);
    let arrivals = deepsonde.json(&["sites", "arrivals", "--category", "gambling"]);
    assert_eq!(texts(&arrivals, "state"), ["given"]);
}
