//! Reading the log, and choosing what goes into it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Db;
use store::sites::{AuditEntry, AuditFilter, AuditOrder};

use super::record::{ACTIONS, CHOICE, actions, record};
use crate::paging::{paging, period};
use crate::{Error, Result, Results, Sites};

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub at: String,
    pub user: String,
    pub action: String,
    pub subject: String,
    /// Of a change, only the fields that differ.
    pub before: Value,
    pub after: Value,
}

/// An empty text means no condition.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Query {
    pub user: String,
    pub action: String,
    pub subject: String,
    /// A day or a time; a day counts in full at both ends.
    pub since: String,
    pub until: String,
    pub sort: AuditOrder,
    /// By default, times run from the newest and names from the first.
    pub descending: Option<bool>,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub action: &'static str,
    pub meaning: &'static str,
    pub logged: bool,
}

fn check_action(given: &str) -> Result<()> {
    if actions().any(|action| action == given) {
        return Ok(());
    }
    let known = actions().collect::<Vec<_>>().join(", ");
    Err(Error::Invalid(format!("there is no action {given:?}; choose from {known}")))
}

impl Sites {
    pub fn audit_log(&self, query: &Query) -> Result<Results<Entry>> {
        fn given(text: &str) -> Option<&str> {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        let (since, until) = period(&query.since, &query.until)?.unwrap_or((0, i64::MAX));
        // The names of users are in lower case; a command's login is as its system has it.
        let user = given(&query.user).map(|name| if name.contains(' ') { name.into() } else { name.to_lowercase() });
        let user = user.as_deref();
        let action = given(&query.action);
        let subject = given(&query.subject);
        action.map(check_action).transpose()?;
        let limit = paging(query.offset, query.limit)?;
        let descending = query.descending.unwrap_or(query.sort == AuditOrder::Time);
        let filter = AuditFilter { user, action, subject, since, until, order: query.sort, descending };
        let entries = self.store.read(|db| db.audit_entries(&filter, query.offset, limit + 1))?;
        let view = |AuditEntry { at, user, action, subject, before, after }| Entry {
            at: store::date_time(at),
            user,
            action,
            subject,
            before,
            after,
        };
        Ok(Results::of(entries.into_iter().map(view).collect(), limit))
    }

    pub fn logged_actions(&self) -> Result<Vec<Choice>> {
        let unlogged = self.store.read(Db::unlogged_actions)?;
        Ok(ACTIONS
            .iter()
            .map(|&(action, meaning)| Choice { action, meaning, logged: !unlogged.contains(action) })
            .collect())
    }

    /// Logs these actions from now on, and no others.
    pub fn choose_logged_actions(&self, user: &str, logged: &[String]) -> Result<()> {
        logged.iter().try_for_each(|action| check_action(action))?;
        let is_left_out = |action: &&str| *action != CHOICE && logged.iter().all(|given| given != action);
        let left_out: BTreeSet<&str> = actions().filter(is_left_out).collect();
        Ok(self.store.write(|db| {
            record(
                db,
                user,
                CHOICE,
                "audit log",
                json!({"unlogged": db.unlogged_actions()?}),
                json!({"unlogged": left_out}),
            )?;
            db.set_unlogged_actions(&left_out)
        })?)
    }
}
