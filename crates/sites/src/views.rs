//! Sites and pages as people and the API see them.

use ::secrets::Shown;
use serde::Serialize;
use serde_json::{Value, json};
use store::date_time;
use store::sites::{Decider, Page, Site, Status};

use crate::SourceView;
use crate::review::Standing;
use crate::tree::Tree;

#[derive(Clone, Debug, Serialize)]
pub struct SiteView {
    pub host: String,
    /// The host as people write it, where that is not in ASCII.
    pub unicode_name: Option<String>,
    /// Where a survey starts.
    pub address: String,
    pub annotation: String,
    pub status: Status,
    pub categories: Vec<String>,
    /// `None` while the categories are left to the profiles.
    pub decided_by: Option<Decider>,
    /// What each source says of it and of the sites that cover it.
    pub sources: Vec<SourceView>,
    /// How sure the profiles are, from 0 to 1.
    pub confidence: Option<f64>,
    /// How often filters have reported it.
    pub rating: i64,
    pub pages: u32,
    /// Why the last survey brought nothing.
    pub problem: Option<String>,
    #[serde(flatten)]
    pub standing: Standing,
    pub created: String,
    pub changed: String,
    pub surveyed: Option<String>,
    pub reported: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PageView {
    pub id: i64,
    /// The host of its site.
    pub site: String,
    pub address: String,
    pub title: String,
    pub categories: Vec<String>,
    pub key_terms: Vec<String>,
    pub checksum: String,
    pub created: String,
    pub changed: String,
    pub surveyed: String,
}

impl SiteView {
    pub(crate) fn of(site: Site, tree: &Tree) -> Self {
        let if_ever = |at: i64| (at > 0).then(|| date_time(at));
        Self {
            unicode_name: Some(store::sites::unicode_name(&site.host)).filter(|name| *name != site.host),
            host: site.host,
            address: Shown::of(site.address).into(),
            annotation: site.annotation,
            status: site.status,
            categories: tree.names(site.categories),
            decided_by: site.decided_by,
            sources: Vec::new(),
            confidence: site.confidence,
            rating: site.rating,
            pages: site.pages,
            problem: site.problem,
            standing: Standing::default(),
            created: date_time(site.created_at),
            changed: date_time(site.changed_at),
            surveyed: if_ever(site.surveyed_at),
            reported: if_ever(site.reported_at),
        }
    }
}

impl PageView {
    pub(crate) fn of(page: Page, host: &str, tree: &Tree) -> Self {
        Self {
            id: page.id,
            site: host.into(),
            categories: tree.names(page.categories()),
            address: Shown::of(page.address).into(),
            title: page.title,
            key_terms: page.key_terms,
            checksum: format!("{:016x}", page.checksum),
            created: date_time(page.created_at),
            changed: date_time(page.changed_at),
            surveyed: date_time(page.surveyed_at),
        }
    }
}

/// What the audit log keeps of a site.
pub(crate) fn logged(site: &Site, tree: &Tree) -> Value {
    json!({
        "address": site.address,
        "annotation": site.annotation,
        "status": site.status,
        "categories": tree.names(site.categories.iter().copied()),
        "decided_by": site.decided_by,
    })
}
