//! The words of a query as the terms to look up, with their weights and the rule for what is a match.

use std::ops::Range;

use ogc::{BBox, Country};
use topics::QueryWord;

use crate::schema::{concept_term, country_term, pair_term};
use crate::snapshot::Snapshot;
use crate::syntax::{Part, Role};
use crate::{Highlighter, spelling, syntax};

// What a term is worth beside the word as it was typed.
const STEM: f32 = 0.8;
const SYNONYM: f32 = 0.75;
const COMPLETION: f32 = 0.7;
const OTHER_SPACING: f32 = 0.9;
const STOP_WORD: f32 = 0.2;
// What is added where words stand side by side, and where they have the meaning that they have in the query.
const PAIR_BONUS: f32 = 0.3;
const CONCEPT_BONUS: f32 = 0.3;

/// Shorter words are spelled by too many pairs of other words, as "forest" is by "for est".
const MIN_JOINED_BYTES: usize = 7;
const MIN_COMPLETED_LETTERS: usize = 4;
/// What starts with a word so long is mostly a compound of it, as "Grundwasservorkommen" is.
const MIN_COMPOUND_HEAD_LETTERS: usize = 8;
const MAX_WORDS_OF_COUNTRY: usize = 4;

/// A set of the query's words and phrases, a bit for each.
pub type Bits = u64;
pub const EXCLUDED: Bits = 1 << 63;
/// For terms that add to the score and decide nothing.
pub const NO_BIT: Bits = 0;

/// A plain word that no layer has: its bytes in the query, and its folded form.
type UnknownWord = (Range<usize>, String);

pub struct Weighted {
    pub term: String,
    pub weight: f32,
}

/// Terms of which the best one counts.
pub struct Choice {
    pub bit: Bits,
    pub terms: Vec<Weighted>,
}

#[derive(Default)]
pub struct Plan {
    pub choices: Vec<Choice>,
    pub phrases: Vec<(Bits, Vec<String>)>,
    /// A match has all the bits of one of these. Without any, every layer that is not excluded matches.
    pub branches: Vec<Bits>,
    /// Words that name a country: a layer that covers the country need not have them.
    pub places: Vec<(Bits, BBox)>,
    pub corrected: Option<String>,
    pub highlighter: Highlighter,
    used_bits: u32,
}

impl Plan {
    pub fn new(text: &str, parts: &[Part], snapshot: &Snapshot) -> tantivy::Result<Self> {
        let (plan, unknown) = Self::as_written(text, parts, snapshot)?;
        let mut corrected = text.to_owned();
        for (span, word) in unknown.into_iter().rev() {
            if let Some(meant) = spelling::correction(snapshot, &word)? {
                corrected.replace_range(span, &meant);
            }
        }
        // Planned again, because the corrected words may be a term of the vocabulary.
        match (corrected != text).then(|| syntax::parse(&corrected).ok()).flatten() {
            Some(parts) => {
                Ok(Self { corrected: Some(corrected.clone()), ..Self::as_written(&corrected, &parts, snapshot)?.0 })
            }
            None => Ok(plan),
        }
    }

