//! What analysts filter by: licence, download, provider, first seen and the years of a period.

use serde_json::{Value, json};

use crate::search::{BRAZIL, GERMANY};
use crate::support::*;

/// `about` goes into the description's `Service` element.
pub fn publish(deepsonde: &Deepsonde, host: &str, about: &str, layers: &[String]) {
    let description = capabilities(&format!("http://{host}/wms"), "Maps", &layers.concat());
    deepsonde.write("wms.xml", description.replace("</Service>", &format!("{about}</Service>")));
    deepsonde.ok(&["add", "wms.xml"]);
}

pub fn terms(constraints: &str, fees: &str) -> String {
    format!("<Fees>{fees}</Fees><AccessConstraints>{constraints}</AccessConstraints>")
}

pub fn contact(organisation: &str) -> String {
    format!(
        "<ContactInformation><ContactPersonPrimary><ContactOrganization>{organisation}</ContactOrganization>\
         </ContactPersonPrimary></ContactInformation>"
    )
}

pub fn named(name: &str) -> String {
    layer(name, name, GERMANY)
}

fn with(layer: String, part: &str) -> String {
    layer.replace("</Title>", &format!("</Title>{part}"))
}

fn ranked(deepsonde: &Deepsonde, flags: &[&str]) -> Vec<String> {
    texts(&deepsonde.json(&[&["search"], flags].concat()), "name")
}

/// The names in alphabetical order, between spaces.
fn found(deepsonde: &Deepsonde, flags: &[&str]) -> String {
    let mut names = ranked(deepsonde, flags);
    names.sort();
    names.join(" ")
}

fn counts(answer: &Value, facet: &str) -> Vec<String> {
    let values = answer["facets"][facet].as_array().unwrap().iter();
    values.map(|it| format!("{} {}", it["value"].as_str().unwrap(), it["count"])).collect()
}

#[test]
fn only_a_known_open_licence_that_nothing_limits_is_open() {
    let deepsonde = Deepsonde::new();
    let cases = [
        ("by", "Creative Commons Attribution 4.0, also known as CC BY. Some rights reserved.", "none"),
        ("by3", "http://creativecommons.org/licenses/by/3.0/au/", "No fees"),
        ("german", "license", "Datenlizenz Deutschland – Zero, für kommerzielle und nicht kommerzielle Nutzung"),
        ("second", "otherRestrictions</AccessConstraints><AccessConstraints>NLOD 2.0", "none"),
        ("nc", "CC BY-NC 4.0", "none"),
        ("silent", "NONE", "no conditions apply"),
        ("own", "Use is subject to a licence agreement", "none"),
        ("paid", "CC BY 4.0", "Der Dienst ist kostenpflichtig"),
        ("partly", "CC BY 4.0, except for the aerial pictures", "none"),
        ("spanish", "CC BY 4.0. Sólo para usos no comerciales", "none"),
        ("both", "ODbL", "Pictures: CC BY-ND"),
    ];
    for (name, constraints, fees) in cases {
        publish(&deepsonde, &format!("{name}.example"), &terms(constraints, fees), &[named(name)]);
    }
    let exception = with(named("exception"), "<Abstract>Published under CC BY-NC-SA 4.0.</Abstract>");
    publish(&deepsonde, "mixed.example", &terms("CC0", "none"), &[named("zero"), exception]);

    assert_eq!(found(&deepsonde, &["--licence", "open"]), "by by3 german second zero");
    assert_eq!(found(&deepsonde, &["--license", "cc by 4.0"]), "by");
    assert_eq!(found(&deepsonde, &["--licence", "CC-BY"]), "by by3");
    assert_eq!(found(&deepsonde, &["--licence", "CC-BY-NC-4.0,dl-de/zero-2-0"]), "german nc");
    deepsonde.fails(&["search", "--licence", "free"], 2, "--licence: \"free\" is no known licence");
    let of = |name: &str| {
        let hit = deepsonde.json(&["search", "--host", &format!("{name}.example")]).remove(0);
        json!([hit["licence_id"], hit["open_licence"], hit["licence"].is_string()])
    };
    assert_eq!(of("by3"), json!(["CC-BY-3.0-AU", true, true]));
    assert_eq!(of("nc"), json!(["CC-BY-NC-4.0", false, true]));
    assert_eq!(of("paid"), json!([null, false, true]));
    assert_eq!(of("silent"), json!([null, false, false]));

    let served = Served::new(&deepsonde);
    assert_eq!(counts(&served.json("/api/search"), "licence")[..2], ["open 5", "CC-BY 2"]);
    let page = served.get("/?licence=open").body;
    assert!(page.contains("Any open licence") && page.contains(">DL-DE-ZERO-2.0</span>"), "{page}");
}

