//! What an editor does to one site. A site is named by its host, or by any address that has this host.

use std::collections::BTreeSet;

use ::secrets::Shown;
use serde::Deserialize;
use serde_json::json;
use store::Db;
use store::sites::{Decider, Origin, Site, Status, SurveyKind};
use url::Url;

use crate::error::at_most;
use crate::tree::Tree;
use crate::undo::{self, Deed, State};
use crate::{Error, Host, Result, SiteView, Sites, audit, claims, examples, lookup, review, sources, views};

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SiteChange {
    pub annotation: Option<String>,
    /// Where a survey starts.
    pub address: Option<String>,
    /// The editor's decision, which may be "none at all". It approves the site and makes it an example.
    pub categories: Option<Vec<String>>,
}

/// The address at which to start, if the text spells one out.
pub(crate) fn start_address(text: &str, host: &str) -> Option<String> {
    let text = text.trim();
    let url = if text.contains("://") {
        Url::parse(text).ok()?
    } else {
        let port: u16 = text.rsplit_once(':')?.1.parse().ok()?;
        Url::parse(&format!("{}://{text}", if port == 443 { "https" } else { "http" })).ok()?
    };
    let is_within = Host::parse(url.as_str())?.lineage().any(|name| name == host);
    let is_plain = matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
    (is_within && is_plain && text.len() <= 2000).then(|| url.into())
}

fn apply(db: &Db, user: &str, tree: &Tree, site: &mut Site, change: &SiteChange) -> Result<()> {
    if let Some(annotation) = &change.annotation {
        site.annotation = at_most("annotation", annotation, 2000)?;
    }
    // The address is shown without its token, which sending it back must not take away.
    if let Some(address) = change.address.as_ref().filter(|it| *it != Shown::of(&site.address).as_str()) {
        let outside = || Error::Invalid(format!("the address must lie on the site, such as https://{}/", site.host));
        site.address = start_address(address, &site.host).ok_or_else(outside)?;
    }
    if let Some(names) = &change.categories {
        if site.status == Status::Deleted {
            return Err(Error::Invalid(format!("{} is deleted; restore it first", site.host)));
        }
        let mut chosen = tree.ids(names)?;
        chosen.sort_unstable();
        // Nobody is asked about a deleted category, which is to have its sites again when it is restored.
        let unasked = site.categories.iter().copied().filter(|id| tree.get(*id).is_none());
        let mut categories: Vec<i64> = chosen.iter().copied().chain(unasked).collect();
        categories.sort_unstable();
        // What only a profile or a list has said of it must not become an example.
        let taught = if site.decided_by == Some(Decider::Editor) { categories.clone() } else { chosen.clone() };
        review::record_decision(db, user, tree, site, &chosen)?;
        claims::set(db, site, Origin::Editor, &categories)?;
        site.teaches = (site.pages == 0).then(|| taught.clone());
        // A site from a list has no text to learn from yet.
        if site.pages == 0 && !claims::awaits_survey(site) {
            site.next_survey = Some(SurveyKind::First);
            site.due_at = None;
        }
        examples::teach_site(db, user, site, &taught)?;
    }
    site.revive();
    Ok(())
}

/// Takes back an editor's decision, or without one what imports have said.
fn release(db: &Db, site: &mut Site) -> Result<()> {
    let origins: BTreeSet<Origin> = db.claims_of(site.id)?.into_iter().map(|claim| claim.origin).collect();
    let released: Vec<Origin> = match origins.last() {
        Some(Origin::Editor) => vec![Origin::Editor],
        Some(Origin::Import(_)) => origins.into_iter().filter(|it| matches!(it, Origin::Import(_))).collect(),
        Some(Origin::Subscription(_)) => {
            return Err(Error::Invalid(format!(
                "{0} is on a subscribed list, which would bring it back; overrule that with `deepsonde sites set {0} --category none`",
                site.host
            )));
        }
        _ => return Ok(()),
    };
    site.teaches = None;
    db.remove_examples_from(&site.host)?;
    review::forget_decision(db, site)?;
    released.into_iter().try_for_each(|origin| claims::withdraw(db, site, origin))?;
    site.revive();
    Ok(())
}

impl Sites {
    /// The site that a host or address belongs to.
    pub fn site(&self, name: &str) -> Result<SiteView> {
        self.read(|db| sources::explained(db, &Tree::load(db)?, lookup::site(db, name)?))
    }

    /// Adds a site and plans its first survey, which starts at `name` if that is a URL.
    pub fn create_site(&self, user: &str, name: &str, details: &SiteChange) -> Result<SiteView> {
        self.add(user, name, details, Some(Deed::Add))
    }

