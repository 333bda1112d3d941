//! Sitemaps and their indexes: as XML, as an RSS or Atom feed or as plain text, packed or not.

use ogc::xml::{Document, Element};
use store::{Harvest, Paging, Task};
use url::Url;

use super::crop::{Crop, MAX_BYTES};
use crate::Seed;

/// The protocol's own limit.
const MAX_ENTRIES: usize = 50_000;

/// Whose pages a sitemap may list, besides those of the host that keeps it.
#[derive(Clone, Copy)]
pub enum Owner {
    /// The one whose robots.txt or index has led to it.
    Site(i64),
    /// A person gave it. If it lists no page of its own host, it is for the site that it lists first.
    Typed,
}

/// A site is the same with and without `www`.
pub fn site_of(url: &Url) -> i64 {
    ogc::stable_id(url.host_str().unwrap_or_default().trim_start_matches("www."))
}

/// Those that robots.txt names, or else the usual one.
pub fn of_site(site: &Url, named: Vec<Url>) -> Crop {
    let paging = Paging { site: Some(site_of(site)), is_guess: named.is_empty(), ..Paging::default() };
    let usual = site.join("/sitemap.xml").ok().filter(|_| named.is_empty());
    let seed = |url| Seed { url, task: Task::Harvest(Harvest::Sitemap, paging) };
    Crop { further: named.into_iter().chain(usual).map(seed).collect(), ..Crop::default() }
}

/// `url` is the address that answered.
pub fn read(url: &Url, bytes: &[u8], owner: Owner) -> Result<Crop, String> {
    let unpacked = tables::unpacked_within(bytes, MAX_BYTES)
        .map_err(|error| format!("the sitemap cannot be unpacked ({error})"))?;
    let text = ogc::xml::decode(&unpacked, None);
    let document = text.trim_start().starts_with('<').then(|| Document::parse(&text));
    let root = document.as_ref().map(|parsed| parsed.as_ref().map(Document::root)).transpose();
    let root = root.map_err(|error| error.to_string())?;
    let mut entries: Vec<Url> = match root {
        Some(root) if root.name().eq_ignore_ascii_case("html") => return Err("the answer is a web page".into()),
        Some(root) => root
            .descendants()
            .filter_map(place)
            .filter_map(|place| url.join(&place).ok())
            .take(MAX_ENTRIES + 1)
            .collect(),
        None if text.trim().is_empty() => return Err("the answer is empty".into()),
        None => text.lines().filter_map(|line| Url::parse(line.trim()).ok()).take(MAX_ENTRIES + 1).collect(),
    };
    let mut crop = Crop::default();
    if entries.len() > MAX_ENTRIES {
        entries.truncate(MAX_ENTRIES);
        crop.left_out = Some(format!("only its first {MAX_ENTRIES} entries are read"));
    }

    if root.is_some_and(|root| root.is("sitemapindex")) {
        let site = match owner {
            Owner::Site(site) => Some(site),
            Owner::Typed => None,
        };
        let task = Task::Harvest(Harvest::Sitemap, Paging { site, ..Paging::default() });
        crop.further = entries.into_iter().map(|url| Seed { url, task }).collect();
        return Ok(crop);
    }
    let keeper = site_of(url);
    let site = match owner {
        Owner::Site(site) => site,
        Owner::Typed if entries.iter().any(|entry| site_of(entry) == keeper) => keeper,
        Owner::Typed => entries.first().map_or(keeper, site_of),
    };
    let (own, foreign): (Vec<Url>, Vec<Url>) =
        entries.into_iter().partition(|entry| [site, keeper].contains(&site_of(entry)));
    if own.is_empty() && !foreign.is_empty() {
        crop.left_out = Some("it lists only pages of other sites, which a sitemap may not".into());
    }
    crop.further = own.iter().flat_map(Seed::of).collect();
    Ok(crop)
}

/// The address of an entry. An Atom entry also links to its comments, its enclosures and itself.
fn place(element: Element<'_>) -> Option<String> {
    let links = || element.children().filter(|child| child.is("link"));
    match element.name() {
        "url" | "sitemap" => element.child("loc")?.text(),
        "item" => links().find_map(Element::text),
        "entry" => links().find(|link| link.attribute("rel").is_none_or(|rel| rel == "alternate"))?.attribute("href"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(text: &str, owner: Owner) -> Vec<String> {
        let crop = read(&"http://keeper.org/list".parse().unwrap(), text.as_bytes(), owner).unwrap();
        crop.further.into_iter().map(|seed| seed.url.into()).collect()
    }

    #[test]
    fn feeds_list_the_pages_of_their_entries() {
        let rss = "<rss><channel><link>/</link><item><atom:link href='/self'/><link>/a</link></item></channel></rss>";
        let atom = "<feed><link href='/'/><entry><link rel='edit' href='/edit'/><link href='/a'/></entry></feed>";
        for feed in [rss, atom] {
            assert_eq!(pages(feed, Owner::Typed), ["http://keeper.org/a"]);
        }
    }

    #[test]
    fn a_sitemap_on_another_host_lists_pages_of_one_site() {
        let text = "http://a.org/1\nhttp://www.b.org/2\nhttp://a.org/3";
        assert_eq!(pages(text, Owner::Site(site_of(&"http://b.org".parse().unwrap()))), ["http://www.b.org/2"]);
        assert_eq!(pages(text, Owner::Typed), ["http://a.org/1", "http://a.org/3"]);
    }

    #[test]
    fn entries_past_the_limit_are_told_of() {
        let text = "http://keeper.org/a\n".repeat(MAX_ENTRIES + 1);
        let crop = read(&"http://keeper.org/list".parse().unwrap(), text.as_bytes(), Owner::Typed).unwrap();
        assert_eq!(crop.further.len(), MAX_ENTRIES);
        assert!(crop.left_out.is_some());
    }
}
