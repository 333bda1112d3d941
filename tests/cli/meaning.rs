//! Search by meaning, similar layers, and the commands `index` and `model fetch`.

use serde_json::Value;

use crate::search::{BRAZIL, GERMANY, add, described};
use crate::support::*;

const FLANDERS: [f64; 4] = [3.0, 50.8, 5.5, 51.3];

fn catalogue() -> Deepsonde {
    let deepsonde = Deepsonde::new();
    let english = [layer("en", "Groundwater levels", BRAZIL), layer("care", "Hospitals", BRAZIL)];
    add(&deepsonde, "one.example", &english);
    let others = [
        layer("nl", "GrondwaterStanden_2019", FLANDERS),
        layer("deep", "Grondwater diep", FLANDERS),
        layer("fi", "Pohjavesi", GERMANY),
        described("coded", "12", "Melu."),
        layer("code", "XQZ_WKR", GERMANY),
    ];
    add(&deepsonde, "two.example", &others);
    deepsonde
}

fn give_model(deepsonde: &Deepsonde, folder: &str, seed: u64) {
    for (name, content) in model_files(seed) {
        deepsonde.write(&format!("{folder}/{name}"), content);
    }
    deepsonde.settings(&format!("model = \"{folder}\""));
}

fn with_meaning() -> Deepsonde {
    let deepsonde = catalogue();
    give_model(&deepsonde, "own", 1);
    deepsonde.ok(&["index"]);
    deepsonde
}

/// In alphabetical order, with a tilde before those that were found by meaning.
fn marked(results: &[Value]) -> String {
    let name =
        |it: &Value| format!("{}{}", if it["by_meaning"] == true { "~" } else { "" }, it["name"].as_str().unwrap());
    let mut names: Vec<String> = results.iter().map(name).collect();
    names.sort();
    names.join(" ")
}

fn found(deepsonde: &Deepsonde, arguments: &[&str]) -> String {
    marked(&deepsonde.json(&[&["search"], arguments].concat()))
}

fn vector_files(deepsonde: &Deepsonde) -> Vec<std::path::PathBuf> {
    let files = std::fs::read_dir(deepsonde.path("data/vectors")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_none()).collect()
}

#[test]
fn layers_in_other_languages_follow_those_with_the_words_and_are_marked() {
    let deepsonde = with_meaning();
    assert_eq!(found(&deepsonde, &["groundwater"]), "en ~deep ~fi ~nl");
    assert_eq!(texts(&deepsonde.json(&["search", "groundwater"]), "name")[..2], ["en", "fi"]);
    assert_eq!(found(&deepsonde, &["Hôpitaux"]), "~care");
    assert_eq!(found(&deepsonde, &["noise"]), "~coded");
    let table = deepsonde.ok(&["search", "hôpitaux"]);
    assert!(table.stdout.contains("≈ Hospitals") && table.stderr.contains("≈ marks"), "{}", table.stdout);
    assert_eq!(found(&deepsonde, &["groundwater", "--words-only"]), "en");
    let sheet = deepsonde.ok(&["search", "hôpitaux", "--format", "csv"]).stdout;
    assert!(sheet.contains(",by_meaning\r\n") && sheet.ends_with(",true\r\n"), "{sheet}");
}

#[test]
fn boxes_places_filters_phrases_and_exclusions_hold_for_results_by_meaning() {
    let deepsonde = with_meaning();
    assert_eq!(found(&deepsonde, &["groundwater", "--bbox", "3,50,5,52"]), "~deep ~nl");
    assert_eq!(found(&deepsonde, &["groundwater Belgium"]), "~deep ~nl");
    assert_eq!(found(&deepsonde, &["groundwater", "--host", "two.example"]), "~deep ~fi ~nl");
    assert_eq!(found(&deepsonde, &["groundwater", "--year", "2019"]), "~nl");
    assert_eq!(found(&deepsonde, &["groundwater -diep"]), "en ~fi ~nl");
    assert_eq!(found(&deepsonde, &["groundwater \"diep\""]), "~deep");
    assert_eq!(found(&deepsonde, &["\"groundwater\""]), "en");
    assert_eq!(deepsonde.json(&["search", "groundwater", "--group", "service"]).len(), 2);
}

