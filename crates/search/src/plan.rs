//! The words of a query as the terms to look up, with their weights and the rule for what is a match.

use std::ops::Range;

use ogc::{BBox, Country};
use topics::{Form, QueryWord};

use crate::schema::{concept_term, country_term, pair_term};
use crate::snapshot::{Postings, Snapshot};
use crate::syntax::{Part, Role};
use crate::{Highlighter, Query, spelling, syntax};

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
/// What starts with a word so long is mostly a compound of it, as "Grundwasservorkommen" is.
const MIN_COMPOUND_HEAD_LETTERS: usize = 8;
/// A shorter stem is often some other word.
const MIN_SURE_STEM_BYTES: usize = 5;
/// As in "United States of America".
const MAX_WORDS_OF_COUNTRY: usize = 4;

/// A plain word that no layer has: its bytes in the query, and its folded form.
type UnknownWord = (Range<usize>, String);
/// Terms, each with what it is worth beside the word as it was typed.
type Alternatives = Vec<(Form, f32)>;

/// The best of these terms counts, by its share of the weight.
pub struct Clause {
    pub weight: f32,
    pub terms: Vec<(Postings, f32)>,
}

pub struct Phrase {
    pub words: Vec<String>,
    /// Those of its words, which a layer must have to be worth a closer look.
    pub clauses: Vec<usize>,
}

/// The clauses, by their numbers, that a match must have. All others only add to its score.
#[derive(Default)]
pub struct Branch {
    pub words: Vec<usize>,
    pub phrases: Vec<Phrase>,
    /// Words that name a country, with its box: a layer that covers the country need not have them.
    pub places: Vec<(Vec<usize>, BBox)>,
}

#[derive(Default)]
pub struct Plan {
    pub clauses: Vec<Clause>,
    /// A match meets one of these. `None` where no word is asked for, and every layer matches.
    pub branches: Option<Vec<Branch>>,
    /// The clauses that a match must not have.
    pub excluded: Vec<usize>,
    pub excluded_phrases: Vec<Vec<String>>,
    pub corrected: Option<String>,
    pub highlighter: Highlighter,
}

/// Whether a match must have words such as "of".
#[derive(Clone, Copy, PartialEq)]
enum StopWords {
    Needed,
    Optional,
}

struct Planner<'a> {
    snapshot: &'a Snapshot,
    plan: Plan,
    unknown: Vec<UnknownWord>,
}

impl Plan {
    pub fn new(query: &Query, parts: &[Part], snapshot: &Snapshot) -> tantivy::Result<Self> {
        let text = query.words.as_str();
        let Planner { plan, unknown, .. } = Planner::read(text, parts, snapshot)?;
        if !query.allows_partial {
            return Ok(plan);
        }
        let mut corrected = text.to_owned();
        for (span, word) in unknown.into_iter().rev() {
            if let Some(meant) = spelling::correction(snapshot, &word)? {
                corrected.replace_range(span, &meant);
            }
        }
        // Planned again, because the corrected words may be a term of the vocabulary.
        let Some(parts) = (corrected != text).then(|| syntax::parse(&corrected).ok()).flatten() else {
            return Ok(plan);
        };
        let plan = Planner::read(&corrected, &parts, snapshot)?.plan;
        Ok(Self { corrected: Some(corrected), ..plan })
    }

    pub fn has_phrases(&self) -> bool {
        !self.excluded_phrases.is_empty() || self.branches.iter().flatten().any(|branch| !branch.phrases.is_empty())
    }

    /// Whether asking for half of the words would ask for less, and still for something.
    pub fn can_match_in_part(&self) -> bool {
        matches!(self.branches.as_deref(), Some([only]) if !only.words.is_empty() && only.words.len() + only.places.len() > 1)
    }
}

