use crate::support::*;

fn contents(deepsonde: &Deepsonde) -> [String; 2] {
    ["services", "layers"].map(|subject| deepsonde.ok(&["export", subject, "--format", "jsonl"]).stdout)
}

#[test]
fn a_backup_moves_the_catalogue_and_the_frontier_between_databases() {
    let site = Site::new(|request| match request.path() {
        "/" => map_page("/geo/first"),
        "/later" => map_page("/geo/second"),
        _ => wms(request),
    });
    let (first, second, third) = (Deepsonde::new(), Deepsonde::on_sqlite(), Deepsonde::new());
    first.ok(&["crawl", &site.url("/")]);
    first.ok(&["check"]);
    first.ok(&["crawl", &site.url("/later"), "--max-pages", "0"]);
    for (from, to) in [(&first, &second), (&second, &third)] {
        from.ok(&["backup", "copy"]);
        to.ok(&["restore", from.path("copy").to_str().unwrap()]);
        assert_eq!(contents(to), contents(&first));
    }
    assert_eq!(texts(&third.json(&["search", "roads"]), "url"), [site.url("/geo/first")]);
    third.ok(&["crawl", &site.url("/")]);
    assert_eq!((third.service_urls().len(), site.hits("/")), (2, 1));
}

#[test]
fn a_restore_loses_nothing_unless_told_to_and_renews_the_index() {
    let (deepsonde, site) = (Deepsonde::new(), Site::new(wms));
    deepsonde.ok(&["add", &site.url("/old/wms")]);
    deepsonde.ok(&["backup", "copy"]);
    deepsonde.ok(&["add", &site.url("/new/wms")]);
    deepsonde.write("notes", "no backup");
    deepsonde.fails(&["restore", "copy"], 1, "give --replace");
    deepsonde.fails(&["restore", "notes", "--replace"], 1, "no deepsonde backup");
    deepsonde.fails(&["restore", "missing", "--replace"], 1, "cannot restore missing");
    assert_eq!(deepsonde.json(&["search", "new"]).len(), 1);
    deepsonde.ok(&["restore", "copy", "--replace"]);
    assert_eq!(deepsonde.service_urls(), [site.url("/old/wms")]);
    assert!(deepsonde.json(&["search", "new"]).is_empty());
}

#[test]
fn a_backup_never_takes_the_place_of_the_store() {
    Deepsonde::on_sqlite().fails(&["backup", "data/deepsonde.sqlite"], 1, "is the store itself");
}