    fn as_written(text: &str, parts: &[Part], snapshot: &Snapshot) -> tantivy::Result<(Self, Vec<UnknownWord>)> {
        let (mut plan, mut unknown) = (Self::default(), Vec::new());
        for branch in parts.chunk_by(|a, b| a.branch == b.branch) {
            let is_wanted = |part: &&Part| matches!(part.role, Role::Words | Role::Phrase);
            let has_only_stop_words = branch.iter().filter(is_wanted).flat_map(|it| &it.words).all(|word| word.is_stop);
            let mut required = 0;
            for part in branch {
                let own_text = text.get(part.span.clone()).unwrap_or_default();
                let folded = || part.words.iter().map(|word| word.folded.clone()).collect();
                match (part.role, part.words.as_slice()) {
                    (Role::ExcludedWord, [word]) => {
                        let mut terms = word.forms.clone();
                        if is_beginning(word, own_text) {
                            terms.extend(spelling::completions(snapshot, &word.folded)?);
                        }
                        let terms = terms.into_iter().map(|term| Weighted { term, weight: 0.0 }).collect();
                        plan.choices.push(Choice { bit: EXCLUDED, terms });
                    }
                    (Role::ExcludedWord | Role::ExcludedPhrase, _) => plan.phrases.push((EXCLUDED, folded())),
                    (Role::Phrase, words) => {
                        let bit = plan.next_bit();
                        plan.phrases.push((bit, folded()));
                        let exact = words.iter().map(|word| vec![(word.folded.clone(), 1.0)]).collect();
                        plan.add_words(words, exact, snapshot)?;
                        required |= bit;
                    }
                    (Role::Words, words) => {
                        for (word, (bit, is_known)) in words.iter().zip(plan.add_run(own_text, words, snapshot)?) {
                            required |= if !word.is_stop || has_only_stop_words { bit } else { NO_BIT };
                            if !is_known && !word.is_stop {
                                let span = part.span.start + word.span.start..part.span.start + word.span.end;
                                unknown.push((span, word.folded.clone()));
                            }
                        }
                    }
                }
            }
            plan.branches.extend((required != 0).then_some(required));
        }
        // Punctuation alone finds nothing; a star finds everything.
        if parts.is_empty() && text.contains(|c: char| !c.is_whitespace() && c != '*') {
            plan.branches.push(EXCLUDED);
        }
        Ok((plan, unknown))
    }

    /// Plain words, with all that may stand for them. Gives each word's bit, and whether it is known as it is spelled.
    fn add_run(&mut self, text: &str, words: &[QueryWord], snapshot: &Snapshot) -> tantivy::Result<Vec<(Bits, bool)>> {
        let mut terms: Vec<Vec<(String, f32)>> = words.iter().map(forms).collect();
        for (at, pair) in words.windows(2).enumerate() {
            let joined = [pair[0].folded.as_str(), &pair[1].folded].concat();
            if joined.len() >= MIN_JOINED_BYTES && !pair[0].is_stop && !pair[1].is_stop {
                terms[at..at + 2].iter_mut().for_each(|own| own.push((joined.clone(), OTHER_SPACING)));
            }
        }
        let mut is_understood = vec![false; words.len()];
        for (span, id) in topics::land_cover::concepts(text) {
            let term = concept_term(id);
            for at in (0..words.len()).filter(|at| words[*at].span.start < span.end && span.start < words[*at].span.end)
            {
                terms[at].push((term.clone(), SYNONYM));
                is_understood[at] = true;
            }
            self.add_bonus(term, CONCEPT_BONUS, snapshot)?;
        }
        let countries = countries(text, words);
        for (run, country) in &countries {
            terms[run.clone()].iter_mut().for_each(|own| own.push((country_term(country.code), SYNONYM)));
            is_understood[run.clone()].fill(true);
        }
        for (at, word) in words.iter().enumerate() {
            let letters = if word.folded.chars().all(char::is_alphabetic) { word.folded.chars().count() } else { 0 };
            let is_unfinished = || -> tantivy::Result<bool> {
                Ok(letters >= MIN_COMPLETED_LETTERS
                    && !is_understood[at]
                    && highest_frequency(&terms[at], snapshot)? == 0
                    && spelling::correction(snapshot, &word.folded)?.is_none())
            };
            if is_beginning(word, text) || letters >= MIN_COMPOUND_HEAD_LETTERS || is_unfinished()? {
                let completions = spelling::completions(snapshot, &word.folded)?.into_iter();
                terms[at].extend(completions.filter(|term| *term != word.folded).map(|term| (term, COMPLETION)));
            }
        }

        let added = self.add_words(words, terms, snapshot)?;
        for (run, country) in countries {
            self.places.push((added[run].iter().fold(0, |bits, (bit, _)| bits | bit), country.bbox));
        }
        Ok(added
            .into_iter()
            .zip(is_understood)
            .map(|((bit, occurs), understood)| (bit, occurs || understood))
            .collect())
    }

