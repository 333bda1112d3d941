use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::support::*;

const BOX: [f64; 4] = [10.0, 50.0, 12.0, 51.0];

fn description(names: &[&str]) -> Reply {
    Reply::xml(capabilities(
        "http://intranet.example/",
        "Atlas",
        &names.iter().map(|it| layer(it, it, BOX)).collect::<String>(),
    ))
}

/// A catalogued service whose answer to GetCapabilities the test can change.
fn changing(first: Reply) -> (Deepsonde, Site, Arc<Mutex<Reply>>) {
    let answer = Arc::new(Mutex::new(first));
    let current = answer.clone();
    let site = Site::new(move |request| match (request.parameter("request").as_str(), request.path()) {
        ("GetMap", _) => picture([200, 0, 0, 255]),
        (_, "/new/wms") => description(&["a"]),
        _ if request.header("if-none-match") == "\"v1\"" => Reply::empty(304),
        _ => current.lock().unwrap().clone(),
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/wms")]);
    (deepsonde, site, answer)
}

fn layer_states(deepsonde: &Deepsonde) -> BTreeMap<String, String> {
    let layers = deepsonde.ok(&["export", "layers", "--format", "jsonl"]).objects();
    texts(&layers, "name").into_iter().zip(texts(&layers, "state")).collect()
}

fn service_state(deepsonde: &Deepsonde) -> String {
    texts(&deepsonde.json(&["services"]), "state").concat()
}

#[test]
fn a_layer_is_judged_by_the_body_of_its_picture() {
    let site = Site::new(|request| {
        let edges: Vec<f64> = request.parameter("bbox").split(',').filter_map(|edge| edge.parse().ok()).collect();
        match request.parameter("layers").as_str() {
            "" => description(&["draws", "clear", "white", "close", "fails", "lies", "closed"]),
            "clear" => picture([0; 4]),
            "white" => picture([255; 4]),
            "close" if (edges[2] - edges[0]) / edges[2] > 0.01 => picture([0; 4]),
            "fails" => exception("No such file"),
            "lies" => Reply::new("image/png", "<html>Maintenance</html>"),
            "closed" => Reply::empty(401),
            _ => picture([0, 90, 0, 255]),
        }
    });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/wms")]);
    let changes = deepsonde.json(&["check"]);
    assert!(texts(&changes, "reason").iter().any(|reason| reason.contains("No such file")));
    let states: Vec<String> = layer_states(&deepsonde).iter().map(|(name, state)| format!("{name} {state}")).collect();
    let expected = [
        "clear blank",
        "close draws",
        "closed needs_login",
        "draws draws",
        "fails exception",
        "lies exception",
        "white blank",
    ];
    assert_eq!(states, expected);
}

#[test]
fn rounds_take_the_layers_in_turn_and_only_what_is_due() {
    let (deepsonde, site, _) = changing(description(&["a", "b", "c"]));
    deepsonde.ok(&["check", "--layers", "2"]);
    assert_eq!(layer_states(&deepsonde).into_values().collect::<Vec<_>>(), ["draws", "draws", "untried"]);
    let asked = site.requests().len();
    assert!(deepsonde.ok(&["check"]).stderr.contains("No service is due"));
    assert_eq!(site.requests().len(), asked);
    assert_eq!(texts(&deepsonde.json(&["check", "--all", "--layers", "1"]), "layer"), ["c"]);
}

#[test]
fn an_unchanged_description_is_not_sent_again() {
    let (deepsonde, _site, answer) = changing(description(&["a"]).header("ETag", "\"v1\""));
    *answer.lock().unwrap() = Reply::empty(410);
    deepsonde.ok(&["check"]);
    assert_eq!((service_state(&deepsonde), layer_states(&deepsonde).len()), ("up".into(), 1));
}

#[test]
fn layers_that_appear_change_or_go_are_counted_and_a_broken_answer_replaces_nothing() {
    let (deepsonde, _site, answer) = changing(description(&["a", "b"]));
    let renamed = capabilities("", "Atlas", &(layer("b", "Better", BOX) + &layer("c", "c", BOX)));
    *answer.lock().unwrap() = Reply::xml(renamed.clone());
    let summary = deepsonde.ok(&["check"]).stderr;
    assert!(summary.contains("1 layer appeared; 1 layer changed; 1 layer went"), "{summary}");
    *answer.lock().unwrap() = Reply::xml(renamed.split("<Name>c").next().unwrap());
    deepsonde.ok(&["check", "--all"]);
    assert_eq!(layer_states(&deepsonde).into_keys().collect::<Vec<_>>(), ["b", "c"]);
}

#[test]
fn a_dead_service_is_retired_by_time_never_deleted_and_can_come_back() {
    let (deepsonde, _site, answer) = changing(description(&["a"]));
    *answer.lock().unwrap() = Reply::empty(404);
    assert_eq!(texts(&deepsonde.json(&["check"]), "to"), ["down"]);
    assert_eq!(layer_states(&deepsonde)["a"], "down");
    (0..9).for_each(|_| drop(deepsonde.ok(&["check", "--all"])));
    assert_eq!(service_state(&deepsonde), "down");
    // A time that begins with 1 lies over thirty years back once that digit is gone.
    deepsonde.change_store(r#"UPDATE services SET health = REPLACE(health, '"failing_since":1', '"failing_since": ')"#);
    deepsonde.ok(&["check", "--all"]);
    assert_eq!(service_state(&deepsonde), "retired");
    *answer.lock().unwrap() = description(&["a"]);
    assert_eq!(texts(&deepsonde.json(&["check", "--all"]), "to"), ["up", "draws"]);
}

#[test]
fn a_service_that_has_moved_keeps_its_identifier() {
    let (deepsonde, site, answer) = changing(description(&["a"]));
    let before = deepsonde.json(&["services"]);
    *answer.lock().unwrap() = Reply::redirect(301, "/new/wms?SERVICE=WMS&REQUEST=GetCapabilities");
    deepsonde.ok(&["check"]);
    let after = deepsonde.json(&["services"]);
    assert_eq!((texts(&after, "id"), texts(&after, "url")), (texts(&before, "id"), vec![site.url("/new/wms")]));
    assert_eq!([&after[0]["state"], &after[0]["aliases"][0]], ["moved", &site.url("/wms")]);
}

#[test]
fn a_service_that_our_own_settings_keep_from_being_asked_is_not_called_down() {
    let (deepsonde, _site, _) = changing(description(&["a"]));
    deepsonde.fails(&["check", "--allow-private=none"], 1, "--allow-private");
    assert_eq!(service_state(&deepsonde), "up");
}

#[test]
fn a_service_and_its_mirror_each_keep_their_own_state() {
    let (deepsonde, site, answer) = changing(description(&["a"]));
    deepsonde.ok(&["add", &site.url("/new/wms")]);
    *answer.lock().unwrap() = Reply::empty(404);
    deepsonde.ok(&["check"]);
    let services = deepsonde.json(&["services"]);
    assert_eq!(texts(&services, "state"), ["up", "down"]);
    assert_eq!((&services[0]["group"], &services[0]["aliases"][0]), (&services[1]["group"], &services[1]["url"]));
    assert_eq!(texts(&deepsonde.json(&["services", "--state", "down"]), "url"), [site.url("/wms")]);
}

#[test]
fn one_service_can_be_checked_and_a_strict_check_fails_with_it() {
    let (deepsonde, site, answer) = changing(description(&["a"]));
    deepsonde.ok(&["add", &site.url("/new/wms")]);
    deepsonde.ok(&["check", "--strict"]);
    *answer.lock().unwrap() = Reply::empty(404);
    deepsonde.ok(&["check", &site.url("/new/wms?service=WMS&request=GetCapabilities"), "--strict"]);
    assert_eq!(service_state(&deepsonde), "upup");
    deepsonde.fails(&["check", "127.0.0.1", "--strict"], 1, "not all have passed");
    deepsonde.fails(&["check", "127.0.0.9"], 1, "no service at 127.0.0.9");
}

#[test]
fn a_service_that_moves_to_a_listed_address_is_retired() {
    let (deepsonde, site, answer) = changing(description(&["old"]));
    deepsonde.ok(&["add", &site.url("/new/wms")]);
    *answer.lock().unwrap() = Reply::redirect(301, "/new/wms?SERVICE=WMS&REQUEST=GetCapabilities");
    deepsonde.ok(&["check"]);
    assert_eq!(texts(&deepsonde.json(&["services"]), "state"), ["up", "retired"]);
}

/// A catalogue with one service on each of several hosts. All have answered, and all are due.
fn on_hosts<const COUNT: usize>() -> (Deepsonde, [Site; COUNT]) {
    let deepsonde = Deepsonde::new();
    let sites: [Site; COUNT] = std::array::from_fn(|at| {
        Site::on_host(at as u8 + 2, move |request| match request.parameter("request").as_str() {
            "GetMap" => picture([200, 0, 0, 255]),
            _ => description(&[&format!("layer{at}")]),
        })
    });
    sites.iter().for_each(|site| drop(deepsonde.ok(&["add", &site.url("/wms")])));
    (deepsonde, sites)
}

/// From now on, all requests go to a proxy that is not there.
fn go_offline(deepsonde: &Deepsonde) {
    let proxy = Site::on_host(20, |_| Reply::empty(502));
    deepsonde.settings(&format!("[network]\nproxy = \"{}\"", proxy.url("/")));
    proxy.stop();
}

#[test]
fn hosts_that_all_refuse_the_connection_are_down() {
    let (deepsonde, sites) = on_hosts::<2>();
    sites.into_iter().for_each(Site::stop);
    assert_eq!(texts(&deepsonde.json(&["check"]), "to"), ["down", "down"]);
}

#[test]
fn an_outage_of_our_own_stores_no_verdict() {
    let (deepsonde, _sites) = on_hosts::<3>();
    let before = deepsonde.json(&["services"]);
    go_offline(&deepsonde);
    deepsonde.fails(&["check"], 1, "none of 3 hosts that answered before can be reached");
    deepsonde.fails(&["check"], 1, "Mend the network");
    assert_eq!(deepsonde.json(&["services"]), before);
}

#[test]
fn the_monitor_reports_an_outage_of_our_own_and_stores_no_verdict() {
    let (deepsonde, _sites) = on_hosts::<2>();
    go_offline(&deepsonde);
    let seed = Site::new(|_| Reply::html("<p>No links</p>"));
    let _running = deepsonde.start(&["run", &seed.url("/"), "--listen", "127.0.0.1:0"]);
    wait_until("the outage is reported", || deepsonde.ok(&["status", "--json"]).stdout.contains("seems to be offline"));
    assert_eq!(service_state(&deepsonde), "upup");
}

#[test]
fn an_outage_is_noticed_where_only_one_service_is_due() {
    let (deepsonde, _sites) = on_hosts::<2>();
    deepsonde.ok(&["check"]);
    let due = Site::on_host(9, |_| description(&["late"]));
    deepsonde.ok(&["add", &due.url("/wms")]);
    go_offline(&deepsonde);
    deepsonde.fails(&["check"], 1, "none of 3 hosts");
    assert_eq!(service_state(&deepsonde), "upupup");
}

#[test]
fn dead_hosts_are_down_while_another_answers_even_one_that_is_not_due() {
    let (deepsonde, [dead, _alive]) = on_hosts();
    dead.stop();
    assert_eq!(texts(&deepsonde.json(&["check", "--layers", "0"]), "to"), ["down"]);
    for number in [8, 9] {
        let site = Site::on_host(number, move |_| description(&[&format!("late{number}")]));
        deepsonde.ok(&["add", &site.url("/wms")]);
        site.stop();
    }
    assert_eq!(texts(&deepsonde.json(&["check"]), "to"), ["down", "down"]);
}

#[test]
fn the_only_host_of_a_catalogue_can_be_down() {
    let (deepsonde, [site]) = on_hosts();
    site.stop();
    assert_eq!(texts(&deepsonde.json(&["check"]), "to"), ["down"]);
}
