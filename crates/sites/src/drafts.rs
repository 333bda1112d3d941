//! The way from a category to its profile, and to the draft that is to replace it.

use serde_json::json;
use topics::Profile;

use crate::tree::Tree;
use crate::{Edit, Error, Result, Sites, audit, draft_views, profiles};

impl Sites {
    /// The category's draft, else its published profile, else an empty one. Its `report` has the curve of precision
    /// and recall.
    pub fn category_profile(&self, category: &str) -> Result<Profile> {
        self.adopt_profiles()?;
        self.read(|db| profiles::editable(db, &Tree::load(db)?.named(category)?.name))
    }

    /// As [`Sites::edit_profile`], for a category that must exist.
    pub fn edit_draft(&self, user: &str, category: &str, edit: &Edit) -> Result<Profile> {
        self.adopt_profiles()?;
        self.write(|db| profiles::edit(db, user, &Tree::load(db)?.named(category)?.name, edit))
    }

    /// Publishes the draft. Surveyed sites follow as [`Sites::reclassify`] or a running scheduler gets to them.
    pub fn publish(&self, user: &str, category: &str) -> Result<()> {
        self.adopt_profiles()?;
        self.write(|db| {
            let name = db.profile_name(&Tree::load(db)?.named(category)?.name)?;
            let no_draft = || Error::Invalid(format!("{name:?} has no draft; train it or edit its terms first"));
            db.mark_site_profile(&name)?;
            profiles::publish_draft(db, user, &name)?.then_some(()).ok_or_else(no_draft)
        })
    }

    /// Goes back to the published profile. The draft is kept as an earlier version.
    pub fn discard_draft(&self, user: &str, category: &str) -> Result<()> {
        if !self.category(category)?.draft {
            return Err(Error::NotFound(format!("{category:?} has no draft; it may have been published already")));
        }
        self.write(|db| {
            let name = db.profile_name(category)?;
            let draft = db.versions_of_profile(&name)?.into_iter().find(|it| it.stage == store::Stage::Draft);
            db.shelve_draft(&name)?;
            db.forget_draft_editors(&name)?;
            Ok(audit::record(db, user, "profile.discard", &name, draft.map(|it| json!({"version": it.version})), ())?)
        })
    }

    /// Publishes the draft of every category that has one, all at once, and names them.
    pub fn publish_all(&self, user: &str) -> Result<Vec<String>> {
        self.adopt_profiles()?;
        self.write(|db| {
            let tree = Tree::load(db)?;
            let publish = |draft: store::ProfileVersion| {
                db.mark_site_profile(&draft.name)?;
                profiles::publish_draft(db, user, &draft.name)?;
                Ok(tree.named(&draft.name)?.name.clone())
            };
            draft_views::of_categories(db, &tree)?.into_iter().map(publish).collect()
        })
    }
}
