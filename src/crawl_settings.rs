//! How a crawl is steered: its topic, its width and its scope.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;
use crawl::{Errand, Focus, Options, Scope, ScopeChoice};
use serde::Deserialize;
use store::{Db, ScopeRules, Store};

use crate::Usage;

/// At the usual delay of a second, this many hosts keep two cores busy.
const CONNECTIONS: usize = 1024;

/// Whether a crawl brings seeds of its own, and so leaves the scope of the last one behind.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Afresh,
    GoingOn,
}

/// The `[crawl]` table of the settings file, and the flags that override it.
#[derive(Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CrawlSettings {
    /// What to steer by: maps, land-cover, a published profile, or none to follow every link [default: maps]
    #[arg(long, env = "DEEPSONDE_TOPIC", value_name = "NAME")]
    topic: Option<String>,
    /// How many hosts are crawled at once [default: 1024]
    #[arg(long, env = "DEEPSONDE_CONNECTIONS", value_name = "N")]
    connections: Option<NonZeroUsize>,
    /// Follow only pages on this host; may be repeated
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',', help_heading = "Scope")]
    hosts: Vec<String>,
    /// Follow only pages in this domain and its subdomains; may be repeated
    #[arg(long = "domain", value_name = "DOMAIN", value_delimiter = ',', help_heading = "Scope")]
    domains: Vec<String>,
    /// Follow only addresses that match this regular expression; may be repeated
    #[arg(long, value_name = "PATTERN", help_heading = "Scope")]
    include: Vec<String>,
    /// Follow no address that matches this regular expression; may be repeated
    #[arg(long, value_name = "PATTERN", help_heading = "Scope")]
    exclude: Vec<String>,
    /// Follow links no further than this from a seed
    #[arg(long, value_name = "N", help_heading = "Scope")]
    max_depth: Option<u32>,
}

impl CrawlSettings {
    /// These flags, over the table of the settings `file`.
    pub fn options(&self, file: &Self, store: &Store, errand: Errand, start: Start) -> Result<Options> {
        let topic = self.topic.as_deref().or(file.topic.as_deref()).unwrap_or("maps");
        let unknown = || {
            Usage(format!(
                "there is no topic \"{topic}\"; use maps, land-cover, none, or a published one of `deepsonde profiles list`"
            ))
        };
        let earlier = (start == Start::GoingOn).then(|| store.read(Db::scope_rules)).transpose()?;
        let choice = ScopeChoice { flags: self.scope_rules(), defaults: file.scope_rules(), earlier };
        Ok(Options {
            focus: Focus::named(store, topic)?.ok_or_else(unknown)?,
            scope: Scope::new(choice).map_err(|error| Usage(error.to_string()))?,
            connections: self.connections.or(file.connections).map_or(CONNECTIONS, NonZeroUsize::get),
            ..Options::unfocused(errand)
        })
    }

    fn scope_rules(&self) -> ScopeRules {
        ScopeRules {
            hosts: self.hosts.clone(),
            domains: self.domains.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            max_depth: self.max_depth,
        }
    }
}