impl<'a> Planner<'a> {
    fn read(text: &str, parts: &[Part], snapshot: &'a Snapshot) -> tantivy::Result<Self> {
        let mut planner = Self { snapshot, plan: Plan::default(), unknown: Vec::new() };
        for parts in parts.chunk_by(|a, b| a.branch == b.branch) {
            let wanted = || parts.iter().filter(|part| matches!(part.role, Role::Words | Role::Phrase));
            let has_no_others = wanted().flat_map(|part| &part.words).all(|word| word.is_stop);
            let stop_words = if has_no_others { StopWords::Needed } else { StopWords::Optional };
            let mut branch = Branch::default();
            for part in parts {
                let own_text = text.get(part.span.clone()).unwrap_or_default();
                match part.role {
                    Role::Words => planner.add_run(part, own_text, stop_words, &mut branch)?,
                    Role::Phrase => {
                        let exact = part.words.iter().map(|word| vec![written(word.folded.clone(), 1.0)]).collect();
                        let clauses = planner.add_words(&part.words, exact)?;
                        branch.phrases.push(Phrase { words: folded(&part.words), clauses });
                    }
                    Role::ExcludedWord | Role::ExcludedPhrase => planner.exclude(part, own_text)?,
                }
            }
            if wanted().next().is_some() {
                planner.plan.branches.get_or_insert_default().push(branch);
            }
        }
        // Punctuation alone finds nothing; a star finds everything.
        if parts.is_empty() && text.contains(|c: char| !c.is_whitespace() && c != '*') {
            planner.plan.branches = Some(Vec::new());
        }
        Ok(planner)
    }

    fn exclude(&mut self, part: &Part, text: &str) -> tantivy::Result<()> {
        let (Role::ExcludedWord, [word]) = (part.role, part.words.as_slice()) else {
            self.plan.excluded_phrases.push(folded(&part.words));
            return Ok(());
        };
        let mut terms = word.forms.clone();
        if is_beginning(word, text) {
            terms.extend(spelling::completions(self.snapshot, &word.folded)?.into_iter().map(Form::as_written));
        }
        let terms: Alternatives = terms.into_iter().map(|term| (term, 1.0)).collect();
        let number = self.add(Clause { weight: 0.0, terms: self.look_up(&terms)? });
        self.plan.excluded.push(number);
        Ok(())
    }

    /// Plain words, with all that may stand for them.
    fn add_run(&mut self, part: &Part, text: &str, stop_words: StopWords, branch: &mut Branch) -> tantivy::Result<()> {
        let words = part.words.as_slice();
        let mut terms: Vec<Alternatives> = words.iter().map(forms).collect();
        for (at, pair) in words.windows(2).enumerate() {
            let joined = [pair[0].folded.as_str(), &pair[1].folded].concat();
            if joined.len() >= MIN_JOINED_BYTES && !pair[0].is_stop && !pair[1].is_stop {
                terms[at..at + 2].iter_mut().for_each(|own| own.push(written(joined.clone(), OTHER_SPACING)));
            }
        }
        let mut is_understood: Vec<bool> = words.iter().map(|word| word.is_stop).collect();
        for (span, id) in topics::land_cover::concepts(text) {
            let overlaps = |at: &usize| words[*at].span.start < span.end && span.start < words[*at].span.end;
            let own: Vec<usize> = (0..words.len()).filter(overlaps).collect();
            for &at in &own {
                if own.len() > 1 {
                    self.plan.highlighter.whole_words.extend(words[at].forms.iter().map(|form| form.text.clone()));
                } else {
                    terms[at].retain(|(term, _)| !is_stray_stem(&term.text, &words[at], id));
                }
                terms[at].push(written(concept_term(id), SYNONYM));
                is_understood[at] = true;
            }
            self.add_bonus(concept_term(id), CONCEPT_BONUS)?;
        }
        let countries = countries(text, words);
        for (run, country) in &countries {
            terms[run.clone()].iter_mut().for_each(|own| own.push(written(country_term(country.code), SYNONYM)));
            is_understood[run.clone()].fill(true);
        }
        for ((word, terms), is_understood) in words.iter().zip(&mut terms).zip(is_understood) {
            let is_head = is_beginning(word, text) || may_head_compounds(word);
            let completions = if is_head { spelling::completions(self.snapshot, &word.folded)? } else { Vec::new() };
            if !is_understood && completions.is_empty() && !self.any_occurs(terms)? {
                let span = part.span.start + word.span.start..part.span.start + word.span.end;
                self.unknown.push((span, word.folded.clone()));
            }
            terms.extend(
                completions.into_iter().filter(|term| *term != word.folded).map(|term| written(term, COMPLETION)),
            );
        }

        let clauses = self.add_words(words, terms)?;
        let is_needed = |at: &usize| stop_words == StopWords::Needed || !words[*at].is_stop;
        let is_place = |at: &usize| countries.iter().any(|(run, _)| run.contains(at));
        branch.words.extend((0..words.len()).filter(|at| is_needed(at) && !is_place(at)).map(|at| clauses[at]));
        branch.places.extend(countries.into_iter().map(|(run, country)| (clauses[run].into(), country.bbox)));
        Ok(())
    }

