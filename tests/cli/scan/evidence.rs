//! What `scan` shows of each find.

use super::{scan_site, script};
use crate::support::*;

#[test]
fn a_find_is_shown_with_file_line_rule_code_and_layers() {
    let program = Deepsonde::on_sqlite();
    program.write("index.html", "<script src=js/map.js></script>");
    program.write("js/map.js", "// The map\nL.tileLayer.wms('http://a.test/maps', {layers: 'roads,rivers'});\n");
    let expected = "wms http://a.test/maps\n  http://localhost/js/map.js:2 (call tileLayer.wms)\n  \
        L.tileLayer.wms('http://a.test/maps', {layers: 'roads,rivers'});\n  layers: roads, rivers\n";
    assert_eq!(program.ok(&["scan", "index.html"]).stdout, expected);
}

#[test]
fn a_line_of_an_inline_script_counts_from_the_top_of_the_page() {
    let found = scan_site(script("\n\nL.tileLayer.wms('http://a.test/maps')"), &[]).objects();
    assert_eq!((&found[0]["found_in"], &found[0]["line"]), (&"http://site.test/app/index.html".into(), &4.into()));
}

#[test]
fn keys_tokens_and_passwords_are_not_shown() {
    let page = script(
        "L.tileLayer.wms('http://anna:HIDDEN@a.test/one?apikey=HIDDEN', {token: 'HIDDEN'});
         L.tileLayer.wms('/proxy?url=http%3A%2F%2Fa.test%2Ftwo%3Faccess_token%3DHIDDEN');
         L.tileLayer.wms('http://a.test/three?authkey=' + 'HIDDEN');
         L.tileLayer.wms('http://a.test/apikey/HIDDEN-0123456789/wms');",
    ) + "<a href='http://a.test/four?service=WMS&amp;key=HIDDEN'>x</a><script src='map.js?token=HIDDEN'></script>";
    let outcome = scan_site(page, &[("map.js", "L.tileLayer.wms('http://a.test/five') )")]);
    assert_eq!(outcome.objects().len(), 4);
    assert!(!format!("{}{}", outcome.stdout, outcome.stderr).contains("HIDDEN"), "{}", outcome.stdout);
}

#[test]
fn a_map_without_services_is_told_from_a_page_without_a_map() {
    assert_eq!(scan_site(script("L.map('m')"), &[]).stderr, "A map (Leaflet), but no service.\n");
    assert_eq!(scan_site("<p>Hello</p>", &[]).stderr, "No map and no service.\n");
}
