//! Applies any number of profiles to a text in one pass.

use super::{
    Explanation, Part, Profile,
    terms::{Bag, repetition},
    typed::{Found, TypedTerms, claimed_words},
    weights::Weights,
};
use crate::text::Words;

pub struct Classifier {
    profiles: Vec<Profile>,
    learned: Weights,
    typed: TypedTerms,
}

impl Classifier {
    pub fn new(profiles: Vec<Profile>) -> Self {
        Classifier { learned: Weights::new(&profiles), typed: TypedTerms::new(&profiles), profiles }
    }

    pub fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    /// A score for each profile. The text belongs to those whose threshold it reaches.
    pub fn scores(&self, text: &str) -> Vec<f64> {
        self.scores_with(text, |found| found.weight())
    }

    /// As [`scores`](Self::scores), but a typed term counts once, so that a faint word cannot carry a long text by
    /// being repeated.
    pub fn scores_of_distinct_terms(&self, text: &str) -> Vec<f64> {
        self.scores_with(text, |found| found.term.weight)
    }

    fn scores_with(&self, text: &str, weight: fn(&Found<'_>) -> f64) -> Vec<f64> {
        let words = Words::new(text);
        let mut scores = vec![0.0; self.profiles.len()];
        let bag = (!self.learned.is_empty()).then(|| Bag::new(&words, |_| false));
        let length = bag.as_ref().map_or(1.0, Bag::length);
        if let Some(bag) = &bag {
            scores.iter_mut().zip(self.learned.sums(bag)).for_each(|(score, sum)| *score = f64::from(sum) / length);
        }
        for found in self.typed.find(&words).chunk_by(|a, b| a.term.profile == b.term.profile) {
            let profile = found[0].term.profile;
            let typed: f64 = found.iter().map(weight).sum();
            scores[profile] += match bag.as_ref().filter(|_| self.profiles[profile].is_learned()) {
                Some(bag) => {
                    let losses = bag.losses(found.iter().flat_map(|found| &found.places));
                    let overruled = losses.iter().map(|(unit, loss)| loss * self.learned.of_unit(bag, unit, profile));
                    (typed - overruled.sum::<f64>()) / length
                }
                None => typed,
            };
        }
        scores
    }

    /// The profiles by how far these scores lie above their thresholds, best first. Those for which nothing in the text
    /// counted are left out.
    pub fn ranking(&self, scores: &[f64]) -> Vec<usize> {
        Self::ranked(self.margins(scores).collect())
    }

    /// The start of [`Self::ranking`]: the profiles whose threshold is reached, or else the one that comes nearest.
    pub fn leaders(&self, scores: &[f64]) -> Vec<usize> {
        let best = self.margins(scores).map(|(margin, _)| margin).fold(f64::MIN, f64::max);
        let mut leaders = Self::ranked(self.margins(scores).filter(|(margin, _)| *margin >= best.min(0.0)).collect());
        if best < 0.0 {
            leaders.truncate(1);
        }
        leaders
    }

    fn margins<'a>(&'a self, scores: &'a [f64]) -> impl Iterator<Item = (f64, usize)> + 'a {
        let scored = scores.iter().zip(&self.profiles).enumerate();
        let counted = scored.filter(|(_, (score, profile))| **score != 0.0 || profile.threshold <= 0.0);
        counted.map(|(index, (score, profile))| (score - profile.threshold, index))
    }

    fn ranked(mut margins: Vec<(f64, usize)>) -> Vec<usize> {
        margins.sort_by(|a, b| b.0.total_cmp(&a.0));
        margins.into_iter().map(|(_, profile)| profile).collect()
    }

    /// The score of one profile, word by word. It is empty for an index past the last profile.
    pub fn explain(&self, profile: usize, text: &str) -> Explanation {
        let Some(Profile { name, threshold, .. }) = self.profiles.get(profile) else { return Explanation::default() };
        let words = Words::new(text);
        let mut found = self.typed.find(&words);
        found.retain(|found| found.term.profile == profile);
        let typed_part = |found: &Found<'_>| Part {
            term: found.term.text.clone(),
            weight: found.weight(),
            typed: true,
            spans: found.places.iter().map(|place| words.span(place.clone())).collect(),
        };
        let mut parts: Vec<Part> = found.iter().map(typed_part).collect();
        if self.profiles[profile].is_learned() {
            parts.extend(self.learned_parts(profile, &words, &claimed_words(&words, &found)));
            let length = Bag::new(&words, |_| false).length();
            parts.iter_mut().for_each(|part| part.weight /= length);
        }
        parts.retain(|part| part.weight != 0.0);
        parts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // Taken from `scores`, so that rounding can never make the two disagree about a text at the threshold.
        let score = self.scores(text)[profile];
        Explanation { profile: name.clone(), threshold: *threshold, score, belongs: score >= *threshold, parts }
    }

    fn learned_parts(&self, profile: usize, words: &Words<'_>, claimed: &[bool]) -> Vec<Part> {
        let bag = Bag::new(words, |word| claimed[word]);
        let part = |unit| {
            let weight = self.learned.of_unit(&bag, unit, profile) * repetition(unit.count);
            Part { term: bag.written(unit), weight, typed: false, spans: Vec::new() }
        };
        let mut parts: Vec<Part> = bag.units.iter().map(part).collect();
        for (unit, place) in &bag.places {
            parts[*unit].spans.push(bag.span(&bag.units[*unit], place.clone()));
        }
        parts
    }
}
