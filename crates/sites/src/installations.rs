//! The register of filters. Each installation has its own keys, of which only the hashes are stored.

use serde::Serialize;
use serde_json::json;
use store::Db;
use store::sites::{Filter, FilterKey};

use crate::error::{at_most, within};
use crate::{Error, Result, Sites, audit, exchange, secrets};

/// Some hundred kilobytes, which a slow line carries within the timeout.
const DEFAULT_BATCH_SIZE: u32 = 10_000;
/// Of the longest names, this many still fit in the answer that a helper accepts.
const MAX_BATCH_SIZE: u32 = 100_000;
/// A helper reports a wrong name for as long as Squid asks with it, and never that it has been corrected.
const UNKNOWN_NAMES_SHOWN_FOR: i64 = store::HOUR;

#[derive(Clone, Debug, Serialize)]
pub struct FilterView {
    pub name: String,
    pub batch_size: usize,
    /// When it last committed its position.
    pub committed: Option<String>,
    pub up_to_date: bool,
    pub state: FilterState,
    /// When it last asked for an exported list, to within some minutes.
    pub listed: Option<String>,
    /// What its ACLs have lately named that is no category or policy.
    pub unknown_names: Vec<String>,
    pub keys: Vec<KeyView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FilterState {
    /// It gets no more changes, whatever it has so far.
    NoValidKey,
    NeverConnected,
    /// It asks for exported lists, and follows no changes.
    TakesLists,
    Behind,
    UpToDate,
}

impl FilterState {
    fn of(filter: &Filter, keys: &[FilterKey], end: store::Cursor) -> Self {
        match (filter.committed_at, filter.listed_at) {
            _ if keys.iter().all(|key| key.revoked_at.is_some()) => Self::NoValidKey,
            (None, None) => Self::NeverConnected,
            (None, Some(_)) => Self::TakesLists,
            _ if filter.committed == end => Self::UpToDate,
            _ => Self::Behind,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::NoValidKey => "no valid key",
            Self::NeverConnected => "never connected",
            Self::TakesLists => "takes lists",
            Self::Behind => "behind",
            Self::UpToDate => "up to date",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct KeyView {
    pub id: i64,
    pub created: String,
    pub revoked: Option<String>,
}

/// The only time that a key can be seen.
#[derive(Clone, Debug, Serialize)]
pub struct IssuedKey {
    pub filter: String,
    pub id: i64,
    pub key: String,
}

fn find(db: &Db, name: &str) -> Result<Filter> {
    let missing = || Error::NotFound(format!("there is no filter {name:?}; `deepsonde filters list` shows them"));
    db.filters()?.into_iter().find(|filter| filter.name == name.trim()).ok_or_else(missing)
}

fn issue(db: &Db, user: &str, filter: &Filter) -> Result<IssuedKey> {
    let key = secrets::random("dsf_").map_err(|error| Error::Invalid(error.to_string()))?;
    let id = db.add_filter_key(filter.id, &secrets::hash(&key), store::now())?;
    audit::record(db, user, "key.add", &filter.name, (), json!({"key": id}))?;
    Ok(IssuedKey { filter: filter.name.clone(), id, key })
}

fn checked_size(size: u32) -> Result<usize> {
    Ok(within("the batch size", size, 1..=MAX_BATCH_SIZE)? as usize)
}

impl Sites {
    pub fn filters(&self) -> Result<Vec<FilterView>> {
        self.read(|db| {
            let end = exchange::feed_end(db)?;
            let view = |filter: Filter| {
                let keys = db.filter_keys(filter.id)?;
                let state = FilterState::of(&filter, &keys, end);
                let keys = keys.into_iter().map(|key| KeyView {
                    id: key.id,
                    created: store::date_time(key.created_at),
                    revoked: key.revoked_at.map(store::date_time),
                });
                let is_recent = filter.unknown_names_at.is_some_and(|at| store::now() - at < UNKNOWN_NAMES_SHOWN_FOR);
                Ok(FilterView {
                    name: filter.name,
                    batch_size: filter.batch_size,
                    committed: filter.committed_at.map(store::date_time),
                    up_to_date: state == FilterState::UpToDate,
                    state,
                    listed: filter.listed_at.map(store::date_time),
                    unknown_names: filter.unknown_names.filter(|_| is_recent).unwrap_or_default(),
                    keys: keys.collect(),
                })
            };
            db.filters()?.into_iter().map(view).collect()
        })
    }

    /// Registers an installation and gives its first key.
    pub fn create_filter(&self, user: &str, name: &str, batch_size: Option<u32>) -> Result<IssuedKey> {
        let name = at_most("filter's name", name, 80)?;
        let size = checked_size(batch_size.unwrap_or(DEFAULT_BATCH_SIZE))?;
        if name.is_empty() || name.contains(char::is_control) {
            return Err(Error::Invalid("a filter needs a name on one line, such as \"library\"".into()));
        }
        // In an address, browsers take these for steps in the path.
        if matches!(name.as_str(), "." | "..") {
            return Err(Error::Invalid(format!(
                "a filter cannot be called {name:?}; give it a name such as \"library\""
            )));
        }
        self.write(|db| {
            if db.filters()?.iter().any(|filter| filter.name == name) {
                return Err(Error::Invalid(format!(
                    "the filter {name:?} exists; give it a new key, or choose another name"
                )));
            }
            db.add_filter(&name, size)?;
            audit::record(db, user, "filter.add", &name, (), json!({"batch_size": size}))?;
            issue(db, user, &find(db, &name)?)
        })
    }

    pub fn set_batch_size(&self, user: &str, name: &str, batch_size: u32) -> Result<()> {
        let size = checked_size(batch_size)?;
        self.write(|db| {
            let filter = find(db, name)?;
            let before = json!({"batch_size": filter.batch_size});
            let after = json!({"batch_size": size});
            audit::record(db, user, "filter.change", &filter.name, before, after)?;
            Ok(db.set_batch_size(filter.id, size)?)
        })
    }

    /// With its keys. The installation keeps its copy, and gets no more changes.
    pub fn remove_filter(&self, user: &str, name: &str) -> Result<()> {
        self.write(|db| {
            let filter = find(db, name)?;
            audit::record(db, user, "filter.remove", &filter.name, json!({"batch_size": filter.batch_size}), ())?;
            Ok(db.remove_filter(filter.id)?)
        })
    }

    /// One more key; the earlier ones work until they are revoked.
    pub fn issue_key(&self, user: &str, name: &str) -> Result<IssuedKey> {
        self.write(|db| issue(db, user, &find(db, name)?))
    }

    /// Revokes one of a filter's keys, or all, and says how many worked until now.
    pub fn revoke_keys(&self, user: &str, name: &str, key: Option<i64>) -> Result<usize> {
        self.write(|db| {
            let filter = find(db, name)?;
            let mut keys = db.filter_keys(filter.id)?;
            keys.retain(|it| key.is_none_or(|id| id == it.id));
            if let (Some(id), true) = (key, keys.is_empty()) {
                return Err(Error::NotFound(format!(
                    "{name:?} has no key {id}; `deepsonde filters list` shows its keys"
                )));
            }
            keys.retain(|key| key.revoked_at.is_none());
            for key in &keys {
                db.revoke_filter_key(key.id, store::now())?;
                audit::record(db, user, "key.revoke", &filter.name, json!({"key": key.id}), ())?;
            }
            Ok(keys.len())
        })
    }
}
