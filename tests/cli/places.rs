//! Places in a search: among the words, as the box, and as suggestions.

use serde_json::json;

use crate::search::{GERMANY, WORLD, add};
use crate::support::*;

const BOSTON: [f64; 4] = [-71.19, 42.23, -70.92, 42.4];
const MASSACHUSETTS: [f64; 4] = [-73.5, 41.2, -69.9, 42.9];
const LINCOLNSHIRE_BOSTON: [f64; 4] = [-0.06, 52.95, 0.01, 53.0];
const BAVARIA: [f64; 4] = [8.95, 47.25, 13.85, 50.57];
const MUNICH: [f64; 4] = [11.36, 48.06, 11.72, 48.25];
const STUTTGART: [f64; 4] = [9.04, 48.69, 9.32, 48.87];
const FLANDERS: [f64; 4] = [2.54, 50.68, 5.92, 51.51];
const NETHERLANDS: [f64; 4] = [3.3, 50.7, 7.3, 53.6];
const READING: [f64; 4] = [-1.05, 51.41, -0.93, 51.49];
const BRUSSELS: [f64; 4] = [4.24, 50.76, 4.48, 50.92];

fn catalogue(layers: &[(&str, &str, [f64; 4])]) -> Deepsonde {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &Vec::from_iter(layers.iter().map(|(name, title, bbox)| layer(name, title, *bbox))));
    deepsonde
}

fn wetlands() -> Deepsonde {
    catalogue(&[
        ("world", "Wetlands", WORLD),
        ("state", "Wetlands", MASSACHUSETTS),
        ("city", "Wetlands and their buffers", BOSTON),
        ("roads", "Roads", BOSTON),
        ("fens", "Wetlands", LINCOLNSHIRE_BOSTON),
        ("land", "Wetlands", BAVARIA),
        ("munich", "Wetlands", MUNICH),
        ("stuttgart", "Wetlands", STUTTGART),
        ("federal", "Wetlands", GERMANY),
        ("flemish", "Wetlands", FLANDERS),
        ("dutch", "Wetlands", NETHERLANDS),
    ])
}

/// The names in their order, and what the command said.
fn search(deepsonde: &Deepsonde, arguments: &[&str]) -> (String, String) {
    let outcome = deepsonde.ok(&[&["search", "--json"], arguments].concat());
    (texts(&outcome.objects(), "name").join(" "), outcome.stderr)
}

