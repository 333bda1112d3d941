//! The JSON API of the map catalogue.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::search::{GERMANY, add, sample};
use crate::support::*;

fn results(page: &Value) -> &[Value] {
    page["results"].as_array().unwrap()
}

type Edges = [f64; 4];

/// A box as one or two ranges of longitude.
fn spans([west, _, east, _]: Edges) -> Vec<(f64, f64)> {
    if west <= east { vec![(west, east)] } else { vec![(west, 180.0), (-180.0, east)] }
}

fn by_brute_force(relation: &str, a: Edges, b: Edges) -> bool {
    let (own, other) = (spans(a), spans(b));
    match relation {
        "intersects" => {
            a[1] <= b[3] && b[1] <= a[3] && own.iter().any(|p| other.iter().any(|q| p.0 <= q.1 && q.0 <= p.1))
        }
        "contains" => {
            a[1] <= b[1] && b[3] <= a[3] && other.iter().all(|q| own.iter().any(|p| p.0 <= q.0 && q.1 <= p.1))
        }
        _ => by_brute_force("contains", b, a),
    }
}

/// From few values, so that edges often touch, and some a hair apart, so that rounding would show.
fn random_box(random: &mut fastrand::Rng) -> Edges {
    let longitudes = [-180.0, -179.5, -120.0, -10.0, 10.1, 10.100_000_001, 90.0, 170.0, 179.5, 180.0];
    let latitudes = [-90.0, -45.0, 0.3, 0.300_000_001, 50.0, 90.0];
    let [west, east] = [(); 2].map(|()| random.choice(longitudes).unwrap());
    let [a, b]: [f64; 2] = [(); 2].map(|()| random.choice(latitudes).unwrap());
    if random.u8(..6) == 0 { [west, a, west, a] } else { [west, a.min(b), east, a.max(b)] }
}

#[test]
fn box_search_equals_brute_force_for_every_relation() {
    let (deepsonde, mut random) = (Deepsonde::new(), fastrand::Rng::with_seed(6));
    let layers: Vec<(String, &str, Edges)> =
        (0..120).map(|n| (format!("n{n}"), ["geology", "railway"][n % 2], random_box(&mut random))).collect();
    for (host, own) in layers.chunks(40).enumerate() {
        let described = own.iter().map(|(name, title, edges)| layer(name, title, *edges));
        let without_box = format!("<Layer><Name>nowhere{host}</Name><Title>geology</Title></Layer>");
        add(&deepsonde, &format!("h{host}.example"), &Vec::from_iter(described.chain([without_box])));
    }
    let (served, mut matches) = (Served::new(&deepsonde), 0);
    for relation in ["intersects", "contains", "within"].repeat(60) {
        let (asked, words) = (random_box(&mut random), random.choice(["", "geology"]).unwrap());
        let bbox = asked.map(|edge| edge.to_string()).join(",");
        let page = served.json(&format!("/api/search?q={words}&bbox={bbox}&relation={relation}&limit=1000"));
        let wanted =
            layers.iter().filter(|(_, title, own)| title.contains(words) && by_brute_force(relation, *own, asked));
        let wanted: BTreeSet<String> = wanted.map(|(name, ..)| name.clone()).collect();
        assert_eq!(BTreeSet::from_iter(texts(results(&page), "name")), wanted, "{relation} {bbox}");
        assert_eq!(page["total"], wanted.len());
        matches += wanted.len();
    }
    assert!(matches > 1000);
}

#[test]
fn the_route_pages_through_what_the_command_prints() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let (mut next, mut all) = (json!("/api/search?q=land+cover&limit=4"), Vec::new());
    while let Some(address) = next.as_str() {
        let page = served.json(address);
        assert_eq!((&page["total"], page["previous"].is_null()), (&json!(6), all.is_empty()));
        all.extend_from_slice(results(&page));
        next = page["next"].clone();
    }
    assert_eq!(all, deepsonde.json(&["search", "land cover"]));
    assert_eq!(results(&served.json(&format!("/api/search?offset={}", usize::MAX))).len(), 0);
}

