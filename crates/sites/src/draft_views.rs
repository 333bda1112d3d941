//! Who has made each draft, what is new in it, and what publishing all drafts would do.

use std::collections::BTreeMap;

use serde::Serialize;
use store::sites::AuditFilter;
use store::{Db, ProfileVersion, Stage};
use topics::Profile;

use crate::judge::Judge;
use crate::tree::{Tree, is_for};
use crate::{Result, Sites, profiles};

const TERMS_NAMED: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    pub category: String,
    /// Those who have edited it, and whoever trained it last.
    pub authors: Vec<String>,
    pub saved: String,
    /// How it differs from the published profile, in words.
    pub changes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct DraftEffect {
    pub category: String,
    pub gained: Vec<String>,
    pub lost: Vec<String>,
    /// Whether filters would get these changes only after review, for want of a measured precision.
    pub waits_for_review: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct DraftsPreview {
    pub drafts: Vec<Draft>,
    /// Of all drafts together, for each category in which a site would change. It need not have a draft itself.
    pub effects: Vec<DraftEffect>,
    pub sites_checked: usize,
    /// False if there are more surveyed sites than were checked.
    pub complete: bool,
}

/// The drafts of the categories that are not deleted.
pub(crate) fn of_categories(db: &Db, tree: &Tree) -> store::Result<Vec<ProfileVersion>> {
    let mut drafts = db.profile_versions()?;
    drafts.retain(|it| it.stage == Stage::Draft && tree.live().any(|category| is_for(&it.name, category)));
    Ok(drafts)
}

fn view(db: &Db, tree: &Tree, version: &ProfileVersion, draft: &Profile) -> Result<Draft> {
    let published = profiles::in_use(db, &draft.name)?;
    let mut authors = db.draft_editors(&draft.name)?;
    let mut changes = Vec::new();
    if draft.learned_differs_from(&published) {
        let filter = AuditFilter {
            subject: Some(&draft.name),
            action: Some("profile.train"),
            until: i64::MAX,
            descending: true,
            ..AuditFilter::default()
        };
        authors.extend(db.audit_entries(&filter, 0, 1)?.into_iter().map(|entry| entry.user));
        changes.push(
            draft
                .report
                .as_ref()
                .map_or("other learned terms".into(), |it| format!("trained on {} examples", it.examples)),
        );
    }
    changes.extend(edits_between(&published, draft));
    authors.retain(|author| !author.is_empty());
    authors.sort();
    authors.dedup();
    Ok(Draft {
        category: tree.named(&draft.name)?.name.clone(),
        authors,
        saved: store::date_time(version.saved_at),
        changes,
    })
}

fn edits_between(published: &Profile, draft: &Profile) -> Vec<String> {
    let is_set_in = |profile: &Profile, term: &String| {
        profile.typed_terms().contains_key(term) || profile.banned_terms().contains(term)
    };
    let weighted =
        draft.typed_terms().iter().filter(|(term, weight)| published.typed_terms().get(*term) != Some(weight));
    let earlier = published.typed_terms().keys().chain(published.banned_terms());
    let groups: [(&str, Vec<String>); 3] = [
        ("terms set", weighted.map(|(term, weight)| format!("{term} ({weight})")).collect()),
        ("banned", draft.banned_terms().difference(published.banned_terms()).cloned().collect()),
        ("taken back", earlier.filter(|term| !is_set_in(draft, term)).cloned().collect()),
    ];
    let in_words = |(what, terms): (&str, Vec<String>)| {
        let more = terms.len().saturating_sub(TERMS_NAMED);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("{what}: {}{rest}", terms[..terms.len() - more].join(", "))
    };
    let mut edits: Vec<String> = groups.into_iter().filter(|(_, terms)| !terms.is_empty()).map(in_words).collect();
    if published.term_count() > 0 && published.threshold != draft.threshold {
        edits.push(format!("threshold {} in place of {}", draft.threshold, published.threshold));
    }
    edits
}

impl Sites {
    /// `None` if the category has no draft.
    pub fn draft(&self, category: &str) -> Result<Option<Draft>> {
        self.read(|db| {
            let tree = Tree::load(db)?;
            let category = tree.named(category)?;
            let version = of_categories(db, &tree)?.into_iter().find(|it| is_for(&it.name, category));
            version.map(|it| view(db, &tree, &it, &profiles::editable(db, &it.name)?)).transpose()
        })
    }

    /// What [`Sites::publish_all`] would do.
    pub fn preview_drafts(&self) -> Result<DraftsPreview> {
        self.adopt_profiles()?;
        let (drafts, judge, tree) = self.read(|db| {
            let tree = Tree::load(db)?;
            let (mut drafts, mut working) = (Vec::new(), Vec::new());
            for version in of_categories(db, &tree)? {
                let draft = profiles::editable(db, &version.name)?;
                drafts.push(view(db, &tree, &version, &draft)?);
                working.push(draft);
            }
            Ok((drafts, Judge::load(db, &tree, &working)?, tree))
        })?;
        let mut effects = BTreeMap::<&str, DraftEffect>::new();
        let mut sites_checked = 0;
        let complete = drafts.is_empty()
            || self.try_on_sites(&judge, &tree, |trial| {
                sites_checked += 1;
                for (category, gains) in trial.changes.iter().filter_map(|(id, gains)| Some((tree.get(*id)?, *gains))) {
                    let effect = effects.entry(&category.name).or_insert_with(|| DraftEffect {
                        category: category.name.clone(),
                        waits_for_review: !judge.trusted.contains(&category.id),
                        ..DraftEffect::default()
                    });
                    let hosts = if gains { &mut effect.gained } else { &mut effect.lost };
                    hosts.push(trial.site.host.clone());
                }
            })?;
        Ok(DraftsPreview { drafts, effects: effects.into_values().collect(), sites_checked, complete })
    }
}
