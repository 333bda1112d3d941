//! What an editor's decision tells about the profiles.

use std::collections::{BTreeMap, BTreeSet};

use store::sites::{Arrival, ArrivalState, Decider, Site};
use store::{Db, Stage};

use crate::edition;
use crate::tree::Tree;

/// With fewer, one mistake in twenty could not show.
const REVIEWS_TO_MEASURE: usize = 20;

/// The number of each category's published profile.
pub(crate) fn published_versions(db: &Db, tree: &Tree) -> store::Result<BTreeMap<i64, u32>> {
    let published = db.profile_versions()?.into_iter().filter(|it| it.stage == Stage::Published);
    Ok(published.filter_map(|it| Some((tree.named(&it.name).ok()?.id, it.version))).collect())
}

/// The share of the published profile's verdicts that editors have approved, once they have reviewed enough.
pub(crate) fn reviewed_precision(db: &Db, versions: &BTreeMap<i64, u32>, category: i64) -> store::Result<Option<f64>> {
    let Some(&version) = versions.get(&category) else { return Ok(None) };
    let (approved, reviewed) = db.reviews_of_profile(category, version)?;
    Ok((reviewed >= REVIEWS_TO_MEASURE).then(|| approved as f64 / reviewed as f64))
}

/// Whether verdicts of this precision go to filters without review.
pub(crate) fn suffices(precision: Option<f64>, least_percent: u32) -> bool {
    precision.unwrap_or(0.0) >= f64::from(least_percent) / 100.0
}

/// Call it before the decision is applied to `site`.
pub(crate) fn record_decision(db: &Db, user: &str, tree: &Tree, site: &Site, chosen: &[i64]) -> store::Result<()> {
    let versions = published_versions(db, tree)?;
    let was_judged = match site.decided_by {
        Some(Decider::Editor) => db.findings(site.id)?.is_overruled.is_some(),
        _ => site.confidence.is_some() && !versions.is_empty(),
    };
    let before = db.arrivals_of(site.id)?;
    let earlier = |category: i64| before.iter().find(|it| tree.current(it.category) == category);
    let is_asked = |it: &Arrival| tree.get(tree.current(it.category)).is_some();
    let proposed: BTreeSet<i64> =
        before.iter().filter(|it| it.is_proposed() && is_asked(it)).map(|it| tree.current(it.category)).collect();
    let now = store::now();
    let reviewed = |&category: &i64| Arrival {
        site: site.id,
        category,
        state: match (proposed.contains(&category), chosen.contains(&category)) {
            (true, true) => ArrivalState::Approved,
            (true, false) => ArrivalState::Rejected,
            (false, _) => ArrivalState::Added,
        },
        joined_at: earlier(category).map_or(now, |it| it.joined_at),
        reviewed_at: Some(now),
        reviewer: Some(user.into()),
        // A second decision is on the same verdict as the first.
        profile_version: earlier(category)
            .and_then(|it| it.profile_version)
            .or_else(|| versions.get(&category).copied().filter(|_| was_judged)),
    };
    let mut after: Vec<Arrival> = proposed.union(&chosen.iter().copied().collect()).map(reviewed).collect();
    let is_overruled = after.iter().any(|it| it.profile_version.is_some() && it.state != ArrivalState::Approved);
    db.change_findings(site.id, |findings| findings.is_overruled = was_judged.then_some(is_overruled))?;
    after.extend(before.iter().filter(|it| !is_asked(it)).cloned());
    replace_reviews(db, &versions, site.id, &before, &after)
}

/// The site's next classification brings back the verdict that was reviewed.
pub(crate) fn forget_decision(db: &Db, site: &mut Site) -> store::Result<()> {
    site.edition = site.edition.map(|_| -1);
    db.change_findings(site.id, |findings| findings.is_overruled = None)?;
    let before = db.arrivals_of(site.id)?;
    let unreviewed = |it: &Arrival| Arrival {
        state: ArrivalState::Given,
        reviewed_at: None,
        reviewer: None,
        profile_version: None,
        ..it.clone()
    };
    let after: Vec<Arrival> = before.iter().filter(|it| it.is_proposed() && site.pages > 0).map(unreviewed).collect();
    replace_reviews(db, &published_versions(db, &Tree::load(db)?)?, site.id, &before, &after)
}

/// Puts back what was known of a site's reviews before a change that is undone.
pub(crate) fn restore_reviews(
    db: &Db,
    tree: &Tree,
    site: i64,
    arrivals: &[Arrival],
    is_overruled: Option<bool>,
) -> store::Result<()> {
    db.change_findings(site, |findings| findings.is_overruled = is_overruled)?;
    let mut restored: Vec<Arrival> =
        arrivals.iter().map(|it| Arrival { category: tree.current(it.category), ..it.clone() }).collect();
    restored.sort_by_key(|it| it.category);
    restored.dedup_by_key(|it| it.category);
    replace_reviews(db, &published_versions(db, tree)?, site, &db.arrivals_of(site)?, &restored)
}

/// Where the reviews win or lose a profile its trust, all sites are ruled on again.
fn replace_reviews(
    db: &Db,
    versions: &BTreeMap<i64, u32>,
    site: i64,
    before: &[Arrival],
    after: &[Arrival],
) -> store::Result<()> {
    let least = db.survey_settings()?.least_precision;
    let trust = || -> store::Result<Vec<Option<bool>>> {
        let of = |it: &Arrival| Ok(reviewed_precision(db, versions, it.category)?.map(|it| suffices(Some(it), least)));
        before.iter().chain(after).map(of).collect()
    };
    let earlier = trust()?;
    db.replace_arrivals(site, after)?;
    if trust()? == earlier { Ok(()) } else { edition::raise(db) }
}
