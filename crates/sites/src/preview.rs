//! What a category's draft would change if it were published.

use serde::Serialize;
use store::sites::Page;

use crate::judge::{Count, Judge};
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
    /// Sites on which an editor or a list has decided, and which therefore stay: how often the draft agrees.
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

impl Sites {
    /// The sites that would gain or lose the category if its draft were published.
    pub fn preview(&self, category: &str) -> Result<Preview> {
        self.adopt_profiles()?;
        let (category, judge, sites) = self.read(|db| {
            let tree = Tree::load(db)?;
            let category = tree.named(category)?.clone();
            // The other profiles matter too, since a page that belongs nowhere counts only for its best category.
            let draft = profiles::editable(db, &category.name)?;
            let mut profiles = db.published_profiles()?;
            profiles.retain(|profile| profile.name != draft.name);
            profiles.push(draft);
            let judge = Judge::new(0, &tree, profiles);
            Ok((category, judge, db.surveyed_sites(PREVIEW_PAGES + 1)?))
        })?;
        let mut preview = Preview { category: category.name.clone(), ..Preview::default() };
        for site in &sites {
            if preview.pages_checked >= PREVIEW_PAGES {
                break;
            }
            let stored = self.store.read(|db| db.pages_of(site.id))?;
            let before = Count::of(&category, &stored).pages;
            let pages = stored.into_iter().map(|page| self.score(&judge, page)).collect::<Result<Vec<Page>>>()?;
            let count = Count::of(&category, &pages);
            let seen = PreviewedSite { host: site.host.clone(), pages: pages.len(), before, after: count.pages };
            match (site.decided_by, site.categories.contains(&category.id), count.is_enough()) {
                (Some(_), has, would) if has == would => preview.decided_agreeing += 1,
                (Some(_), ..) => preview.decided_differing.push(seen),
                (None, false, true) => preview.gained.push(seen),
                (None, true, false) => preview.lost.push(seen),
                (None, ..) => {}
            }
            preview.sites_checked += 1;
            preview.pages_checked += pages.len();
        }
        preview.complete = preview.sites_checked == sites.len();
        Ok(preview)
    }
}
