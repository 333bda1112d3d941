//! From the scores of pages to a site's categories.

use std::collections::HashMap;

use store::Db;
use store::sites::{Category, Page};
use topics::{Classifier, Profile};

use crate::tree::{Tree, is_for};
use crate::{edition, review};

/// Learned thresholds are strict enough for a text on its own, and several pages that agree need less each. So a page
/// counts half for its best learned category, if it has this part of the threshold.
const NEAR: f64 = 0.6;
/// Below this confidence a site gets an extended survey.
pub const UNSURE: f64 = 0.3;

/// The profiles of the categories, ready to apply.
pub struct Judge {
    pub edition: i64,
    pub classifier: Classifier,
    /// One for each profile.
    pub categories: Vec<Category>,
    /// The categories whose verdicts go to filters without review.
    pub trusted: Vec<i64>,
    /// Those for which that holds even where pages that only come near decide.
    pub trusted_near: Vec<i64>,
    /// Whether the operator has chosen to hold nothing back.
    pub trusts_all: bool,
}

pub struct Verdict {
    pub categories: Vec<i64>,
    /// Those among them that need the pages which only come near.
    pub near: Vec<i64>,
    pub confidence: f64,
}

/// How a site's pages stand to one category.
pub struct Count {
    pub pages: usize,
    pub near: usize,
    pub needed: usize,
}

impl Judge {
    /// The published profiles, with `drafts` in place of their own. Those without a category are left out.
    pub fn load(db: &Db, tree: &Tree, drafts: &[Profile]) -> store::Result<Self> {
        let mut unmatched = db.published_profiles()?;
        let versions = review::published_versions(db, tree)?;
        let least_precision = db.survey_settings()?.least_precision;
        let (mut categories, mut profiles, mut trusted, mut trusted_near) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for category in tree.live() {
            let published =
                unmatched.iter().position(|it| is_for(&it.name, category)).map(|at| unmatched.swap_remove(at));
            let (profile, reviewed) = match (drafts.iter().find(|it| is_for(&it.name, category)), published) {
                (Some(draft), published) if published.as_ref() != Some(draft) => (draft.clone(), None),
                (_, Some(published)) => (published, review::reviewed_precision(db, &versions, category.id)?),
                (_, None) => continue,
            };
            // Real sites say more than the examples do.
            let is_trusted = |threshold| {
                review::suffices(reviewed.or_else(|| profile.measured_precision_at(threshold)), least_precision)
            };
            trusted.extend(is_trusted(profile.threshold).then_some(category.id));
            trusted_near.extend(is_trusted(NEAR * profile.threshold).then_some(category.id));
            categories.push(category.clone());
            profiles.push(profile);
        }
        let classifier = Classifier::new(profiles);
        Ok(Self {
            edition: edition::current(db)?,
            classifier,
            categories,
            trusted,
            trusted_near,
            trusts_all: least_precision == 0,
        })
    }

    pub fn margins(&self, text: &str) -> Vec<(i64, f64)> {
        let scores = self.classifier.scores(text);
        let profiles = self.classifier.profiles();
        // By the thresholds that training chose, so that moving one category's threshold cannot affect another.
        let lead = |at: usize| {
            scores[at] - profiles[at].report.as_ref().map_or(profiles[at].threshold, |it| it.chosen_threshold)
        };
        let learned = (0..profiles.len()).filter(|&at| profiles[at].is_learned() && scores[at] > 0.0);
        let best = learned.max_by(|&a, &b| lead(a).total_cmp(&lead(b)));
        let counts = |&at: &usize| scores[at] >= profiles[at].threshold * if Some(at) == best { NEAR } else { 1.0 };
        let margin = |at: usize| (self.categories[at].id, ((scores[at] - profiles[at].threshold) * 1e3).floor() / 1e3);
        self.classifier.ranking(&scores).into_iter().filter(counts).map(margin).collect()
    }

    /// Whether any profile is bound to the languages of its examples.
    pub fn minds_languages(&self) -> bool {
        self.classifier.profiles().iter().any(|profile| !profile.languages().is_empty())
    }

    /// The categories whose profiles were not trained in the language of most of these texts.
    pub fn unable_to_read(&self, texts: &[String]) -> Vec<i64> {
        // Profiles of one training mostly share their languages.
        let mut answers = HashMap::new();
        let mut unable = Vec::new();
        for (category, profile) in self.categories.iter().zip(self.classifier.profiles()) {
            let is_able = || 2 * texts.iter().filter(|text| profile.knows_language_of(text)).count() >= texts.len();
            unable.extend((!*answers.entry(profile.languages()).or_insert_with(is_able)).then_some(category.id));
        }
        unable
    }

    pub fn verdict(&self, pages: &[Page]) -> Verdict {
        let mut categories = Vec::new();
        let mut near = Vec::new();
        let mut clarity = 1.0_f64;
        for category in &self.categories {
            let count = Count::of(category, pages);
            categories.extend(count.is_enough().then_some(category.id));
            near.extend((count.is_enough() && count.pages < count.needed).then_some(category.id));
            clarity = clarity.min(count.clarity(pages.len()));
        }
        // Few pages say little, and a site in no category may be of one that the profiles missed.
        let size = pages.len() as f64;
        let confidence = clarity * size / (size + 1.0) * if categories.is_empty() { 0.5 } else { 1.0 };
        Verdict { categories, near, confidence: (confidence * 1e3).round() / 1e3 }
    }
}

impl Count {
    pub fn of(category: &Category, pages: &[Page]) -> Self {
        let margins = || pages.iter().flat_map(|page| &page.margins).filter(|(id, _)| *id == category.id);
        let belonging = margins().filter(|(_, margin)| *margin >= 0.0).count();
        let least = match category.least_pages {
            // One page is never enough, unless the site has no other.
            0 => pages.len().clamp(1, 2),
            least => least as usize,
        };
        let needed = (pages.len() * category.share as usize).div_ceil(100).max(least);
        Self { pages: belonging, near: margins().count() - belonging, needed }
    }

    fn votes(&self) -> f64 {
        self.pages as f64 + self.near as f64 / 2.0
    }

    pub fn is_enough(&self) -> bool {
        self.votes() >= self.needed as f64
    }

    /// 0 where the votes stand on the line, up to 1 where they are twice as many, all, or none.
    fn clarity(&self, pages: usize) -> f64 {
        let line = self.needed as f64 - 0.25;
        let room = if self.is_enough() { line.min(pages as f64 - line) } else { line };
        ((self.votes() - line).abs() / room).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_comes_near_counts_half() {
        assert!(Count { pages: 1, near: 2, needed: 2 }.is_enough());
        assert!(!Count { pages: 1, near: 1, needed: 2 }.is_enough());
    }

    #[test]
    fn a_count_is_clearest_far_from_the_line() {
        let [none, just_short, just_enough, twice] =
            [0, 3, 4, 8].map(|pages| Count { pages, near: 0, needed: 4 }.clarity(12));
        assert_eq!([none, twice], [1.0, 1.0]);
        assert!(just_short < UNSURE && just_enough < UNSURE);
    }
}
