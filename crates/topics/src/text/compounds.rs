//! The parts of German, Dutch, Nordic and Finnish compounds, found with a list of words that compounds are made of.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::AhoCorasick;

use super::{Language, Words};
use crate::data;

/// Shorter words fall into parts only by chance.
const MIN_COMPOUND_BYTES: usize = 7;
/// Shorter words turn up inside others by chance, so they count only where known parts make up the whole word.
const MIN_SURE_BYTES: usize = 4;
/// What may follow a part: a linking element (`Nutzung-s-art`) or an inflection.
const JOINTS: [&str; 9] = ["", "s", "n", "e", "en", "es", "er", "et", "t"];

struct Dictionary {
    languages: Vec<Language>,
    parts: AhoCorasick,
}

static DICTIONARIES: LazyLock<Vec<Dictionary>> = LazyLock::new(|| {
    let entries: Vec<_> = data::entries(include_str!("../../data/compound-parts.txt")).collect();
    let dictionary = |section: &[(&str, &str)]| {
        let spellings = section.iter().flat_map(|(_, line)| line.split_whitespace()).flat_map(data::spellings);
        Some(Dictionary {
            languages: section[0].0.split(' ').filter_map(Language::from_tag).collect(),
            parts: AhoCorasick::new(spellings.map(|part| Words::new(&part).folded(0).to_owned())).ok()?,
        })
    };
    entries.chunk_by(|a, b| a.0 == b.0).filter_map(dictionary).collect()
});

/// The parts of a folded word, as ranges of its bytes, and the language that they are in. Where the language is not
/// known, only a word made wholly of one language's parts is split.
pub fn split(word: &str, language: Option<Language>) -> Option<(Language, Vec<Range<usize>>)> {
    if word.len() < MIN_COMPOUND_BYTES || !word.is_ascii() {
        return None;
    }
    DICTIONARIES.iter().filter(|it| language.is_none_or(|language| it.languages.contains(&language))).find_map(|it| {
        let mut known: Vec<_> = it.parts.find_overlapping_iter(word).map(|found| found.range()).collect();
        known.sort_unstable_by_key(|part| (part.start, part.end));
        let parts = whole_cover(word, &known).or_else(|| language.and_then(|_| ends(word, &known)))?;
        Some((language.or(it.languages.first().copied())?, parts)).filter(|(_, parts)| parts.len() > 1)
    })
}

/// The fewest known parts that make up the word.
fn whole_cover(word: &str, known: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
    if known.first()?.start > 0 {
        return None;
    }
    // For each length of the word's beginning: the number of parts that cover it, and the last of them.
    let mut best: Vec<Option<(usize, Range<usize>)>> = vec![None; word.len() + 1];
    best[0] = Some((0, 0..0));
    for part in known {
        let Some((count, _)) = best[part.start] else { continue };
        for joint in JOINTS.iter().filter(|joint| word.as_bytes()[part.end..].starts_with(joint.as_bytes())) {
            let reached = &mut best[part.end + joint.len()];
            // Of two parts that start alike the longer comes later, and wins: "zone-s", not "zon-es".
            if reached.as_ref().is_none_or(|(fewest, last)| count + 1 < *fewest || last.start == part.start) {
                *reached = Some((count + 1, part.clone()));
            }
        }
    }
    let mut parts = Vec::new();
    let mut end = word.len();
    while end > 0 {
        let (_, part) = best[end].clone()?;
        end = part.start;
        parts.insert(0, part);
    }
    Some(parts)
}

/// The known first and last parts of a word that also holds an unknown one, and what is left between them.
fn ends(word: &str, known: &[Range<usize>]) -> Option<Vec<Range<usize>>> {
    let sure = || known.iter().filter(|part| part.len() >= MIN_SURE_BYTES);
    let is_last = |part: &&Range<usize>| word.get(part.end..).is_some_and(|rest| JOINTS.contains(&rest));
    let last = sure().filter(is_last).find(|part| part.start >= MIN_SURE_BYTES).cloned();
    let room = last.as_ref().map_or(word.len() - MIN_SURE_BYTES - 1, |last| last.start);
    let first = sure().rfind(|part| part.start == 0 && part.end <= room).cloned();
    let middle = first.as_ref().map_or(0, |first| first.end)..last.as_ref().map_or(word.len(), |last| last.start);
    let middle = Some(middle).filter(|middle| middle.len() >= MIN_SURE_BYTES);
    Some([first, middle, last].into_iter().flatten().collect())
}
