//! What a search corrects, what it only suggests, and what it leaves alone.

use crate::search::{WORLD, add};
use crate::support::*;

fn catalogue() -> Deepsonde {
    let deepsonde = Deepsonde::new();
    let titles = [
        "Portal",
        "Dies",
        "Lon lat grid",
        "Bathymetry",
        "Elevation",
        "NDVI",
        "Forest",
        "Sandweg",
        "Grundwasser",
        "Carves",
    ];
    add(&deepsonde, "one.example", &titles.map(|title| layer(&title.to_lowercase(), title, WORLD)));
    deepsonde
}

#[test]
fn a_real_word_or_a_place_is_never_replaced() {
    let deepsonde = catalogue();
    for word in ["postal", "dikes", "Lyon", "NDWI", "Forst", "Landweg", "curves", "elevations"] {
        let said = deepsonde.ok(&["search", word, "--place", "none"]).stderr;
        assert!(!said.contains("Searched for"), "{word}: {said}");
    }
}

#[test]
fn a_slip_of_the_finger_is() {
    let deepsonde = catalogue();
    for (slip, word) in
        [("bathymetyr", "bathymetry"), ("elevaton", "elevation"), ("grundwaser", "grundwasser"), ("foerst", "forest")]
    {
        assert_eq!(texts(&deepsonde.json(&["search", slip]), "name"), [word]);
    }
}

#[test]
fn in_doubt_a_word_is_suggested() {
    let deepsonde = catalogue();
    let outcome = deepsonde.ok(&["search", "NDWI", "--json"]);
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains(r#"Did you mean "ndvi"?"#), "{}", outcome.stderr);
    assert_eq!(Served::new(&deepsonde).json("/api/search?q=NDWI")["reading"]["suggestion"], "ndvi");
}
