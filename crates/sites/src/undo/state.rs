//! All that an editor's change can touch of one site, and the way back to it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use store::Db;
use store::sites::{Arrival, Claim, Example, Origin, Site, Status};

use crate::claims::{self, Revision};
use crate::tree::Tree;
use crate::{Result, SYSTEM_USER, edition, review};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    site: Site,
    claims: Vec<Claim>,
    arrivals: Vec<Arrival>,
    is_overruled: Option<bool>,
    /// What the site has taught; `None` in a record whose change left that alone.
    examples: Option<Vec<Example>>,
}

impl State {
    pub fn of(db: &Db, site: &Site) -> Result<Self> {
        Ok(Self {
            site: site.clone(),
            claims: db.claims_of(site.id)?,
            arrivals: db.arrivals_of(site.id)?,
            is_overruled: db.findings(site.id)?.is_overruled,
            examples: Some(db.examples_from(&site.host)?),
        })
    }

    /// Texts are large, so a record keeps only those that undoing it has to bring back.
    pub(super) fn keep_examples_changed_in(&mut self, after: &mut Self) {
        let ids = |examples: &Option<Vec<Example>>| examples.iter().flatten().map(|it| it.id).collect::<Vec<_>>();
        if ids(&self.examples) == ids(&after.examples.take()) && self.site.teaches == after.site.teaches {
            self.examples = None;
        }
    }

    /// An editor other than `user` who has made or relabelled one of the site's examples since then.
    pub(super) fn other_teacher_since(&self, user: &str, since: i64) -> Option<&str> {
        let later = self.examples.iter().flatten().filter(|it| it.category >= 0 && it.added_at >= since);
        later.map(|it| it.added_by.as_str()).find(|name| ![user, SYSTEM_USER].contains(name))
    }

    /// With the categories as they are today, since some may have been merged.
    fn present_claims(&self, tree: &Tree) -> BTreeSet<Claim> {
        self.claims.iter().map(|claim| Claim { category: tree.current(claim.category), ..*claim }).collect()
    }

    /// The sources that say something else of the site than in the other state.
    fn differing(&self, other: &Self, tree: &Tree) -> BTreeSet<Origin> {
        self.present_claims(tree).symmetric_difference(&other.present_claims(tree)).map(|it| it.origin).collect()
    }

    pub(super) fn list_that_differs_from(&self, other: &Self, tree: &Tree) -> Option<i64> {
        self.differing(other, tree).into_iter().find_map(Origin::list)
    }

    /// Whether editors and lists say the same in both. What surveys and profiles have found may differ.
    pub(super) fn is_decided_as(&self, other: &Self, tree: &Tree) -> bool {
        let is_hidden_as = |status| (self.site.status == status) == (other.site.status == status);
        (&self.site.annotation, &self.site.address) == (&other.site.annotation, &other.site.address)
            && [Status::Deleted, Status::Unlisted].into_iter().all(is_hidden_as)
            && self.differing(other, tree).iter().all(|origin| *origin <= Origin::Profiles)
    }

    /// Goes back from `current`, which began as `after`. The caller saves the site.
    pub(super) fn restore(&self, db: &Db, tree: &Tree, after: &Self, current: &Site) -> Result<Site> {
        let claims = self.restore_claims(db, tree, current)?;
        review::restore_reviews(db, tree, current.id, &self.arrivals, self.is_overruled)?;
        self.restore_examples(db, tree)?;

        let before = &self.site;
        let mut site = current.clone();
        site.annotation = before.annotation.clone();
        site.address = before.address.clone();
        site.teaches = before.teaches.as_ref().map(|ids| ids.iter().map(|id| tree.current(*id)).collect());
        if (current.next_survey, current.due_at) == (after.site.next_survey, after.site.due_at) {
            (site.next_survey, site.due_at) = (before.next_survey, before.due_at);
        }
        let is_surveyed_since = current.surveyed_at != before.surveyed_at;
        let is_wanted_since = before.status == Status::Unlisted && current.rating != before.rating;
        let has_all_claims = claims.len() == self.present_claims(tree).len();
        if is_surveyed_since || is_wanted_since || !has_all_claims {
            site.changed_at = store::now();
            if before.status == Status::Deleted {
                claims::delete(&mut site);
            } else {
                claims::undelete(&mut site, &claims);
            }
            claims::settle(&mut site, &claims);
        } else {
            (site.status, site.decided_by, site.changed_at) = (before.status, before.decided_by, before.changed_at);
            site.categories = claims::combined(&claims);
        }
        // The profiles' old verdict stands only while their rules and the site's pages are the same.
        let is_verdict_fresh = !is_surveyed_since && before.edition == Some(edition::current(db)?);
        site.edition = if is_verdict_fresh { before.edition } else { current.edition.map(|_| -1) };
        Ok(site)
    }

    /// Gives all the site's claims. Those of a list that has been removed since stay away.
    fn restore_claims(&self, db: &Db, tree: &Tree, current: &Site) -> Result<Vec<Claim>> {
        let wanted = self.present_claims(tree);
        let mut revision = Revision::of(db, std::slice::from_ref(current))?;
        let origins: BTreeSet<Origin> =
            wanted.iter().chain(revision.claims_of(current.id)).map(|it| it.origin).collect();
        for origin in origins {
            let list = origin.list().map(|id| db.site_list(id)).transpose()?;
            if list.is_none_or(|list| list.is_some_and(|list| !list.is_leaving)) {
                let own = wanted.iter().copied().filter(|claim| claim.origin == origin).collect();
                // Halfway states must not leave their mark on the site, so these go to a copy.
                revision.replace(&mut current.clone(), origin, own);
            }
        }
        let claims = revision.claims_of(current.id).to_vec();
        revision.write(db)?;
        Ok(claims)
    }

    fn restore_examples(&self, db: &Db, tree: &Tree) -> Result<()> {
        let Some(examples) = &self.examples else { return Ok(()) };
        // A decision makes no counter-example, so any that there is now has been added by someone since.
        let taught = db.examples_from(&self.site.host)?.into_iter().filter(|it| it.category >= 0);
        db.remove_examples(&taught.map(|it| it.id).collect::<Vec<_>>())?;
        let present = |example: &Example| Example { category: tree.current(example.category), ..example.clone() };
        Ok(db.put_back_examples(&examples.iter().map(present).collect::<Vec<_>>())?)
    }
}
