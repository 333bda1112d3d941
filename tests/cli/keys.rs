//! An operator's keys go to their own host alone, and appear in no output.

use crate::support::console::Client;
use crate::support::*;

const KEY: &str = "s3cr3t-0123456789";

fn set_key(deepsonde: &Deepsonde, site: &Site, flags: &[&str]) {
    let set = Outcome::of(&mut deepsonde.command(&[&["keys", "set", &site.url("/")], flags].concat()), KEY.as_bytes());
    assert_eq!(set.status, Some(0), "{}", set.stderr);
}

/// It repeats the key in its description, as real servers do.
fn keyed_service() -> Site {
    Site::new(|request| match (request.parameter("apikey") == KEY, request.parameter("request").as_str()) {
        (false, _) => Reply::empty(403),
        (true, "GetCapabilities") => {
            let layers = layer("roads", &format!("Roads for {KEY}"), [0.0, 0.0, 1.0, 1.0]);
            Reply::xml(capabilities(&request.here(&format!("/wms?apikey={KEY}")), "Members only", &layers))
        }
        (true, _) => wms(request),
    })
}

#[test]
fn a_key_opens_a_service_that_only_the_operator_sees_until_it_is_made_public() {
    let site = keyed_service();
    let deepsonde = Deepsonde::new();
    deepsonde.fails(
        &["add", &site.url(&format!("/wms?apikey={KEY}"))],
        1,
        &format!("keys set {} --parameter apikey", site.url("")),
    );
    set_key(&deepsonde, &site, &["--parameter", "apikey"]);
    deepsonde.ok(&["add", &site.url("/wms")]);
    assert_eq!(texts(&deepsonde.json(&["check"]), "to"), ["draws"]);
    let hit = deepsonde.json(&["search", "roads"]).remove(0);
    for command in [
        &["services"][..],
        &["search"],
        &["keys", "list"],
        &["audit"],
        &["why", "127.0.0.1"],
        &["check", "--all", "-v"],
    ] {
        let said = deepsonde.ok(&[command, &["--json"]].concat());
        assert!(!(said.stdout + &said.stderr).contains(KEY), "{command:?}");
    }
    assert_eq!(deepsonde.ok(&["export", "catalogue"]).stdout.lines().count(), 1);

    let served = Served::new(&deepsonde);
    let anyone = Client::of(&served);
    let [layer, service] = ["id", "service"].map(|field| hit[field].as_str().unwrap());
    let own_pages =
        [format!("/layers/{layer}"), format!("/api/services/{service}"), format!("/preview/{layer}/tiles/0/0/0")];
    assert_eq!(own_pages.each_ref().map(|path| served.get(path).status), [404; 3]);
    let lists = [
        "/api/search",
        "/api/services",
        "/records/collections/layers/items",
        "/export?format=csv",
        "/api/overview",
        "/overview",
    ];
    for path in
        lists.map(String::from).into_iter().chain(["/api/search", "/"].map(|it| format!("{it}?service={service}")))
    {
        let shown = anyone.page(&path);
        assert!(
            !shown.contains("Members only") && !shown.contains(layer) && !shown.contains(&site.url("")),
            "{path}: {shown}"
        );
    }
    assert_eq!(served.json("/api/search")["total"], 0);
    assert!(deepsonde.ok(&["search", "membres"]).stderr.contains("\"members\""));
    for words in ["membres", "memb"] {
        assert!(!anyone.page(&format!("/api/search?q={words}")).contains("members"), "{words}");
    }
    served.refuses(&format!("/api/search?similar_to={layer}"), 400, "no layer has this id");

    set_key(&deepsonde, &site, &["--parameter", "apikey", "--public"]);
    wait_until("the portal shows it", || served.json("/api/search?q=roads")["total"] == 1);
    assert_eq!(own_pages.each_ref().map(|path| anyone.send("HEAD", path, "").status), [200; 3]);
    assert!(!anyone.page(&own_pages[0]).contains(KEY) && !anyone.page(&own_pages[1]).contains(KEY));
}

#[test]
fn no_key_follows_a_redirect_to_another_host() {
    let other = Site::on_host(2, wms);
    let elsewhere = other.url("/wms");
    let site = Site::new(move |request| {
        Reply::redirect(302, &format!("{elsewhere}?{}", request.url.query().unwrap_or_default()))
    });
    let deepsonde = Deepsonde::new();
    for flags in [["--parameter", "licence"], ["--header", "X-Api-Key"], ["--login", "ann"]] {
        set_key(&deepsonde, &site, &flags);
    }
    deepsonde.ok(&["add", &site.url("/wms")]);
    let carried = |request: &Request| {
        [
            request.parameter("licence") == KEY,
            request.header("x-api-key") == KEY,
            request.header("authorization").starts_with("Basic "),
        ]
    };
    assert_eq!(carried(site.requests().last().unwrap()), [true; 3]);
    assert!(other.hits("/wms") > 0 && other.requests().iter().all(|request| carried(request) == [false; 3]));

    deepsonde.ok(&["keys", "remove", &site.url("/")]);
    deepsonde.ok(&["add", &site.url("/wms")]);
    assert_eq!(carried(site.requests().last().unwrap()), [false; 3]);
}