#[test]
fn a_short_page_is_the_start_of_the_whole_list_though_fewer_layers_are_scored_for_it() {
    let (deepsonde, mut random) = (Deepsonde::new(), fastrand::Rng::with_seed(7));
    for host in 0..8 {
        let (x, y) = (f64::from(host) * 10.0, f64::from(host) * 5.0);
        let one = |n: u32| match random.u8(..8) {
            0 => layer(&format!("shared{n}"), "Soil survey", GERMANY),
            size => {
                let title = format!("{}{}", "Soil ".repeat(random.usize(..3)), "survey ".repeat(random.usize(1..4)));
                layer(&format!("own{n}"), &title, [x, y, x + f64::from(size) * 3.0, y + random.f64() * 20.0])
            }
        };
        add(&deepsonde, &format!("h{host}.example"), &Vec::from_iter((0..100).map(one)));
    }
    let served = Served::new(&deepsonde);
    for asked in
        ["", "q=soil+survey", "bbox=5,5,60,50", "q=survey&bbox=0,0,90,60&relation=within", "q=soil&group=service"]
    {
        let all = served.json(&format!("/api/search?{asked}&limit=1000"));
        assert_eq!(all["total"], results(&all).len());
        for (offset, limit) in [(0, 7), (3, 4)] {
            let page = served.json(&format!("/api/search?{asked}&offset={offset}&limit={limit}"));
            assert_eq!(results(&page), &results(&all)[offset..offset + limit], "{asked}");
        }
    }
}

#[test]
fn every_filter_count_is_the_total_that_choosing_it_gives() {
    let deepsonde = sample();
    add(
        &deepsonde,
        "mirror.example",
        &[layer("de", "Bodenbedeckung 2018", GERMANY), layer("clc", "CORINE 2012", GERMANY)],
    );
    let (served, mut checked) = (Served::new(&deepsonde), BTreeSet::new());
    for asked in
        ["", "group=service", "group=product", "host=two.example", "year=2018&country=DE", "q=land+cover&bbox=Germany"]
    {
        for (facet, values) in served.json(&format!("/api/search?{asked}"))["facets"].as_object().unwrap() {
            let others: Vec<&str> = asked.split('&').filter(|pair| !pair.starts_with(facet)).collect();
            for value in values.as_array().unwrap() {
                let path = format!("/api/search?{}&{facet}={}", others.join("&"), value["value"].as_str().unwrap());
                assert_eq!(served.json(&path)["total"], value["count"], "{path}");
                checked.insert(facet.clone());
            }
        }
    }
    let facets = "class country covers downloadable host kind land_cover lies_in product resolution state year";
    assert_eq!(Vec::from_iter(checked).join(" "), facets);
}

#[test]
fn a_running_portal_shows_new_finds_even_after_its_index_is_deleted() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    assert_eq!(served.json("/api/search?q=volcanoes")["total"], 0);
    add(&deepsonde, "three.example", &[layer("v", "Volcanoes", GERMANY)]);
    wait_until("the find is searchable", || served.json("/api/search?q=volcanoes")["total"] == 1);
    assert_eq!(served.json("/api/health")["index"], "current");
    std::fs::rename(deepsonde.path("data/index"), deepsonde.path("lost")).unwrap();
    add(&deepsonde, "four.example", &[layer("w", "Volcanoes", GERMANY)]);
    wait_until("the index is rebuilt", || served.json("/api/search?q=volcanoes")["total"] == 2);
}

