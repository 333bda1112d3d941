//! A profile: weighted terms and a threshold, which a person can read, correct and question.

mod classifier;
mod explanation;
mod listing;
pub(crate) mod terms;
mod training_record;
pub(crate) mod typed;
mod weights;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

pub use classifier::Classifier;
pub(crate) use classifier::Reading;
pub use explanation::{Explanation, Part};
pub use listing::{ListedTerm, TermKind};
use terms::{LearnedTerm, fragments};
use training_record::TrainingRecord;
use typed::TypedTerms;

use crate::{Report, data, text::Words};

/// Examples of this category count against every profile and get none of their own.
pub const NO_CATEGORY: &str = "none";
/// The names that [`Profile::built_in`] knows.
pub const BUILT_IN_PROFILES: [&str; 2] = ["maps", "land-cover"];

/// With the default weight, any one term of a typed list is enough for a short text.
const DEFAULT_WEIGHT: f64 = 1.0;
/// Keeps every sum of weights finite.
const MAX_WEIGHT: f64 = 1e6;
const MAX_NAME_CHARACTERS: usize = 100;
const MAX_TERM_BYTES: usize = 200;
/// Fewer start or end some word of nearly any text.
const MIN_WILDCARD_LETTERS: usize = 3;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ProfileError {
    #[error("the term {0:?} has no letters or digits, so it can match nothing; write a word or phrase")]
    EmptyTerm(String),
    #[error("the term {0:?} is too long; write one word or phrase of at most {MAX_TERM_BYTES} bytes")]
    LongTerm(String),
    #[error("the term {0:?} would match too many words; write at least {MIN_WILDCARD_LETTERS} letters beside a *")]
    BroadTerm(String),
    #[error("{0} cannot be a weight or threshold; give a number between -{MAX_WEIGHT} and {MAX_WEIGHT}")]
    BadNumber(f64),
    #[error("the profile has no name; give it one")]
    NoName,
    #[error(
        "{0:?} cannot name a profile; give one line of at most {MAX_NAME_CHARACTERS} characters other than \"none\""
    )]
    BadName(String),
}

/// A text belongs to a profile when the weights of its terms add up to the threshold.
///
/// Terms are learned or typed. A typed or banned term overrules what was learned about the words that it matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    pub threshold: f64,
    /// Whether a person set the threshold, so that training leaves it alone.
    #[serde(default)]
    pub threshold_is_fixed: bool,
    #[serde(default)]
    pub(crate) typed: BTreeMap<String, f64>,
    #[serde(default)]
    pub(crate) banned: BTreeSet<String>,
    /// How the last training went; none for a mere list of terms.
    #[serde(default)]
    pub report: Option<Report>,
    #[serde(default)]
    pub(crate) trained: TrainingRecord,
    /// Whether its weights were learned with a text's first words counting more. Those of format 1 were not.
    #[serde(default)]
    pub(crate) favours_start: bool,
    /// The words and phrases to show people, as the examples write them and as `learned` does, since stems and
    /// fragments read badly.
    #[serde(default)]
    pub(crate) shown: Vec<(String, String)>,
    /// Stems, pairs of stems and fragments, strongest first.
    #[serde(default)]
    pub(crate) learned: Vec<(String, f32)>,
}

impl Profile {
    /// A profile without terms, to type some into.
    pub fn new(name: &str) -> Profile {
        Profile {
            name: name.to_owned(),
            threshold: DEFAULT_WEIGHT,
            threshold_is_fixed: false,
            typed: BTreeMap::new(),
            banned: BTreeSet::new(),
            report: None,
            trained: TrainingRecord::default(),
            favours_start: true,
            shown: Vec::new(),
            learned: Vec::new(),
        }
    }

    /// One of the typed lists that steer a crawl: `maps` or `land-cover`.
    pub fn built_in(name: &str) -> Option<Profile> {
        let list = match name {
            "maps" => include_str!("../../data/profiles/maps.txt"),
            "land-cover" => include_str!("../../data/profiles/land-cover.txt"),
            _ => return None,
        };
        let mut profile = Profile::new(name);
        for (weight, entry) in data::entries(list) {
            let weight = weight.parse().unwrap_or(DEFAULT_WEIGHT);
            profile.typed.extend(data::spellings(entry).into_iter().map(|term| (term, weight)));
        }
        Some(profile)
    }

    /// Adds a word or phrase, or gives it another weight. It matches its inflections too, and `*` at either end of a
    /// word stands for any letters.
    pub fn set_weight(&mut self, term: &str, weight: f64) -> Result<(), ProfileError> {
        let term = checked_term(term)?;
        let weight = checked_number(weight)?;
        self.banned.remove(&term);
        self.typed.insert(term, weight);
        Ok(())
    }

    /// The weight for a term that is typed without one: as much as the strongest learned word has, else enough to
    /// reach the default threshold alone.
    pub fn usual_weight(&self) -> f64 {
        let learned = self.readable_terms().into_iter().find(|(term, _)| !self.typed.contains_key(term));
        learned.map_or(DEFAULT_WEIGHT, |(_, weight)| ((weight * 100.0).round() / 100.0).max(0.01))
    }

