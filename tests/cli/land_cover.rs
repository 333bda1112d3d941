//! Land-cover tags and the user's themes on layers.

use serde_json::{Value, json};

use crate::support::{Deepsonde, capabilities, layer};

fn save(deepsonde: &Deepsonde, name: &str, titles: &[&str]) {
    let numbered = titles.iter().enumerate();
    let layers: String = numbered.map(|(n, title)| layer(&format!("l{n}"), title, [0.0, 0.0, 1.0, 1.0])).collect();
    deepsonde.write(name, capabilities(&format!("https://maps.example/{name}"), "Environment", &layers));
}

fn catalogue() -> Deepsonde {
    let deepsonde = Deepsonde::new();
    save(&deepsonde, "a.xml", &["CORINE Land Cover 2018", "Waldflächen", "Forest districts", "Flooded areas"]);
    save(&deepsonde, "b.xml", &["Mangroves", "Hochwassergefahr"]);
    deepsonde.ok(&["add", "a.xml", "b.xml"]);
    deepsonde
}

/// Layers, maps and services.
fn count(deepsonde: &Deepsonde, tag: &str, value: &str) -> Value {
    let found = deepsonde.json(&["tags"]).into_iter().find(|it| it["tag"] == tag && it["value"] == value);
    found.map_or(Value::Null, |it| json!([it["layers"], it["maps"], it["services"]]))
}

#[test]
fn each_layer_gets_its_kind_classes_product_years_and_reason() {
    let layers = &catalogue().json(&["inspect", "a.xml"])[0]["layers"];
    let (map, forest, office) = (&layers[1], &layers[2], &layers[3]);
    assert_eq!(json!([map["land_cover"], map["product"], map["years"]]), json!(["map", "CORINE Land Cover", [2018]]));
    assert_eq!(json!([forest["land_cover"], forest["classes"]]), json!(["related", ["forest"]]));
    assert_eq!(forest["land_cover_reason"], "the title says “Waldflächen”");
    assert_eq!(office["land_cover"], Value::Null);
    assert_eq!(office["land_cover_reason"], "the title says “Forest”, but is about “districts”");
}

#[test]
fn layers_and_services_are_counted_by_class() {
    let deepsonde = catalogue();
    assert_eq!(count(&deepsonde, "class", "forest"), json!([3, 1, 2]));
    assert_eq!(count(&deepsonde, "class", "tundra"), json!([0, 0, 0]));
    assert_eq!(count(&deepsonde, "land_cover", "related"), json!([2, 0, 2]));
    assert_eq!(count(&deepsonde, "product", "CORINE Land Cover"), json!([1, 1, 1]));
}

#[test]
fn a_theme_tags_stored_and_new_layers_while_it_is_published() {
    let deepsonde = catalogue();
    deepsonde.ok(&["profiles", "edit", "floods", "--add", "flood", "--add", "hochwasser*"]);
    assert_eq!(count(&deepsonde, "theme", "floods"), Value::Null);
    assert!(deepsonde.ok(&["profiles", "publish", "floods"]).stderr.contains("tags of 2 layers"));
    save(&deepsonde, "c.xml", &["Floods of 2021"]);
    deepsonde.ok(&["add", "c.xml"]);
    assert_eq!(count(&deepsonde, "theme", "floods"), json!([3, 0, 3]));
    deepsonde.ok(&["profiles", "withdraw", "floods"]);
    assert_eq!(count(&deepsonde, "theme", "floods"), Value::Null);
}

#[test]
fn a_trained_theme_tags_layers_too() {
    let deepsonde = catalogue();
    let floods =
        ["Flooded areas 2013", "Flood hazard", "Flooded roads", "River flood extent", "Areas flooded by tides"];
    let others = ["Roads", "Protected areas", "Forest cover", "River names", "School districts", "Land parcels"];
    let rows = floods.map(|it| format!("{it},floods\n")).concat() + &others.map(|it| format!("{it},none\n")).concat();
    deepsonde.write("titles.csv", format!("text,category\n{rows}"));
    deepsonde.ok(&["train", "--examples", "titles.csv"]);
    assert_eq!(count(&deepsonde, "theme", "floods"), json!([1, 0, 1]));
}

#[test]
fn a_title_that_spells_out_another_meaning_refutes_an_abbreviated_name() {
    let deepsonde = Deepsonde::new();
    let shelf = layer("ocs", "Outer Continental Shelf (OCS)", [0.0, 0.0, 1.0, 1.0]);
    deepsonde.write("sea.xml", capabilities("https://maps.example/sea", "Environment", &shelf));
    let shelf = &deepsonde.json(&["inspect", "sea.xml"])[0]["layers"][1];
    assert_eq!(json!([shelf["name"], shelf["land_cover"]]), json!(["ocs", null]));
}