#[test]
fn ids_lead_from_a_result_to_its_layer_and_service() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let hit = served.json("/api/search?q=reefs")["results"][0].clone();
    let (layer, service) = (hit["id"].as_str().unwrap(), hit["service"].as_str().unwrap());
    assert!(
        served.json(&format!("/api/layers/{layer}"))["open"]["gdal_source"].as_str().unwrap().contains("LAYERS=fiji")
    );
    assert_eq!(served.json(&format!("/api/services/{service}"))["url"], "http://one.example/wms");
    let layers = served.json(&format!("/api/services/{service}/layers?offset=6"));
    assert_eq!((&layers["total"], texts(results(&layers), "name")), (&json!(7), vec!["fiji".into()]));
    assert_eq!(served.json(&format!("/api/search?service={service}"))["total"], 7);
    assert_eq!(results(&served.json("/api/services")), deepsonde.json(&["services"]));
    assert_eq!(served.json("/api/overview")["layers"], 11);
}

#[test]
fn a_bad_request_gets_problem_details_that_name_the_cause() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    served.refuses("/api/search?bbox=1,2,3,NaN", 400, "bbox: a box is in degrees");
    served.refuses("/api/search?relation=touches", 400, "relation: \"touches\" is no relation");
    served.refuses("/api/search?limit=1001", 400, "at most 1000");
    served.refuses("/api/search?offset=-1", 400, "offset: \"-1\" is no whole number");
    served.refuses(&format!("/api/search?q={}", "a".repeat(501)), 400, "longer than 500 characters");
    served.refuses("/api/search?kidn=wms", 400, "no parameter \"kidn\"");
    served.refuses("/api/layers/12", 404, "no layer has this id");
    served.refuses("/api/services/nonsense/layers", 404, "no service has this id");
}

/// The properties of an object's schema, through references and `allOf`.
fn properties(document: &Value, schema: &Value) -> serde_json::Map<String, Value> {
    if let Some(reference) = schema["$ref"].as_str() {
        return properties(document, document.pointer(reference.trim_start_matches('#')).unwrap());
    }
    let parts = schema["allOf"].as_array().into_iter().flatten().flat_map(|part| properties(document, part));
    parts.chain(schema["properties"].as_object().cloned().unwrap_or_default()).collect()
}

pub fn assert_described(document: &Value, schema: &Value, value: &Value, place: &str) {
    let described = properties(document, schema);
    match value {
        Value::Array(items) => items.iter().for_each(|item| assert_described(document, &schema["items"], item, place)),
        Value::Object(fields) if !described.is_empty() => {
            assert_eq!(BTreeSet::from_iter(fields.keys()), BTreeSet::from_iter(described.keys()), "{place}");
            fields.iter().for_each(|(name, field)| assert_described(document, &described[name], field, name));
        }
        _ => {}
    }
}

#[test]
fn the_openapi_description_names_every_route_parameter_and_field() {
    let deepsonde = sample();
    let served = Served::new(&deepsonde);
    let (document, hit) = (served.json("/api/openapi.json"), served.json("/api/search")["results"][0].clone());
    for route in web::routes().iter().filter(|it| it.path.starts_with("/api/") && it.access == web::Access::Catalogue) {
        let schema = &document["paths"][route.path]["get"]["responses"]["200"]["content"]["application/json"]["schema"];
        assert!(schema.is_object(), "{} is not described", route.path);
        // It needs a server to ask, so its answer is checked with the other tests of comparing.
        if route.path == "/api/compare" {
            continue;
        }
        let id = hit[if route.path.starts_with("/api/layers") { "id" } else { "service" }].as_str().unwrap();
        assert_described(&document, schema, &served.json(&route.path.replace("{id}", id)), route.path);
    }
    let parameters = document["paths"]["/api/search"]["get"]["parameters"].as_array().unwrap();
    let names =
        parameters.iter().map(|it| it["name"].as_str().or_else(|| it["$ref"].as_str()?.rsplit('/').next()).unwrap());
    assert_eq!(BTreeSet::from_iter(names), BTreeSet::from_iter(::search::Query::names()));
}
