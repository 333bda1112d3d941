//! The `search` command: words, boxes, filters, ranking, and the index's life.

use serde_json::Value;

use crate::support::*;

pub const BRAZIL: [f64; 4] = [-74.0, -34.0, -34.0, 6.0];
pub const GERMANY: [f64; 4] = [6.0, 47.5, 15.0, 55.0];
pub const WORLD: [f64; 4] = [-180.0, -90.0, 180.0, 90.0];

/// Adds a WMS on `host` from a saved description.
pub fn add(deepsonde: &Deepsonde, host: &str, layers: &[String]) {
    let title = format!("Maps of {host}");
    deepsonde.write("added.xml", capabilities(&format!("http://{host}/wms"), &title, &layers.concat()));
    deepsonde.ok(&["add", "added.xml"]);
}

pub fn described(name: &str, title: &str, description: &str) -> String {
    layer(name, title, GERMANY).replace("</Title>", &format!("</Title><Abstract>{description}</Abstract>"))
}

pub fn sample() -> Deepsonde {
    let deepsonde = Deepsonde::new();
    let english = [
        layer("global", "Land cover 2010", WORLD),
        layer("national", "Land cover 2010", BRAZIL),
        layer("older", "Land cover 2000", BRAZIL),
        layer("rivers", "Rivers of the north", GERMANY),
        described("wells", "Wells", "Boreholes near rivers, with the depth of the ground water."),
        described("manholes", "Manholes", "Each cover on public land."),
        layer("fiji", "Reefs", [177.0, -20.0, -178.0, -15.0]),
    ];
    add(&deepsonde, "one.example", &english);
    let others = [
        layer("de", "Bodenbedeckung 2018", GERMANY),
        layer("zh", "全球土地覆盖数据", [74.0, 18.0, 134.0, 53.0]),
        layer("trees", "Forests", GERMANY),
        layer("gw", "Groundwater levels", GERMANY),
    ];
    add(&deepsonde, "two.example", &others);
    deepsonde
}

fn ranked(deepsonde: &Deepsonde, arguments: &[&str]) -> Vec<String> {
    texts(&deepsonde.json(&[&["search"], arguments].concat()), "name")
}

/// The names in alphabetical order, between spaces.
fn found(deepsonde: &Deepsonde, arguments: &[&str]) -> String {
    let mut names = ranked(deepsonde, arguments);
    names.sort();
    names.join(" ")
}

#[test]
fn words_match_across_inflections_spacings_and_languages() {
    let deepsonde = sample();
    assert_eq!(ranked(&deepsonde, &["the river"]), ["rivers", "wells"], "a title counts more than an abstract");
    assert_eq!(found(&deepsonde, &["ground", "water"]), "gw wells");
    assert_eq!(found(&deepsonde, &["Wald"]), "trees");
    add(&deepsonde, "three.example", &[layer("compound", "Rutschungsinventarblatt", GERMANY)]);
    assert_eq!(found(&deepsonde, &["Rutschung"]), "compound");
    add(&deepsonde, "four.example", &[layer("nl", "De beschermingszones van het duin", WORLD)]);
    assert_eq!(found(&deepsonde, &["zones"]), "nl");
    assert_eq!(found(&deepsonde, &["two.example"]), "de gw trees zh");
    for words in ["Bodenbedeckung", "土地覆盖", "landcover"] {
        assert_eq!(found(&deepsonde, &[words]), "de global national older zh", "{words}");
    }
    assert_eq!(ranked(&deepsonde, &["Bodenbedeckung"])[0], "de");
    let results = ranked(&deepsonde, &["land cover"]);
    assert_eq!((results.len(), results[5].as_str()), (6, "manholes"), "the two words apart mean something else");
}

