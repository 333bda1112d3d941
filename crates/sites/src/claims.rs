//! The one rule that makes a site's categories out of what editors, lists and profiles say.
//!
//! The sources rank from the top: an editor, imports from the latest, subscriptions from the latest, the profiles.
//! Their categories add up, but an editor's decision and a list's `none` set aside all that ranks below them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use store::Db;
use store::sites::{Claim, Decider, Origin, Site, Status, SurveyKind};

/// The time of a survey that is put off for as long as a list decides.
const WHILE_LISTED: i64 = i64::MAX;

/// The lowest source that counts.
pub(crate) fn lowest_counting(claims: &[Claim]) -> Origin {
    let sets_aside = |claim: &&Claim| claim.origin == Origin::Editor || claim.category == Claim::NONE;
    claims.iter().filter(sets_aside).map(|claim| claim.origin).fold(Origin::Profiles, Origin::max)
}

/// In rising order, each once.
fn categories_of<'a>(claims: impl Iterator<Item = &'a Claim>) -> Vec<i64> {
    let mut categories: Vec<i64> = claims.map(|claim| claim.category).filter(|id| *id != Claim::NONE).collect();
    categories.sort_unstable();
    categories.dedup();
    categories
}

/// The categories that filters get, in rising order.
pub(crate) fn combined(claims: &[Claim]) -> Vec<i64> {
    let lowest = lowest_counting(claims);
    categories_of(claims.iter().filter(|claim| claim.origin >= lowest))
}

/// The categories that filters would get without an editor's decision.
pub(crate) fn without_editor(mut claims: Vec<Claim>) -> Vec<i64> {
    claims.retain(|claim| claim.origin != Origin::Editor);
    combined(&claims)
}

/// The categories that one source gives, in rising order; `None` if it says nothing.
pub(crate) fn said_by(claims: &[Claim], origin: Origin) -> Option<Vec<i64>> {
    let own = || claims.iter().filter(move |claim| claim.origin == origin);
    own().next().map(|_| categories_of(own()))
}

/// Replaces what one source says of a site; no categories say that it has none. The caller saves the site.
pub(crate) fn set(db: &Db, site: &mut Site, origin: Origin, categories: &[i64]) -> store::Result<()> {
    replace(db, site, origin, Claim::all(origin, categories).collect())
}

/// The source no longer says anything of the site. The caller saves the site.
pub(crate) fn withdraw(db: &Db, site: &mut Site, origin: Origin) -> store::Result<()> {
    replace(db, site, origin, Vec::new())
}

fn replace(db: &Db, site: &mut Site, origin: Origin, new: Vec<Claim>) -> store::Result<()> {
    let mut revision = Revision::of(db, std::slice::from_ref(site))?;
    // An editor's decision is the review that a held verdict waits for.
    let is_review = origin == Origin::Editor && !new.is_empty();
    revision.replace(site, origin, new);
    if is_review {
        revision.replace(site, Origin::Held, Vec::new());
    }
    revision.write(db)
}

/// Changes to the claims of many sites, which are written together. The caller saves the sites.
#[derive(Default)]
pub(crate) struct Revision {
    claims: HashMap<i64, Vec<Claim>>,
    added: Vec<(i64, Claim)>,
    removed: Vec<(i64, Claim)>,
}

impl Revision {
    /// Any other site that it is given must be new.
    pub fn of(db: &Db, sites: &[Site]) -> store::Result<Self> {
        let mut revision = Self::default();
        for (site, claim) in db.claims_of_sites(&sites.iter().map(|site| site.id).collect::<Vec<_>>())? {
            revision.claims.entry(site).or_default().push(claim);
        }
        Ok(revision)
    }

    pub fn claims_of(&self, site: i64) -> &[Claim] {
        self.claims.get(&site).map_or(&[], Vec::as_slice)
    }

    /// Once for each site and source. `new` must be distinct.
    pub fn replace(&mut self, site: &mut Site, origin: Origin, new: Vec<Claim>) {
        let claims = self.claims.entry(site.id).or_default();
        let old: Vec<Claim> = claims.extract_if(.., |claim| claim.origin == origin).collect();
        self.removed.extend(old.iter().filter(|claim| !new.contains(claim)).map(|claim| (site.id, *claim)));
        self.added.extend(new.iter().filter(|claim| !old.contains(claim)).map(|claim| (site.id, *claim)));
        claims.extend(new);
        settle(site, claims);
    }

