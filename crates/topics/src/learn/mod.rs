//! Learns a profile for each category from examples.
//!
//! `table` turns the examples into rows of term values, `svm` fits a linear support vector machine for each category
//! against the rest, and `threshold` chooses where to cut from the scores of examples that a fit had not seen.

mod svm;
mod table;
mod threshold;

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{NO_CATEGORY, Profile, ProfileError};
use svm::{Fit, LANES};
use table::Table;
use threshold::HeldOut;
pub use threshold::{CurvePoint, Report};

/// One to learn from and one to check on.
pub const MIN_EXAMPLES: usize = 2;
/// Each fold costs a fit, and with fewer the fits see too little to stand for the final one.
const FOLDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub text: String,
    pub category: String,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TrainError {
    #[error("there are no examples of any category to learn from; give texts, each with its category")]
    NoExamples,
    #[error("example {0} has an empty category; name one, or write \"{NO_CATEGORY}\" if it belongs to none")]
    EmptyCategory(usize),
    #[error(
        "the category {category:?} has too few examples to learn from: {count} with text, repeats not counted; \
         give at least {MIN_EXAMPLES} (ten or more work far better), or leave it out"
    )]
    TooFewExamples { category: String, count: usize },
    #[error(
        "the category {0:?} has nothing to be told apart from; add at least {MIN_EXAMPLES} examples of another \
         category, or of the category \"{NO_CATEGORY}\""
    )]
    NoCounterexamples(String),
    #[error(transparent)]
    Profile(#[from] ProfileError),
}

/// A category with, for each distinct text, whether it is an example of it.
struct Category {
    profile: Profile,
    members: Vec<bool>,
}

/// A profile for each category of the examples, in the order of their names. A text may be given under several
/// categories, whose letter case does not matter. What a person typed, banned or fixed in an `earlier` profile of the
/// same name stays.
pub fn train(examples: &[Example], earlier: &[Profile]) -> Result<Vec<Profile>, TrainError> {
    train_with_progress(examples, earlier, |_| {})
}

/// As [`train`], telling after each step what share of the steps is done.
pub fn train_with_progress(
    examples: &[Example],
    earlier: &[Profile],
    tell: impl Fn(f64),
) -> Result<Vec<Profile>, TrainError> {
    let (texts, categories) = gather(examples, earlier)?;
    let folds = assign_folds(texts.len(), &categories);
    // Edits change what a profile sees of a text, so an edited profile needs a table of its own.
    let (plain, edited): (Vec<_>, Vec<_>) =
        categories.into_iter().partition(|it| it.profile.typed.is_empty() && it.profile.banned.is_empty());
    let mut learned = Vec::new();
    let groups = || plain.chunks(plain.len().max(1)).chain(edited.chunks(1));
    let steps = groups().map(|group| 1 + group.len().div_ceil(LANES) * (FOLDS + 1)).sum::<usize>();
    let mut done = 0;
    let mut step = || {
        done += 1;
        tell(f64::from(done) / steps as f64);
    };
    for group in groups() {
        let table = Table::new(&texts, &group[0].profile);
        step();
        group.chunks(LANES).for_each(|batch| learned.extend(learn(&table, batch, &folds, &mut step)));
    }
    let (mut profiles, held_out): (Vec<Profile>, Vec<HeldOut>) = learned.into_iter().unzip();
    for (profile, report) in profiles.iter_mut().zip(threshold::choose(&held_out)) {
        if !profile.threshold_is_fixed {
            profile.threshold = report.chosen_threshold;
        }
        profile.report = Some(report);
    }
    profiles.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(profiles)
}

/// The distinct texts, and the categories that they are examples of.
fn gather<'a>(examples: &'a [Example], earlier: &[Profile]) -> Result<(Vec<&'a str>, Vec<Category>), TrainError> {
    let mut texts = Vec::new();
    let mut numbers: HashMap<&str, usize> = HashMap::default();
    // By each name's key: its first spelling, and its texts.
    let mut by_name: BTreeMap<String, (&str, Vec<usize>)> = BTreeMap::new();
    for (example, number) in examples.iter().zip(1..) {
        let name = example.category.trim();
        let text = example.text.trim();
        if name.is_empty() {
            return Err(TrainError::EmptyCategory(number));
        }
        let (_, members) = by_name.entry(name_key(name)).or_insert((name, Vec::new()));
        if text.contains(char::is_alphanumeric) {
            members.push(*numbers.entry(text).or_insert_with(|| {
                texts.push(text);
                texts.len() - 1
            }));
        }
    }
    by_name.remove(NO_CATEGORY);
    if by_name.is_empty() {
        return Err(TrainError::NoExamples);
    }
    let category = |(key, (name, listed)): (String, (&str, Vec<usize>))| {
        let mut members = vec![false; texts.len()];
        listed.into_iter().for_each(|text| members[text] = true);
        let count = members.iter().filter(|&&is_member| is_member).count();
        if count < MIN_EXAMPLES {
            return Err(TrainError::TooFewExamples { category: name.to_owned(), count });
        }
        let namesakes = earlier.iter().filter(|it| name_key(&it.name) == key);
        let profile = namesakes.min_by_key(|it| it.name != name).cloned().unwrap_or_else(|| Profile::new(name));
        profile.check()?;
        Ok(Category { profile, members })
    };
    let categories = by_name.into_iter().map(category).collect::<Result<Vec<_>, _>>()?;
    match categories.iter().find(|it| it.members.iter().filter(|&&is_member| !is_member).count() < MIN_EXAMPLES) {
        Some(alone) => Err(TrainError::NoCounterexamples(alone.profile.name.clone())),
        None => Ok((texts, categories)),
    }
}

/// The same for a name in any letter case, and however its accents are encoded.
fn name_key(name: &str) -> String {
    name.to_lowercase().nfkc().collect()
}

/// Deals each category's texts out over the folds in turn.
fn assign_folds(texts: usize, categories: &[Category]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..texts).collect();
    order.sort_by_cached_key(|&text| categories.iter().position(|category| category.members[text]));
    let mut folds = vec![0; texts];
    order.into_iter().enumerate().for_each(|(turn, text)| folds[text] = turn % FOLDS);
    folds
}

/// Fits some categories to all examples, and once more without each fold to score that fold.
fn learn(table: &Table, categories: &[Category], folds: &[usize], step: &mut impl FnMut()) -> Vec<(Profile, HeldOut)> {
    let members: Vec<&[bool]> = categories.iter().map(|category| &category.members[..]).collect();
    let mut margins = vec![[0.0; LANES]; folds.len()];
    for fold in 0..FOLDS {
        let fit = Fit::new(table, &members, |text| folds[text] != fold);
        (0..folds.len()).filter(|&text| folds[text] == fold).for_each(|text| margins[text] = fit.margins(table, text));
        step();
    }
    let fit = Fit::new(table, &members, |_| true);
    step();
    let finish = |(lane, category): (usize, &Category)| {
        let mut profile = category.profile.clone();
        table.write_terms(fit.weights(lane), &mut profile);
        let margins = margins.iter().map(|margins| f64::from(margins[lane]));
        let held_out = HeldOut::new(margins.zip(category.members.iter().copied()), f64::from(fit.bias(lane)));
        (profile, held_out)
    };
    categories.iter().enumerate().map(finish).collect()
}
