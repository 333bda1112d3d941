//! Scripts made to hang or crash their reader. The page's other script must still be read.

use super::{script, services_of};

#[track_caller]
fn survives(hostile: &str) {
    let page = "<script src=hostile.js></script>".to_owned() + &script("L.tileLayer.wms('http://a.test/' + 'maps')");
    let hostile = format!("var u = 'http://a.test/x'; {hostile}; L.tileLayer.wms(unknown)");
    assert!(services_of(page, &[("hostile.js", &hostile)]).contains(&"wms http://a.test/maps".into()));
}

#[test]
fn endless_loops_end() {
    survives("for (var i = 0; i < 2e9; i++) u += i; while (true) {}");
}

#[test]
fn endless_recursion_ends() {
    survives("function f(a) { return f(a + u) + f(u + a) } f(u)");
}

#[test]
fn endless_allocation_ends() {
    survives("var all = [u]; for (var i = 0; i < 99; i++) { u += u; all = all.concat(all, u) }");
}

#[test]
fn a_built_in_that_ignores_the_deadline_ends() {
    survives("Array(2 ** 32 - 1).join('')");
}

#[test]
fn a_pattern_that_backtracks_ends() {
    survives("(u + 'a'.repeat(60) + '!').replace(/(a+)+$/, '')");
}

#[test]
fn deeply_nested_brackets_end() {
    survives(&format!("x = {}u{}", "[".repeat(100_000), "]".repeat(100_000)));
}

#[test]
fn nested_assignments_that_cost_the_parser_quadratic_memory_end() {
    survives(&format!("{}u{}", "(a=".repeat(100_000), ")".repeat(100_000)));
}

#[test]
fn long_chains_end() {
    survives(&format!("x = u{}; y = u{}", " + u".repeat(100_000), ".a()".repeat(100_000)));
}

#[test]
fn sets_of_values_that_explode_end() {
    survives(&"u = u + (a ? '/x' : '/y');".repeat(2000));
}

#[test]
fn deeply_nested_markup_and_configs_end() {
    let page =
        "<div><b>".repeat(100_000) + &script("fetch('a.xml'); fetch('a.json'); L.tileLayer.wms('http://a.test/maps')");
    let files = [("a.xml", &*"<a>".repeat(100_000)), ("a.json", &*("[".repeat(100_000) + &"]".repeat(100_000)))];
    assert_eq!(services_of(page, &files), ["wms http://a.test/maps"]);
}

#[test]
fn yaml_that_nests_or_multiplies_ends() {
    let doubling: String = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let files = [("a.yml", &*"[".repeat(100_000)), ("b.yml", &*format!("a0: &a0 [http://a.test/x]\n{doubling}"))];
    let page = script("fetch('a.yml'); fetch('b.yml'); L.tileLayer.wms('http://a.test/maps')");
    assert_eq!(services_of(page, &files), ["wms http://a.test/maps"]);
}

#[test]
fn an_address_with_escaped_slashes_in_markup_ends() {
    survives(r#"x = '<a b="http:\\/\\/a.test\\/wms(\\/">'"#);
}