#[test]
fn a_typed_year_counts_though_the_model_does_not_read_it() {
    let deepsonde = with_meaning();
    assert_eq!(texts(&deepsonde.json(&["search", "pohjavesi 2019"]), "name")[0], "nl");
}

#[test]
fn nonsense_finds_nothing_though_it_is_close_to_codes() {
    let deepsonde = with_meaning();
    for words in ["vbnmkj", "qwzx jjkl", "ჭყპ", "1234", "violin"] {
        assert_eq!(found(&deepsonde, &[words]), "", "{words}");
    }
}

#[test]
fn a_vector_is_computed_once_for_each_text_and_outlives_the_index() {
    let deepsonde = with_meaning();
    let size = || vector_files(&deepsonde)[0].metadata().unwrap().len();
    let before = size();
    add(&deepsonde, "three.example", &[layer("again", "POHJAVESI 2021", BRAZIL)]);
    std::fs::remove_dir_all(deepsonde.path("data/index")).unwrap();
    assert_eq!(found(&deepsonde, &["groundwater", "--host", "three.example"]), "~again");
    assert!(deepsonde.ok(&["index"]).stderr.contains("with all vectors"));
    assert_eq!(size(), before);

    add(&deepsonde, "four.example", &[layer("new", "Sairaalat", BRAZIL)]);
    assert!(deepsonde.ok(&["search", "hospitals"]).stderr.contains("1 layer cannot be found by meaning yet"));
    assert!(deepsonde.ok(&["index"]).stderr.contains("new vectors for 1 layer"));
    assert_eq!(found(&deepsonde, &["hospitals"]), "care ~new");
}

#[test]
fn another_model_gets_vectors_of_its_own_and_damaged_ones_are_made_again() {
    let deepsonde = with_meaning();
    std::fs::write(&vector_files(&deepsonde)[0], vec![7; 5000]).unwrap();
    assert_eq!(found(&deepsonde, &["groundwater"]), "en");
    deepsonde.ok(&["index"]);
    assert_eq!(found(&deepsonde, &["hôpitaux"]), "~care");

    give_model(&deepsonde, "other", 2);
    assert_eq!(found(&deepsonde, &["hôpitaux"]), "");
    deepsonde.ok(&["index"]);
    assert_eq!((found(&deepsonde, &["hôpitaux"]).as_str(), vector_files(&deepsonde).len()), ("~care", 2));
}

#[test]
fn without_a_model_words_work_and_the_lack_is_told_once() {
    let deepsonde = catalogue();
    let first = deepsonde.ok(&["search", "groundwater"]);
    assert!(first.stdout.contains("Groundwater levels") && first.stderr.contains("deepsonde model fetch"));
    assert!(!deepsonde.ok(&["search", "groundwater"]).stderr.contains("model"));
    assert!(deepsonde.ok(&["index"]).stderr.contains("deepsonde model fetch"));
    assert_eq!(Served::new(&deepsonde).json("/api/search?q=groundwater")["meaning"], "no_model");

    let silent = catalogue();
    silent.settings("model = \"none\"");
    assert!(!silent.ok(&["search", "groundwater"]).stderr.contains("model"));
}

#[test]
fn a_damaged_model_is_named_and_leaves_the_search_to_the_words() {
    let deepsonde = with_meaning();
    for (file, content) in model_files(1) {
        deepsonde.write(&format!("own/{file}"), &content[..content.len() / 2]);
        let search = deepsonde.ok(&["search", "groundwater", "--json"]);
        assert!(marked(&search.objects()) == "en" && search.stderr.contains(file), "{}", search.stderr);
        deepsonde.fails(&["index"], 1, file);
        deepsonde.write(&format!("own/{file}"), content);
    }
}

#[test]
fn the_portal_computes_vectors_by_itself_and_catalogue_clients_keep_exact_matches() {
    let deepsonde = catalogue();
    give_model(&deepsonde, "own", 1);
    let served = Served::new(&deepsonde);
    let answer = |words: &str| served.json(&format!("/api/search?q={words}"));
    let results = |words: &str| marked(answer(words)["results"].as_array().unwrap());
    wait_until("the first vectors are there", || results("groundwater") == "en ~deep ~fi ~nl");
    add(&deepsonde, "three.example", &[layer("new", "Sairaalat", BRAZIL)]);
    wait_until("a new layer has its vector", || results("hospitals") == "care ~new");
    assert_eq!((&answer("groundwater")["meaning"], &answer("groundwater")["total"]), (&"on".into(), &4.into()));
    assert_eq!(results("groundwater&meaning=false"), "en");
    assert!(served.get("/?q=groundwater").body.contains("Close in meaning"));

    assert_eq!(served.json("/records/collections/layers/items?q=groundwater")["numberMatched"], 1);
    let csw = "/csw?service=CSW&version=2.0.2&request=GetRecords&typeNames=csw:Record&resultType=hits\
               &constraintLanguage=CQL_TEXT&constraint=AnyText%20LIKE%20'%25groundwater%25'";
    assert!(served.get(csw).body.contains("numberOfRecordsMatched=\"1\""));
}

