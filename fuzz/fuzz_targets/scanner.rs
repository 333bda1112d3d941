//! Any bytes as a web archive, or as a page and as every file that the page asks for.
//!
//! Inputs must stay short enough not to overflow the parser's stack, which only the child process survives.

#![no_main]

use std::sync::{Arc, LazyLock};

use outcome::{Cause, Failure};
use scan::{ArchiveScan, File, Scanner};
use url::Url;

const LOADER: &[u8] = b"<script src=leaflet.js></script><script src=app.js></script>";

static SITE: LazyLock<Url> = LazyLock::new(|| Url::parse("http://site.test/app/").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scanner = Scanner::unguarded();
    if scan::is_archive(bytes) {
        ArchiveScan::new(&scanner, bytes).into_iter().flatten().for_each(drop);
    } else {
        scan_site(&scanner, if bytes.starts_with(b"<") { bytes } else { LOADER }, bytes);
    }
});

fn scan_site(scanner: &Arc<Scanner>, page: &[u8], file: &[u8]) {
    let answer = |url: &Url, bytes: &[u8]| File { url: url.clone(), content_type: None, bytes: bytes.to_vec() };
    let mut answers = 0..3;
    let fetch = |url: &Url| answers.next().map(|_| answer(url, file)).ok_or_else(|| Failure::new(Cause::NotThere, ""));
    let findings = scan::scan_with(scanner, &answer(&SITE, page), fetch);
    for found in findings.candidates {
        assert!(found.endpoint.url.scheme().starts_with("http") && found.endpoint.url.password().is_none());
    }
}
