//! CSW and OGC API Records. The real clients ask them in `tests/real`.

use ogc::xml::Document;
use serde_json::{Value, json};

use crate::search::{GERMANY, add, sample};
use crate::support::*;

const ITEMS: &str = "/records/collections/layers/items";

fn get_records(attributes: &str, filter: &str) -> String {
    format!(
        r#"<csw:GetRecords service="CSW" version="2.0.2" resultType="results" {attributes}><csw:Query typeNames="csw:Record">
        <csw:ElementSetName>full</csw:ElementSetName>
        <csw:Constraint version="1.1.0"><ogc:Filter>{filter}</ogc:Filter></csw:Constraint></csw:Query></csw:GetRecords>"#
    )
}

fn test(operator: &str, property: &str, literal: &str) -> String {
    format!(
        r#"<ogc:PropertyIs{operator} wildCard="*" singleChar="_" escapeChar="!"><ogc:PropertyName>{property}</ogc:PropertyName>
        <ogc:Literal>{literal}</ogc:Literal></ogc:PropertyIs{operator}>"#
    )
}

fn area(operator: &str, system: &str, lower: &str, upper: &str) -> String {
    format!(
        "<ogc:{operator}><ogc:PropertyName>ows:BoundingBox</ogc:PropertyName><gml:Envelope {system}>\
         <gml:lowerCorner>{lower}</gml:lowerCorner><gml:upperCorner>{upper}</gml:upperCorner></gml:Envelope></ogc:{operator}>"
    )
}

fn layer_names(xml: &str) -> Vec<String> {
    let document = Document::parse(xml).unwrap();
    assert!(!document.root().is("ExceptionReport"), "{xml}");
    document.root().descendants().filter(|it| it.is("URI")).filter_map(|it| it.attribute("name")).collect()
}

fn sorted(mut names: Vec<String>) -> String {
    names.sort();
    names.join(" ")
}

