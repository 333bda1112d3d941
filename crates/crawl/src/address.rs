//! One spelling for each page, and the pattern that its look-alikes share.

use ogc::{Endpoint, Kind};
use store::host_key;
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

/// Longer addresses are made by loops, and many servers refuse them.
pub const MAX_LENGTH: usize = 2000;
/// A relative link on a catch-all page makes `/a/a/a/a/…`.
const MAX_SEGMENT_REPEATS: usize = 3;
const SESSION_PARAMETERS: [&str; 12] = [
    "phpsessid",
    "jsessionid",
    "aspsessionid",
    "sessionid",
    "session_id",
    "sessid",
    "cfid",
    "cftoken",
    "fbclid",
    "gclid",
    "msclkid",
    "_ga",
];
const NO_PAGES: &str = "7z avi bmp bz2 css csv dmg doc docx dwg exe gif gpkg gz ico iso jar jp2 jpeg jpg js kmz las laz mov mp3 mp4 \
    msi nc odt ods ogg otf pbf pdf png ppt pptx rar shp svg tar tgz tif tiff ttf wav webm webp woff woff2 xls xlsx zip";

/// Drops what does not change the page: fragment, login, session and tracking parameters, needless escapes.
pub fn normalise(mut url: Url) -> Option<Url> {
    if !matches!(url.scheme(), "http" | "https") || url.as_str().len() > MAX_LENGTH {
        return None;
    }
    url.set_fragment(None);
    if !url.username().is_empty() || url.password().is_some() {
        url.set_username("").and_then(|()| url.set_password(None)).ok()?;
    }
    if url.path().contains(['%', ';']) {
        let session = url.path().to_ascii_lowercase().find(";jsessionid=");
        let path = fetch::normalise_escapes(url.path().get(..session.unwrap_or(url.path().len()))?).into_owned();
        url.set_path(&path);
    }
    if let Some(query) = url.query() {
        let is_noise = |pair: &str| {
            let name = pair.split('=').next().unwrap_or_default().to_ascii_lowercase();
            pair.is_empty() || name.starts_with("utm_") || SESSION_PARAMETERS.contains(&name.as_str())
        };
        let kept =
            fetch::normalise_escapes(query).split('&').filter(|pair| !is_noise(pair)).collect::<Vec<_>>().join("&");
        url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    Some(url)
}

/// An address as a person types it: `example.org/maps` means HTTPS.
pub fn parse_typed(text: &str) -> Option<Url> {
    let text = text.trim().trim_matches(['<', '>', '"']);
    if text.contains("://") {
        return Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    }
    let url = Url::parse(&format!("https://{text}")).ok().filter(|url| url.username().is_empty())?;
    let is_name =
        |name: &str| name.contains('.') && psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known());
    match url.domain() {
        Some(name) if is_name(name) => Some(url),
        // A bare number is no address, though it parses as one.
        None if text.matches('.').count() < 3 && !text.starts_with('[') => None,
        None | Some("localhost") => Url::parse(&format!("http://{text}")).ok(),
        Some(_) => None,
    }
}

/// Whether the address can be a page at all.
pub fn may_be_page(url: &Url) -> bool {
    let segments = || url.path().split('/').filter(|segment| !segment.is_empty());
    let extension = segments().next_back().and_then(|name| name.rsplit_once('.')).map(|(_, extension)| extension);
    let is_file =
        extension.is_some_and(|own| NO_PAGES.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(own)));
    !is_file && segments().all(|segment| segments().filter(|other| *other == segment).count() <= MAX_SEGMENT_REPEATS)
}

/// A service, or an ArcGIS folder of services.
pub fn service_named_by(url: &Url) -> Option<Endpoint> {
    let is_folder = || url.path().to_ascii_lowercase().contains("/rest/services") && !url.path().contains("Server");
    Endpoint::recognise(url).or_else(|| is_folder().then(|| Endpoint::new(Kind::ArcGis, url)).flatten())
}

/// Whether the address asks a service for something. A bare `/wms` may well be a page about one.
pub fn is_request(url: &Url) -> bool {
    let asks = |(name, _): (std::borrow::Cow<'_, str>, _)| name.eq_ignore_ascii_case("request");
    service_named_by(url).is_some_and(|endpoint| endpoint.kind == Kind::ArcGis || url.query_pairs().any(asks))
}

/// The address with its numbers, tokens and parameter values left out.
pub fn pattern(url: &Url) -> i64 {
    let mut shape = url[..Position::BeforePath].to_owned();
    for word in url.path().split_inclusive(['/', '-', '_', '.']) {
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        let is_token = digits >= 2 && word.len() >= 12;
        shape.extend(word.chars().filter(|c| !(c.is_ascii_digit() || is_token && c.is_ascii_alphanumeric())));
        shape.extend((digits > 0).then_some('#'));
    }
    // Facets combine freely, so any query with several parameters counts as one pattern.
    let names: Vec<&str> =
        url.query().into_iter().flat_map(|query| query.split('&')).filter_map(|pair| pair.split('=').next()).collect();
    match names.as_slice() {
        [] => {}
        [name] => shape.extend(["?", name]),
        _ => shape.push('&'),
    }
    host_key(url, xxh3_64(shape.as_bytes()))
}

/// Whether a server can make up such addresses without end: they hold a query or a date.
pub fn is_open_ended(url: &Url) -> bool {
    let parts: Vec<&str> = url.path().split(['/', '-', '_', '.']).collect();
    let is_number = |part: &str, lengths: std::ops::RangeInclusive<usize>| {
        lengths.contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit())
    };
    url.query().is_some() || parts.windows(2).any(|pair| is_number(pair[0], 4..=4) && is_number(pair[1], 1..=2))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normal(text: &str) -> String {
        normalise(text.parse().unwrap()).unwrap().into()
    }

    #[test]
    fn spellings_of_one_page_become_one() {
        for spelling in [
            "HTTP://Example.org:80/a/../~maps/?b=%2f#top",
            "http://me:secret@example.org/%7Emaps/?utm_source=x&b=%2F",
            "http://example.org/~maps/;JSESSIONID=1A2?PHPSESSID=9&b=%2F&",
        ] {
            assert_eq!(normal(spelling), "http://example.org/~maps/?b=%2F");
        }
    }

    #[test]
    fn normalising_twice_changes_nothing() {
        let pieces = [
            "/",
            "%",
            "%2e",
            "%7e",
            "%2F",
            "..",
            "?",
            "&",
            "=",
            "#",
            ";jsessionid=",
            "utm_a",
            "é",
            "a",
            " ",
            "%25",
            "4",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let tail: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let once = normal(&format!("http://example.org/{tail}"));
            assert_eq!(normal(&once), once, "from {tail}");
        }
    }

    #[test]
    fn typed_addresses_get_a_scheme_and_other_text_is_refused() {
        let typed = |text| parse_typed(text).map(String::from);
        assert_eq!(typed(" www.example.org/maps ").unwrap(), "https://www.example.org/maps");
        assert_eq!(typed("127.0.0.1:8080").unwrap(), "http://127.0.0.1:8080/");
        for text in ["url", "12", "3.5", "my seed list", "ann@example.org", "ftp://example.org", "notes.txt"] {
            assert_eq!(typed(text), None, "{text}");
        }
    }
}
