//! What a scanner remembers of earlier pages changes nothing for later ones.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

use std::sync::Arc;

use fastrand::Rng;
use outcome::{Cause, Failure};
use scan::{File, Findings, Scanner, scan_with};
use url::Url;

/// Each takes something else from the page: a part of its address, a file beside it, or a value of its own code.
const SHARED_STATEMENTS: &[&str] = &[
    "L.tileLayer.wms('/fixed')",
    "L.tileLayer.wms('./near')",
    "L.tileLayer.wms('/a/1')",
    "L.tileLayer.wms('http://site.test/b/2?map=x')",
    "fetch('?service=WFS')",
    "L.tileLayer.wms('/by-path' + location.pathname)",
    "L.tileLayer.wms('/by-query' + location.search)",
    "L.tileLayer.wms('/by-hash/' + location.hash.slice(1))",
    "L.tileLayer.wms('http://' + location.hostname + ':8080/maps')",
    "L.tileLayer.wms(document.URL + '/of-document')",
    "L.tileLayer.wms(document.baseURI + '/of-base')",
    "L.tileLayer.wms(new URL('beside', location).href)",
    "L.tileLayer.wms('/copied' + Object.assign({}, location).pathname)",
    "var theme = {'/b/1': 'floods'}[location.pathname]; if (theme) L.tileLayer.wms('/' + theme)",
    "L.tileLayer.wms('/backwards/' + location.pathname.split('').reverse().join(''))",
    "fetch('config.json')",
    "function show(name) { L.tileLayer.wms('/shown/' + name) }",
    "L.tileLayer.wms('/chosen/' + window.chosen)",
    "function load(name) { import('/' + name + '.js') }",
    "L.tileLayer.wms(box.dataset.home + 'data')",
];

const OWN_MARKUP: &[&str] = &[
    "",
    "",
    "\n\n",
    "<script>document.title = 'one'</script>",
    "<script>document.title = 'two'</script>",
    "<script>show('own')</script>",
    "<script>chosen = 'own'</script>",
    "<script>load('lazy')</script>",
    "<script>L.tileLayer.wms('/inline')</script>",
    "<script type=module>L.tileLayer.wms(import.meta.url + '/meta')</script>",
    "<base href=/c/>",
    "<div data-home=http://a.test/></div>",
];

fn file(url: &Url, text: &str) -> File {
    File { url: url.clone(), content_type: None, bytes: text.into() }
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn some_page(random: &mut Rng, own_markup: &[&'static str]) -> File {
    let parts: [&[&str]; 5] = [
        &["http://site.test", "http://site.test", "http://other.test"],
        &["/a", "/b"],
        &["/1", "/2"],
        &["", "", "?map=x", "?config=named"],
        &["", "", "#part"],
    ];
    let url = Url::parse(&parts.map(|choices| pick(random, choices)).concat()).unwrap();
    let before = pick(random, own_markup);
    let after = pick(random, own_markup);
    file(&url, &format!("{before}<script src=http://site.test/shared.js></script>{after}"))
}

fn scan(scanner: &Arc<Scanner>, page: &File, shared: &str) -> Findings {
    scan_with(scanner, page, |url| match url.path() {
        "/shared.js" => Ok(file(url, shared)),
        "/lazy.js" => Ok(file(url, "L.tileLayer.wms('/lazy')")),
        "/a/config.json" | "/b/named.json" => Ok(file(url, r#"{"type": "wms", "url": "/configured"}"#)),
        _ => Err(Failure::new(Cause::Status(404), "it is not there")),
    })
}

#[test]
fn a_page_gives_the_same_after_other_pages_as_by_itself() {
    let mut with_candidates = 0;
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let statements: Vec<_> = (0..random.usize(1..=3)).map(|_| pick(random, SHARED_STATEMENTS)).collect();
        let shared = statements.join(";\n");
        // Few kinds of pages on a site, so that many are answered from memory.
        let own_markup = ["", pick(random, OWN_MARKUP), pick(random, OWN_MARKUP)];
        let scanner = Scanner::unguarded();
        for _ in 0..30 {
            let page = some_page(random, &own_markup);
            let alone = scan(&Scanner::unguarded(), &page, &shared);
            assert_eq!(scan(&scanner, &page, &shared), alone, "seed {seed}, {}", page.url);
            with_candidates += usize::from(!alone.candidates.is_empty());
        }
    }
    assert!(with_candidates > 1500, "only {with_candidates} pages gave anything");
}

#[test]
fn leaving_out_a_page_s_own_code_changes_no_candidate() {
    let ways_to_share = [
        "(function (root) { root.show = name => L.tileLayer.wms('/handed/' + name) })(window)",
        "(function (root) { L.tileLayer.wms('/read/' + root.chosen) })(this)",
        "L.tileLayer.wms('/computed/' + window['cho' + 'sen'])",
    ];
    let url = Url::parse("http://site.test/a/1").unwrap();
    let found = |markup: &str, shared: &str| {
        let page = file(&url, &format!("{markup}<script src=/shared.js></script>{markup}"));
        let candidates = scan(&Scanner::unguarded(), &page, shared).candidates;
        Vec::from_iter(candidates.into_iter().map(|candidate| candidate.endpoint.url))
    };
    for shared in SHARED_STATEMENTS.iter().chain(&ways_to_share) {
        for markup in OWN_MARKUP {
            // This comment has any script sent.
            assert_eq!(found(markup, shared), found(&markup.replace("</script>", "/* fetch */</script>"), shared));
        }
    }
}

#[test]
fn a_failure_that_may_pass_is_not_remembered() {
    let url = Url::parse("http://site.test/").unwrap();
    for markup in ["<script src=map.js></script>", "<script>import('./map.js')</script>"] {
        for trouble in [Err(Failure::new(Cause::Status(503), "it is busy")), Ok("<!DOCTYPE html>Back soon")] {
            let scanner = Scanner::unguarded();
            let page = file(&url, markup);
            let first = scan_with(&scanner, &page, |url| trouble.clone().map(|text| file(url, text)));
            assert!(first.warnings.iter().any(scan::Warning::may_pass) && first.files_read.is_empty(), "{first:?}");
            let second = scan_with(&scanner, &page, |url| Ok(file(url, "L.tileLayer.wms('/maps')")));
            assert_eq!(second.candidates.len(), 1);
            assert_eq!(second.files_read, [url.join("map.js").unwrap()]);
            assert_eq!(second.warnings, []);
        }
    }
}