    /// Gives each word's clause. Its terms share one rarity, or a rare synonym would outrank the word itself.
    fn add_words(&mut self, words: &[QueryWord], terms: Vec<Alternatives>) -> tantivy::Result<Vec<usize>> {
        let mut clauses = Vec::new();
        for (word, alternatives) in words.iter().zip(terms) {
            let terms = self.look_up(&alternatives)?;
            let weight = self.rarity(&terms) * if word.is_stop { STOP_WORD } else { 1.0 };
            clauses.push(self.add(Clause { weight, terms }));
            if !word.is_stop {
                alternatives.into_iter().for_each(|(term, _)| self.plan.highlighter.add(term));
            }
        }
        for pair in words.windows(2) {
            self.add_bonus(pair_term(&pair[0].folded, &pair[1].folded), PAIR_BONUS)?;
        }
        Ok(clauses)
    }

    fn add_bonus(&mut self, term: String, share: f32) -> tantivy::Result<()> {
        let terms = self.look_up(&[written(term, 1.0)])?;
        self.add(Clause { weight: share * self.rarity(&terms), terms });
        Ok(())
    }

    fn add(&mut self, clause: Clause) -> usize {
        self.plan.clauses.push(clause);
        self.plan.clauses.len() - 1
    }

    fn look_up(&self, terms: &[(Form, f32)]) -> tantivy::Result<Vec<(Postings, f32)>> {
        terms.iter().map(|(term, share)| Ok((self.snapshot.postings(term)?, *share))).collect()
    }

    fn any_occurs(&self, terms: &[(Form, f32)]) -> tantivy::Result<bool> {
        terms.iter().try_fold(false, |occurs, (term, _)| Ok(occurs || self.snapshot.postings(term)?.frequency > 0))
    }

    /// BM25's inverse document frequency, of the commonest term.
    fn rarity(&self, terms: &[(Postings, f32)]) -> f32 {
        let frequency = terms.iter().map(|(postings, _)| postings.frequency).max().unwrap_or(0);
        let others = self.snapshot.layer_count().saturating_sub(frequency as usize);
        ((others as f32 + 0.5) / (frequency as f32 + 0.5)).ln_1p()
    }
}

fn written(term: String, share: f32) -> (Form, f32) {
    (Form::as_written(term), share)
}

fn folded(words: &[QueryWord]) -> Vec<String> {
    words.iter().map(|word| word.folded.clone()).collect()
}

/// The word, its stems, and the two words that it may be written as.
fn forms(word: &QueryWord) -> Alternatives {
    // The more a stem cuts off, the likelier it is some other word.
    let share = |form: &str| STEM * (form.len() as f32 / word.folded.len() as f32).min(1.0).sqrt();
    let stems = word.forms.iter().skip(1).filter(|_| !word.is_stop).map(|form| (form.clone(), share(&form.text)));
    let apart = (word.folded.len() >= MIN_JOINED_BYTES).then(|| written(pair_term(&word.folded, ""), OTHER_SPACING));
    word.forms.iter().take(1).map(|form| (form.clone(), 1.0)).chain(stems).chain(apart).collect()
}

/// A short stem of a word of the vocabulary that has lost its meaning: "cor" of "CORINE", but not "Wald" of "Wälder".
fn is_stray_stem(term: &str, word: &QueryWord, concept: &str) -> bool {
    term.len() < MIN_SURE_STEM_BYTES
        && term.len() + 1 < word.folded.len()
        && word.forms.iter().any(|form| form.text == term)
        && topics::land_cover::concepts(term).iter().all(|(_, id)| *id != concept)
}

/// A word before a star; or a lone Chinese or Japanese character, which the index holds paired with the next.
fn is_beginning(word: &QueryWord, text: &str) -> bool {
    let is_lone_ideograph = word.folded.chars().count() == 1 && word.folded.starts_with(|c| c >= '\u{3005}');
    is_lone_ideograph || text.get(word.span.end..).is_some_and(|rest| rest.starts_with('*'))
}

fn may_head_compounds(word: &QueryWord) -> bool {
    word.folded.chars().all(char::is_alphabetic) && word.folded.chars().count() >= MIN_COMPOUND_HEAD_LETTERS
}

/// The runs of words that are a country's name, the longest first. Codes are left out: "DE" and "in" are words too.
fn countries(text: &str, words: &[QueryWord]) -> Vec<(Range<usize>, &'static Country)> {
    let mut found = Vec::new();
    let mut start = 0;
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