#[test]
fn phrases_exclusions_alternatives_and_beginnings_select() {
    let deepsonde = sample();
    assert_eq!(found(&deepsonde, &[r#""land cover""#]), "global national older");
    assert_eq!(found(&deepsonde, &[r#""cover land""#]), "");
    assert_eq!(found(&deepsonde, &[r#""of the ground" "near rivers" OR "the north""#]), "rivers wells");
    assert_eq!(found(&deepsonde, &[r#""land cover""#, "--bbox", "Germany"]), "global");
    assert_eq!(found(&deepsonde, &[r#""2010 global""#]), "", "a phrase does not run from the title into the name");
    assert_eq!(found(&deepsonde, &["rivers -borehole"]), "rivers");
    assert_eq!(found(&deepsonde, &[r#""land cover" -"cover 2010""#]), "older");
    assert_eq!(found(&deepsonde, &["reefs OR land cover 2000"]), "fiji older");
    assert_eq!(found(&deepsonde, &["bore*"]), "wells");
    assert_eq!(found(&deepsonde, &["NOT one"]), "de gw trees zh");
    assert_eq!(found(&deepsonde, &["?!"]), "");
}

#[test]
fn a_word_does_not_stand_for_the_stop_word_that_is_its_stem_in_some_language() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &[layer("trees", "Forests", GERMANY), layer("mass", "Biomass for 2010", GERMANY)]);
    assert_eq!(found(&deepsonde, &["forest"]), "trees");
    assert_eq!(found(&deepsonde, &["biomass -forest"]), "mass");
}

#[test]
fn words_match_only_by_a_stem_that_they_share_in_a_language_of_the_text() {
    let deepsonde = Deepsonde::new();
    let titles = [("a", "State parks"), ("b", "Station"), ("c", "Reports of the Met Office"), ("d", "Depth in meters")];
    add(&deepsonde, "one.example", &titles.map(|(name, title)| layer(name, title, WORLD)));
    assert_eq!((found(&deepsonde, &["stations"]), found(&deepsonde, &["meter"])), ("b".into(), "d".into()));
    assert_eq!(found(&deepsonde, &["office -meter"]), "c");
}

#[test]
fn a_title_that_does_not_tell_its_language_is_inflected_as_its_neighbours_or_its_country_suggest() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &[layer("school", "Schule", GERMANY)]);
    add(&deepsonde, "maps.example.cz", &[layer("castle", "Hrad", WORLD)]);
    let spanish = [layer("town", "Ciudad", WORLD), layer("roads", "Red de carreteras y caminos del país", WORLD)];
    add(&deepsonde, "two.example", &spanish);
    for (word, name) in [("Schulen", "school"), ("hradech", "castle"), ("ciudades", "town")] {
        let outcome = deepsonde.ok(&["search", word, "--json"]);
        assert_eq!(texts(&outcome.objects(), "name"), [name]);
        assert!(!outcome.stderr.contains("Searched for"), "{word} was found only by a correction");
    }
}

#[test]
fn a_word_of_the_vocabulary_keeps_only_the_short_stems_that_have_its_meaning() {
    let deepsonde = Deepsonde::new();
    let titles = [("clc", "CORINE 2018"), ("drill", "Cor samples"), ("fire", "Gefahr von Waldbrand in der Region")];
    add(&deepsonde, "one.example", &titles.map(|(name, title)| layer(name, title, GERMANY)));
    assert_eq!((found(&deepsonde, &["corine"]), found(&deepsonde, &["Wälder"])), ("clc".into(), "fire".into()));
}

#[test]
fn a_typing_error_is_corrected_and_the_user_is_told() {
    let deepsonde = sample();
    let outcome = deepsonde.ok(&["search", "lnad covre 2018"]);
    assert!(outcome.stdout.contains("Bodenbedeckung 2018"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains(r#"Searched for "land cover 2018""#), "{}", outcome.stderr);
    assert_eq!(found(&deepsonde, &["2011"]), "", "numbers are not corrected");
    assert_eq!(found(&deepsonde, &[r#""reeks""#]), "", "nor are quoted words");
}

#[test]
fn layers_with_some_of_the_words_stand_in_only_when_none_has_all() {
    let deepsonde = sample();
    let outcome = deepsonde.ok(&["search", "reefs volcanoes", "--json"]);
    assert_eq!(texts(&outcome.objects(), "name"), ["fiji"]);
    assert!(outcome.stderr.contains("No layer has all the words"));
    assert_eq!(found(&deepsonde, &["land cover 2000", "--bbox", "Germany"]), "");
}

#[test]
fn a_layer_that_fits_the_place_ranks_above_a_world_wide_one() {
    let deepsonde = sample();
    for arguments in [&["land cover 2010", "--bbox", "-60,-20,-50,-10"][..], &["land cover 2010", "--bbox", "Brasil"]] {
        assert_eq!(ranked(&deepsonde, arguments), ["national", "global"]);
    }
    assert_eq!(ranked(&deepsonde, &["land cover 2010 in Brazil"]), ["national", "global"]);
    assert_eq!(ranked(&deepsonde, &["land cover 2010", "--bbox=-180,-90,180,90"]), ["global", "national"]);
    assert_eq!(ranked(&deepsonde, &["--bbox", "-179,-18,-179,-18"]), ["fiji", "global"]);
}

#[test]
fn a_layer_that_draws_ranks_above_a_better_worded_one_that_fails() {
    let site =
        Site::new(|request| match (request.parameter("request").as_str(), request.parameter("layers").as_str()) {
            ("GetCapabilities", _) => {
                let layers = [layer("dead", "Soil", GERMANY), layer("alive", "Soil types of the region", GERMANY)];
                Reply::xml(capabilities(&request.here("/wms"), "Maps", &layers.concat()))
            }
            (_, "alive") => picture([30, 120, 60, 255]),
            _ => exception("the data is missing"),
        });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/wms")]);
    assert_eq!(ranked(&deepsonde, &["soil"]), ["dead", "alive"]);
    deepsonde.ok(&["check"]);
    assert_eq!(ranked(&deepsonde, &["soil"]), ["alive", "dead"]);
    assert_eq!(ranked(&deepsonde, &["soil", "--state", "draws"]), ["alive"]);
}

#[test]
fn duplicates_fold_into_one_result_and_services_group_their_layers() {
    let deepsonde = sample();
    add(
        &deepsonde,
        "mirror.example",
        &[layer("fiji", "Reefs", [177.0, -20.0, -178.0, -15.0]), layer("x", "Other", WORLD)],
    );
    let results = deepsonde.json(&["search", "reefs"]);
    assert_eq!((results.len(), &results[0]["folded_count"]), (1, &1.into()));
    assert_ne!(results[0]["url"], results[0]["folded"][0]["url"]);
    for host in ["one.example", "mirror.example"] {
        assert_eq!(texts(&deepsonde.json(&["search", "reefs", "--host", host]), "url"), [format!("http://{host}/wms")]);
    }
    let groups = deepsonde.json(&["search", "landcover", "--group", "service"]);
    let mut sizes: Vec<_> =
        groups.iter().map(|it| (it["url"].as_str().unwrap(), it["folded_count"].as_u64().unwrap())).collect();
    sizes.sort();
    assert_eq!(sizes, [("http://one.example/wms", 2), ("http://two.example/wms", 1)]);
}

#[test]
fn one_server_cannot_fill_the_first_page_and_loses_no_result_by_it() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "large.example", &Vec::from_iter((0..40).map(|n| layer(&format!("soil{n}"), "Soil", GERMANY))));
    add(
        &deepsonde,
        "small.example",
        &[described("weak", "Survey", &format!("{} soil", "Many other words. ".repeat(40)))],
    );
    let all = deepsonde.json(&["search", "soil", "--limit", "5000"]);
    let names = texts(&all, "name");
    assert_eq!((names.len(), names[..10].contains(&"weak".into())), (41, true));
    assert!(all.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    let page = |offset: usize| ranked(&deepsonde, &["soil", "--limit", "9", "--offset", &offset.to_string()]);
    assert_eq!(Vec::from_iter((0..45).step_by(9).flat_map(page)), names);
}

#[test]
fn filters_select_by_tags_and_place() {
    let deepsonde = sample();
    assert_eq!(found(&deepsonde, &["--land-cover", "map", "--year", "2000", "--year", "2018"]), "de older");
    assert_eq!(found(&deepsonde, &["--land-cover", "related", "--class", "Forest"]), "trees");
    assert_eq!(found(&deepsonde, &["--lies-in", "Brazil"]), "national older");
    assert_eq!(found(&deepsonde, &["--kind", "wfs"]), "");
    let advice = deepsonde.ok(&["search", "reefs", "--host", "example"]).stderr;
    assert!(advice.contains(r#"--host finds some with "one.example" (1)"#), "{advice}");
}

#[test]
fn the_samples_that_servers_ship_with_are_left_out_unless_asked_for() {
    let deepsonde = Deepsonde::new();
    add(
        &deepsonde,
        "one.example",
        &[layer("topp:states", "USA Population", WORLD), layer("own", "Population", GERMANY)],
    );
    let outcome = deepsonde.ok(&["search", "population", "--json"]);
    assert_eq!(texts(&outcome.objects(), "name"), ["own"]);
    assert!(outcome.stderr.contains("Left out 1 sample layer"), "{}", outcome.stderr);
    assert_eq!(found(&deepsonde, &["population", "--samples"]), "own topp:states");
}

#[test]
fn a_service_without_layers_is_found_as_itself() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "empty.example", &[]);
    let results = deepsonde.json(&["search", "empty"]);
    assert_eq!((&results[0]["url"], &results[0]["name"]), (&"http://empty.example/wms".into(), &Value::Null));
}

#[test]
fn search_follows_changed_and_vanished_layers() {
    let deepsonde = Deepsonde::new();
    assert!(deepsonde.ok(&["search", "roads"]).stderr.contains("The catalogue is empty"));
    add(&deepsonde, "one.example", &[layer("a", "Roads", GERMANY), layer("b", "Roads planned", GERMANY)]);
    assert_eq!(found(&deepsonde, &["roads"]), "a b");
    add(&deepsonde, "one.example", &[layer("a", "Canals", GERMANY), layer("c", "Roads built", GERMANY)]);
    assert_eq!((found(&deepsonde, &["roads"]), found(&deepsonde, &["canals"])), ("c".into(), "a".into()));
}

#[test]
fn a_lost_damaged_or_outdated_index_is_rebuilt() {
    let deepsonde = sample();
    let (index, before) = (deepsonde.path("data/index"), ranked(&deepsonde, &["land cover"]));
    let change = |ending: &str, change: fn(Vec<u8>) -> Vec<u8>| {
        let mut files = std::fs::read_dir(&index).unwrap().map(|entry| entry.unwrap().path());
        let file = files.find(|file| file.to_string_lossy().ends_with(ending)).unwrap();
        let changed = change(std::fs::read(&file).unwrap());
        std::fs::write(&file, &changed).unwrap();
        assert_eq!(ranked(&deepsonde, &["land cover"]), before, "{ending}");
        assert_ne!(std::fs::read(&file).ok(), Some(changed), "{ending} was not made anew");
    };
    change("meta.json", |_| b"{".into());
    change("meta.json", |bytes| String::from_utf8(bytes).unwrap().replace(r#"rules\":["#, r#"rules\":[99"#).into());
    change(".term", |bytes| bytes[..bytes.len() / 2].into());
    change(".idx", |bytes| [&[!bytes[0]], &bytes[1..]].concat());
    std::fs::remove_dir_all(&index).unwrap();
    assert_eq!(ranked(&deepsonde, &["land cover"]), before);
}

#[test]
fn searches_that_start_together_all_see_everything() {
    let deepsonde = sample();
    let running: Vec<Running> = (0..4).map(|_| deepsonde.start(&["search", "--json"])).collect();
    for outcome in running.into_iter().map(Running::wait) {
        assert_eq!(outcome.objects().len(), 11, "{}", outcome.stderr);
    }
}

#[test]
fn a_mistake_in_a_search_is_named() {
    let deepsonde = Deepsonde::new();
    for (flag, value, cause) in [
        ("--bbox", "1,2,3", "--bbox: a box is four numbers"),
        ("--bbox", "0,50,10,40", "south (50) lies above north (40)"),
        ("--bbox", "0,0,200,10", "in degrees"),
        ("--bbox", "Lilliput", "no known country"),
        ("--relation", "near", "intersects, contains or within"),
        ("--land-cover", "yes", "--land-cover: \"yes\" is not one of map, related"),
        ("--year", "10", "four digits"),
    ] {
        deepsonde.fails(&["search", flag, value], 2, cause);
    }
    deepsonde.fails(&["search", &"w ".repeat(61)], 2, "at most 60 words");
}
