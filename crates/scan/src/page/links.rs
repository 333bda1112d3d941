//! A page's links, kept in one string: a page has hundreds, and most are dropped at a glance.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link<'a> {
    /// With entities decoded, but not resolved.
    pub href: &'a str,
    pub anchor: &'a str,
    /// A frame, or a redirect by meta element or script.
    pub embedded: bool,
}

#[derive(Clone)]
struct Place {
    href: Range<usize>,
    anchor: Range<usize>,
    embedded: bool,
}

#[derive(Clone, Default)]
pub struct Links {
    texts: String,
    places: Vec<Place>,
}

impl Links {
    pub fn iter(&self) -> impl Iterator<Item = Link<'_>> {
        let text = |place: &Range<usize>| self.texts.get(place.clone()).unwrap_or_default();
        self.places.iter().map(move |Place { href, anchor, embedded }| Link {
            href: text(href),
            anchor: text(anchor),
            embedded: *embedded,
        })
    }

    pub(super) fn with_capacity(links: usize) -> Self {
        Self { texts: String::with_capacity(links * 64), places: Vec::with_capacity(links) }
    }

    /// Gives the link's number.
    pub(super) fn add(&mut self, href: &str) -> usize {
        let href = self.keep(href);
        self.places.push(Place { href, anchor: 0..0, embedded: false });
        self.places.len() - 1
    }

    pub(super) fn add_embedded(&mut self, href: &str) {
        let link = self.add(href);
        self.places[link].embedded = true;
    }

    pub(super) fn set_anchor(&mut self, link: usize, anchor: &str) {
        self.places[link].anchor = self.keep(anchor);
    }

    fn keep(&mut self, text: &str) -> Range<usize> {
        self.texts.push_str(text);
        self.texts.len() - text.len()..self.texts.len()
    }
}
