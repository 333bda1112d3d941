//! A category's profile as people read it, and what is done to drafts as a whole.

use serde::Serialize;
use serde_json::json;
use topics::{Profile, Report};

use crate::{Error, Result, Sites, TermWeight, audit};

const TERMS_FOR: usize = 40;
const TERMS_AGAINST: usize = 20;

#[derive(Clone, Debug, Serialize)]
pub struct ProfileView {
    pub threshold: f64,
    /// Whether a person set the threshold, so that training leaves it alone.
    pub threshold_is_fixed: bool,
    pub terms: usize,
    pub typed: Vec<TermWeight>,
    pub banned: Vec<String>,
    /// The learned terms that speak most for the category, and most against it.
    pub strongest: Vec<TermWeight>,
    pub strongest_against: Vec<TermWeight>,
    pub report: Option<Report>,
}

impl From<Profile> for ProfileView {
    fn from(profile: Profile) -> Self {
        let typed = profile.typed_terms();
        let learned = |terms: Vec<(String, f64)>, most: usize| {
            let terms = terms.into_iter().filter(|(term, _)| !typed.contains_key(term));
            terms.take(most).map(|(term, weight)| TermWeight { term, weight }).collect()
        };
        Self {
            threshold: profile.threshold,
            threshold_is_fixed: profile.threshold_is_fixed,
            terms: profile.term_count(),
            typed: typed.iter().map(|(term, &weight)| TermWeight { term: term.clone(), weight }).collect(),
            banned: profile.banned_terms().iter().cloned().collect(),
            strongest: learned(profile.strongest(TERMS_FOR + typed.len()), TERMS_FOR),
            strongest_against: learned(profile.strongest_against(TERMS_AGAINST + typed.len()), TERMS_AGAINST),
            report: profile.report.clone(),
        }
    }
}

impl Sites {
    /// Goes back to the published profile. The draft is kept as an earlier version.
    pub fn discard_draft(&self, user: &str, category: &str) -> Result<()> {
        if !self.category(category)?.draft {
            return Err(Error::NotFound(format!("{category:?} has no draft; it may have been published already")));
        }
        self.write(|db| {
            let name = db.profile_name(category)?;
            let draft = db.versions_of_profile(&name)?.into_iter().find(|it| it.stage == store::Stage::Draft);
            db.shelve_draft(&name)?;
            Ok(audit::record(db, user, "profile.discard", &name, draft.map(|it| json!({"version": it.version})), ())?)
        })
    }

    /// Publishes the draft of every category that has one, and names them.
    pub fn publish_all(&self, user: &str) -> Result<Vec<String>> {
        let drafts = self.categories()?.into_iter().filter(|category| category.draft && !category.deleted);
        drafts.map(|category| self.publish(user, &category.name).map(|()| category.name)).collect()
    }
}
