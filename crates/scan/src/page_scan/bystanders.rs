//! A page's own scripts that stand aside from all its other code, as menus and counters do.
//!
//! They are what a site's pages differ in. Left out, they need no parsing, and the pages share one outcome. The rule looks
//! at the text alone, and at the names of the page's files, so it does not depend on which pages came before.

use crate::knowledge::{Glance, Words};
use std::sync::LazyLock;

use crate::knowledge::signs::Signs;
use crate::shape;
use crate::source::Source;
use crate::summary::SharedNames;

/// An item of an ArcGIS portal is named by an id alone.
const ITEM_ID_LENGTH: usize = 32;

/// Words by which code may take part in a map without showing a sign of one.
const TELLING_WORDS: Words = Words::new(concat!(
    // It makes a request, or loads a script.
    "fetch XMLHttpRequest ajax axios jQuery d3 src write writeln import require define Ext dojo dojoConfig djConfig ",
    // It reaches a library whose file is not read.
    "L ol esri Cesium ",
    // It gives an option, or a piece of an address.
    "url layers http https collections service services server request wcs csw wps sos ows ogc ",
    // It hides its text, or the names that it uses.
    "eval atob fromCharCode unescape decodeURIComponent self globalThis",
));

/// jQuery by its short name, computed globals, the names that obfuscators give, and escaped text.
const TELLING_SIGNS: [&str; 6] = ["$(", "$.", "window[", "_0x", "\\x", "\\u"];

/// Whether the script could stand aside, if the page's files share no name with it.
pub fn is_mute(source: &Source) -> bool {
    let text = source.text.as_str();
    let is_address = |piece: &str| shape::is_lead(piece) && (shape::is_absolute(piece) || piece.contains(['.', '?']));
    let holds = |sign: &&str| text.contains(sign);
    source.signs == Signs::default()
        && !text.trim_start().starts_with(['{', '['])
        && !words(text).any(|word| TELLING_WORDS.has(word) || word.len() == ITEM_ID_LENGTH)
        && !pieces_between_quotes(text).any(is_address)
        && !TELLING_SIGNS.iter().any(holds)
}

pub fn uses_any(source: &Source, names: &SharedNames) -> bool {
    let glance =
        names.iter().filter(|name| !name.is_empty()).fold(Glance::EMPTY, |glance, name| glance.with(name.as_bytes()));
    words(&source.text).any(|word| glance.may_have(word) && names.contains(word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    static IN_WORD: LazyLock<[bool; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| matches!(byte as u8, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'$' | 0x80..))
    });
    let in_word = &*IN_WORD;
    let is_in_word = move |byte: &u8| in_word[usize::from(*byte)];
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.get(rest.as_bytes().iter().position(is_in_word)?..)?;
        let length = rest.as_bytes().iter().position(|byte| !is_in_word(byte)).unwrap_or(rest.len());
        let (word, after) = rest.split_at_checked(length)?;
        rest = after;
        Some(word)
    })
}

fn pieces_between_quotes(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr3_iter(b'"', b'\'', b'`', text.as_bytes())
        .filter_map(move |end| text.get(std::mem::replace(&mut start, end + 1)..end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_is_mute_and_what_may_name_or_load_an_address_is_not() {
        let is_mute = |code: &str| is_mute(&Source::new(code.into()));
        assert!(is_mute("document.querySelectorAll('.menu').forEach(größe => größe.classList.toggle('open'))"));
        for code in ["go('//a.test/geo')", "go('/geo?map=x')", "go('app.js')", "fetch('/api')", "go(atob(x))", "{}"] {
            assert!(!is_mute(code), "{code}");
        }
    }

    #[test]
    fn only_a_whole_word_uses_a_name() {
        let names = SharedNames::from_iter(["show".into()]);
        assert!(uses_any(&Source::new("window.show(1)".into()), &names));
        assert!(!uses_any(&Source::new("shown = $show".into()), &names));
    }
}
