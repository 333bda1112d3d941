//! Seeded properties of the page reader and the interpreter.

#![allow(clippy::unwrap_used, reason = "helpers of tests may fail as tests do")]

use fastrand::Rng;
use outcome::{Cause, Failure};
use scan::{File, Findings, Scanner, read_page, scan_with};
use url::Url;

fn address() -> Url {
    Url::parse("http://site.test/app/").unwrap()
}

fn scan(html: &str) -> Findings {
    scan_with(&Scanner::unguarded(), &File { url: address(), content_type: None, bytes: html.into() }, |_| {
        Err(Failure::new(Cause::NotThere, "it is not there"))
    })
}

fn jumble(random: &mut Rng, pieces: &str, count: usize) -> String {
    let pieces: Vec<_> = pieces.split('|').collect();
    (0..random.usize(..count)).map(|_| *random.choice(&pieces).unwrap()).collect()
}

/// An expression whose value is `text`.
fn disguise(random: &mut Rng, text: &str, depth: u32) -> String {
    let (start, end) = text.split_at(random.usize(..=text.len()));
    let form = if depth == 0 { 0 } else { random.u8(..9) };
    let mut inner = |text: &str| disguise(random, text, depth - 1);
    match form {
        0 => format!("'{text}'"),
        1 => format!("({} + {})", inner(start), inner(end)),
        2 => format!("`${{{}}}{end}`", inner(start)),
        3 => format!("{}.concat({})", inner(start), inner(end)),
        4 => format!("[{}, {}].join('')", inner(start), inner(end)),
        5 => format!("({{part: {}}}).part", inner(text)),
        6 => format!("((a, b) => a + b)({}, {})", inner(start), inner(end)),
        7 => format!("(function () {{ var v = {}; v += {}; return v }})()", inner(start), inner(end)),
        _ => format!("'{start}@'.replace('@', {})", inner(end)),
    }
}

#[test]
fn an_address_is_found_however_it_is_put_together() {
    for seed in 0..300 {
        let expression = disguise(&mut Rng::with_seed(seed), "http://a.test/town/maps", 3);
        let found = scan(&format!("<script>L.tileLayer.wms({expression})</script>")).candidates;
        let found: Vec<_> = found.iter().map(|found| found.endpoint.url.as_str()).collect();
        assert_eq!(found, ["http://a.test/town/maps"], "{expression}");
    }
}

#[test]
fn any_address_gives_only_web_addresses_without_keys() {
    let pieces =
        "http://|https://|a.test|/|/wms|?|&|=|url=|service=WMS|?token=HIDDEN&|{|}|{s}|%|%3A|é|#|:|@|..|/MapServer/";
    for seed in 0..1000 {
        let text = jumble(&mut Rng::with_seed(seed), pieces, 12);
        for found in scan(&format!("<a href='{text}'>x</a><script>L.tileLayer.wms('{text}')</script>")).candidates {
            assert!(found.endpoint.url.scheme().starts_with("http"), "{text}");
            assert!(!format!("{} {}", found.endpoint.url, found.code).contains("HIDDEN"), "{text}: {found:?}");
        }
    }
}

#[test]
fn links_are_those_that_a_standard_tokenizer_sees() {
    let pieces = r#"<a class="a b"  href="v">|<a x=a"b href="c>d">|<a href="u" ">|<a href=x>|<A HREF='y&amp;z'>|<a title='>' href="w">|</a>|<!--|-->|<p |>|<|text é|<style>|</style>|<br/>"#;
    for seed in 0..3000 {
        let html = jumble(&mut Rng::with_seed(seed), pieces, 14);
        let mut emitter = html5gum::DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let href = |token| match token {
            html5gum::Token::StartTag(tag) if tag.name == b"a" => {
                tag.attributes.get(&b"href"[..]).map(|href| href.to_vec())
            }
            _ => None,
        };
        let expected: Vec<_> =
            html5gum::Tokenizer::new_with_emitter(&html, emitter).flatten().filter_map(href).collect();
        let links = read_page(&address(), html.as_bytes(), None).links;
        assert_eq!(links.iter().map(|link| link.href.as_bytes()).collect::<Vec<_>>(), expected, "{html}");
    }
}

#[test]
fn the_text_is_what_a_standard_tokenizer_sees_with_white_space_folded() {
    let pieces = "<P>|</p\n>|<B>|</b>|<span class=\"a b\">|<blockquote>|<br/>| |  |\n|\t|&nbsp;|&amp;|&#32;|é|a/b|some longer words";
    for seed in 0..3000 {
        let html = jumble(&mut Rng::with_seed(seed), pieces, 20);
        let gap = |name: &[u8]| if matches!(name, b"b" | b"span") { Vec::new() } else { b" ".to_vec() };
        let shown = html5gum::Tokenizer::new(&html).flatten().flat_map(|token| match token {
            html5gum::Token::StartTag(tag) => gap(&tag.name),
            html5gum::Token::EndTag(tag) => gap(&tag.name),
            html5gum::Token::String(text) => text.to_vec(),
            _ => Vec::new(),
        });
        let shown = String::from_utf8(shown.collect()).unwrap();
        let expected = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(read_page(&address(), html.as_bytes(), None).text, expected, "{html:?}");
    }
}
