//! What a category's draft would change if it were published.

use std::collections::BTreeMap;

use serde::Serialize;
use store::sites::{Page, Site};

use crate::judge::{Count, Judge, Verdict};
use crate::review::Ruling;
use crate::tree::Tree;
use crate::{Result, Sites, profiles};

/// A preview reads the pages of the sites that were surveyed last, up to this many.
const PREVIEW_PAGES: usize = 5000;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Preview {
    pub category: String,
    pub sites_checked: usize,
    pub pages_checked: usize,
    /// False if there are more surveyed sites than were checked.
    pub complete: bool,
    pub gained: Vec<PreviewedSite>,
    pub lost: Vec<PreviewedSite>,
    /// What would happen to other categories: a page counts half only for its best one.
    pub others: Vec<OtherChange>,
    /// Whether filters would get these changes only after review, for want of a measured precision.
    pub waits_for_review: bool,
    /// Sites on which an editor or a list has decided, and which stay as they are: how often the draft agrees.
    pub decided_agreeing: usize,
    pub decided_differing: Vec<PreviewedSite>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PreviewedSite {
    pub host: String,
    pub pages: usize,
    /// The pages that belong to the category now, and by the draft.
    pub before: usize,
    pub after: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct OtherChange {
    pub host: String,
    pub category: String,
    /// Or else it loses it.
    pub gains: bool,
}

/// One site under profiles that are not published.
pub(crate) struct Trial {
    pub site: Site,
    stored: Vec<Page>,
    /// As these profiles score them.
    pages: Vec<Page>,
    verdict: Verdict,
    /// Whether it gains or loses each category that changes.
    pub changes: BTreeMap<i64, bool>,
}

impl Sites {
    /// The sites that would gain or lose the category if its draft were published.
    pub fn preview(&self, category: &str) -> Result<Preview> {
        self.adopt_profiles()?;
        let (tree, category, judge) = self.read(|db| {
            let tree = Tree::load(db)?;
            let category = tree.named(category)?.clone();
            let judge = Judge::load(db, &tree, &[profiles::editable(db, &category.name)?])?;
            Ok((tree, category, judge))
        })?;
        let waits_for_review = !judge.trusted.contains(&category.id);
        let mut preview = Preview { category: category.name.clone(), waits_for_review, ..Preview::default() };
        let complete = self.try_on_sites(&judge, &tree, |Trial { site, stored, pages, verdict, mut changes }| {
            let [before, after] = [&stored, &pages].map(|pages| Count::of(&category, pages).pages);
            let seen = PreviewedSite { host: site.host.clone(), pages: pages.len(), before, after };
            match changes.remove(&category.id) {
                Some(true) => preview.gained.push(seen),
                Some(false) => preview.lost.push(seen),
                None if site.decided_by.is_none() => {}
                None if site.categories.contains(&category.id) == verdict.categories.contains(&category.id) => {
                    preview.decided_agreeing += 1
                }
                None => preview.decided_differing.push(seen),
            }
            preview.others.extend(changes.into_iter().filter_map(|(id, gains)| {
                Some(OtherChange { host: site.host.clone(), category: tree.get(id)?.name.clone(), gains })
            }));
            preview.sites_checked += 1;
            preview.pages_checked += pages.len();
        })?;
        Ok(Preview { complete, ..preview })
    }

    /// Judges the sites that were surveyed last without storing anything, and says whether these were all.
    pub(crate) fn try_on_sites(&self, judge: &Judge, tree: &Tree, mut take: impl FnMut(Trial)) -> Result<bool> {
        let mut pages_checked = 0;
        for site in self.store.read(|db| db.surveyed_sites(PREVIEW_PAGES + 1))? {
            if pages_checked >= PREVIEW_PAGES {
                return Ok(false);
            }
            let stored = self.store.read(|db| db.pages_of(site.id))?;
            let pages = stored.iter().map(|page| self.score(judge, page.clone())).collect::<Result<Vec<Page>>>()?;
            // The very steps of a classification, so that the two cannot differ.
            let (verdict, unable) = (judge.verdict(&pages), self.unable_to_read(judge, &pages)?);
            let changes = self.store.read(|db| Ruling::on(db, judge, tree, site.id, &verdict, &unable))?.changes();
            pages_checked += pages.len();
            take(Trial { site, stored, pages, verdict, changes });
        }
        Ok(true)
    }
}
