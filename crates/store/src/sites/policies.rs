//! Policies, allow entries, and requests to unblock.

use serde::{Deserialize, Serialize};

use crate::sql::{Row, json, values};
use crate::{Db, Result, Topic};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub id: i64,
    pub name: String,
    pub categories: Vec<i64>,
    pub suffixes: Vec<String>,
    /// Rises with each change.
    pub version: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllowEntry {
    pub id: i64,
    /// `None` holds for every policy and category.
    pub policy: Option<String>,
    pub host: String,
    /// With its query; empty for all of the host.
    pub path: String,
    /// The first moment at which it no longer holds.
    pub until: Option<i64>,
    pub note: String,
    pub added_by: String,
    pub added_at: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnblockRequest {
    pub id: i64,
    pub policy: Option<String>,
    pub site: String,
    pub host: String,
    /// With its query.
    pub path: String,
    pub reasons: Vec<String>,
    pub messages: Vec<String>,
    pub times: u32,
    pub asked_at: i64,
}

impl Db {
    pub fn policies(&self) -> Result<Vec<Policy>> {
        let mut policies: Vec<Policy> = self.list("SELECT record FROM policies", &[], Row::record)?;
        policies.sort_by_cached_key(|policy| policy.name.to_lowercase());
        Ok(policies)
    }

    pub fn save_policy(&self, policy: &Policy) -> Result<()> {
        let sql = "INSERT INTO policies VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET record = excluded.record";
        self.execute(sql, &values![policy.id, json(policy)])?;
        self.announce_rules()
    }

    pub fn remove_policy(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM policies WHERE id = $1", &values![id])?;
        self.announce_rules()
    }

    /// Ended ones too, by host.
    pub fn allow_entries(&self) -> Result<Vec<AllowEntry>> {
        self.list("SELECT record FROM allow_entries ORDER BY host, id", &[], Row::record)
    }

    pub fn allow_entries_of(&self, host: &str) -> Result<Vec<AllowEntry>> {
        self.list("SELECT record FROM allow_entries WHERE host = $1", &values![host], Row::record)
    }

    pub fn save_allow_entry(&self, entry: &AllowEntry) -> Result<()> {
        let sql =
            "INSERT INTO allow_entries VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET record = excluded.record";
        self.execute(sql, &values![entry.id, &entry.host, json(entry)])?;
        self.announce_rules()
    }

    pub fn remove_allow_entries(&self, ids: &[i64]) -> Result<()> {
        self.for_ids("DELETE FROM allow_entries WHERE id IN {ids}", ids)?;
        self.announce_rules()
    }

    /// Filters get policies and allow entries as one whole, so these are one subject of the feed.
    fn announce_rules(&self) -> Result<()> {
        self.announce(Topic::Policy, &[0])
    }

    /// Those that were last made at `since` or later, the oldest first.
    pub fn unblock_requests(&self, since: i64) -> Result<Vec<UnblockRequest>> {
        let sql = "SELECT record FROM unblock_requests WHERE asked_at >= $1 ORDER BY asked_at, id";
        self.list(sql, &values![since], Row::record)
    }

    pub fn unblock_requests_for(&self, site: &str) -> Result<Vec<UnblockRequest>> {
        self.list("SELECT record FROM unblock_requests WHERE site = $1", &values![site], Row::record)
    }

    pub fn has_unblock_request(&self, id: i64) -> Result<bool> {
        Ok(!self.rows("SELECT id FROM unblock_requests WHERE id = $1", &values![id])?.is_empty())
    }

    pub fn count_unblock_requests(&self, since: i64) -> Result<i64> {
        self.number("SELECT COUNT(*) FROM unblock_requests WHERE asked_at >= $1", &values![since])
    }

    pub fn save_unblock_request(&self, request: &UnblockRequest) -> Result<()> {
        let sql = "INSERT INTO unblock_requests VALUES ($1, $2, $3, $4)
                   ON CONFLICT (id) DO UPDATE SET asked_at = excluded.asked_at, record = excluded.record";
        self.execute(sql, &values![request.id, &request.site, request.asked_at, json(request)])
    }

    pub fn remove_unblock_requests(&self, ids: &[i64]) -> Result<()> {
        self.for_ids("DELETE FROM unblock_requests WHERE id IN {ids}", ids).map(drop)
    }

    pub fn forget_unblock_requests(&self, before: i64) -> Result<()> {
        self.execute("DELETE FROM unblock_requests WHERE asked_at < $1", &values![before])
    }
}
