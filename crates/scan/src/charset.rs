//! Bytes into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use url::Url;

/// How far into a document its own declarations are looked for, as in browsers.
const PRESCAN_BYTES: usize = 1024;

/// Enough for the detector, which is slow.
const GUESS_BYTES: usize = 16 * 1024;

/// The detector looks at the letters next to a foreign one, so it is given a few before the first.
const LEAD_IN_BYTES: usize = 16;

/// The detector takes its hint as a country's domain. These languages have another code than their country.
const COUNTRIES: &str = "ar:sa be:by cs:cz da:dk el:gr en:uk et:ee fa:ir he:il ja:jp ko:kr nb:no sl:si sr:rs sv:se \
    uk:ua vi:vn zh:cn ca:es";

/// Decodes by the byte-order mark, the header or the document's declaration, else as the detector says.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>, url: &Url) -> Cow<'a, str> {
    let start = &bytes[..bytes.len().min(PRESCAN_BYTES)];
    let markup = if start.trim_ascii_start().starts_with(b"<") { start.to_ascii_lowercase() } else { Vec::new() };
    let by_header = content_type.and_then(|header| label_in(header.to_ascii_lowercase().as_bytes(), "charset="));
    match by_header.or_else(|| declared_in(&markup)) {
        Some(encoding) => encoding.decode(bytes).0,
        // The detector is slow, and would say the same.
        None if Encoding::utf8_valid_up_to(bytes) == bytes.len() => encoding_rs::UTF_8.decode(bytes).0,
        None => guess(bytes, country_of(&markup, url).as_deref()).decode(bytes).0,
    }
}

fn tags<'m>(markup: &'m [u8], name: &'static str) -> impl Iterator<Item = &'m [u8]> {
    let tags = markup.split(|byte| *byte == b'<').filter(move |tag| tag.starts_with(name.as_bytes()));
    tags.filter_map(|tag| tag.split(|byte| *byte == b'>').next())
}

fn value_in<'m>(tag: &'m [u8], name: &str) -> Option<&'m [u8]> {
    let value = &tag[memchr::memmem::find(tag, name.as_bytes())? + name.len()..];
    value.split(|byte| b"\"'; /?".contains(byte)).find(|part| !part.is_empty())
}

fn label_in(declaration: &[u8], name: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(value_in(declaration, name)?)
}

/// Only these two speak for the document: the `charset` of a script or a link is that of another file.
fn declared_in(markup: &[u8]) -> Option<&'static Encoding> {
    let by_xml = tags(markup, "?xml").find_map(|tag| label_in(tag, "encoding="));
    let declared = by_xml.or_else(|| tags(markup, "meta").find_map(|tag| label_in(tag, "charset=")))?;
    // A document that could declare UTF-16 in ASCII is not in UTF-16.
    Some(declared.output_encoding())
}

/// By the page's language, or else by its domain.
fn country_of(markup: &[u8], url: &Url) -> Option<String> {
    let language = tags(markup, "html").find_map(|tag| str::from_utf8(value_in(tag, "lang=")?).ok());
    let by_language = language.filter(|language| !language.starts_with("en")).and_then(|language| {
        let last = language.rsplit(['-', '_']).next()?;
        let listed = COUNTRIES.split(' ').find_map(|pair| pair.strip_prefix(language)?.strip_prefix(':'));
        Some(listed.unwrap_or(last))
    });
    let is_country = |code: &&str| code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_lowercase());
    let by_domain = url.domain().and_then(|domain| domain.rsplit('.').next());
    by_language.filter(is_country).or(by_domain.filter(is_country)).map(String::from)
}

fn guess(bytes: &[u8], country: Option<&str>) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(LEAD_IN_BYTES)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(GUESS_BYTES)], rest.len() <= GUESS_BYTES);
    detector.guess(country.map(str::as_bytes), Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn survives(page: &str, encoding: &'static Encoding, address: &str) {
        assert_eq!(decode(&encoding.encode(page).0, None, &address.parse().unwrap()), page);
    }

    #[test]
    fn the_language_or_the_domain_helps_to_tell_an_undeclared_charset() {
        survives("<html lang=fr><p>'bâtiments'", encoding_rs::WINDOWS_1252, "http://a.test");
        survives("<p>'bâtiments'", encoding_rs::WINDOWS_1252, "http://a.fr");
        survives("<html lang='cs'><p>řeky", encoding_rs::WINDOWS_1250, "http://a.test");
        survives("<html lang=zh-CN><p>土地利用", encoding_rs::GBK, "http://a.test");
    }

    #[test]
    fn the_charset_of_a_script_is_not_the_pages() {
        survives("<script src=a.js charset=utf-8></script><p>Gewässer", encoding_rs::WINDOWS_1252, "http://a.de");
        survives("<link charset=utf-8><meta charset='koi8-r'><p>лес", encoding_rs::KOI8_R, "http://a.test");
    }
}