    /// All terms of a word share one rarity, or a rare synonym would outrank the word itself. Gives each word's bit, and
    /// whether any layer has one of its terms.
    fn add_words(
        &mut self,
        words: &[QueryWord],
        terms: Vec<Vec<(String, f32)>>,
        snapshot: &Snapshot,
    ) -> tantivy::Result<Vec<(Bits, bool)>> {
        let mut added = Vec::new();
        for (word, terms) in words.iter().zip(terms) {
            let (bit, frequency) = (self.next_bit(), highest_frequency(&terms, snapshot)?);
            let worth = rarity(frequency, snapshot) * if word.is_stop { STOP_WORD } else { 1.0 };
            if !word.is_stop {
                self.highlighter.terms.extend(terms.iter().map(|(term, _)| term.clone()));
            }
            let terms = terms.into_iter().map(|(term, share)| Weighted { term, weight: worth * share }).collect();
            self.choices.push(Choice { bit, terms });
            added.push((bit, frequency > 0));
        }
        for pair in words.windows(2) {
            self.add_bonus(pair_term(&pair[0].folded, &pair[1].folded), PAIR_BONUS, snapshot)?;
        }
        Ok(added)
    }

    fn add_bonus(&mut self, term: String, share: f32, snapshot: &Snapshot) -> tantivy::Result<()> {
        let weight = share * rarity(snapshot.frequency(snapshot.fields.terms, &term)?, snapshot);
        self.choices.push(Choice { bit: NO_BIT, terms: vec![Weighted { term, weight }] });
        Ok(())
    }

    fn next_bit(&mut self) -> Bits {
        self.used_bits += 1;
        1 << (self.used_bits - 1)
    }
}

/// The word, its stems, and the two words that it may be written as.
fn forms(word: &QueryWord) -> Vec<(String, f32)> {
    // The more a stem cuts off, the likelier it is some other word.
    let share = |form: &str| STEM * (form.len() as f32 / word.folded.len() as f32).min(1.0).sqrt();
    let stems = word.forms.iter().skip(1).filter(|_| !word.is_stop).map(|form| (form.clone(), share(form)));
    let apart = (word.folded.len() >= MIN_JOINED_BYTES).then(|| (pair_term(&word.folded, ""), OTHER_SPACING));
    [(word.folded.clone(), 1.0)].into_iter().chain(stems).chain(apart).collect()
}

/// A word before a star; or a lone Chinese or Japanese character, which the index holds paired with the next.
fn is_beginning(word: &QueryWord, text: &str) -> bool {
    let is_lone_ideograph = word.folded.chars().count() == 1 && word.folded.starts_with(|c| c >= '\u{3005}');
    is_lone_ideograph || text.get(word.span.end..).is_some_and(|rest| rest.starts_with('*'))
}

/// The runs of words that are a country's name, the longest first. Codes are left out: "DE" and "in" are words too.
fn countries(text: &str, words: &[QueryWord]) -> Vec<(Range<usize>, &'static Country)> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < words.len() {
        let named = |end: usize| {
            let name = text.get(words[start].span.start..words[end - 1].span.end)?;
            Some((start..end, Country::named(name).filter(|_| name.len() > 3)?))
        };
        let longest = (start + 1..=words.len().min(start + MAX_WORDS_OF_COUNTRY)).rev().find_map(named);
        start = longest.as_ref().map_or(start + 1, |(run, _)| run.end);
        found.extend(longest);
    }
    found
}

fn highest_frequency(terms: &[(String, f32)], snapshot: &Snapshot) -> tantivy::Result<u32> {
    terms.iter().try_fold(0, |highest, (term, _)| Ok(snapshot.frequency(snapshot.fields.terms, term)?.max(highest)))
}

/// BM25's inverse document frequency.
fn rarity(frequency: u32, snapshot: &Snapshot) -> f32 {
    let others = snapshot.layer_count().saturating_sub(frequency as usize);
    ((others as f32 + 0.5) / (frequency as f32 + 0.5)).ln_1p()
}
