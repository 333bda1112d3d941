//! What reading a page or a bundle costs, beside the bare parsers, in processor time.
//!
//! Each argument is an HTML page or a script. Prints one JSON line for each, with the best of several runs.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use outcome::{Cause, Failure};
use scan::{File, Scanner, scan_with};
use url::Url;

const PAGE_RUNS: usize = 30;
const SCRIPT_RUNS: usize = 3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = Url::parse("http://site.test/")?;
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let bytes = std::fs::read(&path)?;
        let (ours, bare) = if path.ends_with(".js") { script(&url, &bytes) } else { page(&url, &bytes) };
        let (ours, bare) = (ours.as_secs_f64(), bare.as_secs_f64());
        println!("{}", serde_json::json!({"file": path, "bytes": bytes.len(), "seconds": ours, "bare_seconds": bare}));
    }
    Ok(())
}

fn best<T>(runs: usize, mut work: impl FnMut() -> T) -> Duration {
    let timed = |_| {
        let start = ThreadTime::now();
        black_box(work());
        start.elapsed()
    };
    (0..runs).map(timed).min().unwrap_or_default()
}

fn file(url: &Url, bytes: &[u8]) -> File {
    File { url: url.clone(), content_type: None, bytes: bytes.to_vec() }
}

fn missing() -> Failure {
    Failure::new(Cause::NotThere, "it is no part of the benchmark")
}

fn page(url: &Url, bytes: &[u8]) -> (Duration, Duration) {
    let (scanner, page) = (Scanner::unguarded(), file(url, bytes));
    let ours = best(PAGE_RUNS, || scan_with(&scanner, &page, |_| Err(missing())));
    let bare = best(PAGE_RUNS, || {
        let mut emitter = html5gum::DefaultEmitter::default();
        emitter.naively_switch_states(true);
        html5gum::Tokenizer::new_with_emitter(bytes, emitter).count()
    });
    (ours, bare)
}

/// A first meeting with the script, on a page that shows a map.
fn script(url: &Url, bytes: &[u8]) -> (Duration, Duration) {
    let html = b"<script src=leaflet.js></script><script src=app.js></script>";
    let fetch = |url: &Url| (url.path() == "/app.js").then(|| file(url, bytes)).ok_or_else(missing);
    let ours = best(SCRIPT_RUNS, || scan_with(&Scanner::unguarded(), &file(url, html), fetch));
    let source = String::from_utf8_lossy(bytes);
    let bare = best(SCRIPT_RUNS, || {
        let allocator = oxc_allocator::Allocator::default();
        let parsed = oxc_parser::Parser::new(&allocator, &source, oxc_span::SourceType::unambiguous()).parse();
        oxc_semantic::SemanticBuilder::new().build(&parsed.program).semantic.scoping().symbols_len()
    });
    (ours, bare)
}
