//! What a profile's training vouches for: the languages that it saw, and the precision that it measured.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Profile;
use crate::{CurvePoint, Guess, Languages, Report};

/// A language in fewer of a category's examples than one in so many is a stray or a wrong guess.
const STRAY_LANGUAGE: usize = 10;
/// A language in so many examples is no stray, however many there are.
const ENOUGH_FOR_A_LANGUAGE: usize = 10;
/// A precision that rests on fewer accepted texts says nothing.
const LEAST_ACCEPTED: f64 = 10.0;
/// Of the category's own examples, and again of the others.
const HARDEST_KEPT: usize = 100;
/// Less than is stored of an example.
const FINGERPRINT_BYTES: usize = 30_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrainingRecord {
    /// ISO 639-1 codes; none if they are not known.
    languages: Vec<String>,
    typed: BTreeMap<String, f64>,
    banned: BTreeSet<String>,
    /// The examples that cross-validation found hardest, each as its text's fingerprint and its score there.
    #[serde(default)]
    hardest: Vec<(u64, f32)>,
}

/// FNV-1a, which stays the same from release to release.
fn fingerprint(text: &str) -> u64 {
    let start = text.trim().bytes().take(FINGERPRINT_BYTES);
    start.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Profile {
    /// Notes the edits that a training ran with, and the languages of the category's examples.
    pub(crate) fn record_training(&mut self, guesses: &[Guess]) {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        guesses.iter().filter_map(|guess| guess.code()).for_each(|code| *counts.entry(code).or_default() += 1);
        let enough = guesses.len().div_ceil(STRAY_LANGUAGE).min(ENOUGH_FOR_A_LANGUAGE);
        let languages = counts.into_iter().filter(|(_, count)| *count >= enough).map(|(code, _)| code.into()).collect();
        self.trained =
            TrainingRecord { languages, typed: self.typed.clone(), banned: self.banned.clone(), hardest: Vec::new() };
    }

    /// Takes texts with their scores from fits that had not seen them: the category's own, and the others.
    pub(crate) fn record_hardest(&mut self, mut members: Vec<(&str, f32)>, mut others: Vec<(&str, f32)>) {
        members.sort_by(|a, b| a.1.total_cmp(&b.1));
        others.sort_by(|a, b| b.1.total_cmp(&a.1));
        let hardest = members.iter().take(HARDEST_KEPT).chain(others.iter().take(HARDEST_KEPT));
        self.trained.hardest = hardest.map(|(text, score)| (fingerprint(text), *score)).collect();
    }

    /// The score that one of the hardest examples got in cross-validation, while that holds for the profile. The
    /// profile itself has learned from the text, and so nearly always agrees with its label.
    pub fn held_out_score(&self, text: &str) -> Option<f64> {
        let wanted = (!self.is_edited_since_training()).then(|| fingerprint(text))?;
        self.trained.hardest.iter().find(|(known, _)| *known == wanted).map(|(_, score)| f64::from(*score))
    }

    /// The languages of its examples; none for a typed list.
    pub fn languages(&self) -> &[String] {
        &self.trained.languages
    }

    /// False only for a text that is surely in a language which the examples were not in.
    pub fn knows_language_of(&self, text: &str) -> bool {
        let guess = Guess::of(text);
        let is_present = |code: &String| Languages::from_tag(code).overlaps(guess.languages);
        !guess.is_sure || self.languages().is_empty() || self.languages().iter().any(is_present)
    }

    /// Whether terms were typed, banned or forgotten since the training, so that its figures no longer hold.
    pub fn is_edited_since_training(&self) -> bool {
        self.typed != self.trained.typed || self.banned != self.trained.banned
    }

    /// How its training went, unless terms have been edited since: those figures would be another profile's.
    pub fn valid_report(&self) -> Option<&Report> {
        self.report.as_ref().filter(|_| !self.is_edited_since_training())
    }

    /// The cross-validated figures of the profile as it is, at its threshold.
    pub fn figures(&self) -> Option<CurvePoint> {
        self.valid_report()?.at(self.threshold)
    }

    /// The cross-validated precision at a threshold, if it holds for the profile as it is.
    pub fn measured_precision_at(&self, threshold: f64) -> Option<f64> {
        let report = self.valid_report()?;
        let point = report.curve.iter().rfind(|point| point.threshold <= threshold)?;
        let accepted = (point.recall * report.examples as f64 / point.precision).round();
        (accepted >= LEAST_ACCEPTED).then_some(point.precision)
    }
}
