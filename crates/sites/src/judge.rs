//! From the scores of pages to a site's categories.

use store::sites::{Category, Page};
use topics::{Classifier, Profile};

use crate::tree::{Tree, is_for};

/// Learned thresholds are strict enough for a text on its own, and several pages that agree need less each. So a page
/// that belongs nowhere counts half for its best category, if it has this part of the threshold.
const NEAR: f64 = 0.6;
/// Below this confidence a site gets an extended survey.
pub const UNSURE: f64 = 0.3;

/// The profiles of the categories, ready to apply.
pub struct Judge {
    pub edition: i64,
    pub classifier: Classifier,
    /// One for each profile.
    pub categories: Vec<Category>,
}

pub struct Verdict {
    pub categories: Vec<i64>,
    pub confidence: f64,
}

/// How a site's pages stand to one category.
pub struct Count {
    pub pages: usize,
    pub near: usize,
    pub needed: usize,
}

impl Judge {
    /// Profiles without a category are left out.
    pub fn new(edition: i64, tree: &Tree, mut profiles: Vec<Profile>) -> Self {
        let mut take = |category: &Category| {
            let at = profiles.iter().position(|profile| is_for(&profile.name, category))?;
            Some((category.clone(), profiles.swap_remove(at)))
        };
        let (categories, profiles) = tree.live().filter_map(&mut take).unzip();
        Self { edition, classifier: Classifier::new(profiles), categories }
    }

    pub fn margins(&self, text: &str) -> Vec<(i64, f64)> {
        let scores = self.classifier.scores(text);
        let profiles = self.classifier.profiles();
        let margin = |at: usize| (self.categories[at].id, ((scores[at] - profiles[at].threshold) * 1e3).floor() / 1e3);
        let counts = |&(rank, at): &(usize, usize)| {
            let is_near = rank == 0 && profiles[at].is_learned() && scores[at] >= NEAR * profiles[at].threshold;
            is_near || scores[at] >= profiles[at].threshold
        };
        self.classifier.ranking(&scores).into_iter().enumerate().filter(counts).map(|(_, at)| margin(at)).collect()
    }

    pub fn verdict(&self, pages: &[Page]) -> Verdict {
        let mut categories = Vec::new();
        let mut clarity = 1.0_f64;
        for category in &self.categories {
            let count = Count::of(category, pages);
            categories.extend(count.is_enough().then_some(category.id));
            clarity = clarity.min(count.clarity(pages.len()));
        }
        // Few pages say little, and a site in no category may be of one that the profiles missed.
        let size = pages.len() as f64;
        let confidence = clarity * size / (size + 1.0) * if categories.is_empty() { 0.5 } else { 1.0 };
        Verdict { categories, confidence: (confidence * 1e3).round() / 1e3 }
    }
}

impl Count {
    pub fn of(category: &Category, pages: &[Page]) -> Self {
        let margins = || pages.iter().flat_map(|page| &page.margins).filter(|(id, _)| *id == category.id);
        let belonging = margins().filter(|(_, margin)| *margin >= 0.0).count();
        // One page is never enough, unless the site has no other.
        let needed = (pages.len() * category.share as usize).div_ceil(100).max(pages.len().clamp(1, 2));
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
