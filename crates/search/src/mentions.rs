//! The names of places among a query's words, and what the words around them say about each.

use std::ops::Range;

use gazetteer::Namesake;
use topics::QueryWord;

// Folded words that stand before a place: for its surroundings, for the place itself, and for what kind it is.
const NEAR: &str = "near nearby around outside close bei nahe um rund umgebung pres autour proche cerca alrededor vicino \
    presso intorno nabij rond rondom bij perto proximo kolo okolice blisko nara kring naer lahella blizko okoli \
    около возле вблизи рядом біля نزدیک اطراف قرب";
const IN: &str =
    "in at within across throughout im dans en au aux a nel nella nelle nei em no na te w we v ve i pa в во у در في";
const KINDS: &str = "city town state province region county canton stadt kanton ville ciudad provincia citta regione \
    stad provincie gemeente cidade estado";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    None,
    /// A word such as "in" stands before the name.
    In,
    Near,
}

pub struct Mention {
    /// The words of the name, by their numbers, and those of the larger places that follow it, as in "Paris, Texas".
    pub name: Range<usize>,
    pub larger: Range<usize>,
    /// The words before it that only lead up to it, such as "near the".
    pub lead: Range<usize>,
    pub cue: Cue,
    /// The best known first.
    pub namesakes: Vec<Namesake>,
}

impl Mention {
    /// The bytes of its name and of the larger places.
    pub fn span(&self, words: &[QueryWord]) -> Range<usize> {
        words[self.name.start].span.start..words[self.larger.end - 1].span.end
    }
}

/// In the order of the words. Where names overlap, the one that starts first is taken, at its longest.
pub fn find(text: &str, words: &[QueryWord]) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let Some((end, namesakes)) = longest_name(text, words, start) else {
            start += 1;
            continue;
        };
        let after_last = found.last().map_or(0, |last| last.larger.end);
        let is_in_it =
            |own: &Namesake| namesakes.iter().any(|it| (it.is_main || !it.is_word) && own.place.lies_in(&it.place));
        // In "Forest Belgium" the first word is still an ordinary one, unless a comma says otherwise.
        let has_comma =
            |at: usize| text.get(words[at - 1].span.end..words[at].span.start).is_some_and(|it| it.contains(','));
        let is_part =
            |own: &Namesake, cue: Cue| is_in_it(own) && (!own.is_word || cue != Cue::None || has_comma(start));
        match found.last_mut() {
            Some(last) if after_last == start && last.namesakes.iter().any(|own| is_part(own, last.cue)) => {
                last.namesakes.retain(is_in_it);
                last.larger.end = end;
            }
            _ => {
                let (lead, cue) = lead(&words[after_last..start]);
                found.push(Mention { name: start..end, larger: end..end, lead: start - lead..start, cue, namesakes });
            }
        }
        start = end;
    }
    found
}

/// Where it ends, and who bears it.
fn longest_name(text: &str, words: &[QueryWord], start: usize) -> Option<(usize, Vec<Namesake>)> {
    let mut longest = None;
    for end in start + 1..=words.len() {
        let last = &words[end - 1];
        let name = text.get(words[start].span.start..last.span.end)?;
        let is_beginning = text.get(last.span.end..)?.starts_with('*');
        // The Var is a word of Swedish, but a capital within the query marks it as a name.
        let has_capital = start > 0 && name.starts_with(char::is_uppercase) && text.starts_with(char::is_lowercase);
        let is_function = !has_capital && words[start..end].iter().all(|word| word.is_stop || is_among(NEAR, word));
        let namesakes = if is_beginning || is_function { Vec::new() } else { gazetteer::namesakes(name) };
        if !namesakes.is_empty() {
            longest = Some((end, namesakes));
        }
        if !gazetteer::starts_a_name(name) {
            break;
        }
    }
    longest
}

/// How many of the last words lead up to a place, and what they say.
fn lead(before: &[QueryWord]) -> (usize, Cue) {
    let mut cue = Cue::None;
    let mut count = 0;
    for word in before.iter().rev() {
        if is_among(NEAR, word) {
            cue = Cue::Near;
        } else if is_among(IN, word) || count == 1 && is_among(KINDS, word) {
            cue = if cue == Cue::Near { cue } else { Cue::In };
        } else if !word.is_stop {
            break;
        }
        count += 1;
    }
    (count, cue)
}

fn is_among(list: &str, word: &QueryWord) -> bool {
    list.split(' ').any(|own| own == word.folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_gives_mentions_that_follow_each_other() {
        let pieces = ["New", "York", "near", "in", "the", "Paris", "Texas", "北京", "湿", "İ", " ", " ", ",", "*", "-"];
        let mut random = fastrand::Rng::with_seed(3);
        let mut count = 0;
        for _ in 0..500 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let words = topics::query_words(&text);
            let found = find(&text, &words);
            assert!(found.iter().all(|it| !it.namesakes.is_empty() && text.get(it.span(&words)).is_some()), "{text}");
            assert!(found.windows(2).all(|pair| pair[0].larger.end <= pair[1].lead.start), "{text}");
            count += found.len();
        }
        assert!(count > 100, "only {count} names were found");
    }
}
