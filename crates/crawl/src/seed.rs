//! An address with what it is taken for, before it has a place in the frontier.

use ogc::Endpoint;
use store::{Harvest, Paging, Task};
use url::Url;

#[derive(Clone, Debug, PartialEq)]
pub struct Seed {
    pub url: Url,
    pub task: Task,
}

impl Seed {
    pub fn service(endpoint: Endpoint) -> Self {
        Self { url: endpoint.url, task: Task::Service(endpoint.kind) }
    }

    /// The first page of a catalogue or a sitemap.
    pub(crate) fn harvest(harvest: Harvest, url: Url) -> Self {
        Self { url, task: harvest.task() }
    }

    /// As [`Seed::harvest`], at an address where such a listing usually is.
    pub(crate) fn guess(harvest: Harvest, url: Url) -> Self {
        Self { url, task: Task::Harvest(harvest, Paging { is_guess: true, ..Paging::default() }) }
    }

    pub fn sitemap(site: &Url) -> Option<Self> {
        Some(Self::harvest(Harvest::Sitemaps, site.join("/").ok()?))
    }

    pub(crate) fn id(&self) -> i64 {
        self.task.id(&self.url)
    }
}