#[test]
fn csw_filters_select_records() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let words = |words: &str| test("Like", "csw:AnyText", words);
    let (brazil, reefs) = (area("BBOX", "", "-20 -60", "-10 -50"), words("reefs"));
    let id = served.json("/api/search?q=reefs")["results"][0]["id"].as_str().unwrap().to_owned();
    for (filter, expected) in [
        (format!("<And>{brazil}{}</And>", words("land cover 2010")), "global national"),
        (words("*bore*"), "wells"),
        (words("reefs volcanoes"), ""),
        (format!("<Or>{reefs}{}</Or>", words("Wald")), "fiji trees"),
        (format!("<And>{brazil}<Not>{}</Not></And>", words("2010")), "older"),
        (format!("<Or>{reefs}{}</Or>", test("EqualTo", "dc:title", "Wells")), "fiji wells"),
        (test("Like", "dc:title", "*COVER 20_0"), "global national older"),
        (test("Like", "dc:title", "!*"), ""),
        (
            format!("<And>{}{}</And>", test("Like", "dct:abstract", "*ivers*"), test("EqualTo", "dc:type", "dataset")),
            "wells",
        ),
        (test("EqualTo", "dc:type", "service"), ""),
        (test("EqualTo", "dc:identifier", &id), "fiji"),
        (area("Within", r#"srsName="urn:ogc:def:crs:OGC:1.3:CRS84""#, "170 -30", "-170 0"), "fiji"),
        (area("Contains", r#"srsName="EPSG:3857""#, "-6000000 -2000000", "-5000000 -1000000"), "global national older"),
        (area("BBOX", "", "100 20", "200 30"), "global zh"),
    ] {
        assert_eq!(sorted(layer_names(&served.post("/csw", &get_records("", &filter)).body)), expected, "{filter}");
    }
}

#[test]
fn csw_takes_cql_and_an_order_in_the_address() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let ask = |rest: &str| {
        layer_names(
            &served
                .get(&format!("/csw?SERVICE=CSW&REQUEST=GetRecords&resultType=results&ElementSetName=full&{rest}"))
                .body,
        )
    };
    let cql = "csw:AnyText like '%25rivers%25' and not (dc:title = 'wells' or BBOX(ows:BoundingBox, -60,-20,-50,-10))";
    assert_eq!(ask(&format!("constraintLanguage=CQL_TEXT&constraint={cql}")), ["rivers"]);
    assert_eq!(ask("sortBy=dc:title:D&startPosition=2&maxRecords=3"), ["wells", "rivers", "fiji"]);
}

#[test]
fn csw_pages_to_the_end_and_past_it() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let counts = |request: String| {
        let answer = served.post("/csw", &request).body;
        let document = Document::parse(&answer).unwrap();
        let results = document.root().child("SearchResults").unwrap();
        ["numberOfRecordsMatched", "numberOfRecordsReturned", "nextRecord"].map(|name| results.attribute(name).unwrap())
    };
    assert_eq!(counts(get_records("", "")), ["11", "10", "11"]);
    assert_eq!(counts(get_records(r#"startPosition="11""#, "")), ["11", "1", "0"]);
    assert_eq!(counts(get_records(r#"startPosition="501" maxRecords="500""#, "")), ["11", "0", "0"]);
    assert_eq!(counts(get_records("", "").replace(r#""results""#, r#""hits""#)), ["11", "0", "1"]);
}

#[test]
fn csw_answers_a_bad_request_with_an_exception_that_names_the_cause() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    for (answer, cause) in [
        (served.get("/csw?service=CSW&request=Transaction"), "OperationNotSupported"),
        (served.get("/csw?service=WMS&request=GetCapabilities"), "use CSW"),
        (served.get("/csw?request=GetRecordById"), "needs the parameter id"),
        (served.get("/csw?request=GetRecords&outputSchema=http://www.isotc211.org/2005/gmd"), "outputSchema is"),
        (served.get("/csw?request=GetRecords&constraint=title"), "needs a comparison or LIKE at its end"),
        (served.get(&format!("/csw?request=GetRecords&sortBy={}", ["dc:title"; 5].join(","))), "at most 4 properties"),
        (served.post("/csw", "<csw:GetRecords><Query>"), "incomplete"),
        (served.post("/csw", &get_records(r#"maxRecords="many""#, "")), "whole number"),
        (served.post("/csw", &get_records("", &test("Like", "dc:colour", "x"))), "no property"),
        (served.post("/csw", &get_records("", &area("BBOX", "", "50 0", "40 10"))), "lies above north"),
        (served.post("/csw", &get_records("", &test("Like", "dc:title", "x").repeat(101))), "at most 100 parts"),
    ] {
        assert!(answer.status == 400 && answer.body.contains("<ows:ExceptionReport"), "{}", answer.body);
        assert!(answer.body.contains(cause), "{cause}: {}", answer.body);
    }
}

#[test]
fn fetched_text_stays_text_in_a_record() {
    let deepsonde = Deepsonde::new();
    add(&deepsonde, "one.example", &[layer("a&quot;b", "&lt;/dc:title&gt;&lt;x&gt; &amp; \u{FFFE}", GERMANY)]);
    let answer = Served::new(&deepsonde).post("/csw", &get_records("", "")).body;
    assert!(answer.contains("<dc:title>&lt;/dc:title&gt;&lt;x&gt; &amp; </dc:title>"), "{answer}");
    assert_eq!(layer_names(&answer), ["a\"b"]);
}

#[test]
fn a_record_has_one_id_in_every_api_and_in_every_catalogue_that_finds_it() {
    let (deepsonde, other) = (sample(), Deepsonde::new());
    add(&other, "one.example", &[layer("new", "New", GERMANY), layer("rivers", "Rivers, redrawn", GERMANY)]);
    let id = texts(&other.json(&["search", "rivers"]), "id").remove(0);
    let served = Served::new(&deepsonde);
    assert_eq!(served.json(&format!("{ITEMS}/{id}"))["properties"]["title"], "Rivers of the north");
    assert_eq!(served.json(&format!("{ITEMS}?ids={id},unknown"))["numberMatched"], 1);
    let answer =
        served.get(&format!("/csw?service=CSW&version=2.0.2&request=GetRecordById&elementsetname=full&id={id}"));
    assert_eq!(layer_names(&answer.body), ["rivers"]);
}

#[test]
fn records_are_selected_by_words_box_time_and_type() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let names = |page: &Value| {
        let properties = page["features"].as_array().unwrap().iter().map(|feature| feature["properties"].clone());
        texts(&Vec::from_iter(properties), "name")
    };
    for (asked, expected) in [
        ("q=reefs,land+cover+2000", "fiji older"),
        ("q=land+cover&bbox=-60,-20,0,-50,-10,0&f=json", "global national older"),
        ("q=reefs&bbox=-200,-100,200,100", "fiji"),
        ("datetime=2011-01-01T00:00:00Z/..", "de"),
        ("datetime=../2010-12-31&year=2010,2018", "global national"),
        ("q=reefs&type=dataset", "fiji"),
        ("type=service&kind=wms", ""),
    ] {
        assert_eq!(sorted(names(&served.json(&format!("{ITEMS}?{asked}")))), expected, "{asked}");
    }
    let first = served.json(&format!("{ITEMS}?limit=4"));
    let next = first["links"].as_array().unwrap().iter().find(|link| link["rel"] == "next").unwrap();
    assert_eq!(
        names(&served.json(next["href"].as_str().unwrap())),
        names(&served.json(&format!("{ITEMS}?limit=4&startindex=5")))
    );
    assert_eq!(served.json(&format!("{ITEMS}?limit=99999"))["numberReturned"], 11);
    assert_eq!(served.json(&format!("{ITEMS}?q=reefs"))["features"][0]["bbox"], json!([177.0, -20.0, -178.0, -15.0]));
    served.refuses(&format!("{ITEMS}?bbox=1,2,3"), 400, "bbox: a box is four numbers");
    served.refuses(&format!("{ITEMS}?datetime=yesterday"), 400, "is no time");
    served.refuses(&format!("{ITEMS}/0"), 404, "no record has this id");
}

#[test]
fn catalogue_clients_get_no_correction_that_they_could_not_show() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    assert_eq!(served.json("/api/search?q=borehules")["total"], 1);
    assert_eq!(served.json(&format!("{ITEMS}?q=borehules"))["numberMatched"], 0);
    let answer = served.post("/csw", &get_records("", &test("Like", "csw:AnyText", "borehules")));
    assert!(layer_names(&answer.body).is_empty());
}