    /// Also keeps the lists' numbers of entries right.
    pub fn write(self, db: &Db) -> store::Result<()> {
        db.remove_claims(&self.removed)?;
        db.add_claims(&self.added)?;
        let mut growth = BTreeMap::<i64, BTreeMap<i64, i64>>::new();
        for (claims, by) in [(&self.added, 1), (&self.removed, -1)] {
            for (list, category) in claims.iter().filter_map(|(_, it)| Some((it.origin.list()?, it.category))) {
                *growth.entry(list).or_default().entry(category).or_default() += by;
            }
        }
        for (list, categories) in growth {
            let Some(mut list) = db.site_list(list)? else { continue };
            for (category, by) in categories {
                let entries = list.entries.entry(category).or_default();
                *entries = entries.saturating_add_signed(by);
            }
            list.entries.retain(|_, entries| *entries > 0);
            db.save_site_list(&list)?;
        }
        Ok(())
    }
}

/// Gives a site the categories and the status that follow from all its claims.
pub(crate) fn settle(site: &mut Site, claims: &[Claim]) {
    let was_decided_by = site.decided_by;
    site.categories = combined(claims);
    site.decided_by = match claims.iter().map(|claim| claim.origin).max() {
        Some(Origin::Editor) => Some(Decider::Editor),
        Some(Origin::Import(_) | Origin::Subscription(_)) => Some(Decider::List),
        _ => None,
    };
    if site.status == Status::Deleted {
        return;
    }
    if site.decided_by.is_some() {
        site.status = Status::Approved;
        // Lists hold malware and adult sites, which nobody wants fetched unasked.
        let is_newly_listed = site.decided_by == Some(Decider::List) && was_decided_by != site.decided_by;
        if is_newly_listed && site.pages == 0 && site.teaches.is_none() && site.next_survey.is_some() {
            (site.next_survey, site.due_at) = (Some(SurveyKind::Recheck), Some(WHILE_LISTED));
        }
    } else if site.status == Status::Approved || site.status == Status::Classified && claims.is_empty() {
        leave_to_profiles(site);
    } else if !claims.is_empty() {
        site.status = Status::Classified;
    }
}

pub(crate) fn delete(site: &mut Site) {
    (site.status, site.next_survey, site.due_at) = (Status::Deleted, None, None);
}

/// Brings a deleted site back, and leaves any other as it is.
pub(crate) fn undelete(site: &mut Site, claims: &[Claim]) {
    if site.status != Status::Deleted {
        return;
    }
    if site.pages > 0 {
        (site.next_survey, site.due_at) = (Some(SurveyKind::Recheck), Some(store::now()));
    }
    site.status = Status::Approved;
    settle(site, claims);
    site.revive();
}

fn leave_to_profiles(site: &mut Site) {
    if site.pages > 0 {
        site.status = Status::Classified;
        site.edition = Some(-1);
        if site.next_survey.is_none() {
            (site.next_survey, site.due_at) = (Some(SurveyKind::Recheck), Some(store::now()));
        }
        return;
    }
    let is_wanted = site.next_survey.is_some() || site.rating > 0 || !site.annotation.is_empty();
    site.status = Status::Unlisted;
    if is_wanted {
        site.revive();
    }
}

/// Whether a survey is planned, and not put off by a list.
pub(crate) fn awaits_survey(site: &Site) -> bool {
    site.next_survey.is_some() && site.due_at != Some(WHILE_LISTED)
}

#[cfg(test)]
mod tests {
    use super::Origin::*;
    use super::*;

    fn verdict(claims: &[(Origin, i64)]) -> Vec<i64> {
        combined(&claims.iter().map(|&(origin, category)| Claim { origin, category }).collect::<Vec<_>>())
    }

    #[test]
    fn sources_add_up_but_for_what_is_held() {
        assert_eq!(verdict(&[(Import(1), 3), (Profiles, 1), (Subscription(2), 3), (Held, 2)]), [1, 3]);
        assert_eq!(verdict(&[(Profiles, Claim::NONE), (Held, 2), (Subscription(1), 4)]), [4]);
    }

    #[test]
    fn an_editor_and_a_none_set_aside_what_ranks_below() {
        assert_eq!(verdict(&[(Editor, 5), (Import(9), 3), (Profiles, 1)]), [5]);
        let lists = [(Import(1), 1), (Import(2), Claim::NONE), (Subscription(3), 2), (Import(4), 3), (Profiles, 4)];
        assert_eq!(verdict(&lists), [3]);
    }
}
