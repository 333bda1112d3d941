//! Web archives.

use std::io::Write;

use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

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

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

/// As archivers in a browser write it: in one go, so that only the directory at the end has the sizes.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new_stream(Vec::new());
    for (name, content) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn record(url: &str, head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    record_with("WARC-Type: response", url, head, body)
}

fn record_with(fields: &str, url: &str, head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let block = [format!("HTTP/1.1 {head}\r\n\r\n").as_bytes(), body.as_ref()].concat();
    let length = block.len();
    let head = format!("WARC/1.1\r\n{fields}\r\nWARC-Target-URI: {url}\r\nContent-Length: {length}\r\n\r\n");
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
    let warning = "warning: http://site.test/map.js could not be read: the archive does not hold it";
    assert_eq!(outcome.stderr, format!("{warning}\n2 pages, 1 map page, 0 candidates\n"));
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
fn zstandard_is_undone_with_or_without_a_dictionary() {
    let page = page_record("http://site.test/", PAGE);
    let script = record("http://site.test/map.js", "200 OK\r\nContent-Encoding: zstd", zstd(MAP.as_bytes()));
    let skipped = b"\x50\x2a\x4d\x18\x02\0\0\0hi".to_vec();
    assert_eq!(services(&scan(&[zstd(&page), skipped, zstd(&script)].concat()).objects()), ONE);
    // The same page and script, packed by `zstd -D` with a dictionary that stands packed in the first frame.
    let packed = include_bytes!("dictionary.warc.zst");
    assert_eq!(services(&scan(packed).objects()), ONE);
    assert!(scan(&packed[..packed.len() - 10]).stderr.contains("damaged after 1 records"));
}

#[test]
fn a_wacz_is_read_like_the_warc_files_in_it() {
    let page = gzip(&page_record("http://site.test/", PAGE));
    let script = script_record("http://site.test/map.js");
    let wacz = zip(&[("datapackage.json", b"{}"), ("archive/a.warc.gz", &page), ("archive/b.warc", &script)]);
    let program = Deepsonde::on_sqlite();
    program.write("crawl.wacz", &wacz);
    assert_eq!(services(&program.json(&["scan", "crawl.wacz"])), ONE);
    assert_eq!(services(&scan(&zip(&[("crawl.wacz", &wacz)])).objects()), ONE);
    assert!(scan(&zip(&[("a.txt", b"a")])).stderr.contains("a ZIP without a WARC file"));

    let outcome = scan(&zip(&[("a.warc", &script[..50]), ("b.warc.gz", &page), ("c.warc", &script)]));
    assert_eq!(services(&outcome.objects()), ONE);
    assert_eq!(outcome.status, Some(1));
}

#[test]
fn a_revisit_or_a_redirect_stands_for_an_answer_that_is_archived_elsewhere() {
    let names = "WARC-Type: response\r\nWARC-Record-ID: <urn:uuid:1>\r\nWARC-Payload-Digest: sha1:ABC";
    let original = record_with(names, "http://site.test/map.js?v=1", "200 OK\r\nContent-Type: text/javascript", MAP);
    let page = page_record("http://site.test/", PAGE);
    let revisit =
        |field| record_with(&format!("WARC-Type: revisit\r\n{field}"), "http://site.test/map.js", "200 OK", "");
    let by_address = revisit("WARC-Refers-To-Target-URI: http://site.test/map.js?v=1");
    let redirect = record("http://site.test/map.js", "302 Found\r\nLocation: ?v=1", "");
    for later in
        [&revisit("WARC-Refers-To: <urn:uuid:1>"), &revisit("WARC-Payload-Digest: sha1:ABC"), &by_address, &redirect]
    {
        assert_eq!(services(&scan(&[&original[..], &page, later].concat()).objects()), ONE);
    }
    assert_eq!(services(&scan(&[page, by_address, original].concat()).objects()), ONE);
}

#[test]
fn a_revisited_page_is_scanned_under_its_own_address() {
    let first = page_record("http://a.test/", "<script>L.tileLayer.wms('/maps')</script>");
    let second =
        record_with("WARC-Type: revisit\r\nWARC-Refers-To-Target-URI: http://a.test/", "http://b.test/", "200 OK", "");
    assert_eq!(
        services(&scan(&[first, second].concat()).objects()),
        ["wms http://a.test/maps", "wms http://b.test/maps"]
    );
}

#[test]
fn a_record_with_a_wrong_length_is_read_whole_and_so_are_those_after_it() {
    let script = String::from_utf8(script_record("http://site.test/map.js")).unwrap();
    for stated in ["Content-Length: 9\r\nWas: ", "Content-Length: 1"] {
        let wrong = script.replace("Content-Length: ", stated);
        let outcome = scan(&[gzip(wrong.as_bytes()), gzip(&page_record("http://site.test/", PAGE))].concat());
        assert_eq!(services(&outcome.objects()), ONE);
        assert_eq!(outcome.status, Some(0));
        assert!(outcome.stderr.contains("1 of the records state a wrong length"), "{}", outcome.stderr);
    }
}

#[test]
fn services_that_answered_the_archiver_are_candidates() {
    let answer = |url, media_type, body| record(url, &format!("200 OK\r\nContent-Type: {media_type}"), body);
    let description = r#"<WMS_Capabilities version="1.3.0"><Service><Title>Soils</Title></Service>
        <Capability><Layer><Name>soils</Name></Layer></Capability></WMS_Capabilities>"#;
    let archive = [
        answer("http://a.test/soils", "text/xml", description),
        answer("http://b.test/maps?REQUEST=GetMap&BBOX=0,0,1,1&token=s3cr3t", "image/png", "PNG"),
        answer("http://b.test/maps?REQUEST=GetMap&BBOX=1,1,2,2", "image/png", "PNG"),
        answer("http://c.test/arcgis/rest/services/Roads/FeatureServer/0/query?f=json", "application/json", "{}"),
        answer("http://d.test/icons/wms", "image/png", "PNG"),
        answer("http://e.test/maps?REQUEST=GetMap", "text/html", "Moved"),
        record("http://f.test/maps?REQUEST=GetMap", "404 Not Found", ""),
    ];
    let outcome = scan(&archive.concat());
    let found = [
        "arcgis http://c.test/arcgis/rest/services/Roads/FeatureServer",
        "wms http://a.test/soils",
        "wms http://b.test/maps",
    ];
    assert_eq!(services(&outcome.objects()), found);
    assert_eq!(outcome.stderr, "1 page, 0 map pages, 3 candidates\n");
    assert!(!outcome.stdout.contains("s3cr3t"));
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
