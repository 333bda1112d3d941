//! What a record says that an address answered.

use std::io::Read;

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use url::Url;

use super::head::Head;
use super::records::Record;
use crate::file::File;
use crate::scanner::MAX_FILE_BYTES;

/// Parts of the media types of pages, scripts and configs.
const TEXT_TYPES: [&str; 6] = ["html", "script", "json", "xml", "text/plain", "octet-stream"];
/// The fields by which a revisit may name a record, and those in which it does.
const OWN_NAMES: [&str; 2] = ["warc-record-id", "warc-payload-digest"];
const ORIGINAL_NAMES: [&str; 2] = ["warc-refers-to", "warc-payload-digest"];

pub enum Answer {
    /// It may be a page, script or config.
    Text {
        file: File,
        names: Vec<String>,
    },
    /// A picture or the like, which is not read.
    Other {
        url: Url,
        media_type: String,
    },
    /// The same bytes as an answer that is archived elsewhere.
    Revisit {
        url: Url,
        original: Url,
        names: Vec<String>,
    },
    Redirect {
        from: Url,
        to: Url,
    },
    Missing(Url),
}

pub fn answer_in(Record { head: record, block, .. }: &Record<'_>) -> Option<Answer> {
    let url = address(record, "warc-target-uri")?;
    let kind = record.get("warc-type")?;
    let (head, body) = Head::split(if kind == "resource" { &[] } else { block });
    let revisit = |url: Url| {
        let original = address(record, "warc-refers-to-target-uri").unwrap_or_else(|| url.clone());
        Answer::Revisit { url, original, names: names(record, ORIGINAL_NAMES) }
    };
    Some(match (kind, head.status()) {
        ("resource", _) => content(url, record, record, block),
        ("response", Some(200)) => content(url, record, &head, body),
        // A revisit need not keep the head of its answer.
        ("revisit", None | Some(200)) | ("response" | "revisit", Some(304)) => revisit(url),
        ("response" | "revisit", Some(300..400)) => {
            Answer::Redirect { to: url.join(head.get("location")?).ok()?, from: url }
        }
        ("response" | "revisit", Some(_)) => Answer::Missing(url),
        _ => return None,
    })
}

fn address(record: &Head, field: &str) -> Option<Url> {
    Url::parse(record.get(field)?.trim_matches(['<', '>'])).ok().filter(|url| url.scheme().starts_with("http"))
}

fn names(record: &Head, fields: [&str; 2]) -> Vec<String> {
    fields.into_iter().filter_map(|field| record.get(field)).map(str::to_ascii_lowercase).collect()
}

fn content(url: Url, record: &Head, head: &Head, body: &[u8]) -> Answer {
    match head.get("content-type").map(str::to_ascii_lowercase) {
        Some(media_type) if !TEXT_TYPES.iter().any(|part| media_type.contains(part)) => {
            Answer::Other { url, media_type }
        }
        content_type => Answer::Text {
            file: File { url, content_type, bytes: decoded(head, body) },
            names: names(record, OWN_NAMES),
        },
    }
}

/// Some archivers undo the codings and keep the headers that name them, so a failure keeps the bytes as they are.
fn decoded(head: &Head, body: &[u8]) -> Vec<u8> {
    let body = &body[..body.len().min(MAX_FILE_BYTES)];
    let is_chunked = head.get("transfer-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("chunked"));
    let bytes = is_chunked.then(|| without_chunks(body)).flatten().unwrap_or_else(|| body.to_vec());
    let unpacked = match head.get("content-encoding").map(str::to_ascii_lowercase).as_deref() {
        Some("gzip" | "x-gzip") => read_capped(MultiGzDecoder::new(&bytes[..])),
        Some("deflate") => read_capped(ZlibDecoder::new(&bytes[..])),
        Some("br") => read_capped(brotli_decompressor::Decompressor::new(&bytes[..], 1 << 14)),
        Some("zstd") => read_capped(tables::ZstdFrames::new(&bytes[..])),
        _ => Vec::new(),
    };
    if unpacked.is_empty() { bytes } else { unpacked }
}

/// As much as can be read, since archives cut long answers short.
fn read_capped(input: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = input.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes);
    bytes
}

fn without_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Ok(httparse::Status::Complete((start, length @ 1..))) = httparse::parse_chunk_size(rest) {
        let (chunk, after) = rest[start..].split_at((length as usize).min(rest.len() - start));
        bytes.extend(chunk);
        rest = after.strip_prefix(b"\r\n").unwrap_or(after);
    }
    (!bytes.is_empty()).then_some(bytes)
}
