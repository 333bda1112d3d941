//! The words and phrases that say most about one text, found without any other text to compare it with.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{Gap, Language, Script, Words, push_stem};

/// Enough for any page; bounds the work on a dump.
const MAX_WORDS: usize = 20_000;
/// Longer runs that recur are menus and slogans rather than terms.
const MAX_PHRASE_WORDS: usize = 3;
const MAX_UNSPACED_CHARACTERS: usize = 4;

struct Candidate {
    first: Range<usize>,
    count: u32,
}

/// The key words and phrases of a text as it writes them, in lower case, strongest first. A term is strong if it is
/// frequent, long and early; a phrase has to recur; and a term is left out if stronger ones hold all its words.
pub fn key_terms(text: &str, count: usize) -> Vec<String> {
    let words = Words::new(text);
    let stems = content_stems(&words);
    let mut candidates: HashMap<&[Option<u32>], Candidate> = HashMap::default();
    for start in (0..stems.len()).filter(|&start| stems[start].is_some()) {
        let unspaced = words.list[start].script == Script::Unspaced;
        let longest = if unspaced { MAX_UNSPACED_CHARACTERS } else { MAX_PHRASE_WORDS };
        for last in start..stems.len().min(start + longest) {
            let word = &words.list[last];
            if last > start && (word.gap == Gap::Break || word.script != words.list[start].script) {
                break;
            }
            if unspaced && stems[last].is_none() {
                break;
            }
            // A stop word may stand inside a phrase ("occupation du sol"), and one character is rarely a word.
            if stems[last].is_some() && !(unspaced && last == start) {
                candidates
                    .entry(&stems[start..=last])
                    .or_insert(Candidate { first: start..last + 1, count: 0 })
                    .count += 1;
            }
        }
    }
    let mut ranked: Vec<_> =
        candidates.into_values().filter_map(|it| Some((strength(&words, &it)?, it.first))).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.start, a.1.end).cmp(&(b.1.start, b.1.end))));

    let mut covered: HashSet<u32> = HashSet::default();
    let adds_something = |(_, run): &(f64, Range<usize>)| {
        let new: Vec<u32> = stems[run.clone()].iter().flatten().copied().filter(|it| !covered.contains(it)).collect();
        // Overlapping runs of characters are mostly slices of a term that is already there.
        let is_new = new.len() >= if words.list[run.start].script == Script::Unspaced { run.len() } else { 1 };
        covered.extend(new.into_iter().filter(|_| is_new));
        is_new
    };
    ranked.into_iter().filter(adds_something).take(count).map(|(_, run)| words.written(run).to_lowercase()).collect()
}

/// A number for each word that is the same for the same stem; none for stop words, numbers and very short words.
fn content_stems(words: &Words<'_>) -> Vec<Option<u32>> {
    let language = Language::guess(words);
    let mut numbers: HashMap<String, u32> = HashMap::default();
    let number = |word: usize| {
        let folded = words.folded(word);
        let script = words.list[word].script;
        let is_short = script != Script::Unspaced && folded.chars().count() < 3;
        if script == Script::Digits || is_short || words.is_stop_word(word, language) || words.is_stop_word(word, None)
        {
            return None;
        }
        let mut stem = String::new();
        push_stem(folded, Language::of_word(language, script), &mut stem);
        let next = numbers.len() as u32;
        Some(*numbers.entry(stem).or_insert(next))
    };
    (0..words.list.len().min(MAX_WORDS)).map(number).collect()
}

fn strength(words: &Words<'_>, candidate: &Candidate) -> Option<f64> {
    let run = candidate.first.clone();
    let shortest = if words.list[run.start].script == Script::Unspaced { 2 } else { 1 };
    if run.len() > shortest && candidate.count < 2 {
        return None;
    }
    // Long words are rare words, which is all that one text can tell about rarity.
    let length = (words.written(run.clone()).len().min(24) as f64).sqrt();
    let early = 1.0 + 0.5 / (1.0 + run.start as f64 / 20.0);
    Some(f64::from(candidate.count) * length * early)
}
