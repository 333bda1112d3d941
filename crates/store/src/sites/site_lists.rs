//! The lists that give sites their categories: subscriptions and imports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Origin;
use crate::sql::{Row, json, values};
use crate::{Db, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteList {
    pub id: i64,
    pub name: String,
    /// `None` for an import.
    pub download: Option<Download>,
    pub naming: Naming,
    /// The category that each folder within another has come to stand for.
    pub categories: BTreeMap<String, i64>,
    /// The number of its claims, by category.
    pub entries: BTreeMap<i64, u64>,
    /// Of the entries of an import that holds just one file, to tell when it is repeated.
    pub checksum: Option<i64>,
    pub created_at: i64,
    /// `None` until a load has been finished.
    pub loaded_at: Option<i64>,
    /// What the last load left out.
    pub notes: Vec<String>,
    /// Its claims are being deleted, and it takes no more.
    pub is_leaving: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Download {
    pub address: String,
    pub every_hours: u32,
    pub due_at: i64,
    /// Then a private address is fetched only where the operator has allowed that.
    pub is_from_console: bool,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    /// Why the last try did not renew all of it.
    pub problem: Option<String>,
    /// Tries in a row that failed.
    pub failures: u32,
}

/// How a list's own names become categories.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Naming {
    /// For a list that names no categories.
    pub category: Option<String>,
    /// From the list's name to the category's; an empty one leaves its entries out.
    pub map: BTreeMap<String, String>,
    /// If any are given, the list's other names are left out.
    pub only: Vec<String>,
}

impl SiteList {
    pub fn new(id: i64, name: &str, now: i64) -> Self {
        Self { id, name: name.into(), created_at: now, ..Self::default() }
    }

    pub fn origin(&self) -> Origin {
        if self.download.is_some() { Origin::Subscription(self.id) } else { Origin::Import(self.id) }
    }
}

impl Db {
    /// The oldest first.
    pub fn site_lists(&self) -> Result<Vec<SiteList>> {
        self.list("SELECT record FROM site_lists ORDER BY id", &[], Row::record)
    }

    pub fn site_list(&self, id: i64) -> Result<Option<SiteList>> {
        self.first("SELECT record FROM site_lists WHERE id = $1", &values![id], Row::record)
    }

    /// Without this, after a large load PostgreSQL would read all sites for each category.
    pub fn renew_site_statistics(&self) -> Result<()> {
        self.renew_statistics(&["sites", "postings", "claims"])
    }

    pub fn next_site_list_id(&self) -> Result<i64> {
        self.take_numbers("site_lists", 1)
    }

    pub fn save_site_list(&self, list: &SiteList) -> Result<()> {
        let sql = "INSERT INTO site_lists VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET record = excluded.record";
        self.execute(sql, &values![list.id, json(list)])
    }

    /// Its claims must be gone.
    pub fn remove_site_list(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM site_lists WHERE id = $1", &values![id])
    }
}
