//! The audit log: who changed what and when, with the values before and after.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Db;
use store::sites::{AuditEntry, AuditFilter};

use crate::search::{paging, period};
use crate::{Error, Result, Results, Sites, views};

/// The actions that can be left out of the log, with what they stand for.
const ACTIONS: &[(&str, &str)] = &[
    ("category.add", "A category is added"),
    ("category.change", "A category is changed"),
    ("category.delete", "A category is deleted"),
    ("category.restore", "A category is restored"),
    ("site.add", "A site is added by hand"),
    ("site.change", "A site is changed or reviewed"),
    ("site.delete", "A site is deleted"),
    ("site.restore", "A site is restored"),
    ("site.survey", "A survey is asked for"),
    ("site.import", "A list is imported, or a log's sites are queued"),
    ("site.classify", "The profiles change a site's categories"),
    ("example.add", "Examples are added"),
    ("example.remove", "An example is removed"),
    ("profile.discard", "A draft is discarded"),
    ("profile.train", "A draft is trained"),
    ("profile.edit", "A draft's terms or threshold are edited"),
    ("profile.publish", "A draft is published"),
    ("profile.withdraw", "A profile is taken out of use"),
    ("filter.add", "A filter is registered"),
    ("filter.change", "A filter's batch size is changed"),
    ("filter.remove", "A filter is removed"),
    ("key.add", "A filter gets a key"),
    ("key.revoke", "A filter's key is revoked"),
    ("settings.change", "The survey's settings are changed"),
    ("seed.add", "A seed is added"),
    ("seed.remove", "A seed is removed"),
    ("job.run", "A job is started by hand"),
    ("layer.change", "A layer's tags are edited"),
    ("user.add", "A user is added"),
    ("user.change", "A role or password is changed"),
    ("user.remove", "A user is removed"),
    ("token.add", "An API token is made"),
    ("token.revoke", "An API token is revoked"),
];

/// Always logged, so that nobody can switch the log off unseen.
const CHOICE: &str = "audit.change";
const UNLOGGED_FACT: &str = "unlogged actions";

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
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub action: &'static str,
    pub meaning: &'static str,
    pub logged: bool,
}

/// Logs one of the [`actions`], unless it is switched off or changed nothing. Give `()` for "nothing".
pub fn record(
    db: &Db,
    user: &str,
    action: &str,
    subject: &str,
    before: impl Serialize,
    after: impl Serialize,
) -> store::Result<()> {
    let (mut before, mut after) = (serde_json::to_value(before)?, serde_json::to_value(after)?);
    if before == after || unlogged(db)?.contains(action) {
        return Ok(());
    }
    if let (Value::Object(before), Value::Object(after)) = (&mut before, &mut after) {
        before.retain(|field, value| after.get(field) != Some(value) || after.remove(field).is_none());
    }
    let (user, action, subject) = (user.into(), action.into(), subject.into());
    db.add_audit_entry(&AuditEntry { at: store::now(), user, action, subject, before, after })
}

/// The names of all that an entry can be about.
pub fn actions() -> impl Iterator<Item = &'static str> {
    ACTIONS.iter().map(|(action, _)| *action).chain([CHOICE])
}

fn check_action(given: &str) -> Result<()> {
    if actions().any(|action| action == given) {
        return Ok(());
    }
    let known = actions().collect::<Vec<_>>().join(", ");
    Err(Error::Invalid(format!("there is no action {given:?}; choose from {known}")))
}

fn unlogged(db: &Db) -> store::Result<BTreeSet<String>> {
    Ok(serde_json::from_str(db.fact(UNLOGGED_FACT)?.as_deref().unwrap_or("[]"))?)
}

impl Sites {
    /// The newest first.
    pub fn audit_log(&self, query: &Query) -> Result<Results<Entry>> {
        fn given(text: &str) -> Option<&str> {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        let (since, until) = period(&query.since, &query.until)?.unwrap_or((0, i64::MAX));
        let (user, action, subject) = (given(&query.user), given(&query.action), given(&query.subject));
        action.map(check_action).transpose()?;
        let limit = paging(query.offset, query.limit)?;
        let filter = AuditFilter { user, action, subject, since, until };
        let entries = self.store.read(|db| db.audit_entries(&filter, query.offset, limit + 1))?;
        let view = |AuditEntry { at, user, action, subject, before, after }| Entry {
            at: views::time(at),
            user,
            action,
            subject,
            before,
            after,
        };
        Ok(Results::of(entries.into_iter().map(view).collect(), limit))
    }

    pub fn logged_actions(&self) -> Result<Vec<Choice>> {
        let unlogged = self.store.read(unlogged)?;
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
            record(db, user, CHOICE, "audit log", json!({"unlogged": unlogged(db)?}), json!({"unlogged": left_out}))?;
            db.set_fact(UNLOGGED_FACT, &serde_json::to_string(&left_out)?)
        })?)
    }
}
