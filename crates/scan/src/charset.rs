//! Bytes into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// How far into a document its own declaration is looked for.
const PRESCAN_BYTES: usize = 1024;

/// Enough for the detector, which is slow.
const GUESS_BYTES: usize = 16 * 1024;

/// Decodes by the byte-order mark, the header or the document's declaration, else as the detector says.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let markup =
        Some(&bytes[..bytes.len().min(PRESCAN_BYTES)]).filter(|start| start.trim_ascii_start().starts_with(b"<"));
    let declared = content_type.map(str::as_bytes).into_iter().chain(markup).find_map(label_in);
    declared.unwrap_or_else(|| guess(bytes)).decode(bytes).0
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

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector is slow, and would say the same.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return encoding_rs::UTF_8;
    }
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(GUESS_BYTES)], rest.len() <= GUESS_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}
