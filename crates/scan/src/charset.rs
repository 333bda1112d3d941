//! Bytes into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// How far into a document its own declaration is looked for.
const PRESCAN_BYTES: usize = 1024;

/// Enough for the detector, which is slow.
const GUESS_BYTES: usize = 16 * 1024;

/// Decodes by the byte-order mark, the header or the document's declaration, else by guess.
///
/// UTF-8 and Latin-1 are what servers claim by default, so those labels are believed only if the bytes agree.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let declared = [content_type.unwrap_or_default().as_bytes(), &bytes[..bytes.len().min(PRESCAN_BYTES)]]
        .into_iter()
        .filter_map(label_in)
        .find(|encoding| ![UTF_8, WINDOWS_1252].contains(encoding));
    let encoding = declared.unwrap_or_else(|| if is_mostly_utf8(bytes) { UTF_8 } else { guess(bytes) });
    encoding.decode(bytes).0
}

fn label_in(declaration: &[u8]) -> Option<&'static Encoding> {
    let lower = declaration.to_ascii_lowercase();
    let name: &[u8] = if lower.starts_with(b"<?xml") { b"encoding=" } else { b"charset=" };
    let value = &lower[memchr::memmem::find(&lower, name)? + name.len()..];
    let label = value.split(|byte| b"\"'; />".contains(byte)).find(|part| !part.is_empty())?;
    let encoding = Encoding::for_label_no_replacement(label)?;
    // A document that could declare UTF-16 in ASCII is not in UTF-16.
    Some(if declaration.contains(&b'<') { encoding.output_encoding() } else { encoding })
}

/// A stray byte or a cut-off end does not make a text another charset.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return true;
    }
    let balance = |chunk: std::str::Utf8Chunk| {
        let multibyte = chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count();
        multibyte as isize - if chunk.invalid().is_empty() { 0 } else { 4 }
    };
    bytes.utf8_chunks().map(balance).sum::<isize>() >= 0
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(GUESS_BYTES)], rest.len() <= GUESS_BYTES);
    detector.guess(None, Utf8Detection::Deny)
}
