//! A category's draft: editing it, seeing what it would change, publishing it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Db;
use store::sites::{Category, Page};
use topics::Profile;

use crate::categories::Tree;
use crate::judge::{Count, Judge};
use crate::{Error, Result, Sites, audit};

/// A preview reads the pages of the sites that were surveyed last, up to this many.
const PREVIEW_PAGES: usize = 5000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProfileEdit {
    /// Terms to add or to give another weight; a whole list of them for an import.
    pub weights: BTreeMap<String, f64>,
    /// Terms that are to count for nothing.
    pub ban: Vec<String>,
    /// Terms whose typed weight or ban is taken back.
    pub forget: Vec<String>,
    pub threshold: Option<f64>,
    /// Goes back to the threshold that training chose.
    pub automatic_threshold: bool,
}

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

/// The draft, else the published profile, else an empty one.
pub(crate) fn working(db: &Db, category: &Category) -> Result<Profile> {
    let name = db.profile_name(&category.name)?;
    Ok(db.working_profile(&name)?.unwrap_or_else(|| Profile::new(&name)))
}

/// What the audit log keeps of a profile; each typed or banned term is a field, so that only changed ones show.
fn logged(profile: &Profile) -> Value {
    let mut fields = json!({"threshold": profile.threshold, "terms": profile.term_count()});
    if let Some(report) = &profile.report {
        (fields["examples"], fields["precision"]) = (json!(report.examples), json!(report.precision));
        fields["recall"] = json!(report.recall);
    }
    profile.typed_terms().iter().for_each(|(term, weight)| fields[format!("term {term}")] = json!(weight));
    profile.banned_terms().iter().for_each(|term| fields[format!("term {term}")] = json!("banned"));
    fields
}

/// Saves the draft of any profile, with its entry in the audit log.
pub fn save_draft(db: &Db, user: &str, action: &str, profile: &Profile) -> store::Result<()> {
    let before = db.working_profile(&profile.name)?;
    audit::record(db, user, action, &profile.name, before.as_ref().map(logged), logged(profile))?;
    db.save_draft(profile)
}

/// Whether a draft's typed terms, bans or fixed threshold differ from those of the published profile.
pub fn has_unpublished_edits(db: &Db, draft: &Profile) -> store::Result<bool> {
    let fixed = |profile: &Profile| profile.threshold_is_fixed.then_some(profile.threshold);
    Ok(db.published_profile(&draft.name)?.is_some_and(|published| {
        published.typed_terms() != draft.typed_terms()
            || published.banned_terms() != draft.banned_terms()
            || fixed(&published) != fixed(draft)
    }))
}

/// Publishes the draft of any profile, with its entry in the audit log; false if there is none.
pub fn publish_draft(db: &Db, user: &str, name: &str) -> store::Result<bool> {
    let before = published(db, name)?;
    let had_draft = db.publish_draft(name)?;
    audit::record(db, user, "profile.publish", name, before, published(db, name)?).map(|()| had_draft)
}

pub fn withdraw_profile(db: &Db, user: &str, name: &str) -> store::Result<()> {
    audit::record(db, user, "profile.withdraw", name, published(db, name)?, ())?;
    db.withdraw_profile(name)
}

/// What the audit log keeps of a publication. The entries of its draft say what is new in it.
fn published(db: &Db, name: &str) -> store::Result<Option<Value>> {
    let published = db.versions_of_profile(name)?.into_iter().find(|it| it.stage == store::Stage::Published);
    Ok(published.map(|it| json!({"version": it.version})))
}

impl Sites {
    /// The category's draft, else its published profile, else an empty one. Its `report` has the curve of precision
    /// and recall.
    pub fn profile(&self, category: &str) -> Result<Profile> {
        self.adopt_profiles()?;
        self.read(|db| working(db, Tree::load(db)?.named(category)?))
    }

    /// Changes the draft, or starts one. Nothing reaches a filter before it is published.
    pub fn edit_profile(&self, user: &str, category: &str, edit: &ProfileEdit) -> Result<Profile> {
        self.adopt_profiles()?;
        self.write(|db| {
            let mut profile = working(db, Tree::load(db)?.named(category)?)?;
            edit.forget.iter().for_each(|term| _ = profile.forget(term));
            edit.weights.iter().try_for_each(|(term, weight)| profile.set_weight(term, *weight))?;
            edit.ban.iter().try_for_each(|term| profile.ban(term))?;
            if edit.threshold.is_some() || edit.automatic_threshold {
                profile.set_threshold(edit.threshold.filter(|_| !edit.automatic_threshold))?;
            }
            save_draft(db, user, "profile.edit", &profile)?;
            Ok(profile)
        })
    }

    /// The sites that would gain or lose the category if its draft were published.
    pub fn preview(&self, category: &str) -> Result<Preview> {
        self.adopt_profiles()?;
        let (category, judge, sites) = self.read(|db| {
            let tree = Tree::load(db)?;
            let category = tree.named(category)?.clone();
            // The other profiles matter too, since a page that belongs nowhere counts only for its best category.
            let (draft, mut profiles) = (working(db, &category)?, db.published_profiles()?);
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

    /// Publishes the draft. Surveyed sites follow as [`Sites::reclassify`] or a running scheduler gets to them.
    pub fn publish(&self, user: &str, category: &str) -> Result<()> {
        self.adopt_profiles()?;
        self.write(|db| {
            let name = db.profile_name(&Tree::load(db)?.named(category)?.name)?;
            let no_draft = || Error::Invalid(format!("{name:?} has no draft; train it or edit its terms first"));
            db.mark_site_profile(&name)?;
            publish_draft(db, user, &name)?.then_some(()).ok_or_else(no_draft)
        })
    }

    /// Classifies every site that is behind its pages or the published profiles, and says how many there were.
    pub fn reclassify(&self) -> Result<usize> {
        // Without surveyed sites there is no need to load the profiles.
        if self.store.read(|db| db.sites_behind(i64::MAX, 1))?.is_empty() {
            return Ok(0);
        }
        let mut total = 0;
        while let count @ 1.. = self.classify_some()? {
            total += count;
        }
        Ok(total)
    }
}
