//! The answers that a WARC file holds, one at a time.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use url::Url;

use crate::File;
use crate::scanner::MAX_FILE_BYTES;

const MAX_HEAD_BYTES: u64 = 256 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Parts of the media types of pages, scripts and configs.
const TEXT_TYPES: &str = "html script json xml text/plain octet-stream";

pub enum Answer {
    File(File),
    Redirect { from: Url, to: Url },
    Missing(Url),
}

/// Whether a file that starts with these bytes is to be read as a web archive.
pub fn is_archive(start: &[u8]) -> bool {
    start.starts_with(b"WARC/") || start.starts_with(&GZIP_MAGIC)
}

pub struct Records<'a> {
    input: Box<dyn BufRead + 'a>,
    pub count: u64,
}

impl<'a> Records<'a> {
    pub fn new(mut input: impl BufRead + 'a) -> io::Result<Self> {
        let input: Box<dyn BufRead> = if input.fill_buf()?.starts_with(&GZIP_MAGIC) {
            Box::new(BufReader::with_capacity(1 << 16, MultiGzDecoder::new(input)))
        } else {
            Box::new(input)
        };
        Ok(Self { input, count: 0 })
    }

    /// The next answer that may be a page, script or config. All other records are passed over unread.
    pub fn next_answer(&mut self) -> io::Result<Option<Answer>> {
        while let Some(head) = Head::read(&mut self.input)? {
            let length = head.get("content-length").and_then(|length| length.parse().ok());
            let Some(length) = length.filter(|_| head.0.starts_with("WARC/")) else {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "no WARC header stands where one should"));
            };
            let mut block = (&mut self.input).take(length);
            let answer = answer_in(&head, &mut block);
            io::copy(&mut block, &mut io::sink())?;
            if block.limit() > 0 {
                return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the file ends within a record"));
            }
            self.count += 1;
            if answer.is_some() {
                return Ok(answer);
            }
        }
        Ok(None)
    }
}

/// The first line and the fields of a record, or of the HTTP answer in it.
struct Head(String);

impl Head {
    fn read(input: &mut impl BufRead) -> io::Result<Option<Self>> {
        let (mut input, mut lines) = (input.take(MAX_HEAD_BYTES), Vec::new());
        loop {
            let start = lines.len();
            let is_end = input.read_until(b'\n', &mut lines)? == 0;
            if lines[start..].trim_ascii().is_empty() {
                lines.truncate(start);
                if is_end || start > 0 {
                    return Ok((start > 0).then(|| Self(String::from_utf8_lossy(&lines).into_owned())));
                }
            }
        }
    }

    fn get(&self, wanted: &str) -> Option<&str> {
        let mut fields = self.0.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
    }
}

fn answer_in(record: &Head, block: &mut impl BufRead) -> Option<Answer> {
    let url = Url::parse(record.get("warc-target-uri")?.trim_matches(['<', '>'])).ok()?;
    match record.get("warc-type").filter(|_| url.scheme().starts_with("http"))? {
        "resource" => file(url, record, block),
        "response" => {
            let head = Head::read(block).ok()??;
            match head.0.split_whitespace().nth(1)?.parse().ok()? {
                200 => file(url, &head, block),
                300..400 => Some(Answer::Redirect { to: url.join(head.get("location")?).ok()?, from: url }),
                _ => Some(Answer::Missing(url)),
            }
        }
        _ => None,
    }
}

fn file(url: Url, head: &Head, block: &mut impl BufRead) -> Option<Answer> {
    let content_type = head.get("content-type").map(str::to_ascii_lowercase);
    if content_type.as_ref().is_some_and(|media| !crate::knowledge::occurs(TEXT_TYPES, media)) {
        return None;
    }
    let mut bytes = read_capped(block);
    // Some archivers undo the codings and keep the headers that name them, so a failure keeps the bytes as they are.
    if head.get("transfer-encoding").is_some_and(|coding| coding.eq_ignore_ascii_case("chunked")) {
        bytes = without_chunks(&bytes).unwrap_or(bytes);
    }
    let decoded = match head.get("content-encoding").map(str::to_ascii_lowercase).as_deref() {
        Some("gzip" | "x-gzip") => read_capped(MultiGzDecoder::new(&bytes[..])),
        Some("deflate") => read_capped(flate2::bufread::ZlibDecoder::new(&bytes[..])),
        Some("br") => read_capped(brotli_decompressor::Decompressor::new(&bytes[..], 1 << 14)),
        _ => Vec::new(),
    };
    Some(Answer::File(File { url, content_type, bytes: if decoded.is_empty() { bytes } else { decoded } }))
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