#[test]
fn a_place_among_the_words_gives_what_lies_there_and_then_what_covers_it() {
    let deepsonde = wetlands();
    let (names, said) = search(&deepsonde, &["wetlands near Boston"]);
    assert_eq!(names, "city state world");
    assert!(said.contains(r#"Read "Boston" as in or near Boston, Massachusetts, United States"#), "{said}");
    for words in ["wetlands bavaria", "Bayerns wetlands", "wetlands en Bavière", "wetlands в Баварии", "巴伐利亚湿地"]
    {
        assert_eq!(search(&deepsonde, &[words]).0, "land munich federal world", "{words}");
    }
    assert_eq!(search(&deepsonde, &["wetlands München"]).0, "munich land federal world");
    assert_eq!(search(&deepsonde, &["wetlands Belgium"]).0.split(' ').next(), Some("flemish"));
    assert_eq!(search(&deepsonde, &["wetlands Ghent"]).0, "flemish world", "the Dutch box holds Ghent too");
    assert_eq!(search(&deepsonde, &["Boston"]).0, "city roads");
    assert_eq!(search(&deepsonde, &["roads OR wetlands Munich -buffers"]).0, "roads munich land federal world");
}

#[test]
fn another_hosts_map_of_the_world_comes_after_all_that_lies_in_the_place() {
    let deepsonde = catalogue(&[("world", "Noise", WORLD)]);
    add(&deepsonde, "city.example", &Vec::from_iter((0..9).map(|year| layer(&format!("y{year}"), "Noise", MUNICH))));
    assert!(search(&deepsonde, &["noise Munich"]).0.ends_with(" world"));
}

#[test]
fn layers_with_some_of_the_words_stand_in_only_from_the_place() {
    let deepsonde = wetlands();
    assert_eq!(search(&deepsonde, &["roads tolls Boston"]).0, "roads");
    let (names, said) = search(&deepsonde, &["roads Bavaria"]);
    assert!(names.is_empty() && said.contains(r#"give only the words "roads""#), "{names} {said}");
}

#[test]
fn another_place_of_the_name_can_be_picked_and_the_reading_undone() {
    let deepsonde = wetlands();
    let english = "Boston, Lincolnshire, United Kingdom";
    assert!(search(&deepsonde, &["wetlands Boston"]).1.contains(&format!("--place \"{english}\"")));
    for arguments in
        [&["wetlands Boston", "--place", english][..], &["wetlands Boston, England"], &["wetlands", "--place", english]]
    {
        assert_eq!(search(&deepsonde, arguments).0, "fens world", "{arguments:?}");
    }
    let (names, said) = search(&deepsonde, &["wetlands Boston", "--place", "none"]);
    assert!(names.contains("flemish") && !said.contains("Read"), "{names} {said}");
    deepsonde.fails(&["search", "--place", "Bostonn"], 2, "did you mean \"Boston, Massachusetts");
}

#[test]
fn of_namesakes_the_one_with_layers_is_meant() {
    let deepsonde =
        catalogue(&[("fens", "Wetlands", LINCOLNSHIRE_BOSTON), ("peaches", "Wetlands", [-85.6, 30.4, -80.8, 35.0])]);
    assert_eq!(search(&deepsonde, &["wetlands Boston"]).0, "fens");
    assert_eq!(search(&deepsonde, &["wetlands Georgia"]).0, "peaches");
    let deepsonde = catalogue(&[("fens", "Drains", LINCOLNSHIRE_BOSTON), ("city", "Roads", BOSTON)]);
    assert_eq!(
        (search(&deepsonde, &["drains Boston"]).0, search(&deepsonde, &["roads Boston"]).0),
        ("fens".into(), "city".into())
    );
}

#[test]
fn an_ordinary_word_is_a_place_only_where_something_says_so() {
    let deepsonde = catalogue(&[
        ("meters", "Water meter reading", MUNICH),
        ("mains", "Water mains", READING),
        ("trees", "Forest roads", BAVARIA),
        ("streets", "Roads", BRUSSELS),
        ("firs", "Douglas fir", MASSACHUSETTS),
        ("rivers", "Rivers", WORLD),
        ("treaty", "Ramsar sites", FLANDERS),
    ]);
    let (names, said) = search(&deepsonde, &["water reading"]);
    assert!(names == "meters" && said.contains(r#"For the place: --place "Reading, "#), "{names} {said}");
    for words in ["Water in Reading", "water Reading", "water reading, UK"] {
        assert_eq!(search(&deepsonde, &[words]).0, "mains meters", "what has the word is still found");
    }
    for (words, name) in [
        ("forest roads", "trees"),
        ("Forest Roads", "trees"),
        ("Douglas fir", "firs"),
        ("Ramsar", "treaty"),
        ("rivers", "rivers"),
    ] {
        let (names, said) = search(&deepsonde, &[words]);
        assert!(names == name && !said.contains("--place none"), "{words}: {names} {said}");
    }
}

#[test]
fn a_box_may_be_the_name_of_a_region_or_city() {
    let deepsonde = wetlands();
    let (names, said) = search(&deepsonde, &["--bbox", "Bayern", "--relation", "within"]);
    assert!(names == "land munich" && said.contains("Bavaria, Germany"), "{names} {said}");
    assert!(!search(&deepsonde, &["--bbox", "Bavaria"]).0.contains("stuttgart"), "it lies only in Bavaria's box");
    assert_eq!(search(&deepsonde, &["--bbox", "Bavaria", "--relation", "contains"]).0, "land federal world");
    assert_eq!(search(&deepsonde, &["--bbox", "Boston, UK"]).0, "fens world");
    add(&deepsonde, "two.example", &[layer("anchorage", "Wetlands", [-150.1, 61.0, -149.6, 61.3])]);
    assert_eq!(search(&deepsonde, &["--bbox", "Alaska"]).0, "anchorage world");
}

#[test]
fn places_are_looked_up_by_the_start_of_any_name() {
    let deepsonde = wetlands();
    assert_eq!(texts(&deepsonde.json(&["places", "Münc"]), "label")[0], "Munich, Bavaria, Germany");
    let served = Served::new(&deepsonde);
    let found = served.json("/api/places?q=boston,+united+k&limit=1");
    assert_eq!(found["results"][0]["label"], "Boston, Lincolnshire, United Kingdom");
    assert_eq!(served.json("/api/places?q=%00"), json!({"results": []}));
    served.refuses("/api/places?q=bo&limit=51", 400, "at most 50");
}

#[test]
fn the_api_says_how_it_read_the_query_and_the_standards_do_not_guess() {
    let deepsonde = wetlands();
    let served = Served::new(&deepsonde);
    let reading = &served.json("/api/search?q=wetlands+close+to+Boston+-roads")["reading"];
    assert_eq!((&reading["subject"], &reading["places"][0]["near"]), (&json!("wetlands"), &json!(true)));
    assert_eq!(reading["places"][0]["place"]["label"], "Boston, Massachusetts, United States");
    assert_eq!(reading["places"][0]["others"][0]["country"], "GB");
    assert_eq!(served.json("/records/collections/layers/items?q=wetlands+Boston")["numberMatched"], 0);
}

#[test]
fn changes_are_those_of_the_place() {
    let deepsonde = wetlands();
    assert_eq!(deepsonde.json(&["search", "wetlands Boston", "--since", "2020-01-01"]).len(), 3);
}

#[test]
fn the_offer_to_search_in_all_places_keeps_phrases_and_exclusions() {
    let page = Served::new(&wetlands()).get("/?q=%22flood+zones%22+-coastal+near+Lyon").body;
    assert!(page.contains(r#"href="/?q=%22flood+zones%22+-coastal""#), "{page}");
}
