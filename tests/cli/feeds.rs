//! A search as an Atom feed.

use ogc::xml::{Document, Element};

use crate::offering::{contact, named, publish, terms};
use crate::search::{BRAZIL, GERMANY};
use crate::support::*;

/// One child's text for each entry.
fn of_entries(feed: &str, child: &str) -> Vec<String> {
    Document::parse(feed)
        .unwrap()
        .root()
        .all("entry")
        .map(|entry| entry.child(child).unwrap().text().unwrap())
        .collect()
}

fn link(of: Element<'_>, relation: &str) -> Option<String> {
    of.all("link").find(|link| link.attribute("rel").unwrap() == relation)?.attribute("href")
}

#[test]
fn a_feed_has_the_newest_results_of_its_search_under_lasting_ids() {
    let deepsonde = Deepsonde::new();
    publish(&deepsonde, "a.example", "", &[layer("first", "Soil", GERMANY), named("roads")]);
    let before = of_entries(&deepsonde.ok(&["search", "soil", "--feed"]).stdout, "id");
    let about = contact("Survey") + &terms("CC0", "none");
    publish(&deepsonde, "b.example", &about, &[layer("second", "Soil &amp; rock of the south", BRAZIL)]);

    let served = Served::new(&deepsonde);
    assert!(served.get("/?q=soil&offset=1").body.contains(r#"type="application/atom+xml" href="/feed?q=soil""#));
    let feed = served.get("/feed?q=soil");
    assert!(feed.media_type.starts_with("application/atom+xml"));
    assert_eq!(of_entries(&feed.body, "title"), ["Soil & rock of the south", "Soil"]);
    assert_eq!(of_entries(&feed.body, "id")[1..], before);
    let document = Document::parse(&feed.body).unwrap();
    let newest = document.root().child("entry").unwrap();
    assert_eq!(
        ["name", "rights", "box"].map(|it| newest.find(it).unwrap().text().unwrap()),
        ["Survey", "CC0", "-34 -74 6 -34"]
    );
    assert!(served.get(&link(newest, "alternate").unwrap()).body.contains("rock of the south"));

    let first_page = served.get("/feed?q=soil&limit=1").body;
    let next = link(Document::parse(&first_page).unwrap().root(), "next").unwrap();
    assert_eq!(of_entries(&served.get(&next).body, "title"), ["Soil"]);
    assert_eq!(of_entries(&served.get("/feed?group=service&licence=open").body, "title"), ["Maps"]);
    served.refuses("/feed?kidn=wms", 400, "no parameter \"kidn\"");
}

#[test]
fn a_feed_holds_no_character_that_xml_forbids() {
    let deepsonde = Deepsonde::new();
    publish(&deepsonde, "a.example", "", &[named("roads")]);
    let feed = Served::new(&deepsonde).get("/feed?q=%3Cb%3E%01%EF%BF%BFx").body;
    assert!(feed.contains("&lt;b&gt;") && !feed.contains(['\u{1}', '\u{FFFF}']), "{feed}");
}
