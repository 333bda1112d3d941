//! The words of a query as the terms to look up, with their weights and the rule for what is a match.

mod forms;
mod places;

use std::ops::Range;

use gazetteer::is_word;
use meaning::Familiarity;
use topics::{Form, QueryWord};

use self::forms::{folded, forms, is_beginning, is_stray_stem, may_head_compounds, written};
use crate::placing::Wanted;
use crate::schema::{concept_term, pair_term};
use crate::snapshot::{Postings, Snapshot};
use crate::spelling::{self, Correction};
use crate::syntax::{Part, Role};
use crate::{Highlighter, Query, Reading, mentions, syntax};

// What a term is worth beside the word as it was typed.
const SYNONYM: f32 = 0.75;
const COMPLETION: f32 = 0.7;
const OTHER_SPACING: f32 = 0.9;
const STOP_WORD: f32 = 0.2;
// What is added where words stand side by side, and where they have the meaning that they have in the query.
const PAIR_BONUS: f32 = 0.3;
const CONCEPT_BONUS: f32 = 0.3;

/// Shorter words are spelled by too many pairs of other words, as "forest" is by "for est".
const MIN_JOINED_BYTES: usize = 7;

/// A plain word that no layer has: its bytes in the query, and the word.
type UnknownWord = (Range<usize>, QueryWord);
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
    pub places: Vec<Wanted>,
}

impl Branch {
    pub fn has_words(&self) -> bool {
        !self.words.is_empty() || !self.phrases.is_empty()
    }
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
    /// Of the least familiar word, after correction.
    pub familiarity: Familiarity,
    /// The clauses of plain words that are numbers, which the model does not read.
    pub numbers: Vec<usize>,
    pub reading: Reading,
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
    query: &'a Query,
    plan: Plan,
    unknown: Vec<UnknownWord>,
    /// The bytes of the query that name its places.
    place_spans: Vec<Range<usize>>,
}

impl Plan {
    pub fn new(query: &Query, parts: &[Part], snapshot: &Snapshot) -> tantivy::Result<Self> {
        let text = query.words.as_str();
        let Planner { plan, unknown, .. } = Planner::read(query, text, parts, snapshot)?;
        if !query.allows_partial {
            return Ok(plan);
        }
        let mut corrected = text.to_owned();
        let mut suggested = text.to_owned();
        for (span, word) in unknown.into_iter().rev() {
            match spelling::correction(snapshot, &word, text.get(span.clone()).unwrap_or_default(), query.with_private)?
            {
                Some(Correction::Sure(meant)) => {
                    [&mut corrected, &mut suggested]
                        .into_iter()
                        .for_each(|text| text.replace_range(span.clone(), &meant));
                }
                Some(Correction::Possible(meant)) => suggested.replace_range(span, &meant),
                None => {}
            }
        }
        let suggestion = (suggested != corrected).then_some(suggested);
        // Planned again, because the corrected words may be a term of the vocabulary, or a place.
        let Some(parts) = (corrected != text).then(|| syntax::parse(&corrected).ok()).flatten() else {
            return Ok(Self { reading: Reading { suggestion, ..plan.reading }, ..plan });
        };
        let again = Planner::read(query, &corrected, &parts, snapshot)?.plan;
        Ok(Self { corrected: Some(corrected), reading: Reading { suggestion, ..again.reading }, ..again })
    }

    pub fn has_phrases(&self) -> bool {
        !self.excluded_phrases.is_empty() || self.branches.iter().flatten().any(|branch| !branch.phrases.is_empty())
    }

    /// Whether asking for half of the words would ask for less, and still for something.
    pub fn can_match_in_part(&self) -> bool {
        matches!(self.branches.as_deref(), Some([only]) if only.words.len() > 1)
    }
}

impl<'a> Planner<'a> {
    fn read(query: &'a Query, text: &str, parts: &[Part], snapshot: &'a Snapshot) -> tantivy::Result<Self> {
        let mut planner = Self { snapshot, query, plan: Plan::default(), unknown: Vec::new(), place_spans: Vec::new() };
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
                        planner.add_pairs(&part.words)?;
                        planner.add_to_subject(own_text);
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
        planner.add_unnamed_places()?;
        let is_kept = |(at, _): &(usize, char)| !planner.place_spans.iter().any(|span| span.contains(at));
        let rest: String = text.char_indices().filter(is_kept).map(|(_, letter)| letter).collect();
        planner.plan.reading.without_places = rest.trim().into();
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
        let places = self.read_places(text, words)?;
        // In Chinese and Japanese, a pair of characters can be half of the name and half of another word.
        let is_of_place = |at: usize| {
            let own = &words[at].span;
            places.iter().any(|(it, _)| words[it.lead.start].span.start < own.end && own.start < it.span(words).end)
        };
        for at in (0..words.len()).filter(|at| is_of_place(*at)) {
            is_understood[at] = true;
            // A name has no stem: "main" is not "Maine".
            terms[at].retain(|(term, _)| term.text.len() >= words[at].folded.len() || !words[at].forms.contains(term));
        }
        for ((word, terms), is_understood) in words.iter().zip(&mut terms).zip(is_understood) {
            let is_head = is_beginning(word, text) || may_head_compounds(word);
            let completions = if is_head { spelling::completions(self.snapshot, &word.folded)? } else { Vec::new() };
            if !is_understood && completions.is_empty() && !self.any_occurs(terms)? {
                let span = part.span.start + word.span.start..part.span.start + word.span.end;
                if word.folded.contains(char::is_alphabetic) {
                    let own = if is_word(&word.folded) { Familiarity::InDictionary } else { Familiarity::Strange };
                    self.plan.familiarity = self.plan.familiarity.max(own);
                }
                self.unknown.push((span, word.clone()));
            }
            terms.extend(
                completions.into_iter().filter(|term| *term != word.folded).map(|term| written(term, COMPLETION)),
            );
        }

        let clauses = self.add_words(words, terms)?;
        let is_needed = |at: &usize| stop_words == StopWords::Needed || !words[*at].is_stop;
        let is_number = |at: &usize| words[*at].folded.chars().all(char::is_numeric);
        self.plan.numbers.extend((0..words.len()).filter(is_number).map(|at| clauses[at]));
        let positions: Vec<usize> = (0..words.len()).collect();
        for run in positions.chunk_by(|a, b| is_of_place(*a) == is_of_place(*b)) {
            if is_of_place(run[0]) {
                run.iter().for_each(|at| self.plan.clauses[clauses[*at]].weight = 0.0);
            } else {
                branch.words.extend(run.iter().filter(|at| is_needed(at)).map(|at| clauses[*at]));
                self.add_pairs(&words[run[0]..run[0] + run.len()])?;
            }
        }
        for (mention, place) in places {
            let start = words[mention.lead.start].span.start;
            self.place_spans.push(part.span.start + start..part.span.start + mention.span(words).end);
            let name = mention.name.filter(is_needed).map(|at| clauses[at]).collect();
            branch.places.push(self.wanted(place, mention.cue == mentions::Cue::Near, name)?);
        }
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
        Ok(clauses)
    }

    fn add_pairs(&mut self, words: &[QueryWord]) -> tantivy::Result<()> {
        words.windows(2).try_for_each(|pair| self.add_bonus(pair_term(&pair[0].folded, &pair[1].folded), PAIR_BONUS))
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