    /// Makes a word or phrase count for nothing, now and in later trainings.
    pub fn ban(&mut self, term: &str) -> Result<(), ProfileError> {
        let term = checked_term(term)?;
        self.typed.remove(&term);
        self.banned.insert(term);
        Ok(())
    }

    /// Takes back a typed weight or a ban, and says whether there was one.
    pub fn forget(&mut self, term: &str) -> bool {
        let term = tidy(term);
        self.typed.remove(&term).is_some() | self.banned.remove(&term)
    }

    /// Fixes the threshold, or with `None` goes back to the one that training chose.
    pub fn set_threshold(&mut self, threshold: Option<f64>) -> Result<(), ProfileError> {
        let chosen = self.report.as_ref().map_or(DEFAULT_WEIGHT, |report| report.chosen_threshold);
        self.threshold = checked_number(threshold.unwrap_or(chosen))?;
        self.threshold_is_fixed = threshold.is_some();
        Ok(())
    }

    /// Holds a profile that was read from a file to the rules of editing.
    pub fn check(&self) -> Result<(), ProfileError> {
        if self.name.trim().is_empty() {
            return Err(ProfileError::NoName);
        }
        let is_long = self.name.chars().count() > MAX_NAME_CHARACTERS;
        if is_long || self.name.contains(char::is_control) || self.name.eq_ignore_ascii_case(NO_CATEGORY) {
            return Err(ProfileError::BadName(self.name.chars().take(40).collect()));
        }
        self.typed.keys().chain(&self.banned).try_for_each(|term| checked_term(term).map(drop))?;
        let learned = self.learned.iter().map(|(_, weight)| f64::from(*weight));
        self.typed
            .values()
            .copied()
            .chain(learned)
            .chain([self.threshold])
            .try_for_each(|it| checked_number(it).map(drop))
    }

    pub fn typed_terms(&self) -> &BTreeMap<String, f64> {
        &self.typed
    }

    pub fn banned_terms(&self) -> &BTreeSet<String> {
        &self.banned
    }

    /// The number of learned and typed terms.
    pub fn term_count(&self) -> usize {
        self.learned.len() + self.typed.len()
    }

    pub fn learned_differs_from(&self, other: &Self) -> bool {
        self.learned != other.learned
    }

    /// Whether weights were learned, in which case they are divided by the length of the text.
    pub fn is_learned(&self) -> bool {
        !self.learned.is_empty()
    }

    /// The words and phrases that speak most for the category, with their weights.
    pub fn strongest(&self, count: usize) -> Vec<(String, f64)> {
        self.readable_terms().into_iter().take_while(|(_, weight)| *weight > 0.0).take(count).collect()
    }

    /// The words and phrases that speak most against the category.
    pub fn strongest_against(&self, count: usize) -> Vec<(String, f64)> {
        self.readable_terms().into_iter().rev().take_while(|(_, weight)| *weight < 0.0).take(count).collect()
    }

    /// Typed terms and shown words, heaviest first. A word's weight is that of its stem and fragments together.
    fn readable_terms(&self) -> Vec<(String, f64)> {
        let mut terms: Vec<_> = self.typed.iter().map(|(term, weight)| (term.clone(), *weight)).collect();
        if self.is_learned() {
            let weights: HashMap<u64, f32> =
                self.learned.iter().map(|(it, weight)| (LearnedTerm::key_of(it), *weight)).collect();
            let edits = TypedTerms::new(std::slice::from_ref(self), Reading::Pages);
            let weight_of = |key: u64| weights.get(&key).copied().map_or(0.0, f64::from);
            for (written, term) in &self.shown {
                let words = Words::new(written);
                if edits.find(&words).is_empty() {
                    let mut weight = weight_of(LearnedTerm::key_of(term));
                    if words.list.len() == 1 {
                        fragments(&words, 0, |fragment| weight += weight_of(fragment.key()));
                    }
                    terms.push((written.clone(), weight));
                }
            }
        }
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        terms
    }
}

fn tidy(term: &str) -> String {
    term.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn checked_term(term: &str) -> Result<String, ProfileError> {
    let term = tidy(term);
    if term.len() > MAX_TERM_BYTES {
        return Err(ProfileError::LongTerm(term.chars().take(40).chain(['…']).collect()));
    }
    if Words::new(&term).list.is_empty() {
        return Err(ProfileError::EmptyTerm(term));
    }
    if term.contains('*') && term.chars().filter(|c| c.is_alphanumeric()).count() < MIN_WILDCARD_LETTERS {
        return Err(ProfileError::BroadTerm(term));
    }
    Ok(term)
}

fn checked_number(number: f64) -> Result<f64, ProfileError> {
    if number.abs() <= MAX_WEIGHT { Ok(number) } else { Err(ProfileError::BadNumber(number)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_tidied_and_must_be_able_to_match_little_but_something() {
        assert_eq!(checked_term("  Salt\tMarsh ").unwrap(), "salt marsh");
        assert_eq!(checked_term("--"), Err(ProfileError::EmptyTerm("--".into())));
        assert_eq!(checked_term("ab*"), Err(ProfileError::BroadTerm("ab*".into())));
        assert!(checked_number(f64::NAN).is_err());
    }
}