#[test]
fn similar_layers_go_by_meaning_or_else_by_the_words_of_the_title() {
    let deepsonde = catalogue();
    let id = deepsonde.json(&["search", "standen"])[0]["id"].as_str().unwrap().to_owned();
    let similar = |more: &[&str]| texts(&deepsonde.json(&[&["search", "--similar-to", &id], more].concat()), "name");
    assert_eq!(similar(&[]), ["deep"]);

    give_model(&deepsonde, "own", 1);
    deepsonde.ok(&["index"]);
    assert_eq!(similar(&[])[..2], ["en", "fi"]);
    assert_eq!(similar(&["pohjavesi"]), ["fi"]);
    assert_eq!(similar(&["Belgium"]), ["deep"]);
    assert_eq!(similar(&["--place", "Brazil"]), ["en"]);
    assert_eq!(similar(&["--host", "one.example"]), ["en"]);
    deepsonde.fails(&["search", "--similar-to", "00000000000000ff"], 2, "no layer has this id");

    let served = Served::new(&deepsonde);
    wait_until("the page lists them", || served.get(&format!("/layers/{id}")).body.contains("Groundwater levels"));
}

/// It sends at most 30,000 bytes at a time, and fails while `is_down` says so.
fn hub(is_down: impl Fn(usize) -> bool + Send + Sync + 'static) -> Site {
    let files = model_files(1);
    Site::new(move |request| {
        let name = request.path().split_once("/resolve/").and_then(|(_, rest)| rest.split_once('/')).unwrap().1;
        let content = &files.iter().find(|(own, _)| *own == name).unwrap().1;
        let start = request.header("range").trim_start_matches("bytes=").split('-').next().unwrap().parse().unwrap();
        let end = content.len().min(start + 30_000);
        match is_down(start) {
            _ if request.path().starts_with("/no/") => Reply::empty(404),
            true => Reply::empty(400),
            false => Reply::new("application/octet-stream", &content[start..end])
                .status(206)
                .header("Content-Range", &format!("bytes {start}-{}/{}", end - 1, content.len())),
        }
    })
}

#[test]
fn a_download_goes_on_where_it_stopped_and_serves_every_data_folder() {
    let deepsonde = catalogue();
    deepsonde.settings("model = \"someone/tiny\"");
    let fetch = |hub: &Site| {
        Outcome::of(deepsonde.command(&["model", "fetch", "--hub", &hub.url("/")]).env_remove("DEEPSONDE_DATA"), b"")
    };
    let broken = fetch(&hub(|start| start >= 60_000));
    assert!(broken.status == Some(1) && broken.stderr.contains("run this again"), "{}", broken.stderr);
    assert!(deepsonde.ok(&["index"]).stderr.contains("deepsonde model fetch"));

    let mended = hub(|start| start < 59_999);
    assert!(fetch(&mended).stderr.contains("The model is now in"));
    let requests = mended.requests().len();
    assert!(fetch(&mended).stderr.contains("was already"));
    deepsonde.ok(&["index"]);
    assert_eq!((found(&deepsonde, &["hôpitaux"]).as_str(), mended.requests().len()), ("~care", requests));
}

#[test]
fn the_usual_model_is_refused_unless_it_has_its_checksum() {
    let deepsonde = catalogue();
    let hub = hub(|_| false);
    deepsonde.fails(&["model", "fetch", "--hub", &hub.url("/")], 1, "has not the checksum");
    assert!(deepsonde.ok(&["index"]).stderr.contains("deepsonde model fetch"));
    deepsonde.settings("model = \"no/such\"");
    deepsonde.fails(&["model", "fetch", "--hub", &hub.url("/")], 1, "check the setting `model`");
}
