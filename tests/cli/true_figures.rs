//! The numbers and states that the console and the commands show.

use serde_json::{Value, json};

use crate::review::with_measured_profiles;
use crate::sites::import;
use crate::support::console::Client;
use crate::support::*;
use crate::survey::{POKER, site_of, survey, with_unmeasured_profiles};

fn figures(deepsonde: &Deepsonde, name: &str) -> Value {
    let all = deepsonde.json(&["profiles", "list"]);
    let newest = all.iter().filter(|it| it["name"] == name).max_by_key(|it| it["version"].as_u64()).unwrap();
    json!([newest["precision"], newest["recall"]])
}

#[test]
fn the_figures_of_a_training_are_not_shown_for_a_profile_whose_terms_have_changed() {
    let deepsonde = with_measured_profiles();
    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    assert_eq!(figures(&deepsonde, "gambling"), json!([1.0, 1.0]));
    let edited = editor.ok("PATCH /api/categories/gambling/draft", json!({"ban": ["poker"]}));
    assert_eq!(json!([edited["report"], edited["edited_since_training"]]), json!([null, true]));
    assert_eq!(figures(&deepsonde, "gambling"), json!([null, null]));
    assert!(!editor.page("/console/categories/gambling").contains("Recall"));
    assert_eq!(editor.page("/console/training").matches("data-label=\"Recall\"").count(), 1);
    deepsonde.ok(&["train", "--draft"]);
    assert_eq!(figures(&deepsonde, "gambling"), json!([1.0, 1.0]));
}

#[test]
fn a_threshold_beyond_all_scores_has_its_true_figures() {
    let deepsonde = with_measured_profiles();
    deepsonde.ok(&["profiles", "edit", "gambling", "--threshold=-9"]);
    assert_eq!(figures(&deepsonde, "gambling"), json!([0.5, 1.0]));
    deepsonde.ok(&["profiles", "edit", "gambling", "--threshold=9"]);
    assert_eq!(figures(&deepsonde, "gambling"), json!([null, 0.0]));
}

#[test]
fn the_usage_chart_counts_each_request_once_and_keeps_the_place_of_quiet_days() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "a.test,games\na.test,chat\na.test,news\n");
    let line =
        |day: u32| format!("{}.0 5 192.0.2.7 TCP_MISS/200 9 GET http://a.test/ - - -\n", 1_709_294_400 + day * 86_400);
    deepsonde.write("access.log", [0, 1, 4].map(line).concat());
    Outcome::of(deepsonde.command(&["sites", "usage", "access.log", "--chart", "chart.svg"]).env("TZ", "UTC"), b"");
    let chart = std::fs::read_to_string(deepsonde.path("chart.svg")).unwrap();
    let bars: Vec<&str> = chart.lines().filter(|line| line.ends_with(": 1</title></rect>")).collect();
    assert!(bars.len() == 3 && bars[0].contains("2024-03-01, chat + games + news: 1"), "{chart}");
    let left: Vec<f64> = bars.iter().map(|bar| bar.split('"').nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!(((left[2] - left[1]) / (left[1] - left[0])).round(), 3.0);
    assert!(chart.contains(">2024-03-03</text>"), "{chart}");
}

#[test]
fn a_filter_without_a_valid_key_is_not_up_to_date() {
    let deepsonde = Deepsonde::new();
    let key = deepsonde.ok(&["filters", "add", "library"]).stdout;
    let served = Served::new(&deepsonde);
    let filter = Client::of(&served).bearing(key.trim());
    let state = || deepsonde.json(&["filters", "list"]).remove(0);
    assert_eq!(state()["state"], "never_connected");
    let batch = filter.get("/exchange/snapshot");
    filter.ok("POST /exchange/commit", json!({"epoch": batch["epoch"], "position": batch["position"]}));
    assert_eq!(state()["up_to_date"], true);
    deepsonde.ok(&["filters", "revoke", "library"]);
    assert_eq!(json!([state()["up_to_date"], state()["state"]]), json!([false, "no_valid_key"]));
    let page = Client::in_role(&deepsonde, &served, "administrator").page("/console/filters");
    assert!(page.contains("No valid key") && !page.contains("Up to date"));
}

#[test]
fn a_parent_counts_the_sites_below_it_each_once() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "a.test,poker\na.test,dice\nb.test,dice\nc.test,dice\nc.test,news\n");
    deepsonde.ok(&["categories", "add", "leisure"]);
    deepsonde.ok(&["categories", "add", "games", "--parent", "leisure"]);
    ["poker", "dice"].iter().for_each(|name| drop(deepsonde.ok(&["categories", "set", name, "--parent", "games"])));
    let served = Served::new(&deepsonde);
    let viewer = Client::in_role(&deepsonde, &served, "viewer");
    let counts = |name: &str| viewer.get(&format!("/api/categories/{name}"))["all_sites"].clone();
    assert_eq!(["leisure", "games", "dice", "poker", "news"].map(counts), [3, 3, 3, 1, 1]);
    assert!(viewer.page("/console/categories/leisure").contains("<strong>3</strong><span>sites"));
    deepsonde.ok(&["sites", "delete", "a.test"]);
    assert_eq!(counts("leisure"), 2);
}

#[test]
fn the_number_of_a_key_or_a_token_is_never_given_out_again() {
    let deepsonde = Deepsonde::new();
    crate::support::console::add_user(&deepsonde, "editor", "editor");
    for _ in 0..2 {
        deepsonde.ok(&["filters", "add", "library"]);
        deepsonde.ok(&["filters", "remove", "library"]);
        deepsonde.ok(&["users", "token", "editor"]);
        deepsonde.ok(&["users", "revoke", "editor"]);
    }
    for (action, field) in [("key.add", "key"), ("token.add", "token")] {
        let logged = deepsonde.json(&["audit", "--action", action]);
        assert_eq!(json!([logged[0]["after"][field], logged[1]["after"][field]]), json!([2, 1]));
    }
}

#[test]
fn the_summary_counts_all_that_waits_for_review() {
    let deepsonde = with_unmeasured_profiles();
    survey(&deepsonde, &[&site_of(2, &[POKER; 2])]);
    import(&deepsonde, "127.0.0.2,news\n");
    let served = Served::new(&deepsonde);
    let page = Client::in_role(&deepsonde, &served, "editor").page("/console");
    assert!(page.contains("<strong>1</strong><span>to review") && page.contains("Start reviewing"));
}

#[test]
fn a_filter_cannot_get_a_name_that_no_address_could_hold() {
    Deepsonde::new().fails(&["filters", "add", ".."], 1, "cannot be called");
}