    /// Without a `deed`, it is no step to undo.
    fn add(&self, user: &str, name: &str, details: &SiteChange, deed: Option<Deed>) -> Result<SiteView> {
        let host = if details.categories.is_some() { Host::of_whole_site(name) } else { Host::of_typed(name) }?;
        self.adopt_profiles()?;
        self.write(|db| {
            let before = db.site_named(host.as_str())?;
            if let Some(known) = before.as_ref().filter(|site| site.status != Status::Unlisted) {
                let advice =
                    if known.status == Status::Deleted { "but deleted; restore it" } else { "already; change it" };
                let host = crate::readable_host(host.as_str());
                return Err(Error::Invalid(format!("the site {host} is known {advice} instead")));
            }
            let tree = Tree::load(db)?;
            let id = before.as_ref().map_or_else(|| db.next_site_id(), |site| Ok(site.id))?;
            let mut site = Site::new(id, host.as_str(), store::now());
            let unknown = || Site { status: Status::Unlisted, next_survey: None, ..site.clone() };
            let state = State::of(db, &before.clone().unwrap_or_else(unknown))?;
            site.address = start_address(name, &site.host).unwrap_or(site.address);
            apply(db, user, &tree, &mut site, details)?;
            audit::record(db, user, Deed::Add.action(), &site.host, (), views::logged(&site, &tree))?;
            deed.map(|deed| undo::remember(db, user, &tree, deed, &state, &site)).transpose()?;
            db.save_site(before.as_ref(), &site)?;
            sources::explained(db, &tree, site)
        })
    }

    /// Also how a site is reviewed: give its categories, as they are or corrected.
    pub fn change_site(&self, user: &str, name: &str, change: &SiteChange) -> Result<SiteView> {
        if change.categories.is_some() {
            Host::refuse_page(name)?;
        }
        let deed = if change.categories.is_some() { Deed::Decide } else { Deed::Describe };
        self.edit(user, deed, name, |db, tree, site| apply(db, user, tree, site, change))
    }

    /// Takes back the decision of an editor or a list, with the example that it made.
    pub fn release_site(&self, user: &str, name: &str) -> Result<SiteView> {
        Host::refuse_page(name)?;
        self.edit(
            user,
            Deed::Release,
            name,
            |db, _, site| {
                if site.status == Status::Approved { release(db, site) } else { Ok(()) }
            },
        )?;
        self.classify_some()?;
        self.site(name)
    }

    /// Filters forget it, its examples no longer count, and no report, link or list brings it back.
    pub fn delete_site(&self, user: &str, name: &str) -> Result<SiteView> {
        Host::refuse_page(name)?;
        self.edit(user, Deed::Delete, name, |_, _, site| {
            claims::delete(site);
            Ok(())
        })
    }

    pub fn restore_site(&self, user: &str, name: &str) -> Result<SiteView> {
        Host::refuse_page(name)?;
        self.edit(user, Deed::Restore, name, |db, _, site| {
            claims::undelete(site, &db.claims_of(site.id)?);
            Ok(())
        })
    }

    /// Has the site surveyed among the first, starting at `name` if that is a URL.
    pub fn request_survey(&self, user: &str, name: &str) -> Result<SiteView> {
        self.edit(user, Deed::Describe, name, |db, _, site| {
            if site.status == Status::Deleted {
                return Err(Error::Invalid(format!("{} is deleted; restore it first", site.host)));
            }
            site.revive();
            site.address = start_address(name, &site.host).unwrap_or_else(|| site.address.clone());
            site.next_survey = Some(SurveyKind::First);
            site.due_at = None;
            Ok(audit::record(db, user, "site.survey", &site.host, (), json!({"address": site.address}))?)
        })
    }

    /// As [`Sites::request_survey`], but a site that is not known is added.
    pub fn survey_or_add(&self, user: &str, name: &str) -> Result<SiteView> {
        match self.request_survey(user, name) {
            Err(Error::NotFound(_)) => self.add(user, name, &SiteChange::default(), None),
            requested => requested,
        }
    }

    fn edit(
        &self,
        user: &str,
        deed: Deed,
        name: &str,
        change: impl Fn(&Db, &Tree, &mut Site) -> Result<()>,
    ) -> Result<SiteView> {
        self.adopt_profiles()?;
        self.write(|db| {
            let tree = Tree::load(db)?;
            let before = lookup::exact_site(db, name)?;
            let state = State::of(db, &before)?;
            let mut site = before.clone();
            change(db, &tree, &mut site)?;
            let old = views::logged(&before, &tree);
            let new = views::logged(&site, &tree);
            if old != new {
                site.changed_at = store::now();
            }
            audit::record(db, user, deed.action(), &site.host, old, new)?;
            undo::remember(db, user, &tree, deed, &state, &site)?;
            db.save_site(Some(&before), &site)?;
            sources::explained(db, &tree, site)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_survey_starts_only_at_a_plain_address_on_its_site() {
        assert_eq!(start_address("https://a.example.org/x", "example.org").unwrap(), "https://a.example.org/x");
        assert_eq!(start_address("example.org:8080", "example.org").unwrap(), "http://example.org:8080/");
        for text in ["example.org", "https://example.com/", "https://me:secret@example.org/", "ftp://example.org/"] {
            assert_eq!(start_address(text, "example.org"), None, "{text}");
        }
    }
}