#[test]
fn results_and_exports_give_the_provider_and_the_licence() {
    let deepsonde = Deepsonde::new();
    publish(&deepsonde, "a.example", &(contact("Études, Eaux et Forêts (EEF)") + &terms("ODbL", "")), &[named("a")]);
    publish(&deepsonde, "b.example", &contact("Forest Office"), &[named("b")]);
    publish(&deepsonde, "c.example", &contact("Forest Office North"), &[named("c")]);
    publish(&deepsonde, "d.example", &contact("The ancient geographes INC"), &[named("d")]);
    for (provider, names) in
        [("forest office", "b"), ("office", "b c"), ("etudes, eaux", "a"), ("EEF", "a"), ("EE", "")]
    {
        assert_eq!(found(&deepsonde, &["--provider", provider]), names, "{provider}");
    }
    for command in [&["search"][..], &["export", "layers"], &["export", "services"]] {
        let written = deepsonde.ok(command).stdout;
        assert!(written.contains("Eaux et Forêts (EEF)") && written.contains("ODbL-1.0"), "{written}");
    }
    let served = Served::new(&deepsonde);
    let providers = ["Forest Office 1", "Forest Office North 1", "Études, Eaux et Forêts (EEF) 1"];
    assert_eq!(counts(&served.json("/api/search?provider=office"), "provider"), providers);
    assert!(served.get("/?q=b").body.contains(r#"href="/?provider=Forest+Office""#));
}

#[test]
fn a_layer_can_be_downloaded_by_its_protocol_or_its_data_url() {
    let deepsonde = Deepsonde::new();
    let data = |url: &str| {
        format!(r#"<DataURL><Format>application/zip</Format><OnlineResource xlink:href="{url}"/></DataURL>"#)
    };
    let layers = [
        with(named("linked"), &(data("https://files.example/a.zip?token=s3cret") + &data("ftp://files.example/a.zip"))),
        with(named("script"), &data("javascript:alert(1)")),
        named("picture"),
    ];
    publish(&deepsonde, "a.example", "", &layers);
    deepsonde.write(
        "wfs.xml",
        r#"<WFS_Capabilities version="1.0.0"><Service><OnlineResource>http://b.example/wfs</OnlineResource></Service>
           <FeatureTypeList><FeatureType><Name>features</Name></FeatureType></FeatureTypeList></WFS_Capabilities>"#,
    );
    deepsonde.ok(&["add", "wfs.xml"]);
    assert_eq!(found(&deepsonde, &["--downloadable"]), "features linked");
    let linked = deepsonde.json(&["search", "linked"]).remove(0);
    assert_eq!(linked["data_urls"], json!(["https://files.example/a.zip", "ftp://files.example/a.zip"]));

    let served = Served::new(&deepsonde);
    assert_eq!(counts(&served.json("/api/search?downloadable=true"), "downloadable"), ["false 2", "true 2"]);
    let page = served.get(&format!("/layers/{}", linked["id"].as_str().unwrap())).body;
    assert!(page.contains(r#"href="https://files.example/a.zip""#) && page.contains("application/zip"), "{page}");
}

#[test]
fn a_layer_is_first_seen_when_it_appears_and_keeps_that_time() {
    let deepsonde = Deepsonde::new();
    publish(&deepsonde, "a.example", "", &[named("old")]);
    // Noon on 9 September 2001, as an older format left it.
    deepsonde.change_store("UPDATE services SET first_seen = 1000036800000");
    deepsonde.change_store("UPDATE layers SET first_seen = 0");
    publish(&deepsonde, "b.example", "", &[named("middle")]);
    publish(&deepsonde, "a.example", "", &[layer("old", "Renamed", GERMANY), named("new")]);

    assert_eq!(ranked(&deepsonde, &["--sort", "newest"]), ["new", "middle", "old"]);
    assert_eq!(ranked(&deepsonde, &["--sort", "newest", "--offset", "1", "--limit", "1"]), ["middle"]);
    assert_eq!(ranked(&deepsonde, &["--sort", "newest", "--group", "service"])[0], "middle");
    let periods = [
        ("2001-09-10", "middle new"),
        ("7d", "middle new"),
        ("..2001-09-09", "old"),
        ("2001-09-09..2001-09-09", "old"),
    ];
    for (period, names) in periods {
        assert_eq!(found(&deepsonde, &["--first-seen", period]), names, "{period}");
    }
    assert_eq!(deepsonde.json(&["search", "renamed"])[0]["first_seen"], "2001-09-09T12:00:00Z");
    deepsonde.fails(&["search", "--first-seen", "lately"], 2, "--first-seen: \"lately\" is no date");
    deepsonde.fails(&["search", "--first-seen", "2020-01-02..2020-01-01"], 2, "ends before it starts");

    let served = Served::new(&deepsonde);
    let answer = served.json("/api/search?first_seen=7d&sort=newest&limit=1");
    assert_eq!(counts(&answer, "kind"), ["wms 2"]);
    assert_eq!(served.json(answer["next"].as_str().unwrap())["results"][0]["name"], "middle");
    assert!(served.get("/?first_seen=7d").body.contains("First seen in the last week"));
}

#[test]
fn a_year_finds_the_periods_that_hold_it() {
    let deepsonde = Deepsonde::new();
    let titles = [
        ("dash", "Burnt areas 2018-2021"),
        ("words", "Waldbrände von 2015 bis 2019"),
        ("list", "Burnt areas 2018, 2021"),
        ("later", "Burnt areas 2020–2022"),
        ("change", "CORINE Land Cover 2012-2018"),
    ];
    publish(&deepsonde, "a.example", "", &titles.map(|(name, title)| layer(name, title, BRAZIL)));
    assert_eq!(found(&deepsonde, &["--year", "2019"]), "dash words");
    let releases = deepsonde.json(&["search", "--group", "product"]);
    assert_eq!(Vec::from_iter(releases.iter().map(|row| row["year"].as_u64().unwrap())), [2012, 2018]);
    assert_eq!(
        Served::new(&deepsonde).json("/records/collections/layers/items?datetime=2019-06-01")["numberMatched"],
        2
    );
}

#[test]
fn a_charge_takes_away_what_an_open_licence_gives() {
    let deepsonde = Deepsonde::new();
    let fees = ["No fees apply", "500 € per year", "$200 per download", "A fee is charged", "No fee is charged"];
    for (number, fees) in fees.into_iter().enumerate() {
        publish(&deepsonde, &format!("h{number}.example"), &terms("CC BY 4.0", fees), &[named(&format!("l{number}"))]);
    }
    assert_eq!(found(&deepsonde, &["--licence", "open"]), "l0 l4");
}
