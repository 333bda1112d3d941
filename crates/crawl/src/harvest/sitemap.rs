//! Sitemaps and their indexes, as XML or plain text, packed or not.

use std::io::Read;

use ogc::xml::{Document, Element};
use store::Harvest;
use url::Url;

use super::crop::{Crop, MAX_BYTES};
use crate::Seed;

const MAX_ENTRIES: usize = 50_000;

pub fn read(url: &Url, bytes: &[u8]) -> Result<Crop, String> {
    let mut unpacked = Vec::new();
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let read = flate2::read::MultiGzDecoder::new(bytes).take(MAX_BYTES as u64 + 1).read_to_end(&mut unpacked);
        if read.map_err(|error| format!("the sitemap cannot be unpacked ({error})"))? > MAX_BYTES {
            return Err(format!("unpacked, the sitemap is over the limit of {} MiB", MAX_BYTES >> 20));
        }
    }
    let text = ogc::xml::decode(if unpacked.is_empty() { bytes } else { &unpacked }, None);
    let (entries, is_index): (Vec<String>, bool) = if text.trim_start().starts_with('<') {
        let document = Document::parse(&text).map_err(|error| error.to_string())?;
        let places = document.root().children().filter_map(|entry| entry.child("loc")).filter_map(Element::text);
        (places.take(MAX_ENTRIES).collect(), document.root().is("sitemapindex"))
    } else {
        (text.lines().take(MAX_ENTRIES).map(Into::into).collect(), false)
    };
    let site = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
    let own = entries.iter().filter_map(|entry| Url::parse(entry.trim()).ok()).filter(|entry| site(entry) == site(url));
    let further = own
        .flat_map(|entry| if is_index { vec![Seed::harvest(Harvest::Sitemap, entry)] } else { Seed::of(&entry) })
        .collect();
    Ok(Crop { further, ..Crop::default() })
}
