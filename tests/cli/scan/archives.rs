//! WARC files.

use std::io::Write;

use flate2::write::GzEncoder;

use super::services;
use crate::support::*;

const PAGE: &str = "<script src=/leaflet.js></script><script src=/map.js></script>";
const MAP: &str = "L.tileLayer.wms('http://a.test/' + 'maps')";
const ONE: [&str; 1] = ["wms http://a.test/maps"];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn record(url: &str, head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let block = [format!("HTTP/1.1 {head}\r\n\r\n").as_bytes(), body.as_ref()].concat();
    let length = block.len();
    let head = format!("WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {length}\r\n\r\n");
    [head.as_bytes(), &block, b"\r\n\r\n"].concat()
}

fn page_record(url: &str, html: &str) -> Vec<u8> {
    record(url, "200 OK\r\nContent-Type: text/html", html)
}

fn script_record(url: &str) -> Vec<u8> {
    record(url, "200 OK\r\nContent-Type: text/javascript", MAP)
}

fn scan(archive: &[u8]) -> Outcome {
    Outcome::of(&mut Deepsonde::on_sqlite().command(&["scan", "-", "--json"]), archive)
}

#[test]
fn a_script_may_stand_before_or_after_its_page() {
    let (page, script) = (page_record("http://site.test/", PAGE), script_record("http://site.test/map.js"));
    for archive in [[&page[..], &script].concat(), [gzip(&script), gzip(&page)].concat()] {
        assert_eq!(services(&scan(&archive).objects()), ONE);
    }
}

#[test]
fn a_map_page_is_printed_even_without_its_scripts() {
    let outcome =
        scan(&[page_record("http://site.test/", PAGE), page_record("http://site.test/text", "Hello")].concat());
    assert_eq!(outcome.objects(), [serde_json::json!({"url": "http://site.test/", "libraries": ["Leaflet"]})]);
    assert_eq!(outcome.stderr, "2 pages, 1 map page, 0 candidates\n");
}

#[test]
fn redirects_chunks_and_compression_are_undone() {
    let packed = gzip(MAP.as_bytes());
    let chunk = |bytes: &[u8]| [format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat();
    let body = [chunk(&packed[..20]), chunk(&packed[20..]), chunk(b"")].concat();
    let archive = [
        page_record("<http://site.test/>", PAGE),
        record("http://site.test/map.js", "301 Moved\r\nLocation: /v2/map.js", ""),
        record("http://site.test/v2/map.js", "200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip", body),
    ];
    assert_eq!(services(&scan(&archive.concat()).objects()), ONE);
}

#[test]
fn a_cut_off_archive_gives_what_it_holds_and_then_fails() {
    let whole = [page_record("http://site.test/", PAGE), script_record("http://site.test/map.js")].concat();
    let outcome = scan(&[&whole, &whole[..120]].concat());
    assert_eq!((outcome.status, services(&outcome.objects())), (Some(1), ONE.map(String::from).to_vec()));
    assert!(outcome.stderr.contains("damaged after 2 records"), "{}", outcome.stderr);
    assert!(scan(&gzip(b"<html>")).stderr.contains("no WARC file"));
}

#[test]
fn a_crawl_takes_the_output_as_seeds() {
    let site = Site::new(|request| match request.path() {
        "/named" | "/live" => wms(request),
        "/map" => map_page(&request.here("/live")),
        _ => Reply::empty(404),
    });
    let link = format!("<a href='{}?service=WMS'>WMS</a>", site.url("/named"));
    let program = Deepsonde::new();
    program.write("old.warc", [page_record("http://gone.test/", &link), page_record(&site.url("/map"), PAGE)].concat());
    program.write("seeds.jsonl", program.ok(&["scan", "old.warc", "--json"]).stdout);
    program.ok(&["crawl", "--seeds", "seeds.jsonl", "--topic", "none"]);
    let mut found = program.service_urls();
    found.sort();
    assert_eq!(found, [site.url("/live"), site.url("/named")]);
}
