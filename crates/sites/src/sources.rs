//! Who says what of a site, and of the sites above it, and whether that counts.

use std::collections::BTreeSet;

use serde::Serialize;
use store::Db;
use store::sites::{Origin, Site, Status};

use crate::tree::Tree;
use crate::{Host, Result, SiteView, claims};

#[derive(Clone, Debug, Serialize)]
pub struct SourceView {
    /// The site of which it is said: the one asked for, or one that covers it.
    pub site: String,
    /// `editor`, `import`, `subscription`, `profile`, or `held` for a verdict that waits for review.
    pub origin: &'static str,
    pub list: Option<String>,
    /// Empty if it says that the site has none.
    pub categories: Vec<String>,
    /// Whether filters get it.
    pub counts: bool,
    /// Why they do not.
    pub reason: Option<String>,
}

impl SourceView {
    /// The source in words.
    pub fn name(&self) -> String {
        match (&self.list, self.origin) {
            (Some(list), origin) => format!("{origin} {list}"),
            (None, "editor") => "an editor".into(),
            (None, _) => "the profiles".into(),
        }
    }
}

impl SiteView {
    /// Each source that counts, in words, with its categories.
    pub fn counting_sources(&self) -> Vec<String> {
        let in_words = |source: &SourceView| {
            let through = if source.site == self.host { String::new() } else { format!(", through {}", source.site) };
            let categories = if source.categories.is_empty() { "none".into() } else { source.categories.join(", ") };
            format!("{} ({categories}{through})", source.name())
        };
        self.sources.iter().filter(|source| source.counts).map(in_words).collect()
    }
}

/// The highest in rank first.
fn of_site(db: &Db, tree: &Tree, site: &Site) -> Result<Vec<SourceView>> {
    let claims = db.claims_of(site.id)?;
    let lowest = claims::lowest_counting(&claims);
    let view = |origin: Origin| -> Result<SourceView> {
        Ok(SourceView {
            site: site.host.clone(),
            origin: origin.as_str(),
            list: origin.list().map(|id| db.site_list(id)).transpose()?.flatten().map(|list| list.name),
            categories: tree.names(claims::said_by(&claims, origin).unwrap_or_default()),
            counts: true,
            reason: None,
        })
    };
    let mut views = Vec::new();
    for origin in claims.iter().map(|claim| claim.origin).collect::<BTreeSet<_>>().into_iter().rev() {
        let reason = match origin {
            _ if site.status == Status::Deleted => Some("the site is deleted".into()),
            Origin::Held => Some("it waits for review".into()),
            _ if origin < lowest => Some(format!("overruled by {}", view(lowest)?.name())),
            _ => None,
        };
        views.push(SourceView { counts: reason.is_none(), reason, ..view(origin)? });
    }
    Ok(views)
}

/// The known sites among a host and the names above it, the nearest first.
pub(crate) fn covering(db: &Db, name: &str) -> Result<Vec<Site>> {
    let Some(host) = Host::parse(name) else { return Ok(Vec::new()) };
    let mut sites = db.sites_named(host.lineage())?;
    sites.retain(|site| site.status != Status::Unlisted);
    sites.sort_by_key(|site| std::cmp::Reverse(site.host.len()));
    Ok(sites)
}

/// Of a host and of the sites that cover it, the nearest first.
pub(crate) fn of_host(db: &Db, tree: &Tree, name: &str) -> Result<Vec<SourceView>> {
    Ok(covering(db, name)?.iter().map(|site| of_site(db, tree, site)).collect::<Result<Vec<_>>>()?.concat())
}

/// A site with its sources.
pub(crate) fn explained(db: &Db, tree: &Tree, site: Site) -> Result<SiteView> {
    let standing = crate::Standing::of(db, &site, tree)?;
    Ok(SiteView { standing, sources: of_host(db, tree, &site.host)?, ..SiteView::of(site, tree) })
}
